"""Decides how a table is laid out, and where its numbers lead."""

from collections.abc import Iterable, Sequence

from polaudit.report.blocks import Cell, Grid

# Widths in characters. A table that needs more is stacked: each row becomes a labelled block.
_PHONE, _PAPER = 46, 100
_TEXT, _SENTENCES = 14, 28  # a column of text, which may wrap anywhere
_LONG = 50  # a text this long is a sentence
_PADDING = 2


def layout(grid: Grid) -> str:
    """Return the CSS classes that stack a table where it would not fit."""
    return layout_of_columns(grid.columns, zip(*grid.rows, strict=True))


def layout_of_columns(headings: Iterable[str], columns: Iterable[Sequence[str | Cell]]) -> str:
    """Return the `layout` of a table that is given by columns."""
    width = sum(map(_least_width, headings, columns))
    return " ".join(["wide"] * (width > _PHONE) + ["very-wide"] * (width > _PAPER))


def _least_width(heading: str, cells: Sequence[str | Cell]) -> int:
    """Estimate a column's width if it wraps at every space. No number may be broken."""
    numbers = [one for one in cells if isinstance(one, Cell) and one.numeric]
    if not numbers:
        is_long = any(len(one if isinstance(one, str) else one.text) > _LONG for one in cells)
        return _SENTENCES if is_long else _TEXT
    lines = {heading, *(line for one in numbers for line in (one.text, *one.below))}
    longest = max(map(len, " ".join(lines).split()), default=0)
    return max(longest + _PADDING, _TEXT * (len(numbers) < len(cells)))


def row_link(row: Sequence[str | Cell], default: str) -> str:
    """Return the HTML id of the replies behind a row's numbers."""
    return next((one.row_link for one in row if isinstance(one, Cell) and one.row_link), default)
