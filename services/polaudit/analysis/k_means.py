"""k-means for a few hundred points.

It draws the same random numbers as scikit-learn's `KMeans(k, n_init=10, random_state=42)`, and so
finds the same clusters. Importing that takes ten times as long as clustering a cohort.
"""

import math

import numpy as np
from numpy.typing import NDArray

from polaudit.analysis.intervals import Floats

_STARTS, _SEED, _MOST_STEPS = 10, 42, 300


def k_means(points: Floats, k: int) -> NDArray[np.intp]:
    """Return each point's cluster, from the best of ten starts. It needs k distinct points."""
    chance = np.random.RandomState(_SEED)
    fits = [_settle(points, _spread_centres(points, k, chance)) for _ in range(_STARTS)]
    return min(fits, key=lambda fit: fit[0])[1]


def _squared_distances(centres: Floats, points: Floats) -> Floats:
    return np.asarray(((centres[:, None] - points) ** 2).sum(axis=2))


def _spread_centres(points: Floats, k: int, chance: np.random.RandomState) -> Floats:
    """Choose the first centres by greedy k-means++ (Arthur and Vassilvitskii, 2007)."""
    chosen = [int(chance.uniform() * len(points))]
    [nearest] = _squared_distances(points[chosen], points)
    while len(chosen) < k:
        draws = chance.uniform(size=2 + int(math.log(k))) * nearest.sum()
        tried = np.searchsorted(nearest.cumsum(), draws).clip(max=len(points) - 1)
        outcomes = np.minimum(nearest, _squared_distances(points[tried], points))
        best = outcomes.sum(axis=1).argmin()
        chosen.append(tried[best])
        nearest = outcomes[best]
    return points[chosen]


def _settle(points: Floats, centres: Floats) -> tuple[float, NDArray[np.intp]]:
    """Run Lloyd's algorithm. Return the sum of squares, and each point's cluster."""
    for _ in range(_MOST_STEPS):
        distances = _squared_distances(centres, points)
        clusters = distances.argmin(axis=0)
        member = clusters == np.arange(len(centres))[:, None]
        sizes = member.sum(axis=1, keepdims=True)
        moved = np.where(sizes, member @ points / np.maximum(sizes, 1), centres)
        if np.array_equal(moved, centres):
            break
        centres = moved
    return float(distances.min(axis=0).sum()), clusters
