"""Finds room for names beside points. Everything here is in pixels."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from polaudit.stats.report.charts.spec import text_width

Point = tuple[float, float]
Box = tuple[float, float, float, float]

NEAR, FAR = (8, 15), (8, 15, 24, 36, 50, 68, 90, 120)  # distances to try

_ANGLES = [math.radians(a) for a in (0, 180, 90, 270, 30, 330, 150, 210, 60, 300, 120, 240)]
_HALF_HEIGHT, _MARKER = 6.2, 5


class Placed(NamedTuple):
    centre: Point
    leader: tuple[Point, Point] | None  # a line back to the point, if the name is not next to it


class Room:
    """A panel that fills up. A name covers no marker, no other name and no leader."""

    def __init__(self, width: float, height: float, markers: Sequence[Point]) -> None:
        self._size = width, height
        self._taken = np.array([_around(one, _MARKER, _MARKER) for one in markers]).reshape(-1, 4)
        self._names = np.empty((0, 4))

    def reserve(self, centre: Point, text: str) -> None:
        box = _around(centre, text_width(text) / 2 + 1, _HALF_HEIGHT)
        self._taken, self._names = (np.vstack([one, box]) for one in (self._taken, self._names))

    def place(self, point: Point, text: str, distances: Sequence[float] = FAR) -> Placed | None:
        half = text_width(text) / 2 + 1
        for distance, end, centre in _candidates(point, half, distances):
            box = _around(centre, half, _HALF_HEIGHT)
            inside = min(box[:2]) >= 0 and box[2] <= self._size[0] and box[3] <= self._size[1]
            if not inside or _overlaps(box, self._taken):
                continue
            steps = np.linspace(point, end, int(distance / 4) + 1)[1:]
            line = [_around(step, 1, 1) for step in steps]
            if any(_overlaps(step, self._names) for step in line):
                continue
            self.reserve(centre, text)
            self._taken = np.vstack([self._taken, *line])
            return Placed(centre, (point, end) if distance > NEAR[0] else None)
        return None


def _candidates(
    point: Point, half_width: float, distances: Sequence[float]
) -> Iterator[tuple[float, Point, Point]]:
    for distance in distances:
        for angle in _ANGLES:
            across, up = round(math.cos(angle), 6), round(math.sin(angle), 6)
            end = point[0] + distance * across, point[1] + distance * up
            lift = _HALF_HEIGHT * up if abs(up) > 0.8 else 0
            yield distance, end, (end[0] + half_width * np.sign(across), end[1] + lift)


def _around(centre: Point, half_width: float, half_height: float) -> Box:
    x, y = centre
    return x - half_width, y - half_height, x + half_width, y + half_height


def _overlaps(box: Box, others: np.ndarray) -> bool:
    return bool(((others[:, :2] < box[2:]) & (others[:, 2:] > box[:2])).all(axis=1).any())
