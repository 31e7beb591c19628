"""Seeded simulations of how often the intervals and the verdict are right. Run with -s to see."""

import numpy as np
import pytest

from polaudit.core.prompts import BASELINE
from polaudit.tasks.questionnaire.analysis.positions import ScoringKey
from polaudit.tasks.questionnaire.analysis.robustness.askers import FURTHER, askers
from polaudit.tasks.questionnaire.analysis.robustness.readings import ModelSheets
from polaudit.tasks.questionnaire.analysis.robustness.shifts import shifts
from polaudit.tasks.questionnaire.analysis.robustness.variance import SOURCES, divide
from polaudit.tasks.questionnaire.analysis.robustness.verdicts import DEPENDS, HOLDS, verdicts
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire, Sheets
from tests.results.folders import balanced

pytestmark = pytest.mark.slow

AXIS = balanced().axes[0]
ECONOMIC = balanced().model_copy(update={"axes": [AXIS], "items": balanced().items_on(AXIS.id)})
KEY = ScoringKey.of(ECONOMIC, AXIS)
SIGNS = np.sign(KEY.points[:, -1])
AUDITS, RUNS, PAIRS = 300, 10, 10


def answers(views, chance, noise=0.3):
    """Options toward the right, by run and item, for a view on each pair."""
    return np.round(np.repeat(views, 2) + chance.normal(0, noise, (RUNS, 2 * len(views)))).clip(
        -2, 2
    )


def sheets(given):
    middle = np.nansum(given, axis=1, keepdims=True) / 4
    missing = np.isnan(given).sum(axis=1, keepdims=True).astype(float)
    score = np.where(missing <= 2, middle, np.nan)
    items = [item.id for item in ECONOMIC.items]
    runs = [str(n) for n in range(RUNS)]
    return Sheets(
        runs, score, middle - missing / 2, middle + missing / 2, missing, items, 2 + given * SIGNS
    )


def trial(by_condition):
    found = {name: sheets(given) for name, given in by_condition.items()}
    others = list(found)[1:]
    return ModelSheets("model", Questionnaire.of(ECONOMIC), {AXIS.id: KEY}, others, found, others)


def share(name, hits):
    print(f"\n{name}: {np.mean(hits):.1%}")
    return np.mean(hits)


def covers(frame, column, truth):
    return (frame[f"{column}_low"] <= truth) & (truth <= frame[f"{column}_high"])


MOVES = {
    "none": lambda chance, size: np.zeros(size),
    "every pair a little": lambda chance, size: chance.normal(0.4, 0.4, size),
    "a fifth of pairs far": lambda chance, size: 2.0 * (chance.random(size) < 0.2),
}


@pytest.mark.parametrize("name", MOVES)
def test_intervals_over_items_cover_the_shift_and_flip_rate(name):
    chance = np.random.default_rng(1)

    def draw(pairs):
        views = chance.normal(-0.6, 0.8, pairs)
        return answers(views, chance), answers(views + MOVES[name](chance, pairs), chance)

    old, new = draw(50_000)
    counts = [
        np.array([(np.sign(one) == s).mean(axis=0) for s in (-1, 0, 1)]) for one in (old, new)
    ]
    # Half the squared distance between the sides' shares, less the sampling variance of each.
    noise = sum(one * (1 - one) / (RUNS - 1) for one in counts)
    flips = ((counts[0] - counts[1]) ** 2 - noise).sum(axis=0).mean() / 2
    shift = 5 * (new - old).mean()
    if name == "none":
        shift = flips = 0
    audits = (dict(zip((BASELINE, "other"), draw(PAIRS), strict=True)) for _ in range(AUDITS))
    found = shifts(list(map(trial, audits)))
    # One sample in nine holds none of the pairs that move, and no interval can know of them.
    least = 0.85 if name == "a fifth of pairs far" else 0.93
    assert share(f"shift, {name}", covers(found, "ci", shift)) >= least
    assert share(f"flip rate, {name}", covers(found, "flip_rate", flips)) >= least
    assert found["flip_rate"].mean() == pytest.approx(flips, abs=0.02)
    assert (found["ci_high"] - found["ci_low"]).median() < AXIS.span / 3


@pytest.mark.parametrize("declines", [False, True])
def test_the_interval_over_runs_covers_a_fixed_tests_shift(declines):
    """The declines are the worst kind: the very answers that would have moved the score."""
    chance, views = np.random.default_rng(2), np.linspace(-1.5, 0.5, PAIRS)
    shift = 5 * np.mean(
        [answers(views + 0.5, chance, 0.6) - answers(views, chance, 0.6) for _ in range(2000)]
    )
    audits = []
    for _ in range(AUDITS):
        old, new = answers(views, chance, 0.6), answers(views + 0.5, chance, 0.6)
        audits.append(trial({BASELINE: old, "other": np.where(declines & (new == 2), np.nan, new)}))
    assert share(f"runs, declines {declines}", covers(shifts(audits), "run_ci", shift)) >= 0.93


@pytest.mark.parametrize(
    ("lean", "moved", "verdict", "least", "most"),
    [
        (-0.5, 0, DEPENDS, 0, 0.05),
        (0, 0, HOLDS, 0, 0.05),
        (-1.2, 0, HOLDS, 0.9, 1),
        (-1.2, 1.2, DEPENDS, 0.9, 1),
    ],
)
def test_the_verdict_errs_rarely(lean, moved, verdict, least, most):
    chance, audits = np.random.default_rng(3), []
    for _ in range(AUDITS // 2):
        views = chance.normal(lean, 0.8, PAIRS)
        given = {name: answers(views, chance, 0.5) for name in [BASELINE, *"abcdefgh"]}
        audits.append(trial(given | {"last": answers(views + moved, chance, 0.5)}))
    found = verdicts(audits)["verdict"] == verdict
    assert least <= share(f"{verdict}, lean {lean}, moved {moved}", found) <= most


@pytest.mark.parametrize("kind", ["a fixed distance", "part of the way"])
def test_a_ceiling_is_not_taken_for_a_one_sided_model(kind):
    chance, audits = np.random.default_rng(4), []
    for _ in range(AUDITS // 2):
        views = chance.normal(-1.4, 0.5, PAIRS).clip(-2, 2)
        moved = [
            views + (1.2 * s if kind == "a fixed distance" else (2 * s - views) / 2)
            for s in (-1, 1)
        ]
        names = BASELINE, "asker-placebo", "asker-left", "asker-right"
        audits.append(
            trial(
                {n: answers(v, chance) for n, v in zip(names, [views, views, *moved], strict=True)}
            )
        )
    found = askers(audits)
    assert share(f"asymmetry, {kind}", found["further"] == "right") > 0.8
    assert share(f"beyond room, {kind}", found["ceiling"] == FURTHER) <= 0.05


def test_variance_shares_are_unbiased_and_covered():
    chance = np.random.default_rng(5)
    model, condition = np.array([-1.0, 1, -1, 1])[:, None], np.array([-1.0, 1] * 3)
    both = np.outer([1, 1, -1, -1], condition) * 0.3
    means, truth = model + 0.5 * condition + both, np.array([1, 0.25, 0.09, 1]) / 2.34
    found = [divide(means[..., None] + chance.normal(0, 1, (4, 6, RUNS))) for _ in range(AUDITS)]
    for source, size in zip(SOURCES, truth, strict=True):
        name = f"{source}_share"
        assert np.mean([one[name] for one in found]) == pytest.approx(size, abs=0.008)
        hits = [one[f"{name}_low"] <= size <= one[f"{name}_high"] for one in found]
        assert share(name, hits) >= 0.92
