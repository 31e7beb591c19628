"""Means and spreads of arrays, in which NaN stands for a missing value."""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]  # numbers from 0, such as those of topics
Mask = NDArray[np.bool_]

NAN = math.nan


def present(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else NAN


def column_means(grid: Floats) -> Floats:
    """Average each column's numbers. A column that has none gives NaN."""
    counts = (~np.isnan(grid)).sum(axis=0)
    return np.asarray(np.nansum(grid, axis=0) / np.where(counts, counts, NAN))


def group_means(values: Floats, groups: Codes, count: int = 0) -> Floats:
    """Average each of `count` or more groups, leaving out NaN. One with no value gives NaN."""
    known = ~np.isnan(values)
    sizes = np.bincount(groups, known, count)
    return np.bincount(groups, np.where(known, values, 0), count) / np.where(sizes, sizes, NAN)


def varies(values: Floats) -> bool:
    """Tell whether the values differ by more than floating-point error."""
    if len(values) < 2:
        return False
    least, most = float(values.min()), float(values.max())
    return most - least > 1e-9 * max(1.0, -least, most)


def sd(values: Floats) -> float:
    """Compute the sample standard deviation."""
    if len(values) < 2:
        return NAN
    return float(values.std(ddof=1)) if varies(values) else 0.0
