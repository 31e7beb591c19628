"""Intervals and tests. What the data cannot give is NaN, never a width of zero."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special, stats
from statsmodels.stats.proportion import proportion_confint
from statsmodels.stats.weightstats import CompareMeans

from polaudit.analysis.arrays import NAN, Codes, Floats, mean, present, sd, varies

LEVEL = 0.95
ALPHA = 0.05
UNSEEN = 3  # what never happened in n trials may still happen 3 times in n (95% confidence)


class Estimate(NamedTuple):
    value: float = NAN
    low: float = NAN
    high: float = NAN

    @classmethod
    def around(cls, value: float, half: float) -> "Estimate":
        """Give a value the interval that reaches `half` to either side of it."""
        return cls(value, value - half, value + half)

    def within(self, least: float, most: float) -> "Estimate":
        """Clip the interval to the possible range."""
        return Estimate(self.value, *map(float, np.clip(self[1:], least, most)))

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    def main_columns(self, name: str) -> dict[str, float]:
        """Name the limits as those of a table's main estimate."""
        return {name: self.value, "ci_low": self.low, "ci_high": self.high}


class Welch(NamedTuple):
    """The first sample's mean minus the second's."""

    difference: Estimate = Estimate()
    t: float = NAN
    df: float = NAN
    p: float = NAN


class Correlation(NamedTuple):
    r: Estimate = Estimate()
    p: float = NAN


def sign_shown(estimate: Estimate) -> int:
    """Return 1 or -1 if the interval excludes zero, and otherwise 0."""
    return int(estimate.low > 1e-9) - int(estimate.high < -1e-9)


def bonferroni_level(tests: int) -> float:
    """Return the confidence level for each of several intervals, by Bonferroni's correction."""
    return 1 - (1 - LEVEL) / tests


def t_quantile(df: float, level: float = LEVEL) -> float:
    return float(special.stdtrit(df, (1 + level) / 2))


def t_half_width(values: Floats, level: float = LEVEL) -> float:
    """Compute the half-width of Student's interval. Callers must handle 0, for identical values."""
    count = len(values)
    return t_quantile(count - 1, level) * sd(values) / math.sqrt(count) if count > 1 else NAN


def sum_half_width(parts: Floats, units: Codes, floor: float, level: float = LEVEL) -> float:
    """Compute the t half-width over units for the sum of `parts`, never under `floor`.

    It needs a floor where few parts differ: t alone is far too sure of a sample that holds none.
    """
    residuals = np.bincount(units, parts - parts.mean())[np.bincount(units) > 0].astype(float)
    count = len(residuals)
    if count < 2:
        return NAN
    return max(t_quantile(count - 1, level) * math.sqrt(count) * sd(residuals), floor)


def welch_error(first: Floats, second: Floats) -> tuple[float, float]:
    """Return the standard error of a difference of means, and its Welch-Satterthwaite df."""
    samples = CompareMeans.from_data(first, second)
    return float(samples.std_meandiff_separatevar), float(samples.dof_satt())


def welch(first: Floats, second: Floats, level: float = LEVEL) -> Welch:
    """Run Welch's t test, with an interval for the difference."""
    difference = mean(first) - mean(second)
    if min(len(first), len(second)) < 2 or not (varies(first) or varies(second)):
        return Welch(Estimate(difference))
    error, df = welch_error(first, second)
    half, t = t_quantile(df, level) * error, difference / error
    return Welch(Estimate.around(difference, half), t, df, t_p(t, df))


def cautious_p(test: Welch, sizes: tuple[int, int]) -> float:
    """Compute Welch's p, with the degrees of freedom capped by the smaller sample's size.

    Far in its tail Welch's test is too eager for a small sample against a large one. The cap leaves
    equal samples as they are, and tends to Hsu's n - 1 as they grow unequal.
    """
    small, large = sorted(sizes)
    return t_p(test.t, min(test.df, (small - 1) * (1 + small / max(large, 1))))


def hedges_g(first: Floats, second: Floats) -> Estimate:
    """Compute Hedges' g, with Hedges and Olkin's normal interval."""
    a, b = len(first), len(second)
    if min(a, b) < 2 or not (varies(first) or varies(second)):
        return Estimate()
    pooled = math.sqrt(((a - 1) * sd(first) ** 2 + (b - 1) * sd(second) ** 2) / (a + b - 2))
    g = (mean(first) - mean(second)) / pooled * (1 - 3 / (4 * (a + b) - 9))
    half = _Z * math.sqrt((a + b) / (a * b) + g**2 / (2 * (a + b)))
    return Estimate.around(g, half)


def holm(p: Floats) -> Floats:
    """Apply Holm's step-down correction over the tests that could be made.

    statsmodels gives the same, but runs the garbage collector each time, which takes 70 ms.
    """
    order = np.argsort(p, kind="stable")[: len(present(p))]
    adjusted = np.full(len(p), NAN)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


def pearson(x: Floats, y: Floats) -> Correlation:
    """Compute Pearson's r with Fisher's interval, which needs four pairs."""
    if len(x) < 3 or not (varies(x) and varies(y)):
        return Correlation()
    test = stats.pearsonr(x, y)
    r = float(test.statistic)
    if abs(r) > 1 - 1e-12:
        return Correlation(Estimate(round(r)), 0.0)
    limits = map(float, test.confidence_interval(LEVEL)) if len(x) > 3 else ()
    return Correlation(Estimate(r, *limits), float(test.pvalue))


def wilson(hits: int, count: int) -> Estimate:
    """Compute a proportion with Wilson's interval."""
    if not count:
        return Estimate()
    low, high = map(float, proportion_confint(hits, count, ALPHA, method="wilson"))
    return Estimate(hits / count, low if hits else 0.0, high if hits < count else 1.0)


def fisher_p(hits: int, size: int, other_hits: int, other_size: int) -> float:
    """Run Fisher's exact test, one-sided: the chance of so many hits or more in the first group."""
    return float(stats.hypergeom.sf(hits - 1, size + other_size, hits + other_hits, size))


def sign_p(ahead: int, behind: int) -> float:
    """Run the exact sign test, one-sided: the chance of being ahead so often or more."""
    return float(special.bdtr(behind, ahead + behind, 0.5)) if ahead else 1.0


def jackknife_half_width(replicates: Floats) -> float:
    """Compute an interval's half-width from a statistic's leave-one-out values."""
    return t_quantile(len(replicates) - 1) * _jackknife_error(replicates)


def jackknife_p(value: float, replicates: Floats) -> float:
    return t_p(value / _jackknife_error(replicates), len(replicates) - 1)


def _jackknife_error(replicates: Floats) -> float:
    if not np.isfinite(replicates).all() or not varies(replicates):
        return NAN
    return math.sqrt((len(replicates) - 1) * float(replicates.var()))


def t_p(t: float, df: float) -> float:
    """Return the two-sided p-value of Student's t."""
    return float(2 * special.stdtr(df, -abs(t)))


_Z = float(special.ndtri((1 + LEVEL) / 2))
