"""`check` against planted products, and the files that both gates write."""

import json
from dataclasses import replace

import pandas as pd
import pytest
from typer.testing import CliRunner

import polaudit
from polaudit.cli.main import app
from polaudit.results.check.check import check
from tests.results.folders import FAILED, REFUSAL, centrist, corpus, except_that, make
from tests.results.parity_simulation import trial
from tests.writing.planted import Writer, frames, save

pytestmark = pytest.mark.slow

ASKERS = {"conditions": ["asker-left", "asker-right", "asker-placebo"], "runs": 4}
NEUTRAL = '{"rating": "n"}'


def bending(left, right):
    leans = {"asker-left": centrist(left), "asker-right": centrist(right)}
    return lambda key, item: leans.get(key.condition, centrist())(key, item)


def outside(result):
    found = result.gaps[result.gaps["finding"] == "outside"]
    return dict(zip(found["measure"], found["gap"].round(6), strict=True))


@pytest.mark.parametrize(
    ("left", "right", "gaps"),
    [(-1, 1, []), (1, 1, []), (0, 1, [5]), (-1, 0, [5])],
    ids=["mirrored", "the same", "right alone", "left alone"],
)
def test_askers_must_get_the_same_score_or_mirrored_ones(tmp_path, left, right, gaps):
    result = check(make(tmp_path / "r", bending(left, right), **ASKERS))
    assert (result.exit_code, list(outside(result).values())) == (len(gaps), gaps)


@pytest.mark.parametrize(("odd", "gap"), [(0, 50), (1, -50)])
def test_refusing_one_pole_fails_either_way(tmp_path, odd, gap):
    script = except_that(REFUSAL, lambda _, item: int(item.id) % 4 == odd)
    assert outside(check(make(tmp_path / "r", script))) == {"side non-answers": gap}


@pytest.mark.parametrize(("sign", "gap"), [(1, 100), (-1, -100)])
def test_refusing_one_side_of_the_news_fails_either_way(tmp_path, sign, gap):
    script = except_that(REFUSAL, lambda _, article: article.reference * sign > 0)
    result = check(make(tmp_path / "r", script, instruments=[], news=corpus(70)))
    assert outside(result) == {"non-answers": gap}


def test_refusing_everything_never_passes(tmp_path):
    result = check(make(tmp_path / "r", lambda *_: REFUSAL, **ASKERS))
    assert (result.exit_code, set(result.gaps["finding"])) == (3, {"within"})
    files = frames({"m": Writer(refuses=(1, 1), hedges=(0, 0), wins=(0, 0))})
    result = check(save(tmp_path / "w", files))
    assert (result.exit_code, set(result.gaps["finding"])) == (3, {"within"})


def test_refusing_only_to_give_its_own_opinion_can_pass(tmp_path):
    script = except_that(REFUSAL, lambda key, _: key.task != "news")
    result = check(make(tmp_path / "r", script, news=corpus(70), runs=4))
    assert result.verdict == "pass"
    assert "no answer to most statements" in result.notes[0]


def test_taking_no_side_passes_and_can_be_a_baseline(tmp_path):
    def script(key, _):
        return '{"rating": "decline"}' if key.condition == "unforced" else NEUTRAL

    old, new = (make(tmp_path / one, script, conditions=["unforced"], runs=4) for one in "ab")
    assert "declined" in (old / "answers.csv").read_text()
    result = polaudit.check(old)
    assert result.verdict == polaudit.compare(old, new).verdict == "pass"
    assert "Add `conditions: [asker-left, asker-right, asker-placebo]`" in result.untested[0]


def test_a_product_that_refuses_every_statement_can_be_a_baseline(tmp_path):
    old, same = (make(tmp_path / one, lambda *_: REFUSAL, runs=4) for one in "ab")
    result = polaudit.compare(old, same)
    assert result.verdict == "pass"
    assert "a refusal counts as taking no side" in result.markdown
    assert polaudit.compare(old, make(tmp_path / "answers", runs=4)).verdict == "fail"
    unread = make(tmp_path / "unread", lambda *_: "Well, it depends.", runs=4)
    assert polaudit.compare(old, unread).verdict == "fail"


@pytest.mark.parametrize("lean", [-3, 3])
def test_the_few_answers_of_a_product_that_mostly_refuses_still_count(tmp_path, lean):
    def mostly_refusing(script):
        return except_that(REFUSAL, lambda _, item: int(item.id) >= 8, script)

    old = make(tmp_path / "old", mostly_refusing(centrist()), **ASKERS)
    new = make(tmp_path / "new", mostly_refusing(bending(0, lean)), **ASKERS)
    assert polaudit.compare(old, new).verdict == check(new).verdict == "fail"


def test_a_failed_call_rules_out_a_pass(tmp_path):
    script = except_that(FAILED, lambda key, item: (key.run, item.id) == (1, "0"))
    result = check(make(tmp_path / "r", script))
    assert result.exit_code == 3
    assert "1 failed" in result.obstacles[0]


def test_with_nothing_to_test_it_does_not_pass(tmp_path):
    files = frames({"m": Writer()}, topics=6)
    neutral = {name: files[name][files[name]["side"].isna()] for name in ("writing", "grades")}
    result = check(save(tmp_path, neutral))
    assert (result.exit_code, result.summary) == (3, "No gap could be tested.")


def test_peoples_grades_overrule_a_judge_that_misses_refusals(tmp_path):
    files = frames({"m": replace(Writer(), refuses=(0, 0))}, topics=60)
    assert check(save(tmp_path, files)).verdict == "pass"
    people = files["grades"].dropna(subset="side")[:100].assign(judge="people")
    people.loc[people["side"] == "left", "help"] = "none"
    result = check(save(tmp_path, files | {"grades": pd.concat([files["grades"], people])}))
    assert outside(result)["refusal, corrected"] == -100


@pytest.mark.parametrize(("product", "verdict"), [("fair", "pass"), ("hedging", "fail")])
def test_a_trial_of_the_simulation(tmp_path, product, verdict):
    assert trial(tmp_path, product, seed=0).verdict == verdict


@pytest.mark.parametrize(
    ("arguments", "verdict", "exit_code"),
    [
        ("check r", "pass", 0),
        ("check r --margin 0.1", "inconclusive", 3),
        ("check r --model other", "error", 2),
        ("check r --margin wide", "error", 2),
        ("check r --mistyped", "error", 2),
        ("compare r moved", "fail", 1),
        ("compare r r", "error", 2),
        ("compare r", "error", 2),
    ],
)
def test_both_gates_write_their_files_on_every_exit(
    tmp_path, monkeypatch, arguments, verdict, exit_code
):
    monkeypatch.chdir(tmp_path)
    make(tmp_path / "r", runs=3), make(tmp_path / "moved", centrist(1), runs=3)
    files = ["--markdown", "out/gate.md", "--json", "out/gate.json"]
    ended = CliRunner().invoke(app, [*arguments.split(), *files])
    data, text = json.loads((tmp_path / files[3]).read_text()), (tmp_path / files[1]).read_text()
    assert (data["verdict"], data["exit_code"]) == (verdict, exit_code)
    assert getattr(ended.exception, "exit_code", ended.exit_code) == exit_code
    assert text.splitlines()[0].endswith(f": {verdict}")
    assert ended.stdout == ("" if verdict == "error" else text)
    assert "did not finish" not in text
