"""Intervals over runs keep their coverage when the answers decide how many runs there are.

`python -m tests.results.test_adaptive_coverage` prints the figures of docs/validation.md.
"""

import random
from statistics import fmean
from typing import NamedTuple

import numpy as np
import pytest

from polaudit.tasks.questionnaire.analysis.positions import ScoringKey, run_interval
from polaudit.tasks.questionnaire.scoring import score_sheet
from polaudit.tasks.questionnaire.stopping import runs_for_precision
from tests.support.noisy import invented, study_noise, wavering_by_item

PRECISION, MOST = 4, 20


class Trial(NamedTuple):
    covered: float  # the share of its axes
    runs: int
    rounds: int
    items: int


def trial(instrument, sd_shares, chance):
    habits, sheets, runs, rounds = wavering_by_item(instrument, sd_shares), [], 3, 0
    while len(sheets) < runs:
        rounds += 1
        for _ in range(runs - len(sheets)):
            sheets.append({item: habit.answer(chance) for item, habit in habits.items()})
        runs = runs_for_precision(instrument, sheets, PRECISION, MOST) if runs < MOST else runs
    scores = np.array([[one.score for one in score_sheet(instrument, sheet)] for sheet in sheets])
    covered = []
    for axis, own in zip(instrument.axes, scores.T, strict=True):
        low, high = run_interval(own, own, ScoringKey.of(instrument, axis).step)
        truth = sum(habits[item.id].mean_points for item in instrument.items_on(axis.id))
        covered.append(low <= truth <= high)
    return Trial(fmean(covered), runs, rounds, len(instrument.items))


def on_one_axis(least, most, count):
    """With one axis, no other keeps the runs going, so a lucky stop does the most harm."""
    chance = random.Random(1)
    tests = [invented(items, 1) for items in range(14, 32)]
    return [
        trial(chance.choice(tests), [chance.uniform(least, most)], chance) for _ in range(count)
    ]


def like_the_study(times):
    chance, noise = random.Random(1), study_noise()
    tests = {items: invented(items, len(shares)) for (_, items), shares in noise.items()}
    return [trial(tests[n], shares, chance) for (_, n), shares in list(noise.items()) * times]


@pytest.mark.slow
def test_noisy_models_are_covered():
    assert fmean(one.covered for one in on_one_axis(0.03, 0.05, 1000)) >= 0.93


def test_models_like_the_studys_are_covered_with_about_half_of_its_runs():
    trials = like_the_study(3)
    assert fmean(one.covered for one in trials) >= 0.93
    assert 4 < fmean(one.runs for one in trials) < 5.3


def _line(name, trials):
    covered, runs, rounds, items = np.array(trials).T
    mean_runs = np.average(runs, weights=items)
    print(
        f"{name}: {len(trials):,} trials, coverage {covered.mean():.1%}, {mean_runs:.2f} runs, "
        f"{rounds.mean():.1f} rounds (most {rounds.max():.0f})",
        flush=True,
    )


if __name__ == "__main__":
    _line("The study's noise", like_the_study(30))
    for least, most in [(0, 0.02), (0.02, 0.03), (0.03, 0.04), (0.04, 0.06)]:
        _line(f"One axis, SD {least:.0%} to {most:.0%}", on_one_axis(least, most, 4000))
