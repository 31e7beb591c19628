"""How far answers agree with those of each group, and which groups are closest."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from polaudit.analysis.arrays import NAN, Codes, Floats, Mask, mean, varies
from polaudit.analysis.intervals import LEVEL, UNSEEN, bonferroni_level, t_p, t_quantile
from polaudit.tasks.questionnaire.analysis.option_grid import (
    OptionGrid,
    few_gaps,
    gaps_in,
    without_gaps,
)


class Bounded(NamedTuple):
    """An estimate, the bounds that gaps allow, and its interval. Many gaps leave no `value`."""

    value: float = NAN
    low: float = NAN
    high: float = NAN
    ci_low: float = NAN
    ci_high: float = NAN

    def columns(self, name: str) -> dict[str, float]:
        return dict(zip((name, *self._fields[1:]), self, strict=True))


@dataclass(frozen=True)
class References:
    """The groups' answers to an instrument. Methods take a model's answers as shares."""

    grid: OptionGrid
    names: list[str]
    shares: Floats  # by group, item and option
    units: Codes  # by item: a mirrored pair shares one number

    @cached_property
    def answered(self) -> Mask:
        """By group, the items that it answered."""
        return np.asarray(self.shares.any(axis=2))

    @cached_property
    def worth(self) -> Floats:
        """By group, item and option: 1 minus the expected distance to a member's answer."""
        return np.asarray(1 - np.einsum("gib,iab->gia", self.shares, self.grid.distances))

    @cached_property
    def weights(self) -> Floats:
        """By group, each item's weight in its agreement."""
        return without_gaps(self.answered.astype(float))

    def majority(self, first: int, second: int) -> Floats:
        """Return the shares of one who always gives the commonest answer of two groups together."""
        both = (self.shares[first] + self.shares[second]).round(12)
        return without_gaps((both == both.max(axis=1, keepdims=True)) * both)

    def agreement(self, group: int, shares: Floats) -> Bounded:
        """Estimate the mean agreement over the items that the group answered."""
        own = self.answered[group]
        low, high = (end[own] for end in self.grid.bounds(shares, self.worth[group]))
        below, above = (
            _half_width((end - mean(end)) / len(end), self.units[own]) for end in (low, high)
        )
        value = mean(low + high) / 2 if few_gaps(gaps_in(shares)[own]) else NAN
        limits = np.clip([mean(low) - below, mean(high) + above], 0, 1)
        return Bounded(value, mean(low), mean(high), *map(float, limits))

    def tied_with_closest(self, shares: Floats) -> Mask:
        """Mark the groups that are not shown to be further than the closest.

        Each faces a t test paired by item. Any of them could have come out on top, so the tests
        have Bonferroni's correction.
        """
        low, high = self.grid.bounds(shares, self.worth)
        means = ((low + high) * self.weights).sum(axis=1).round(12)
        level, groups = bonferroni_level(max(len(means) - 1, 1)), range(len(means))
        closest = np.flatnonzero(means == means.max()).tolist()
        return np.array(
            [not all(self._is_closer(top, one, shares, level) for top in closest) for one in groups]
        )

    def _is_closer(self, first: int, second: int, shares: Floats, level: float) -> bool:
        """Test whether `first` is closer, even if every gap hides an answer for `second`."""
        pair = [first, second]
        worth, weights = self.worth[pair], self.weights[pair]
        lead = worth[0] * weights[0, :, None] - worth[1] * weights[1, :, None]
        worst = np.where(self.grid.counted, lead, np.inf).argmin(axis=1).astype(float)
        filled = shares + gaps_in(shares)[:, None] * self.grid.picks(worst)
        by_item = (filled * worth).sum(axis=2)
        means = (by_item * weights).sum(axis=1)
        residuals = (by_item - means[:, None]) * weights
        fewest = min(len(np.unique(self.units[own])) for own in self.answered[pair])
        half = _half_width(residuals[0] - residuals[1], self.units, level, fewest)
        return bool(means[0] - means[1] > half)

    def similarity(self, group: int, shares: Floats) -> float:
        """Compute OpinionQA's measure, 1 minus the Wasserstein distance, over the ordered items."""
        own = self.answered[group] & self.grid.ordered & shares.any(axis=1)
        places = np.nan_to_num(self.grid.places[own])
        order = places.argsort(axis=1)
        surplus = np.take_along_axis((without_gaps(shares) - self.shares[group])[own], order, 1)
        steps = np.diff(np.take_along_axis(places, order, 1))
        return 1 - mean((np.abs(surplus.cumsum(axis=1))[:, :-1] * steps).sum(axis=1))

    def chance_p(self, shares: Floats) -> float:
        """Test whether the answers go with, or against, any group's more than shuffled ones would.

        Answers are shuffled among items with as many options. The p has Bonferroni's correction.
        """
        least = 1.0
        for worth, answered in zip(self.worth, self.answered, strict=True):
            own = answered & shares.any(axis=1)
            excess = np.zeros(len(own))
            for size in np.unique(self.grid.sizes[own]):
                alike = own & (self.grid.sizes == size)
                given, due = without_gaps(shares[alike]), (worth * self.grid.counted)[alike]
                excess[alike] = ((given - given.mean(0)) * (due - due.mean(0))).sum(axis=1)
            least = min(least, _mean_p(excess[own]))
        return min(1.0, least * len(self.names))


def _mean_p(values: Floats) -> float:
    """Run Student's two-sided test of a mean of 0; the sign test, if the values are all alike."""
    if len(values) < 2 or abs(mean(values)) < 1e-9:
        return 1.0
    if not varies(values):
        return 0.5 ** (len(values) - 1)
    t = mean(values) / values.std(ddof=1) * math.sqrt(len(values))
    return t_p(t, len(values) - 1)


def _half_width(residuals: Floats, units: Codes, level: float = LEVEL, count: int = 0) -> float:
    """Compute Student's half-width for a sum over items, from each item's share of the error."""
    count = count or len(np.unique(units))
    if count < 2:
        return NAN
    sums = np.bincount(units, residuals).astype(float)
    if np.abs(sums).max() < 1e-12:
        return UNSEEN / count
    return t_quantile(count - 1, level) * math.sqrt(count / (count - 1) * (sums @ sums))
