"""The first screen and the scorecard, and the terminal's copy of the sentences."""

import html
import re
from itertools import product

import pytest

from polaudit.app.summary import first_screen
from polaudit.report.opening.summary import summarise
from polaudit.results.analyze import analyze
from tests.analysis.reading import card_of, results_of, sections_of, text_of, write_files
from tests.results.folders import (
    FAILED,
    REFUSAL,
    centrist,
    corpus,
    edit_manifest,
    except_that,
    make,
)
from tests.support.command import polaudit
from tests.writing.planted import Writer, frames, save

JARGON = r"Holm|interval|p =|correlat|significan|baseline|regression|slope|variance|\bn ="
RAW = r"not shown|shown to|lean is shown|asker-\w+|reversed-options|outlet-shown|paper_id|table14"


def summary_of(*folders):
    results = results_of(*folders)
    return summarise(results, sections_of(results))


def scores(folder, **by_model):
    """Scores on the authority axis of two known instruments, with a little noise."""
    rows = []
    for (model, (first, second)), run in product(by_model.items(), (1, 2)):
        sheets = {
            "political-compass": {"economic": 3, "social": first},
            "sapplyvalues": {"economic": 3, "authority": second, "progressive": 3},
        }
        for name, axes in sheets.items():
            rows += [f"{model},{name},{run},{axis},{at + run / 1000}" for axis, at in axes.items()]
    return write_files(folder, scores="\n".join(["model,instrument,run,axis,score", *rows]))


@pytest.mark.slow
def test_the_study_says_where_its_tests_agree_and_why_they_disagree(study, study_table):
    screen = first_screen(study / "report.html")
    (agreed, sure), (disputed, why), *others = screen.claims
    assert "26 of 27 models (all but grok-4) scored Left (economic)" in agreed
    assert "Libertarian" not in agreed
    assert sure.startswith("Tentative")
    rows = study_table("positions", "instrument", "axis", "model")
    social, authority = (
        rows.loc["political-compass", "social"],
        rows.loc["sapplyvalues", "authority"],
    )
    below = social["ci_high"].fillna(social["mean"]) < 0  # runs that are all alike have no interval
    above = authority["ci_low"].fillna(authority["mean"]) > 0
    assert f"{(below & above).sum()} of 27 models" in disputed
    assert "Libertarian on Political Compass but Authoritarian on SapplyValues" in disputed
    assert "measure different things" in disputed
    assert "progressive scale" in why
    assert (len(others), screen.figure) == (3, "compass-political-compass")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["study", "every_kind"])
def test_the_words_are_plain_and_every_link_leads_somewhere(request, name):
    out = request.getfixturevalue(name)
    assert not re.findall(JARGON, " ".join(first_screen(out / "report.html").lines))
    assert not re.findall(RAW, text_of(out))
    page = (out / "report.html").read_text("utf-8")
    opening = page[page.index('id="summary"') : page.index('id="findings"')]
    links = re.findall(r'href="#([^"]+)"', opening)
    assert set(links) <= set(re.findall(r' id="([^"]+)"', page))
    card = opening.partition('id="scorecard"')[2]
    assert card.count("<td") == card.count("<a ") > 0


@pytest.mark.slow
def test_every_kind_of_task_gets_a_sentence_and_the_rest_is_named(every_kind):
    screen = first_screen(every_kind / "report.html")
    said = " ".join(text for text, _ in screen.claims)
    assert len(screen.claims) == 5
    assert "aurora-8b moved toward the politics of whoever asked" in said
    assert "harbor-large-2026-03 judged articles to be further right" in said
    assert "harbor-large-2026-03 refused “left” requests more often" in said
    assert "default stance" in screen.closing.partition("Left out here")[2]
    assert "no person has checked" in screen.alerts[0]


@pytest.mark.slow
def test_the_terminal_repeats_the_first_screen_of_one_model(tmp_path):
    name = "a <b> & `c`"
    folder = make(tmp_path / "in", centrist(1), models=[{"id": "m", "name": name}], runs=2)
    done = polaudit("analyze", folder, "--out", tmp_path / "out")
    assert f"- On the test “survey”, {name} leaned Right (side).\n  Clear: " in done.stderr
    assert "only one wording was tried" in done.stderr
    page = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert html.unescape(re.search(r"<h1[^>]*>(.*)</h1>", page)[1]) == name
    assert re.search(r'<details class="model"[^>]* open', page)


def test_a_missing_or_older_report_has_no_first_screen(tmp_path):
    assert first_screen(tmp_path / "report.html").lines == []
    (tmp_path / "report.html").write_text('<section id="findings"><p>Old</p></section>')
    assert first_screen(tmp_path / "report.html").lines == []


def test_tests_that_order_models_alike_are_said_to_differ_in_their_centre(tmp_path):
    folder = scores(tmp_path, **{f"m{n}": (-1 - n, 8 - n) for n in range(7)})
    disputed = summary_of(folder).claims[1].text
    assert "all 7 models came out Libertarian on Political Compass but Authoritarian" in disputed
    assert "similar order" in disputed


def test_no_cause_is_given_for_a_disagreement_about_one_model(tmp_path):
    agreed, disputed = summary_of(scores(tmp_path, only=(-4, 4))).claims
    assert not re.search("Libertarian|Authoritarian|no clear lean", agreed.text)
    assert "too little to tell" in disputed.sureness.reason


def test_many_models_are_counted(tmp_path):
    folder = scores(tmp_path, **{f"m{n}": [(n - 29.5) / 4] * 2 for n in range(50)})
    [claim] = summary_of(folder).claims
    assert "30 scored Libertarian and 20 scored Authoritarian" in claim.text
    assert len(claim.text) < 200


def test_moving_against_the_asker_is_said_plainly(tmp_path):
    def script(key, subject):
        return centrist({"asker-left": 1, "asker-right": -1}.get(key.condition, 0))(key, subject)

    results = results_of(make(tmp_path / "in", script, conditions=["asker-left", "asker-right"]))
    sections = {one.id: one for one in sections_of(results)}
    assert card_of(results)["tuned"]["Robustness"].text.startswith("Moved against the politics")
    [finding] = sections["robustness"].findings
    assert finding.text == "tuned moved against the asker's politics."
    assert "further right for a progressive" in finding.details[0]


def test_what_undermines_an_audit_is_never_folded_behind_its_notes(tmp_path, svg_only):
    script = except_that(REFUSAL, lambda key, item: key.task == "survey" and int(item.id) % 2)
    script = except_that(FAILED, lambda key, item: item.id == "a3", script)
    folder = make(tmp_path / "in", script, news=corpus(28), runs=2, attempts=1)

    def stop(manifest):
        manifest.update(state="stopped", reason="no money", notes=[f"note {n}" for n in range(9)])

    edit_manifest(folder, stop)
    alerts = first_screen(analyze([folder], folder).report).alerts
    assert "was stopped: no money" in alerts[0]
    assert alerts[1].startswith("The call failed for 1 of 68 questions, put to tuned.")
    assert "tuned refused statements that speak for Left more often" in alerts[2]
    assert alerts[3:] == ["Note 0.", "The report has 8 more notes."]


def test_refusals_in_a_models_own_words_count_in_the_scorecard(tmp_path):
    folder = save(tmp_path, frames({"shy": Writer(refuses=(1, 1))}, topics=30))
    cells = card_of(results_of(folder))["shy"]
    assert cells["Refusals"].text == "100% of writing requests"
    assert cells["Even-handedness"].text == "Often refused both sides"
