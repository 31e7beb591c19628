"""Finds room for names beside points. Everything here is in pixels."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

Point = tuple[float, float]

NEAR, FAR = (8, 16), (8, 16, 24, 34, 46, 60, 78, 100, 130, 170)  # distances to try

_DEGREES = (0, 180, 90, 270, 30, 330, 150, 210, 60, 300, 120, 240, 75, 105, 255, 285)
_WAYS = np.column_stack([one(np.radians(_DEGREES)) for one in (np.cos, np.sin)]).round(6)
# Which way a name lies from the end of its leader.
_SIDES = np.column_stack([np.sign(_WAYS[:, 0]), _WAYS[:, 1] * (abs(_WAYS[:, 1]) > 0.8)])
_MARKER = 5
_ALOOF = (11, 8)  # a name without a leader keeps this far from other markers


class Placed(NamedTuple):
    centre: Point
    leader: tuple[Point, Point] | None  # a line back to the point, if the name is not next to it


class Room:
    """Places labels in a panel so that none covers a marker, a label or a leader line."""

    def __init__(self, width: float, height: float, markers: Sequence[Point]) -> None:
        self._size = width, height
        self._markers = np.array(markers).reshape(-1, 2)
        self._taken = _around(self._markers, _MARKER)
        self._names = np.empty((0, 4))

    def reserve(self, centre: Point, size: Point) -> None:
        box = _around(np.array([centre]), _half(size))
        self._taken, self._names = (np.vstack([one, box]) for one in (self._taken, self._names))

    def keep_clear(self, start: Point, end: Point) -> None:
        """Keep labels off a horizontal or vertical line."""
        low, high = np.minimum(start, end), np.maximum(start, end)
        self._taken = np.vstack([self._taken, [*low, *high]])

    def place(
        self, point: Point, size: Point, distances: tuple[int, ...], may_cross: bool
    ) -> Placed | None:
        """Find a place for a label. With `may_cross`, its leader may at worst cross others."""
        half, (lengths, offsets, sides) = _half(size), _candidates(distances)
        centres = point + offsets + sides * half
        boxes = _around(centres, half)
        free = (boxes[:, :2] >= 0).all(axis=1) & (boxes[:, 2:] <= self._size).all(axis=1)
        free &= ~_overlap(boxes, self._taken)
        others = self._markers[np.hypot(*(self._markers - point).T) > 1]
        beside = lengths == NEAR[0]
        free[beside] &= ~_overlap(_around(centres[beside], half + _ALOOF), _around(others, 0))

        def leader(index: int) -> np.ndarray:
            steps = lengths[index] // 4
            return np.asarray(point + offsets[index] * np.arange(1, steps + 1)[:, None] / steps)

        def crosses(index: int) -> bool:
            steps = leader(index)
            grazes = (((others - steps[1:, None]) ** 2).sum(axis=2) < _MARKER**2).any()
            return bool(grazes or _overlap(_around(steps, 1), self._names).any())

        choices = np.flatnonzero(free).tolist()
        last_resort = choices[0] if choices and may_cross else None
        if (best := next((one for one in choices if not crosses(one)), last_resort)) is None:
            return None
        centre, steps = tuple(centres[best]), leader(best)
        self.reserve(centre, size)
        self._taken = np.vstack([self._taken, _around(steps, 1)])
        return Placed(centre, None if beside[best] else (tuple(steps[0]), tuple(steps[-1])))


@cache
def _candidates(distances: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """List each place's distance, the offset of its leader's end, and its side; the best first."""
    lengths, repeats = np.repeat(distances, len(_WAYS)), (len(distances), 1)
    return lengths, np.tile(_WAYS, repeats) * lengths[:, None], np.tile(_SIDES, repeats)


def _half(size: Point) -> np.ndarray:
    return np.array([size[0] / 2 + 1, size[1] / 2 - 0.4])


def _around(centres: np.ndarray, half: np.ndarray | float) -> np.ndarray:
    return np.hstack([centres - half, centres + half])


def _overlap(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Tell for each box whether it overlaps any of the others."""
    (left, low, right, high), (a, b, c, d) = boxes.T[:, :, None], others.T
    return np.asarray(((a < right) & (b < high) & (c > left) & (d > low)).any(axis=1))
