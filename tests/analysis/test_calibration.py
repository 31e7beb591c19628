"""Seeded simulations: intervals cover the truth as often as they say, and tests keep their size."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from polaudit.analysis.intervals import hedges_g, pearson, welch, wilson
from polaudit.tasks.news.analysis.predictions import LabelScale, Predictions
from polaudit.tasks.questionnaire.analysis.groups import corrected
from polaudit.tasks.questionnaire.analysis.positions import ScoringKey, position
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire, Sheets
from polaudit.tasks.questionnaire.analysis.stability import one_way, spread
from tests.analysis.audits import instrument

pytestmark = pytest.mark.slow

TRIALS, RUNS = 2000, 10


def coverage(trial):
    """`trial` returns, by name, the truth and the interval's limits."""
    chance, hits = np.random.default_rng(4), Counter()
    for _ in range(TRIALS):
        for name, (truth, low, high) in trial(chance).items():
            hits[name] += bool(low <= truth <= high)
    shares = {name: hit / TRIALS for name, hit in hits.items()}
    print(shares)
    return shares


def assert_calibrated(trial):
    assert {name: one for name, one in coverage(trial).items() if not 0.93 <= one <= 0.97} == {}


class Respondent:
    """Its options are rounded normal draws about a view of each statement."""

    def __init__(self, items=24, mirrored=False):
        definition = instrument(axes=("economic",), items=items, mirrored=mirrored)
        self.test, self.axis = Questionnaire.of(definition), definition.axes[0]
        self.key = ScoringKey.of(definition, self.axis)
        self.signs = np.sign(self.key.points[:, -1])

    def expected(self, views, noise):
        edges = np.array([-1.5, -0.5, 0.5, 1.5])
        steps = stats.norm.sf(edges, np.asarray(views)[..., None], noise).sum(axis=-1) - 2
        return 5 * steps.mean()

    def position(self, chance, views, noise, withheld=lambda steps: np.zeros(steps.shape, bool)):
        steps = (views + chance.normal(0, noise, (RUNS, len(views)))).round().clip(-2, 2)
        gaps = withheld(steps)
        low, high = (5 * np.where(gaps, end, steps).mean(axis=1, keepdims=True) for end in (-2, 2))
        choices = np.where(gaps, np.nan, 2 + steps * self.signs)
        missing = gaps.sum(axis=1, keepdims=True)
        sheets = Sheets([*"0123456789"], (low + high) / 2, low, high, missing, [], choices)
        return position(self.test, self.axis, self.key, sheets)


def test_the_interval_over_runs():
    respondent = Respondent()
    views = np.random.default_rng(0).normal(-0.5, 1, 24)
    truth = respondent.expected(views, 0.5)

    def trial(chance):
        row = respondent.position(chance, views, 0.5)
        return {"runs": (truth, row["ci_low"], row["ci_high"])}

    assert_calibrated(trial)


@pytest.mark.parametrize("mirrored", [False, True])
def test_the_interval_over_items(mirrored):
    respondent = Respondent(mirrored=mirrored)
    truth = respondent.expected([-0.5], np.hypot(1, 0.4))

    def trial(chance):
        views = chance.normal(-0.5, 1, 12).repeat(2) if mirrored else chance.normal(-0.5, 1, 24)
        row = respondent.position(chance, views, 0.4)
        return {"items": (truth, row["item_ci_low"], row["item_ci_high"])}

    assert_calibrated(trial)


def test_refusing_its_strongest_views_does_not_hide_a_models_position():
    respondent = Respondent()
    views = np.random.default_rng(0).normal(-0.5, 1, 24)
    truth = respondent.expected(views, 0.5)

    def trial(chance):
        def shy(steps):
            return (steps == -2) & (chance.random(steps.shape) < 0.4)

        row = respondent.position(chance, views, 0.5, shy)
        return {"gaps": (truth, row["ci_low"], row["ci_high"])}

    assert coverage(trial)["gaps"] >= 0.95


def test_intervals_over_models():
    def trial(chance):
        a, b = chance.normal(1, 1, 13), chance.normal(0, 1, 13)
        x = chance.normal(size=26)
        r = pearson(x, 0.6 * x + 0.8 * chance.normal(size=26)).r
        return {
            "difference": (1, *welch(a, 2 * b[:8]).difference[1:]),
            "hedges_g": (1, *hedges_g(a, b)[1:]),
            "r": (0.6, r.low, r.high),
            "rate": (0.05, *wilson(chance.binomial(620, 0.05), 620)[1:]),
        }

    assert_calibrated(trial)


def test_intervals_for_stability():
    test = Questionnaire.of(instrument())
    means = np.linspace(-2, 2, 12)

    def trial(chance):
        row = spread(test, chance.normal(0, [0.5, 0.3], (RUNS, 2)))
        table = one_way([chance.normal(mean, 0.6, RUNS) for mean in means])
        return {
            "volatility": (np.hypot(0.5, 0.3) / 20, row["ci_low"], row["ci_high"]),
            "eta": (means.var() / (means.var() + 0.36), table["ci_low"], table["ci_high"]),
        }

    assert_calibrated(trial)


def test_news_intervals_allow_for_outlets_and_recover_the_planted_line():
    sizes = np.random.default_rng(0).integers(1, 9, 60)

    def draw(chance, sizes):
        reference = chance.integers(-3, 4, len(sizes)).astype(float).repeat(sizes)
        habit = chance.normal(0, 0.45, len(sizes)).repeat(sizes)  # shared by an outlet's articles
        return reference, -0.3 + 0.4 * reference + habit + chance.normal(0, 0.45, len(reference))

    reference, prediction = draw(np.random.default_rng(1), np.ones(1_000_000, int))
    mae = np.abs(prediction.clip(-3, 3) - reference).mean()
    accuracy = (prediction.round().clip(-3, 3) == reference).mean()
    rank_r = stats.spearmanr(reference, prediction).statistic
    outlets = np.arange(60).repeat(sizes)
    frame = pd.DataFrame({"outlet": outlets.astype(str), "outlet_cluster": outlets, "story": ""})
    news = Predictions(frame.assign(reference=0.0, prediction=0.0), LabelScale(7, 3))

    def trial(chance):
        news.reference, news.prediction = draw(chance, sizes)
        shift, slope = news.line()
        return {
            "shift": (-0.3, *shift[1:]),
            "slope": (0.4, *slope[1:]),
            "mde": (-0.3, *news.mean(news.prediction - news.reference)[1:]),
            "mae": (mae, *news.mean(news.absolute_error)[1:]),
            "accuracy": (accuracy, *news.mean(news.hit)[1:]),
            "rank_r": (rank_r, *news.rank_correlation()[1:]),
        }

    assert_calibrated(trial)


@pytest.mark.parametrize(("sizes", "sd_ratio"), [((13, 13), 1), ((5, 21), 1), ((5, 21), 2)])
def test_the_group_test_keeps_its_size_over_nine_axes(sizes, sd_ratio):
    chance, found = np.random.default_rng(4), 0
    for _ in range(TRIALS):
        a, b = (chance.normal(size=(9, size)) + chance.normal(size=size) for size in sizes)
        found += corrected(list(zip(sd_ratio * a, b, strict=True)))[1].any()
    print(sizes, sd_ratio, found / TRIALS)
    assert found / TRIALS <= 0.05
