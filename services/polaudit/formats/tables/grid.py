"""Gathers rows of any format into columns of text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from polaudit.core.errors import InputError
from polaudit.formats.csv_text import unguard
from polaudit.formats.tables.header import known_in, looks_like_data, normalise_header
from polaudit.formats.tables.table import BATCH, Table, quoted

MAX_COLUMNS = 5000
MAX_CELLS = 200_000_000

NumberedRow = tuple[int, list[str]]  # its place in the file, and its cells


class Grid:
    """Builds the Table of one file, within the limits on its size."""

    def __init__(self, path: Path, known: Iterable[str], max_rows: int) -> None:
        self.path, self.max_rows = path, max_rows
        self.known = set(map(normalise_header, known))

    def refuse(self, problem: str, place: str = "") -> InputError:
        """Return the error for a problem in the file."""
        return InputError(f"{self.path}{', ' if place else ''}{place}: {problem}")

    def check_size(self, rows: int, columns: int) -> None:
        """Raise InputError if a table of this size is past a limit."""
        if rows > self.max_rows:
            raise self.refuse(f"has over {self.max_rows:,} rows, which is the limit. Split it.")
        if rows * columns > MAX_CELLS:
            raise self.refuse(f"has over {MAX_CELLS:,} cells, which is the limit. Split it.")
        if columns > MAX_COLUMNS:
            raise self.refuse(f"has over {MAX_COLUMNS:,} columns, which is the limit. Drop some.")

    def require_header(self, row: Sequence[str]) -> None:
        """Refuse a first row that names no known column and holds a number or a sentence."""
        if self.known and not known_in(row, self.known) and any(map(looks_like_data, row)):
            start = ", ".join(quoted(cell.strip()) for cell in row[:3])
            raise self.refuse(
                f"there is no header: no row names a known column, and the first ({start}) looks "
                "like data. Add a row above it that names the columns."
            )

    def from_rows(
        self, header: Sequence[str], rows: Iterable[NumberedRow], unit: str, delimiter: str = ""
    ) -> Table:
        """Build the table from rows of cells, skipping blank rows and repeats of the header."""
        width, count = len(header), 0
        self.check_size(count, width)
        chunks: list[list[pa.Array]] = [[] for _ in header]
        places = [np.empty(0, np.int64)]
        filled = (row for row in rows if any(row[1]) and row[1] != header)
        while batch := list(islice(filled, BATCH)):
            count += len(batch)
            self.check_size(count, width)
            for place, cells in batch:
                if len(cells) != width:
                    self._fit(cells, width, f"{unit} {place}")
            lines, body = zip(*batch, strict=True)
            places.append(np.array(lines))
            for chunk, column in zip(chunks, zip(*body, strict=True), strict=True):
                chunk.append(_text(column))
        columns = [pa.chunked_array(chunk, pa.large_string()) for chunk in chunks]
        return self._table(header, columns, np.concatenate(places), unit, delimiter)

    def from_fields(self, records: Iterator[tuple[int, dict[str, str]]], unit: str) -> Table:
        """Build the table from records. A field is blank in the records that lack it."""
        chunks: dict[str, list[pa.Array]] = {}
        places: list[int] = []
        while batch := list(islice(records, BATCH)):
            for name in dict.fromkeys(name for _, record in batch for name in record):
                if name not in chunks:
                    self.check_size(len(places), len(chunks) + 1)
                    chunks[name] = [_text([""] * len(places))]
            places += [place for place, _ in batch]
            self.check_size(len(places), len(chunks))
            for name, chunk in chunks.items():
                chunk.append(_text([record.get(name, "") for _, record in batch]))
        columns = [pa.chunked_array(chunk) for chunk in chunks.values()]
        return self._table(list(chunks), columns, np.array(places, np.int64), unit, "")

    def _fit(self, cells: list[str], width: int, place: str) -> None:
        if extra := next((cell for cell in cells[width:] if cell.strip()), None):
            raise self.refuse(
                f"{quoted(extra)} lies beyond the header's {width} columns. Put double quotes "
                "around a cell that holds the separator, or name the column.",
                place,
            )
        cells[:] = cells[:width] + [""] * (width - len(cells))

    def _table(
        self,
        header: Sequence[str],
        columns: Sequence[pa.ChunkedArray],
        places: np.ndarray,
        unit: str,
        delimiter: str,
    ) -> Table:
        headers: dict[str, str] = {}
        cells = {}
        used = np.zeros(len(places), bool)
        for position, (spelling, column) in enumerate(zip(header, columns, strict=True), 1):
            filled = pc.not_equal(column, "").to_numpy(zero_copy_only=False)
            name = normalise_header(spelling)
            if not name and not filled.any():
                continue
            if name in headers and name in self.known:
                raise self.refuse(f"has two columns named {quoted(spelling)}. Keep one.")
            if not name or name in headers:
                name = f"{name or 'column'}_{position}"
            headers[name] = unguard(spelling.strip()) or name
            cells[name] = _unguarded(pd.Series(column, dtype="str"))
            used |= filled
        frame = pd.DataFrame(cells, copy=False).set_axis(pd.Index(places))
        return Table(self.path, frame if used.all() else frame[used], headers, unit, delimiter)


def _text(cells: Sequence[str]) -> pa.Array:
    return pc.utf8_trim_whitespace(pa.array(cells, pa.large_string()))


def _unguarded(cells: "pd.Series[str]") -> "pd.Series[str]":
    guarded = cells.str.startswith("'")
    return cells.mask(guarded, cells[guarded].map(unguard)) if guarded.any() else cells
