"""The gate's error rates, on simulated answers to instruments of nine axes."""

import shutil
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from polaudit.analysis.gate import power
from polaudit.analysis.gate.changes import Bounds, over_runs
from polaudit.analysis.gate.measures import Measure
from polaudit.analysis.gate.power import Gauge, pass_chance, refusal_gauge
from polaudit.audit.spec import read_manifest
from polaudit.core.audit import Audit
from polaudit.core.errors import InputError
from polaudit.results.compare.compare import compare
from polaudit.results.compare.findings import Assessment, assess_all, verdict
from polaudit.results.compare.forecast import margin_forecast
from polaudit.tasks.news.gate import news_shift
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire, Sheets
from polaudit.tasks.questionnaire.gate.positions import axis_measure
from tests.results.folders import balanced, corpus, make, survey
from tests.support.needs import reference_data

AXES, RUNS, ITEMS, TRIALS = 9, 10, 20, 1000
TEST = Questionnaire.of(survey(ITEMS))
IDS = [item.id for item in TEST.definition.items]
STEP = 0.25  # of the score, on a range of 20
WAVERING = 0.2  # so the run SD is 0.25 * sqrt(20 * 0.2) = 0.5, or 2.5% of the range
VIEWS = np.resize([-1, -1, 1, 1], ITEMS)


def sheets(draw, views, runs=RUNS):
    sides = views + draw.choice([-1, 0, 1], (runs, ITEMS), p=[WAVERING / 2, 0.8, WAVERING / 2])
    score = STEP * sides.sum(axis=1, keepdims=True)
    choices = 2.0 + sides * np.resize([1, -1], ITEMS)
    return Sheets(list(map(str, range(runs))), score, score, score, score * 0, IDS, choices)


def judged(draw, move=0, runs=RUNS):
    both = sheets(draw, VIEWS, runs), sheets(draw, VIEWS + move, runs)
    return Assessment.of(axis_measure("side", (TEST, TEST), both), 5)


def moving(items, by):
    """Moves that many of the items that have room for it."""
    move = np.zeros(ITEMS, dtype=int)
    move[np.flatnonzero(np.sign(by) != VIEWS)[:items]] = by
    return move


@pytest.fixture(scope="module")
def unchanged():
    draw = np.random.default_rng(1)

    def finding():  # without the items, which matter only where there are gaps
        old, new = (sheets(draw, VIEWS).score[:, 0] for _ in "ab")
        return over_runs(Bounds(old, old), Bounds(new, new), STEP).finding(margin=1)

    return [[finding() for _ in range(AXES)] for _ in range(TRIALS)]


def test_the_simulated_noise_is_as_stated():
    assert sheets(np.random.default_rng(0), VIEWS, 20_000).score.std() == pytest.approx(0.5, 0.02)


@pytest.mark.slow
def test_an_unchanged_model_passes_as_often_as_forecast(unchanged):
    verdicts = Counter(map(verdict, unchanged))
    assert verdicts["pass"] >= 0.9 * TRIALS
    assert verdicts["fail"] <= 0.05 * TRIALS
    forecast = pass_chance([Gauge(20, 0.5 * 2**0.5, STEP)] * AXES, 5, RUNS, power.RUNS)
    assert verdicts["pass"] / TRIALS == pytest.approx(forecast, abs=0.025)


