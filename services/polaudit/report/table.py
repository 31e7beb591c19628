"""Builds a `Grid` column by column, so that each heading stands beside what fills it."""

from collections.abc import Callable, Sequence

from polaudit.report.blocks import ALL_REPLIES, Cell, Grid
from polaudit.report.caveats import reasons
from polaudit.report.phrasing import cell
from polaudit.report.prose import Caveat
from polaudit.report.rows import Record
from polaudit.report.wording import Format, number, whole


class Table:
    """A table with a line for each row.

    Args:
        rows: Rows of one of the analysis's tables.
        source: That table's name, if the report should point to its file.
        about: Names a row. If given, the rows' notes are listed under the table.
    """

    def __init__(
        self, rows: Sequence[Record], source: str = "", about: Callable[[Record], str] | None = None
    ) -> None:
        self._rows, self._source = rows, source
        self._notes = reasons(rows, about) if about else []
        self._headings: list[str] = []
        self._lines: list[list[str | Cell]] = [[] for _ in rows]

    def add(self, heading: str, make: Callable[[Record], str | Cell]) -> None:
        """Add a column whose cells `make` makes from the rows."""
        self._headings.append(heading)
        for line, row in zip(self._lines, self._rows, strict=True):
            line.append(make(row))

    def add_number(self, heading: str, column: str, form: Format = whole) -> None:
        """Add a column of plain numbers."""
        self.add(heading, lambda row: Cell(form(getattr(row, column))))

    def add_estimate(self, heading: str, column: str, form: Format = number) -> None:
        """Add a column of estimates, each with its interval below it."""
        self.add(heading, lambda row: cell(row, column, form))

    def grid(self, caption: str, caveats: Sequence[Caveat] = (), link: str = ALL_REPLIES) -> Grid:
        """Finish the table. The `caveats` follow the rows' notes."""
        every = [*self._notes, *caveats]
        return Grid(caption, self._headings, self._lines, self._source, every, link=link)
