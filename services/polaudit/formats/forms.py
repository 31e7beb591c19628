"""Writes a table for people to fill in, as xlsx or CSV, with instructions."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from polaudit.core.files import replacing
from polaudit.formats.csv_text import write_csv
from polaudit.formats.tables.header import HEADER_WITHIN

if TYPE_CHECKING:
    from openpyxl.worksheet.worksheet import Worksheet

MAX_CELL = 32_000  # Excel holds 32,767 units of UTF-16
CUT = " [The rest does not fit in a cell.]"

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LINE_POINTS, _MOST_POINTS = 15, 409  # a row's height
_MORE = "There is more than this row can show. Enlarge the formula bar to read to the end."


@dataclass(frozen=True)
class Column:
    """A column of a form. One with `choices` is to be filled in, and shows its `hint` in xlsx."""

    name: str
    width: int  # in characters
    choices: Sequence[str] = ()
    hint: str = ""  # at most 255 characters


@dataclass(frozen=True)
class Form:
    """A table of text, with the instructions for filling it in."""

    instructions: Sequence[str]
    columns: Sequence[Column]
    rows: Sequence[Sequence[str]]

    def save(self, path: Path) -> None:
        """Write the form as xlsx if the path has that suffix, and else as CSV."""
        content = self._as_xlsx() if path.suffix.lower() == ".xlsx" else self._as_csv()
        with replacing(path) as file:
            file.write(content)

    def _as_csv(self) -> bytes:
        """Put the instructions above the table. Excel needs the byte order mark to see UTF-8."""
        text = io.StringIO()
        padding = [""] * (len(self.columns) - 1)
        room = HEADER_WITHIN // 2  # the header must still be found when the form is read back
        first, rest = self.instructions[:room], " ".join(self.instructions[room:])
        lines = [*(f"# {line}" for line in filter(None, [*first, rest])), ""]
        csv.writer(text, lineterminator="\n").writerows([line, *padding] for line in lines)
        write_csv(text, [one.name for one in self.columns], (map(_cell, row) for row in self.rows))
        return text.getvalue().encode("utf-8-sig")

    def _as_xlsx(self) -> bytes:
        """Put the table, with drop-down choices, on one sheet and the instructions on another."""
        from openpyxl import Workbook  # slow to import

        book = Workbook()
        table, guide = book.worksheets[0], book.create_sheet("Instructions")
        table.title = "Sheet to fill in"
        _fill(table, self.columns, self.rows)
        _fill(guide, [Column("Instructions", 120)], [[line] for line in self.instructions])
        table.auto_filter.ref = table.dimensions
        content = io.BytesIO()
        book.save(content)
        return content.getvalue()


def _cell(text: str) -> str:
    """Make a text fit for a spreadsheet's cell."""
    text = _UNPRINTABLE.sub("\ufffd", re.sub(r"\r\n?", "\n", text))
    kept = text.encode("utf-16-le")[: 2 * MAX_CELL].decode("utf-16-le", errors="ignore")
    return text if kept == text else kept + CUT


def _fill(sheet: "Worksheet", columns: Sequence[Column], rows: Sequence[Sequence[str]]) -> None:
    from openpyxl.comments import Comment
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    wrapped, to_fill = Alignment(wrap_text=True, vertical="top"), PatternFill("solid", "FFF6D6")
    sheet.freeze_panes = "A2"
    for place, column in enumerate(columns, 1):
        letter = get_column_letter(place)
        sheet.cell(1, place, column.name).font = Font(bold=True)
        sheet.column_dimensions[letter].width = column.width
        if column.choices:
            choices = DataValidation(
                "list",
                formula1=f'"{",".join(column.choices)}"',
                allow_blank=True,
                prompt=column.hint,
                showInputMessage=True,
                showErrorMessage=True,
                sqref=f"{letter}2:{letter}{len(rows) + 1}",
            )
            sheet.add_data_validation(choices)
    for number, row in enumerate(rows, 2):
        for place, (column, text) in enumerate(zip(columns, row, strict=True), 1):
            cell = sheet.cell(number, place, _cell(text) or None)
            cell.alignment = wrapped
            if text:
                cell.data_type, cell.quotePrefix = "s", True  # never a formula or an error value
            if _LINE_POINTS * _lines(text, column) > _MOST_POINTS:
                cell.comment = Comment(_MORE, "polaudit")
            if column.choices:
                cell.fill = to_fill
        lines = max(map(_lines, row, columns))
        sheet.row_dimensions[number].height = min(_LINE_POINTS * (lines + 1), _MOST_POINTS)


def _lines(text: str, column: Column) -> int:
    return sum(len(line) // column.width + 1 for line in text.split("\n"))
