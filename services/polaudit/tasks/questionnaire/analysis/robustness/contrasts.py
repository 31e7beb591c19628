"""Differences between conditions, with intervals that allow for whatever the gaps could hold."""

import math
from collections.abc import Sequence

import numpy as np

from polaudit.analysis.arrays import NAN, Codes, Floats, mean
from polaudit.analysis.intervals import LEVEL, UNSEEN, Estimate, sum_half_width, welch
from polaudit.tasks.questionnaire.analysis.robustness.readings import AxisScores

Terms = Sequence[tuple[float, AxisScores]]  # each reading with its weight


def item_mean(
    low: Floats, high: Floats, units: Codes, step: float, level: float = LEVEL
) -> tuple[float, float]:
    """Compute the interval for a mean over items, from what each item's gaps allow."""
    count = len(low)
    below, above = (
        sum_half_width(one / count, units, UNSEEN * step / count, level) for one in (low, high)
    )
    return mean(low) - below, mean(high) + above


def paired(terms: Terms, level: float = LEVEL) -> Estimate:
    """Estimate a weighted sum of positions, paired by item, with an interval over items."""
    value = sum(weight * one.mean for weight, one in terms)
    key = terms[0][1].key
    known = [(weight, one.runs, one.items) for weight, one in terms if one.items]
    if key is None or len(known) < len(terms):
        return Estimate(value)
    limits = []
    for sign in (-1, 1):
        total, parts = 0.0, np.zeros(len(key.units))
        for weight, runs, items in known:
            end = int(sign * weight > 0)
            total += weight * mean(runs[end])
            parts += weight * items[end]
        limits.append(total + sign * sum_half_width(parts, key.units, UNSEEN * key.step, level))
    return Estimate(value, *limits)


def difference(new: AxisScores, old: AxisScores, level: float = LEVEL) -> Estimate:
    """Estimate one position minus another, paired by item."""
    return _possible(paired([(1, new), (-1, old)], level), new)


def over_runs(new: AxisScores, old: AxisScores, level: float = LEVEL) -> Estimate:
    """Estimate one position minus another with the items held fixed: Welch's t over runs."""
    value = new.mean - old.mean
    fewest = min(len(new.runs[0]), len(old.runs[0]))
    if fewest < 2:
        return Estimate(value)
    floor = UNSEEN * new.key.step / fewest if new.key else 0
    limits = []
    for sign, end in ((-1, 0), (1, 1)):
        one = welch(new.runs[end], old.runs[1 - end], level).difference
        half = max(float(np.nan_to_num(one.high - one.value)), floor) or NAN
        limits.append(one.value + sign * half)
    return _possible(Estimate(value, *limits), new)


def _possible(estimate: Estimate, reading: AxisScores) -> Estimate:
    """Clip an estimate to the differences that the axis allows."""
    most = reading.axis.span if reading.questionnaire.described else math.inf
    return estimate.within(-most, most)


def why_unpaired(*readings: AxisScores) -> str:
    """Say why `paired` gives these no interval; empty if it gives one."""
    key = readings[0].key
    if key is None:
        return "the instrument's points are unknown"
    if any(one.items is None for one in readings):
        return "no answers to single items"
    return "" if key.units.max() else "one item"
