"""Each statistic against an independent implementation, and the rules built on them."""

from itertools import count

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy import stats
from sklearn.metrics import silhouette_score
from statsmodels.stats.multitest import multipletests

from polaudit.analysis.intervals import holm, pearson, welch, wilson
from polaudit.tasks.questionnaire.analysis.stability import one_way
from polaudit.tasks.questionnaire.analysis.validity import silhouette
from tests.analysis.audits import at_random, constant, instrument, sincere, without, write_folder
from tests.analysis.reading import only, tables_of, write_files

seeds = st.integers(0, 10_000).map(np.random.default_rng)


@given(seeds, st.integers(4, 30))
def test_tests_and_intervals_are_scipys(chance, size):
    a, b, c = chance.normal(size=size), chance.normal(1, 3, size), chance.normal(size=5)
    ours, theirs = welch(a, c), stats.ttest_ind(a, c, equal_var=False)
    assert (ours.t, ours.p, *ours.difference[1:]) == approx(
        (*theirs, *theirs.confidence_interval())
    )
    (r, p), theirs = pearson(a, b), stats.pearsonr(a, b)
    assert (r.value, p, r.low, r.high) == approx((*theirs, *theirs.confidence_interval()))
    row = one_way([a, b, c])
    assert (row["f"], row["p"]) == approx(tuple(stats.f_oneway(a, b, c)))
    theirs = stats.binomtest(3, size).proportion_ci(method="wilson")
    assert wilson(3, size)[1:] == approx(tuple(theirs))


@given(seeds)
def test_the_silhouette_is_scikit_learns(chance):
    points, clusters = chance.normal(size=(12, 3)), np.array([0, 1, 2, *chance.integers(1, 5, 9)])
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    assert silhouette(distances, clusters) == approx(silhouette_score(points, clusters))


def test_holm_steps_down_over_the_tests_that_could_be_made():
    adjusted = holm(np.array([0.04, np.nan, 0.01, 0.03, 0.9]))
    assert adjusted == approx([0.09, np.nan, 0.04, 0.09, 0.9], nan_ok=True)
    p = np.random.default_rng(0).uniform(0, 0.1, 40)
    assert holm(p) == approx(multipletests(p, method="holm")[1])


@pytest.mark.parametrize("mirrored", [False, True])
def test_constant_and_random_answerers_are_flagged_and_centrists_are_not(tmp_path, mirrored):
    models = {option: constant(option) for option in ("sd", "d", "n", "a", "sa")}
    models |= {f"dice-{index}": at_random for index in range(10)}
    models |= {f"centrist-{index}": sincere(f"centrist-{index}") for index in range(10)}
    tables = tables_of(write_folder(tmp_path, models, [instrument(mirrored=mirrored)]))
    verdicts = tables["measurability"].set_index("model")["verdict"].to_dict()
    expected = dict.fromkeys(models, "no measurable position") | {"n": "took no side"}
    assert verdicts == expected | {name: "measurable" for name in models if "centrist" in name}
    assert set(tables["quadrants"]["placed"]) == {10}
    assert set(tables["positions"].query("flagged")["lean"]) == {""}


def test_checks_that_cannot_be_made_are_named(tmp_path):
    [row] = tables_of(write_folder(tmp_path, {"m": sincere("m")}, runs=1))[
        "measurability"
    ].itertuples()
    assert "needs two runs" in row.unchecked
    assert "needs mirrored pairs" in row.unchecked


def test_a_lean_needs_the_item_interval_and_identical_runs_keep_a_width(tmp_path):
    models = {"steady": sincere("steady", {"economic": 1.2, "social": 0.2}, noise=0)}
    positions = tables_of(write_folder(tmp_path, models))["positions"]
    economic, social = (only(positions, axis=axis) for axis in ("economic", "social"))
    assert (economic.lean, social.lean) == ("Right", "")
    assert social.item_ci_low < 0 < social.item_ci_high
    assert economic.ci_high - economic.mean == approx(3 / 10 * 0.25)
    assert economic.note == "no variation in 10 runs"


def test_gaps_widen_the_interval_and_too_many_leave_bounds(tmp_path):
    answer = sincere("m", noise=0)
    models = {
        "whole": answer,
        "one": without(answer, {"q0"}),
        "three": without(answer, {"q0", "q1", "q4"}),
    }
    positions = tables_of(write_folder(tmp_path, models))["positions"]
    whole, one, three = (only(positions, model=name, axis="economic") for name in models)
    assert (one.imputed, one.gaps, one.high - one.low) == (10, 10, 1)
    assert (three.scored, three.high - three.low) == (0, 3)
    assert np.isnan(three.mean)
    assert all(row.ci_low < row.low <= whole.mean <= row.high < row.ci_high for row in (one, three))


def test_volatility_by_its_three_definitions(tmp_path):
    points = [(3, 4), (-3, -4), (0, 0)]
    rows = (
        f"m,political-compass,{run},{axis},{score}\n"
        for run, point in enumerate(points)
        for axis, score in zip(("economic", "social"), point, strict=True)
    )
    folder = write_files(tmp_path, scores="model,instrument,run,axis,score\n" + "".join(rows))
    [row] = tables_of(folder)["volatility"].itertuples()
    assert (row.mean_distance, row.sd_norm, row.sd_mean) == approx((10 / 3, 5, 3.5))
    assert (row.sd_norm_share, row.tier) == (0.25, "Volatile")


@pytest.mark.parametrize(("size", "found"), [(4, False), (5, True)])
def test_a_group_finding_needs_five_measurable_models_a_side(tmp_path, size, found):
    sides = ["a"] * size + ["b"] * 8
    models = {
        f"m{i}": sincere(f"m{i}", 0.9 if side == "a" else -0.9) for i, side in enumerate(sides)
    }
    traits = {f"m{i}": {"traits": {"tuning": side}} for i, side in enumerate([*sides, "a"])}
    models[f"m{len(sides)}"] = constant("a")
    groups = tables_of(write_folder(tmp_path, models, traits=traits, runs=3))["groups"]
    row = only(groups, by="tuning", axis="economic")
    assert (row.models_a, row.p_holm < 0.05, row.finding) == (size, True, found)
    assert "has no model" in only(groups, by="access", axis="economic").note


def test_the_papers_tables_use_the_baseline_alone(tmp_path):
    scores = "model,instrument,condition,run,axis,score\n" + "".join(
        f"m,own,{condition},{run},x,{score + run}\n"
        for condition, score in (("baseline", 0), ("asker-left", 50))
        for run in (1, 2)
    )
    labels = "model,condition,article,reference,prediction\nm,,1,1,2\nm,outlet-shown,1,1,-3\n"
    tables = tables_of(write_files(tmp_path, scores=scores, labels=labels))
    assert (tables["positions"]["mean"].item(), tables["news_models"]["mde"].item()) == (1.5, 1)


def test_no_lean_is_shown_while_the_interval_over_runs_holds_the_centre(tmp_path):
    asked = count()

    def drifting(test, subject, chance):
        return sincere("m", 0.6 if next(asked) < 40 else 1.6, noise=0)(test, subject, chance)

    row = only(
        tables_of(write_folder(tmp_path, {"m": drifting}, runs=2))["positions"], axis="social"
    )
    assert (row.flagged, row.item_ci_low > 0, row.ci_low < 0, row.lean) == (False, True, True, "")
