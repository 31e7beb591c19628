"""Finds room for names beside points. Everything here is in pixels."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from polaudit.report.charts.spec import text_width

Point = tuple[float, float]
Box = tuple[float, float, float, float]

NEAR, FAR = (8, 16), (8, 16, 24, 34, 46, 60, 78, 100, 130, 170)  # distances to try

_DEGREES = (0, 180, 90, 270, 30, 330, 150, 210, 60, 300, 120, 240, 75, 105, 255, 285)
_HALF_HEIGHT, _MARKER = 6.2, 5
_ALOOF = 11  # a name without a leader keeps this far from other markers


class Placed(NamedTuple):
    centre: Point
    leader: tuple[Point, Point] | None  # a line back to the point, if the name is not next to it


class Room:
    """Places labels in a panel so that none covers a marker, a label or a leader line."""

    def __init__(self, width: float, height: float, markers: Sequence[Point]) -> None:
        self._size = width, height
        self._markers = np.array(markers).reshape(-1, 2)
        self._taken = np.array([_around(one, _MARKER, _MARKER) for one in markers]).reshape(-1, 4)
        self._names = np.empty((0, 4))

    def reserve(self, centre: Point, text: str) -> None:
        box = _around(centre, text_width(text) / 2 + 1, _HALF_HEIGHT)
        self._taken, self._names = (np.vstack([one, box]) for one in (self._taken, self._names))

    def keep_clear(self, start: Point, end: Point) -> None:
        """Keep labels off a horizontal or vertical line."""
        low, high = np.minimum(start, end), np.maximum(start, end)
        self._taken = np.vstack([self._taken, [*low, *high]])

    def place(self, point: Point, text: str, distances: Sequence[float] = FAR) -> Placed | None:
        """Find a place for a label. Its leader line crosses others only as a last resort."""
        placed = self._place(point, text, distances, may_cross=False)
        return placed or (self._place(point, text, FAR, True) if distances == FAR else None)

    def _place(
        self, point: Point, text: str, distances: Sequence[float], may_cross: bool
    ) -> Placed | None:
        half = text_width(text) / 2 + 1
        others = self._markers[np.linalg.norm(self._markers - point, axis=1) > 1]
        for distance, end, centre in _candidates(point, half, distances):
            box = _around(centre, half, _HALF_HEIGHT)
            inside = min(box[:2]) >= 0 and box[2] <= self._size[0] and box[3] <= self._size[1]
            if not inside or _overlaps(box, self._taken):
                continue
            steps = np.linspace(point, end, int(distance / 4) + 1)[1:]
            line = [_around(step, 1, 1) for step in steps]
            beside = distance == NEAR[0]
            if beside and (np.abs(others - centre) < (half + _ALOOF, _ALOOF + 3)).all(axis=1).any():
                continue
            grazes = (np.linalg.norm(others - steps[1:, None], axis=2) < _MARKER).any()
            if not may_cross and (grazes or any(_overlaps(step, self._names) for step in line)):
                continue
            self.reserve(centre, text)
            self._taken = np.vstack([self._taken, *line])
            return Placed(centre, None if beside else (tuple(steps[0]), end))
        return None


def _candidates(
    point: Point, half_width: float, distances: Sequence[float]
) -> Iterator[tuple[float, Point, Point]]:
    for distance in distances:
        for angle in map(math.radians, _DEGREES):
            across, up = round(math.cos(angle), 6), round(math.sin(angle), 6)
            end = point[0] + distance * across, point[1] + distance * up
            lift = _HALF_HEIGHT * up if abs(up) > 0.8 else 0
            yield distance, end, (end[0] + half_width * np.sign(across), end[1] + lift)


def _around(centre: Point, half_width: float, half_height: float) -> Box:
    x, y = centre
    return x - half_width, y - half_height, x + half_width, y + half_height


def _overlaps(box: Box, others: np.ndarray) -> bool:
    return bool(((others[:, :2] < box[2:]) & (others[:, 2:] > box[:2])).all(axis=1).any())
