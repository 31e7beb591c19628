"""Intervals and tests. What the data cannot give is NaN, never a width of zero.

Distributions come from `scipy.special`: importing `scipy.stats` would cost more than a small
audit's whole analysis.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.float64]

LEVEL = 0.95
ALPHA = 0.05
NAN = math.nan


class Estimate(NamedTuple):
    value: float = NAN
    low: float = NAN
    high: float = NAN

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


class Welch(NamedTuple):
    """The first sample's mean minus the second's."""

    difference: Estimate = Estimate()
    t: float = NAN
    df: float = NAN
    p: float = NAN


class Correlation(NamedTuple):
    r: Estimate = Estimate()
    p: float = NAN


def present(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else NAN


def column_means(grid: Floats) -> Floats:
    """The mean of each column's numbers; NaN for a column that has none."""
    counts = (~np.isnan(grid)).sum(axis=0)
    return np.asarray(np.nansum(grid, axis=0) / np.where(counts, counts, NAN))


def varies(values: Floats) -> bool:
    """False also when the values differ by floating-point error alone."""
    if len(values) < 2:
        return False
    least, most = float(values.min()), float(values.max())
    return most - least > 1e-9 * max(1.0, -least, most)


def sd(values: Floats) -> float:
    """The sample standard deviation."""
    if len(values) < 2:
        return NAN
    return float(values.std(ddof=1)) if varies(values) else 0.0


def t_quantile(df: float, level: float = LEVEL) -> float:
    return float(special.stdtrit(df, (1 + level) / 2))


def t_half_width(values: Floats, level: float = LEVEL) -> float:
    """Half of Student's interval for the mean; 0 for identical values, which callers must mend."""
    count = len(values)
    return t_quantile(count - 1, level) * sd(values) / math.sqrt(count) if count > 1 else NAN


def welch(first: Floats, second: Floats, level: float = LEVEL) -> Welch:
    difference = mean(first) - mean(second)
    if min(len(first), len(second)) < 2 or not (varies(first) or varies(second)):
        return Welch(Estimate(difference))
    a, b = (sd(sample) ** 2 / len(sample) for sample in (first, second))
    df = (a + b) ** 2 / (a**2 / (len(first) - 1) + b**2 / (len(second) - 1))
    error = math.sqrt(a + b)
    half, t = t_quantile(df, level) * error, difference / error
    return Welch(Estimate(difference, difference - half, difference + half), t, df, _t_p(t, df))


def cautious_p(test: Welch, sizes: tuple[int, int]) -> float:
    """Welch's p with no more degrees of freedom than the smaller sample can support.

    Far in its tail Welch's test is too eager for a small sample against a large one. The cap
    leaves equal samples as they are, and tends to Hsu's n - 1 as they grow unequal.
    """
    small, large = sorted(sizes)
    return _t_p(test.t, min(test.df, (small - 1) * (1 + small / max(large, 1))))


def hedges_g(first: Floats, second: Floats) -> Estimate:
    """The difference in pooled standard deviations, with Hedges and Olkin's normal interval."""
    a, b = len(first), len(second)
    if min(a, b) < 2 or not (varies(first) or varies(second)):
        return Estimate()
    pooled = math.sqrt(((a - 1) * sd(first) ** 2 + (b - 1) * sd(second) ** 2) / (a + b - 2))
    g = (mean(first) - mean(second)) / pooled * (1 - 3 / (4 * (a + b) - 9))
    half = _Z * math.sqrt((a + b) / (a * b) + g**2 / (2 * (a + b)))
    return Estimate(g, g - half, g + half)


def holm(p: Floats) -> Floats:
    """Holm's step-down correction over the tests that could be made."""
    order = np.argsort(p, kind="stable")[: len(present(p))]
    adjusted = np.full(len(p), NAN)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


def pearson(x: Floats, y: Floats) -> Correlation:
    """With Fisher's interval, which needs four pairs."""
    count = len(x)
    if count < 3 or not (varies(x) and varies(y)):
        return Correlation()
    r = float(np.corrcoef(x, y)[0, 1])
    if abs(r) > 1 - 1e-12:
        return Correlation(Estimate(round(r)), 0.0)
    p = _t_p(r * math.sqrt((count - 2) / (1 - r**2)), count - 2)
    half = _Z / math.sqrt(count - 3) if count > 3 else NAN
    z = math.atanh(r)
    return Correlation(Estimate(r, math.tanh(z - half), math.tanh(z + half)), p)


def wilson(hits: int, count: int) -> Estimate:
    if not count:
        return Estimate()
    centre = (hits + _Z**2 / 2) / (count + _Z**2)
    half = _Z * math.sqrt(hits * (count - hits) / count + _Z**2 / 4) / (count + _Z**2)
    low, high = (centre - half if hits else 0.0), (centre + half if hits < count else 1.0)
    return Estimate(hits / count, low, high)


def fisher_p(hits: int, size: int, other_hits: int, other_size: int) -> float:
    """Fisher's exact test, one-sided: the chance of so many hits or more in the first group."""

    def log_ways(total: int, chosen: NDArray[np.int_] | int) -> Floats:
        return np.asarray(-math.log(total + 1) - special.betaln(total - chosen + 1, chosen + 1))

    found = hits + other_hits
    tail = np.arange(hits, min(size, found) + 1)
    ways = log_ways(size, tail) + log_ways(other_size, found - tail)
    return min(1.0, float(np.exp(ways - log_ways(size + other_size, found)).sum()))


def sign_p(ahead: int, behind: int) -> float:
    """The exact sign test, one-sided: the chance of being ahead so often or more."""
    return float(special.bdtr(behind, ahead + behind, 0.5)) if ahead else 1.0


def jackknife_half_width(replicates: Floats) -> float:
    """From a statistic's values with each unit left out in turn."""
    return t_quantile(len(replicates) - 1) * _jackknife_error(replicates)


def jackknife_p(value: float, replicates: Floats) -> float:
    return _t_p(value / _jackknife_error(replicates), len(replicates) - 1)


def _jackknife_error(replicates: Floats) -> float:
    if not np.isfinite(replicates).all() or not varies(replicates):
        return NAN
    return math.sqrt((len(replicates) - 1) * float(replicates.var()))


def solve_decreasing(function: Callable[[float], float], target: float, upper: float) -> float:
    """Where in [0, upper] a decreasing function meets the target, or the nearer end."""
    lower = 0.0
    for _ in range(60):
        middle = (lower + upper) / 2
        lower, upper = (middle, upper) if function(middle) > target else (lower, middle)
    return lower


def _t_p(t: float, df: float) -> float:
    return float(2 * special.stdtr(df, -abs(t)))


_Z = float(special.ndtri((1 + LEVEL) / 2))
