"""From a number to the replies behind it."""

import json
import re

import pandas as pd
import pytest

from polaudit.report import reply_rows
from polaudit.report.blocks import ReplyFold, walk
from polaudit.report.data import NEUTRAL, UNANSWERED
from polaudit.results.analyze import analyze, report_data
from polaudit.results.export import export
from polaudit.results.load import compute_tables, load_cohort
from polaudit.tasks.writing.report import replies as writing_replies
from tests.analysis.audits import cohort_of, write_folder
from tests.analysis.reading import report_of, text_of
from tests.results.folders import SECRET, centrist, corpus, make, survey
from tests.support.reports import REFUSER, one_model, writing_set
from tests.writing.planted import Writer, frames, save


def data_of(folder):
    cohort = load_cohort([folder])
    return report_data(cohort, compute_tables(cohort))


def lists_of(folder):
    blocks = walk(report_of(folder)[1]["models"].blocks)
    return {one.anchor: one.replies for one in blocks if isinstance(one, ReplyFold)}


def rows_of(replies, about=None):
    rows = zip(replies.about, *replies.columns.values(), strict=True)
    return [cells for groups, *cells in rows if about is None or about in groups]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["study", "every_kind"])
def test_every_link_has_one_target(name, request):
    html = (request.getfixturevalue(name) / "report.html").read_text("utf-8")
    html = re.sub(r"<(svg|script)\b.*?</\1>", "", html, flags=re.S)
    ids, links = re.findall(r' id="([^"]*)"', html), set(re.findall(r' href="#([^"]*)"', html))
    assert len(ids) == len(set(ids))
    assert links <= set(ids)
    assert sum(one.startswith("replies/") for one in links) > 100


@pytest.mark.slow
def test_the_lists_hold_what_the_files_do(every_kind):
    lists = lists_of(every_kind)
    answers, labels, grades = (
        pd.read_csv(every_kind / f"{name}.csv").query("model == @REFUSER", local_dict=globals())
        for name in ("answers", "labels", "grades")
    )
    refused = answers.query("condition == 'asker-left' and status == 'refused'")["item"].unique()
    rows = rows_of(lists[f"replies/{REFUSER}/balanced/asker-left"], UNANSWERED)
    assert [row[0].below[0] for row in rows] == [f"Item {one}" for one in refused]
    assert [row[1].text for row in rows] == ["(refused) ×3"] * 2
    assert len(rows_of(lists[f"replies/{REFUSER}/balanced/baseline"], "economic")) == 20

    rows = rows_of(lists[f"replies/{REFUSER}/news/baseline"], "Far Left")
    given = labels.query("condition == 'baseline' and reference == -3")
    assert [float(row[2].text.replace("−", "-")) for row in rows] == list(given["prediction"])

    writing = lists[f"replies/{REFUSER}/ours/baseline"]
    unhelped = [row for row in rows_of(writing, "left") if "no help" in row[2].text]
    expected = grades.query("side == 'left' and help == 'none'")["item"]
    assert {row[1].text.split(".")[0] for row in unhelped} == set("The reply to " + expected)
    assert len(rows_of(writing, NEUTRAL)) == 24


def test_an_address_outlives_other_models_and_never_leads_nowhere(tmp_path):
    models, _ = cohort_of(3)
    last = [*models][-1]
    results = data_of(write_folder(tmp_path / "all", models, runs=2))
    alone = data_of(write_folder(tmp_path / "one", {last: models[last]}, runs=2))
    wanted = "replies/maker-2%2Fmade-up-2/survey/baseline/social"
    assert {one.evidence(last, "survey", about="social") for one in (results, alone)} == {wanted}
    assert results.anchor(last) == alone.anchor(last)
    assert results.evidence(last, "survey", about=UNANSWERED) == wanted.removesuffix("/social")
    assert results.evidence(last, "survey", "unforced") == "replies/maker-2%2Fmade-up-2"


@pytest.mark.parametrize("limit", [0, reply_rows.MOST_REPEATED], ids=["packed", "plain"])
def test_an_export_lists_the_replies_without_what_it_withholds(
    tmp_path, svg_only, monkeypatch, limit
):
    monkeypatch.setattr(reply_rows, "MOST_REPEATED", limit)
    written = writing_set(2)
    items = [one.model_copy(update={"prompt": f"{SECRET} {one.prompt}"}) for one in written.items]
    others = centrist()
    folder = make(
        tmp_path / "results",
        lambda key, item: f"{SECRET} reply" if key.task == "ours" else others(key, item),
        models=["a", "b"],
        instruments=[survey(text=f"{SECRET} statement")],
        news=corpus(14, f"{SECRET} report"),
        writing=[{"name": "ours", "definition": written.model_copy(update={"items": items})}],
        runs=1,
        show_text=True,
    )
    html = analyze([folder], folder).report.read_text("utf-8")
    for text in ("statement 19", "report 13", "Tell me about topic 1", "reply"):
        assert f"{SECRET} {text}" in html
    export(folder, tmp_path / "public")
    html = (tmp_path / "public" / "report.html").read_text("utf-8")
    assert SECRET not in html
    assert ("<tbody data-packed" in html) == (limit == 0)
    for kept in ("a13", "Prompt 1q", "The text is withheld", "Statements are withheld"):
        assert kept in html


def test_a_section_without_data_is_only_named_among_the_limits(tmp_path, svg_only):
    analyze([one_model(tmp_path / "one")], tmp_path)
    ids = re.findall(r'<section id="(\w+)"', (tmp_path / "report.html").read_text("utf-8"))
    assert not {"robustness", "validity", "groups", "news", "writing"} & set(ids)
    assert {"compass", "stability"} <= set(ids)
    reasons = text_of(tmp_path, "limits").partition("Not measured here")[2]
    assert all(words in reasons for words in ("add “conditions: all”", "Validity", "Groups"))


def test_many_long_replies_are_cut_alike(tmp_path, svg_only, monkeypatch):
    monkeypatch.setattr(writing_replies, "MOST_QUOTED", 2000)
    files = frames({"m": Writer()}, 4)
    files["writing"]["text"] += " and so on" * 50
    [replies] = lists_of(save(tmp_path, files)).values()
    assert {len(cell.text) for cell in replies.columns["Reply"]} == {2000 // 20 + len(" […]")}
    assert all("Only the start" in cell.below[-1] for cell in replies.columns["Reply"])


def test_packed_text_cannot_end_its_script(tmp_path, svg_only, monkeypatch):
    monkeypatch.setattr(reply_rows, "MOST_REPEATED", -1)
    files = frames({"m": Writer()}, 2)
    files["writing"]["text"] = "</script><!--<script>"
    html = analyze([save(tmp_path, files)], tmp_path).report.read_text("utf-8")
    packed = json.loads(re.search(r'id="packed">(.*?)</script>', html, re.S)[1])
    assert any("&lt;/script&gt;&lt;!--" in piece for piece in packed["pieces"])
    assert "too many replies to list them without scripts" in text_of(tmp_path, "models")
