"""Builds the chart parts and caveats that several sections share."""

from collections.abc import Callable, Collection

from polaudit.core.axis import Axis
from polaudit.report.caveats import gaps, left_out, why_not_compared
from polaudit.report.charts.compass import Direction
from polaudit.report.data import ReportData
from polaudit.report.prose import Caveat
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.poles import drawn_poles, drawn_range


def omissions(
    results: ReportData,
    instruments: Collection[str],
    why: Callable[[ReportData, str, str], str] = why_not_compared,
) -> list[Caveat]:
    """Name the models that a figure leaves out, and the gaps in the answers behind it."""
    return [*left_out(results, instruments, why), *gaps(results, instruments)]


def pole_name(one: Questionnaire, axis: str, pole: str) -> str:
    """Name a pole, with its axis if another axis has a pole of that name."""
    is_shared = bool(pole) and sum(pole in (own.low, own.high) for own in one.axes) > 1
    return pole + f" ({axis})" * is_shared


def direction(one: Questionnaire, axis: Axis) -> Direction:
    """Describe an axis for a compass chart."""
    return Direction(axis.id, drawn_range(axis), drawn_poles(axis) if one.described else None)
