"""Reads CSV and TSV."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import TextIO

from polaudit.formats.tables.grid import Grid, NumberedRow
from polaudit.formats.tables.header import HEADER_WITHIN, find_header
from polaudit.formats.tables.table import Table

MAX_CELL = 10_000_000
MAX_LINE = 5_000_000
_DELIMITERS = ",;\t|"
_ONE_CELL = re.compile(r'"(?:[^"]|"")*+"\s*')  # in quotes, so that its commas divide nothing


class _QuotingError(Exception):
    """Its argument is the line on which the broken row starts."""


def lines_of(grid: Grid, text: TextIO) -> Iterator[str]:
    """Yield the lines, refusing one that is too long before it is held or split."""
    while line := text.readline(MAX_LINE + 1):
        if len(line) > MAX_LINE:
            raise grid.refuse(f"has a line over the limit of {MAX_LINE:,} characters. Shorten it.")
        yield line


def find_layout(grid: Grid, text: TextIO) -> tuple[int, str, str]:
    """Return the number of lines above the header, the delimiter, and the header's line."""
    head = [line[:100_000] for line in islice(lines_of(grid, text), HEADER_WITHIN)]
    rows = [
        [line] if _ONE_CELL.fullmatch(line) else re.split(f"[{_DELIMITERS}]", line, maxsplit=5000)
        for line in head
    ]
    at = find_header(rows, grid.known)
    grid.require_header(rows[at])
    # The header alone is sniffed: articles' own commas and quotes would mislead.
    header = re.sub(r"[\0\n]", "", head[at][:2000])
    delimiter = _sniffed(header) if set(header) & set(_DELIMITERS) - {","} else ","
    grid.check_size(0, len(next(csv.reader([head[at]], delimiter=delimiter))))
    return at, delimiter, head[at]


def _sniffed(header: str) -> str:
    import clevercsv  # slow to import, and needless where there are only commas

    dialect = clevercsv.Detector().detect(header, delimiters=list(_DELIMITERS))
    return (dialect and dialect.delimiter) or ","  # one column has no delimiter


def read_delimited(grid: Grid, text: TextIO) -> Table:
    """Read CSV or TSV, whose header may stand below a title or notes."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
    at, delimiter, header = find_layout(grid, text)

    def read(quoted: bool) -> Table:
        text.seek(0)
        body = _rows(islice(lines_of(grid, text), at, None), at, delimiter, quoted)
        return grid.from_rows(next(body)[1], body, "line", delimiter)

    try:
        return read(quoted=True)
    except _QuotingError as error:
        if delimiter == "\t" and '"' not in header:  # in plain TSV a quote is only text
            return read(quoted=False)
        raise grid.refuse(
            "a quoted cell in the row that starts here does not end properly. Close its quote, "
            'and write a quote inside it twice ("").',
            f"line {error}",
        ) from error


def _rows(
    lines: Iterator[str], skipped: int, delimiter: str, quoted: bool
) -> Iterator[NumberedRow]:
    reader = csv.reader(
        lines,
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=quoted,
    )
    line = skipped + 1
    try:
        for cells in reader:
            yield line, [] if cells == ["```"] else cells  # the end of a pasted code block
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise _QuotingError(line) from error
