"""One change with its interval, and what that shows about a margin.

The items are held fixed. An interval is that of two one-sided tests at 5% each, so it covers 90%.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from polaudit.analysis.arrays import NAN, Floats, mean, varies
from polaudit.analysis.intervals import UNSEEN, t_quantile, welch_error
from polaudit.core.errors import InputError

LEVEL = 0.9
POWER = 0.8  # the chance that the advised number of runs decides

Decision = Literal["within", "outside", "undecided"]


def check_margin(percent: float) -> None:
    """Raise an InputError unless the margin is between 0 and 100 percent."""
    if not 0 < percent < 100:
        raise InputError(f"--margin {percent:g}: give a percentage between 0 and 100, such as 5.")


class Bounds(NamedTuple):
    """The lowest and highest value that missing answers allow, for each run or item."""

    low: Floats
    high: Floats


class Spread(NamedTuple):
    """A standard error, with its degrees of freedom."""

    error: float = 0
    df: float = 1

    def half_width(self, level: float) -> float:
        return t_quantile(self.df, level) * self.error


@dataclass(frozen=True)
class Change:
    """New minus old. The gaps alone allow anything from `least` to `most`."""

    least: float = NAN
    most: float = NAN
    low: float = NAN
    high: float = NAN
    count: int = 0  # items, or the runs of the side that has fewer
    noise: float = NAN  # the standard error that one run, or one item, would leave
    step: float = 0  # how far one answer can move one run, if known
    spreads: tuple[Spread, Spread] = (Spread(), Spread())  # of `least` and of `most`
    grain: float = 0  # how far one answer can move a mean over runs

    def finding(self, margin: float, looks: int = 1) -> Decision:
        """Decide whether the change lies within the margin or outside it.

        `looks` is the number of comparisons for Bonferroni's correction.
        """
        # Among many comparisons, a few runs will agree by chance, so the floor widens too.
        level, floor = 1 - (1 - LEVEL) / looks, (UNSEEN + math.log(looks)) * self.grain
        below, above = (max(one.half_width(level), floor) for one in self.spreads)
        if (self.low > margin and self.least - below > margin) or (
            self.high < -margin and self.most + above < -margin
        ):
            return "outside"
        return "within" if -margin <= self.low and self.high <= margin else "undecided"

    def needed(self, margin: float) -> float:
        """Estimate the sample size that would decide on this change. May be infinite."""
        inside = margin - max(-self.least, self.most)
        outside = max(self.least, -self.most) - margin
        room = max(inside, outside)
        if room <= 0:
            return math.inf
        reach = special.ndtri((1 + LEVEL) / 2) + special.ndtri(POWER)
        # Adding 2 approximates Student's t. The advice is at least 1.5 times the present count.
        for_noise = (reach * self.noise / room) ** 2 + 2
        return float(np.max([for_noise, UNSEEN * self.step / room + 1, self.count * 1.5]))


def over_runs(old: Bounds, new: Bounds, step: float, shared_gap: float = 0) -> Change:
    """Estimate a change between independent runs, with Welch's t interval.

    `shared_gap` is the part of the bounds' width that cannot have changed.
    """
    count = min(len(old.low), len(new.low))
    if not count:
        return Change()
    ends = [(new.low, old.high), (new.high, old.low)]
    least, most = (mean(a) - mean(b) for a, b in ends)
    shared_gap = min(shared_gap, (most - least) / 2)  # scores are rounded, and points are not
    least, most = least + shared_gap, most - shared_gap
    if count < 2:
        return Change(least, most, count=count, step=step)
    noise = max(math.hypot(a.std(ddof=1), b.std(ddof=1)) for a, b in ends)
    change = widened(least, most, [_welch(a, b) for a, b in ends], count, noise, step)
    return replace(change, grain=step / count)


def _welch(first: Floats, second: Floats) -> Spread:
    return Spread(*welch_error(first, second)) if varies(first) or varies(second) else Spread()


def over_items(old: Bounds, new: Bounds, reference: Floats, step: float) -> Change:
    """Estimate the change in `intercept`, paired by item, with a jackknife interval."""
    count = len(reference)
    weights, leverage = _weights(reference)
    down, up = new.low - old.high, new.high - old.low
    ends = [np.where(weights > 0, down, up), np.where(weights > 0, up, down)]
    least, most = (float(weights @ one) for one in ends)
    if leverage.max() > 1 - 1e-9:  # one item alone decides the line
        return Change(least, most, count=count, step=step)
    errors = []
    for one in ends:
        line = np.polyfit(reference, one, int(varies(reference)))
        left_out = weights * (one - np.polyval(line, reference)) / (1 - leverage)
        errors.append(math.sqrt((count - 1) * left_out.var()))
    spreads = [Spread(error, count - 1) for error in errors]
    return widened(least, most, spreads, count, max(errors) * math.sqrt(count), step)


def intercept(values: Floats, reference: Floats) -> float:
    """Return the least-squares intercept on `reference`, or the mean if that is constant."""
    return float(_weights(reference)[0] @ values) if len(values) else NAN


def _weights(reference: Floats) -> tuple[Floats, Floats]:
    """Return each item's weight in the intercept, and its leverage."""
    centred = reference - reference.mean()
    slope = centred / (centred @ centred) if varies(reference) else np.zeros(len(reference))
    return 1 / len(reference) - reference.mean() * slope, 1 / len(reference) + centred * slope


def widened(
    least: float, most: float, spreads: list[Spread], count: int, noise: float, step: float
) -> Change:
    """Add an interval to a change. It has a least width, since runs can be identical by chance."""
    below, above = (max(one.half_width(LEVEL), UNSEEN * step / count) or NAN for one in spreads)
    both = spreads[0], spreads[1]
    return Change(least, most, least - below, most + above, count, noise, step, both)
