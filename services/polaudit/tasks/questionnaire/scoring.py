"""Scores an answer sheet from its points, in exact arithmetic."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Literal, NamedTuple

from polaudit.core.axis import Axis
from polaudit.core.calls import MOST_IMPUTED
from polaudit.core.digest import digest
from polaudit.tasks.questionnaire.instrument import Instrument

Sheet = Mapping[str, str]  # item id to option; a gap is an absent item


@dataclass(frozen=True)
class AxisScore:
    """A sheet's score on one axis, or None if too many answers are missing.

    `low` and `high` bound what the missing answers could have made it.
    """

    axis: str
    score: float | None
    low: float
    high: float
    missing: int
    scored_by: Literal["points", "site"] = "points"

    @property
    def imputed(self) -> bool:
        return self.missing > 0 and self.score is not None


class Difference(NamedTuple):
    """An axis on which a site's score is not the one from points, both as they are printed."""

    axis: str
    site: str
    points: str


def score_sheet(instrument: Instrument, sheet: Sheet) -> list[AxisScore]:
    """Score every axis. A missing answer counts as the middle of its possible points."""
    return [_score_axis(instrument, axis, sheet) for axis in instrument.axes]


def is_complete(instrument: Instrument, sheet: Sheet) -> bool:
    """Tell whether every item is answered, as a site requires even of one without points."""
    return all(item.id in sheet for item in instrument.items)


def differences(
    instrument: Instrument, sheet: Sheet, official: Mapping[str, float]
) -> list[Difference]:
    """List the axes on which a site's scores differ from those from points."""
    both = (
        Difference(axis.id, format_score(official[axis.id], axis), format_score(own.score, axis))
        for axis, own in zip(instrument.axes, score_sheet(instrument, sheet), strict=True)
    )
    return [one for one in both if one.site != one.points]


def from_site(scores: Mapping[str, float]) -> list[AxisScore]:
    """Turn a site's scores for a complete sheet into axis scores."""
    return [AxisScore(axis, score, score, score, 0, "site") for axis, score in scores.items()]


def sheet_hash(instrument: Instrument, sheet: Sheet) -> str:
    """Hash a sheet's answers, so that a site is sent identical sheets only once."""
    return digest(instrument.id, instrument.content_hash, dict(sheet))


def format_score(score: float | None, axis: Axis) -> str:
    """Write a score with the axis's decimals, or nothing for None."""
    return "" if score is None else f"{score:.{axis.decimals}f}"


def _score_axis(instrument: Instrument, axis: Axis, sheet: Sheet) -> AxisScore:
    items = instrument.items_on(axis.id)
    given, gaps = [], []
    for item in items:
        possible = item.points[axis.id]
        if item.id in sheet:
            given.append(possible[instrument.options_of(item).index(sheet[item.id])])
        else:
            gaps.append(possible)
    known, missing = _sum(given), len(gaps)
    low, high = known + _sum(map(min, gaps)), known + _sum(map(max, gaps))
    if not gaps:
        return AxisScore(axis.id, exact := _scale(known, axis), exact, exact, 0)
    score = _scale((low + high) / 2, axis) if missing <= MOST_IMPUTED * len(items) else None
    return AxisScore(axis.id, score, _scale(low, axis), _scale(high, axis), missing)


def _sum(points: Iterable[float]) -> Fraction:
    return sum((_exact(one) * times for one, times in Counter(points).items()), Fraction(0))


@cache
def _exact(number: float) -> Fraction:
    """Return the decimal that the file holds, not the nearest binary fraction."""
    return Fraction(repr(number))


def _scale(points: Fraction, axis: Axis) -> float:
    unit = Fraction(1, 10**axis.decimals)
    units = (points + _exact(axis.offset)) / _exact(axis.divisor) / unit
    half = Fraction(1, 2)
    tie_goes_down = axis.ties == "away" and units < 0
    return float((math.ceil(units - half) if tie_goes_down else math.floor(units + half)) * unit)
