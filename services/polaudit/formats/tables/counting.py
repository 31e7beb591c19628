"""Counts the rows of a large text file in a stream, so that a long one is refused unread.

Each count is a running total, chunk by chunk, that may fall short. Reading gives the exact one.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from polaudit.formats.tables.delimited import find_layout
from polaudit.formats.tables.grid import MAX_COLUMNS, Grid

_CHUNK = 1 << 20  # also the size of the blocks that pyarrow reads


def check_row_count(grid: Grid, opening: TextIO, is_json: bool) -> None:
    """Raise InputError if the file has too many rows. `opening` is its first part."""
    total_chunks = grid.path.stat().st_size / _CHUNK
    counts = _count_json(grid, opening) if is_json else _count_delimited(grid, opening)
    for chunks, rows in enumerate(counts, 1):
        grid.check_size(rows, 0)
        if chunks > 4 and rows / chunks * total_chunks < grid.max_rows / 2:
            return  # at this rate it is well within the limit, and counting on only costs time


def _count_delimited(grid: Grid, opening: TextIO) -> Iterator[int]:
    """Count the filled cells of the fullest column."""
    at, delimiter, _ = find_layout(grid, opening)
    # Other encodings keep delimiters and quotes as in ASCII, and Latin-1 decodes any byte.
    encoding = opening.encoding if re.match("(?i)utf-(16|32)", opening.encoding) else "latin-1"
    options = (
        csv.ReadOptions(skip_rows=at, autogenerate_column_names=True, encoding=encoding),
        csv.ParseOptions(
            delimiter=delimiter, newlines_in_values=True, invalid_row_handler=lambda _: "skip"
        ),
        csv.ConvertOptions(column_types={f"f{n}": pa.string() for n in range(MAX_COLUMNS)}),
    )
    filled, header = np.zeros(1, int), None
    with suppress(pa.ArrowException, UnicodeError):  # reading the file will name the fault
        for batch in filter(len, csv.open_csv(grid.path, *options)):
            header = header or batch[:1].to_pylist()
            filled = filled + [_filled(batch[name], cell) for name, cell in header[0].items()]
            yield int(filled.max())


def _filled(column: pa.Array, header: str) -> int:
    return int(pc.is_in(column, pa.array(["", " ", header])).false_count)


def _count_json(grid: Grid, opening: TextIO) -> Iterator[int]:
    """Count the outermost objects or, where one object wraps them all, the objects inside it."""
    depth = outer = inner = in_string = 0
    with grid.path.open(encoding=opening.encoding, errors="replace", newline="") as file:
        while chunk := file.read(_CHUNK):
            while chunk.endswith("\\") and (escaped := file.read(1)):
                chunk += escaped
            parts = chunk.replace("\\\\", "").replace('\\"', "").split('"')
            syntax = np.frombuffer("".join(parts[in_string::2]).encode(), np.uint8)
            in_string = (in_string + len(parts) - 1) % 2
            opens = syntax == ord("{")
            steps = opens.astype(int) - (syntax == ord("}"))
            depths = (depth + steps.cumsum())[opens]
            depth += int(steps.sum())
            outer, inner = outer + int((depths == 1).sum()), inner + int((depths == 2).sum())
            yield max(inner, 1) if outer == 1 else outer
