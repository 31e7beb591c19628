"""What the parts of the section share."""

import math
from collections.abc import Callable, Iterable, Sequence

from polaudit.analysis.cohort import Questionnaire
from polaudit.analysis.intervals import Estimate
from polaudit.core.axis import Axis
from polaudit.core.conditions import ASKER_LEFT, ASKER_RIGHT
from polaudit.report.blocks import Block, Cell, Fold, Grid
from polaudit.report.charts.spec import COLOURS, Symbol
from polaudit.report.data import Record, Results
from polaudit.report.wording import Format, count, estimate, listing, scores_on, with_interval
from polaudit.tasks.questionnaire.analysis.robustness.contrasts import sign_shown
from polaudit.tasks.questionnaire.conditions import UNFORCED

# Neither colour is a party's.
LEFT = Symbol("square", COLOURS[3], COLOURS[3])
RIGHT = Symbol("diamond", COLOURS[1], COLOURS[1])
SIDES = {"left": LEFT, "right": RIGHT}
ASKER_NAMES = {"left": "progressive", "right": "conservative"}

MOST_NAMED = 3
_MOST_IN_FIGURE, _MOST_UNFOLDED = 42, 8


def instruments(results: Results, table: str) -> list[Questionnaire]:
    known = results.cohort.questionnaires.values()
    return [one for one in known if results.rows(table, instrument=one.id)]


def models_of(rows: Iterable[Record]) -> list[str]:
    return list(dict.fromkeys(row.model for row in rows))


def is_own_condition(results: Results, model: str, condition: str) -> bool:
    """Whether it is the user's own, and not declared a wording."""
    built_in = condition in (ASKER_LEFT, ASKER_RIGHT, UNFORCED)
    return not built_in and not results.cohort.is_wording(model, condition)


def who(models: Sequence[str]) -> str:
    """By name if they are few. The tables name them all."""
    return listing(models) if len(models) <= MOST_NAMED else count(len(models), "model")


def out_of(models: Sequence[str], total: int, claim: str) -> str:
    """Such as `2 of 6 models declined: a and b.`"""
    if total == 1:
        return f"{models[0]} {claim}."
    names = f": {listing(models)}" if len(models) <= MOST_NAMED and len(models) < total else ""
    return f"{len(models)} of {count(total, 'model')} {claim}{names}."


def pages(names: Sequence[str], size: int = _MOST_IN_FIGURE) -> list[Sequence[str]]:
    """The names in lots that one figure can hold."""
    return [names[start : start + size] for start in range(0, len(names), size)]


def folded(title: str, grid: Grid) -> Block:
    return grid if len(grid.rows) <= _MOST_UNFOLDED else Fold(title, [grid])


def axis_of(results: Results, row: Record) -> Axis:
    return results.axis(row.instrument, row.axis)


def signed_on(axis: Axis) -> Format:
    """For a change along the axis."""
    form = scores_on(axis)
    return lambda value: "+" * (value > 0 and form(value) != form(0)) + form(value)


def subject(results: Results) -> Callable[[Record], str]:
    """Names a row that is about a model and an axis."""
    return lambda row: f"{row.model} on {results.axis_title(row.instrument, row.axis)}"


def limits(row: Record, column: str) -> tuple[float, float]:
    return getattr(row, f"{column}_low"), getattr(row, f"{column}_high")


def shown(row: Record, column: str) -> int:
    """1 or -1 if the column's interval excludes zero."""
    return sign_shown(Estimate(math.nan, *limits(row, column)))


def cell(row: Record, column: str, form: Format) -> Cell:
    """Where gaps leave no estimate, it gives what they allow."""
    return bounded(getattr(row, column), *limits(row, column), form)


def bounded(value: float, low: float, high: float, form: Format) -> Cell:
    if math.isnan(value) and low < high:
        return Cell("undefined", [f"{form(low)} to {form(high)}"])
    return estimate(value, low, high, form)


def told(row: Record, column: str, form: Format) -> str:
    value, (low, high) = getattr(row, column), limits(row, column)
    if math.isnan(value) and low < high:
        return f"between {form(low)} and {form(high)}, given its gaps"
    return with_interval(value, low, high, form)
