"""Where answers lie on the line between two groups: -1 at the first, and +1 at the second.

Over the items, the mean answer is fitted as `a + b·c + d·h`, where `c` is the midpoint of the two
groups' means and `h` is half their difference. The position is `d / b`. Dividing by `b` makes it
the same for a model that answers cautiously, or at the extremes.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polaudit.analysis.arrays import Codes, Floats, Mask, varies
from polaudit.analysis.intervals import UNSEEN, jackknife_half_width
from polaudit.tasks.questionnaire.analysis.option_grid import OptionGrid, few_gaps, gaps_in
from polaudit.tasks.questionnaire.analysis.references.agreement import Bounded, References

FEWEST_UNITS = 5  # three coefficients, one item to leave out, and one to show an error

NO_FIT = "the two groups answer the ordered items in too few distinct ways"
NO_SLOPE = "the answers do not clearly follow what the two groups have in common"
TOO_MANY_GAPS = "too many gaps"


@dataclass(frozen=True)
class Line:
    """The line between two groups, on the ordered items that both answered."""

    grid: OptionGrid
    items: Mask
    design: Floats  # a row for each of those items: 1, c and h
    units: Codes  # by row, numbered from 0

    @classmethod
    def of(cls, references: References, first: int, second: int) -> "Line":
        grid = references.grid
        items = grid.ordered & references.answered[first] & references.answered[second]
        start, end = np.nansum(references.shares[[first, second]] * grid.places, axis=2)[:, items]
        design = np.column_stack([np.ones(len(start)), (start + end) / 2, (end - start) / 2])
        return cls(grid, items, design, np.unique(references.units[items], return_inverse=True)[1])

    @cached_property
    def is_defined(self) -> bool:
        """Whether the fit has one solution, whichever item is left out."""
        if len(np.unique(self.units)) < FEWEST_UNITS:
            return False
        return bool((np.linalg.eigvalsh(self._normal_matrices)[:, 0] > 1e-9).all())

    @cached_property
    def weights(self) -> Floats:
        """Two rows: each item's weight in `b`, and in `d`."""
        return np.asarray(np.linalg.pinv(self.design)[1:])

    def bounds(self, shares: Floats) -> tuple[Floats, Floats]:
        """Return the lowest and highest mean answer to each of the line's items."""
        low, high = self.grid.bounds(shares, self.grid.places)
        return low[..., self.items], high[..., self.items]

    def position(self, shares: Floats) -> tuple[Bounded, str]:
        """Estimate the position with a jackknife over items. The text says why there is none."""
        if not self.is_defined:
            return Bounded(), NO_FIT
        low, high = self.bounds(shares)
        enough = few_gaps(gaps_in(shares)[self.items])
        if not self.has_slope(np.where(self.weights[0] > 0, low, high)):
            by_gaps = not enough or self.has_slope((low + high) / 2)
            return Bounded(), TOO_MANY_GAPS if by_gaps else NO_SLOPE
        least, most = (self._extreme(low, high, sign) for sign in (-1, 1))
        value = self.ratio((low + high) / 2) if enough else np.nan
        start, end = self.ratio(least), self.ratio(most)
        limits = start - self._half_width(least), end + self._half_width(most)
        return Bounded(value, start, end, *limits), "" if enough else TOO_MANY_GAPS

    def ratio(self, means: Floats) -> float:
        """Return `d / b` for the items' mean answers."""
        b, d = self.weights @ means
        return float(d / b)

    def has_slope(self, means: Floats) -> bool:
        """Tell whether `b` is shown to be above 0."""
        slopes = self._without_each(means)[0]
        half = jackknife_half_width(slopes) if varies(slopes) else 0
        return bool(self.weights[0] @ means - half > 1e-9)

    def _half_width(self, means: Floats) -> float:
        b, d = self._without_each(means)
        return jackknife_half_width(d / b) if varies(d / b) else 2 * UNSEEN / len(b)

    def _extreme(self, low: Floats, high: Floats, sign: int) -> Floats:
        """Fill the gaps so as to push the position furthest one way (Dinkelbach's method)."""
        means = (low + high) / 2
        while True:
            pull = sign * (self.weights[1] - self.ratio(means) * self.weights[0])
            further = np.where(pull > 0, high, low)
            if sign * (self.ratio(further) - self.ratio(means)) < 1e-12:
                return further
            means = further

    def _without_each(self, means: Floats) -> Floats:
        """Return `b` and `d`, each with one item or mirrored pair left out at a time."""
        moments = self._leaving_out(self.design * means[:, None])
        return np.asarray(np.linalg.solve(self._normal_matrices, moments[..., None])[:, 1:, 0].T)

    @cached_property
    def _normal_matrices(self) -> Floats:
        return self._leaving_out(self.design[:, :, None] * self.design[:, None, :])

    def _leaving_out(self, terms: Floats) -> Floats:
        """Sum the items' terms, once without each unit."""
        sums = np.zeros((self.units.max() + 1, *terms.shape[1:]))
        np.add.at(sums, self.units, terms)
        return np.asarray(sums.sum(axis=0) - sums)