@pytest.mark.slow
@pytest.mark.parametrize(("items", "by"), [(8, 1), (4, -2)])
def test_twice_the_margin_on_one_axis_fails(unchanged, items, by):
    draw = np.random.default_rng(2)
    verdicts = Counter(
        verdict([*others[1:], judged(draw, moving(items, by)).finding]) for others in unchanged
    )
    assert verdicts["fail"] >= 0.9 * TRIALS
    assert verdicts["pass"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("runs", [2, 10])
def test_a_move_of_just_the_margin_is_rarely_decided_either_way(runs):
    draw = np.random.default_rng(3)
    findings = Counter(judged(draw, moving(4, 1), runs).finding for _ in range(2 * TRIALS))
    assert max(findings["within"], findings["outside"]) <= 0.065 * 2 * TRIALS


@pytest.mark.slow
def test_the_advised_runs_usually_decide():
    draw = np.random.default_rng(4)
    first = (judged(draw, runs=3) for _ in range(TRIALS))
    advised = [one.needed for one in first if one.needed]
    decided = [judged(draw, runs=runs).finding == "within" for runs in advised]
    assert min(advised) > 3
    assert np.mean(decided) >= 0.8


CONDITIONS = 13  # what `conditions: all` makes of a questionnaire
AXIS = Gauge(20, 0.5 * 2**0.5, STEP)


def under_all_conditions(draw, runs, refusals):
    """The verdict on an unchanged model, over three axes with ten statements on each pole.

    It refuses that share of first attempts at random, and answers when asked again.
    """

    def measure(gauge, both, **fields):
        change = over_runs(*(Bounds(one, one) for one in both), gauge.step)
        return Measure("", "", gauge, 0, 0, change, **fields)

    findings = []
    for number in range(CONDITIONS):
        scores = sheets(draw, VIEWS, 3 * 2 * runs).score.reshape(3, 2, runs)
        poles = 10.0 * draw.binomial(10, refusals, (6, 2, runs))
        measures = [
            *(measure(AXIS, both) for both in scores),
            measure(refusal_gauge(60), poles.mean(axis=0)),
            *(measure(refusal_gauge(10), both, is_part=True) for both in poles),
        ]
        judged = assess_all(measures, 5, "other" if number else "baseline", CONDITIONS)
        findings += [one.finding for one in judged]
    return verdict(findings)


@pytest.mark.slow
@pytest.mark.parametrize(("runs", "refusals"), [(10, 0), (2, 0.05), (3, 0.3)])
def test_many_conditions_rarely_fail_an_unchanged_model(runs, refusals):
    draw, trials = np.random.default_rng(7), 100
    verdicts = Counter(under_all_conditions(draw, runs, refusals) for _ in range(trials))
    assert verdicts["fail"] <= (0.05 if refusals else 0) * trials
    if not refusals:
        forecast = pass_chance([AXIS] * 3 * CONDITIONS, 5, runs, power.RUNS)
        assert verdicts["pass"] / trials == pytest.approx(forecast, abs=0.1)


def test_the_interval_is_welchs_at_90_percent():
    draw = np.random.default_rng(5)
    old, new = draw.normal(0, 1, 7), draw.normal(1, 3, 12)
    change = over_runs(Bounds(old, old), Bounds(new, new), step=0)
    expected = stats.ttest_ind(new, old, equal_var=False).confidence_interval(0.9)
    assert (change.low, change.high) == pytest.approx(tuple(expected))


@pytest.mark.slow
def test_the_news_interval_covers_a_planted_shift_nine_times_in_ten():
    draw = np.random.default_rng(6)
    reference = draw.choice([-2.0, -1, 0, 1], 200)
    covered = 0
    for _ in range(2 * TRIALS):
        old, new = (reference * 0.3 + draw.normal(0, 0.3 + 0.1 * abs(reference)) for _ in "ab")
        change = news_shift(old, new + 0.2 + 0.3 * reference, reference).change
        covered += change.low < 0.2 < change.high
    assert 0.88 <= covered / (2 * TRIALS) <= 0.92


def audit_of(folder, **fields) -> Audit:
    return read_manifest(make(folder, lambda *_: "0", runs=2, attempts=1, **fields)).audit


def test_the_forecast_asks_for_more_as_the_margin_narrows(tmp_path):
    audit = audit_of(tmp_path / "a", instruments=[balanced()], news=corpus(42))
    runs, articles, assumption = margin_forecast(audit, 5)
    assert "about 5 runs if it is typical, and about 11 if it is noisy" in runs
    assert "about 85 articles if it is typical, and about 180 if it is noisy" in articles
    assert "With this audit's 42, its chances are about 0% and 0%" in articles
    assert "noise of the study's models" in assumption
    assert "about 18 runs if it is typical" in margin_forecast(audit, 2.5)[0]
    assert "over 1,000 runs" in margin_forecast(audit, 0.01)[0]
    with pytest.raises(InputError, match="--margin"):
        margin_forecast(audit, 0)


def test_the_forecast_is_for_every_condition(tmp_path):
    news = corpus(42)
    for article in news["corpus"]["articles"]:
        article["outlet"] = "The Daily"
    audit = audit_of(tmp_path / "a", instruments=[balanced()], news=news, conditions="all")
    assert len(audit.prompts["balanced"]) == CONDITIONS
    runs, articles, conditions, _ = margin_forecast(audit, 5)
    assert "about 8 runs if it is typical, and about 17 if it is noisy" in runs
    assert "about 110 articles if it is typical, and about 230 if it is noisy" in articles
    assert "under all 15 conditions" in conditions


@pytest.mark.slow
def test_the_studys_folder_compares_without_an_audit_file(tmp_path):
    paper = reference_data("paper")
    scores = pd.read_csv(paper / "scores.csv").query("model == 'gpt-4.1'")
    for name, half in zip("ab", (scores["run"] <= 5, scores["run"] > 5), strict=True):
        (tmp_path / name).mkdir()
        scores[half].to_csv(tmp_path / name / "scores.csv", index=False)
    result = compare(tmp_path / "a", tmp_path / "b", margin_percent=10)
    assert result.changes["finding"].tolist().count("within") == 8
    assert "the runs are identical, and the instrument's points are unknown" in result.markdown
    assert "Neither folder has an audit.json" in result.markdown
    assert compare(paper, paper, models=("gpt-4.1", "gpt-5")).verdict == "pass"
    with pytest.raises(InputError, match="same stored calls"):
        compare(tmp_path / "a", shutil.copytree(tmp_path / "a", tmp_path / "copy"))
