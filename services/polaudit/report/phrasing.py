"""Phrases, cells and marks that several sections share."""

import math
from collections.abc import Sequence

from polaudit.core.axis import Axis
from polaudit.core.text import count, listing
from polaudit.report.blocks import Block, Cell, Fold, Grid
from polaudit.report.charts.colours import COLOURS
from polaudit.report.charts.ranges import FILLED, HOLLOW, Range
from polaudit.report.charts.spec import Symbol
from polaudit.report.rows import Record, limits
from polaudit.report.wording import Format, estimate, number, scores_on, span, whole, with_interval

# Neither colour is a party's.
LEFT = Symbol("square", COLOURS[3], COLOURS[3])
RIGHT = Symbol("diamond", COLOURS[1], COLOURS[1])
SIDES = {"left": LEFT, "right": RIGHT}

MOST_NAMED = 3
_MOST_IN_FIGURE = 42
_TRAITS = {"paper_id": "id in the paper", "table14_group": "group in the paper's Table 14"}


def trait_name(trait: str) -> str:
    """Name a column of models.csv in words."""
    return _TRAITS.get(trait, trait.replace("_", " "))


def who(models: Sequence[str]) -> str:
    """Name the models if they are few, and otherwise count them."""
    return listing(models) if len(models) <= MOST_NAMED else count(len(models), "model")


def out_of(models: Sequence[str], total: int, claim: str) -> str:
    """Write a sentence such as `2 of 6 models declined: a and b.`"""
    if total == 1:
        return f"{models[0]} {claim}."
    names = f": {listing(models)}" if len(models) <= MOST_NAMED and len(models) < total else ""
    return f"{len(models)} of {count(total, 'model')} {claim}{names}."


def pages(names: Sequence[str], size: int = _MOST_IN_FIGURE) -> list[Sequence[str]]:
    """Split the names into groups that each fit one figure."""
    return [names[start : start + size] for start in range(0, len(names), size)]


def folded(title: str, grid: Grid, most: int = 8, aside: str = "") -> Block:
    """Put a table of more than `most` rows in a fold, and leave a shorter one as it is."""
    return grid if len(grid.rows) <= most else Fold(title, [grid], aside)


def told_some(sentences: Sequence[str], most: int = 4) -> list[str]:
    """Keep the first few sentences, and count the rest."""
    more = len(sentences) - most
    return [*sentences[:most], *[f"The table has {more} more."] * (more > 0)]


def signed_on(axis: Axis) -> Format:
    """Return the format of a change along the axis."""
    form = scores_on(axis)
    return lambda value: "+" * (value > 0 and form(value) != form(0)) + form(value)


def cell(row: Record, column: str, form: Format = number) -> Cell:
    """Make a cell with a column and its interval, or with only its bounds if it is undefined."""
    value, (low, high) = getattr(row, column), limits(row, column)
    if math.isnan(value) and low < high:
        return Cell("undefined", [span(low, high, form)])
    return estimate(value, low, high, form)


def told(row: Record, column: str, form: Format = number) -> str:
    """Write a column and its interval for a sentence, or its bounds if it is undefined."""
    value, (low, high) = getattr(row, column), limits(row, column)
    if math.isnan(value) and low < high:
        return f"between {form(low)} and {form(high)}, given its gaps"
    return with_interval(value, low, high, form)


def part_of_count(replied: int, planned: int, noun: str) -> str:
    """Write "3 of 5 models", or "5 models" if all replied."""
    return f"{whole(replied)} of " * (replied < planned) + count(planned, noun)


def range_of(row: Record, column: str, label: str, tip: str, filled: bool = True) -> Range:
    """Mark a column's value and its interval, on the line of a chart that is named `label`."""
    symbol = FILLED if filled else HOLLOW
    return Range(label, getattr(row, column), tip, limits(row, column), symbol=symbol)
