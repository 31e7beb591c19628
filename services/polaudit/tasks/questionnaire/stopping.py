"""How many runs a model needs for its intervals over runs to reach a precision."""

import math
from collections.abc import Sequence

import numpy as np

from polaudit.analysis.arrays import Floats
from polaudit.analysis.intervals import UNSEEN, t_quantile
from polaudit.tasks.questionnaire.analysis.positions import ScoringKey, run_interval
from polaudit.tasks.questionnaire.analysis.precision import TOLERANCE
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.scoring import AxisScore, Sheet, score_sheet

OPTIMISM = 0.85  # a round plans for this share of the noise seen: a run too many is never refunded


def runs_for_precision(
    instrument: Instrument, sheets: Sequence[Sheet], precision: float, most: int
) -> int:
    """Return how many runs to have after the next round: as many as now, if they are enough.

    Args:
        instrument: One with axes.
        sheets: One model's runs so far, at least two and fewer than `most`.
        precision: The largest half-width wanted, in percent of each axis's range.
        most: The limit on runs.
    """
    choices = np.array([_choices(instrument, sheet) for sheet in sheets])
    by_axis = zip(*(score_sheet(instrument, sheet) for sheet in sheets), strict=True)
    return max(
        _for_axis(
            ScoringKey.of(instrument, axis), scores, choices, axis.span * precision / 100, most
        )
        for axis, scores in zip(instrument.axes, by_axis, strict=True)
    )


def _choices(instrument: Instrument, sheet: Sheet) -> list[float]:
    return [
        instrument.options_of(item).index(sheet[item.id]) if item.id in sheet else math.nan
        for item in instrument.items
    ]


def _for_axis(
    key: ScoringKey, scores: Sequence[AxisScore], choices: Floats, target: float, most: int
) -> int:
    runs = len(scores)
    if all(one.score is None for one in scores):  # there is no mean to make precise
        return runs
    low, high = np.array([(one.low, one.high) for one in scores]).T
    start, end = run_interval(low, high, key.step)
    gaps = (high.mean() - low.mean()) / 2
    half = (end - start) / 2 - gaps
    noise = _noise(key, choices)

    def expected_half(count: int) -> float:
        usual = t_quantile(count - 1) * OPTIMISM * noise / math.sqrt(count)
        return max(usual, 2 * noise / math.sqrt(count), UNSEEN * key.step / count)

    # No run closes a gap. If gaps put the target out of reach, the rest alone is held to it.
    room = (target - gaps if gaps + expected_half(most) <= target else target) * TOLERANCE
    # A few runs can agree by luck, and stopping on that would leave intervals too narrow.
    error = noise / math.sqrt(runs)
    if max(half, 2 * error) <= room and half * TOLERANCE >= error:
        return runs
    return next((n for n in range(runs + 1, most) if expected_half(n) <= room), most)


def _noise(key: ScoringKey, choices: Floats) -> float:
    """Estimate the SD of a run's score from each item's variance, as items are asked apart.

    From three runs, this is far steadier than the SD of the three scores.
    """
    bounds = np.array([key.item_bounds(run[np.newaxis]) for run in choices])
    return math.sqrt(bounds.var(axis=0, ddof=1).sum(axis=1).max())
