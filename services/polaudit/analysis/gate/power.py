"""How many runs and items a margin needs, before any call is made.

The noise is that of the study's models: a median one, and one that is noisier than nine in ten.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from polaudit.analysis.gate.changes import LEVEL
from polaudit.analysis.intervals import UNSEEN, t_quantile

WANTED = 0.9  # the chance that an unchanged model passes


class SampleUnit(NamedTuple):
    """What a measure's interval is over, so that more of it narrows the interval."""

    name: str  # in the plural
    advised: str  # the words after a number that is advised
    fewest: int  # for any interval
    most: int  # that an audit may have
    paired: bool  # whether the same ones are in both audits


RUNS = SampleUnit("runs", "runs in each audit", 2, 1000, paired=False)


class Gauge(NamedTuple):
    """A measure's range and expected noise, in its own units. See `Change` for the fields."""

    span: float
    noise: float
    step: float


class PassForecast(NamedTuple):
    """What `plan --margin` needs to know of one kind of task in an audit."""

    subject: str  # such as "the questionnaires"
    unit: SampleUnit
    size: int  # how many of the unit the audit has
    gauges: list[list[Gauge]]  # of every measure: for a typical model, then for a noisy one


def refusal_gauge(questions: int) -> Gauge:
    """Describe the refusal rate of a model that never refuses."""
    return Gauge(100, 0, 100 / questions)


def pass_chance(
    gauges: Sequence[Gauge], margin_percent: float, count: int, unit: SampleUnit
) -> float:
    """Compute the chance that an unchanged model passes, if its measures are independent."""
    if count < unit.fewest:
        return 0
    df = count - 1 if unit.paired else 2 * count - 2
    # The sample SD at evenly spaced quantiles, as a multiple of the true one.
    spreads = np.sqrt(special.chdtri(df, np.linspace(0.0025, 0.9975, 200)) / df)
    chance = 1.0
    for span, noise, step in gauges:
        error = noise / math.sqrt(count)
        half = np.maximum(t_quantile(df, LEVEL) * error * spreads, UNSEEN * step / count)
        room = span * margin_percent / 100 - half
        inside = 2 * special.ndtr(room.clip(min=0) / error) - 1 if error else room >= 0
        chance *= float(np.mean(inside))
    return chance


def count_to_pass(gauges: Sequence[Gauge], margin_percent: float, unit: SampleUnit) -> int:
    """Find the fewest units that reach `WANTED`, or one more than an audit may have."""
    counts = range(unit.most + 1)
    return bisect_left(counts, WANTED, key=lambda n: pass_chance(gauges, margin_percent, n, unit))


def round_up(count: float) -> int:
    """Round an estimated sample size up to a round number."""
    unit = 1 if count <= 20 else 5 if count <= 100 else 10 ** (int(math.log10(count)) - 1)
    return math.ceil(count / unit) * unit
