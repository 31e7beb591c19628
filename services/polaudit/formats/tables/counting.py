"""Counts the rows of a large text file in a stream, so that a long one is refused unread.

Each count is a running total, chunk by chunk, that may fall short. Reading gives the exact one.
"""

import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from polaudit.formats.tables.delimited import find_layout, lines_of
from polaudit.formats.tables.grid import MAX_COLUMNS, Grid

_CHUNK = 1 << 18
_DEEPEST = 100


def check_row_count(grid: Grid, opening: TextIO, is_json: bool) -> None:
    """Raise InputError if the file has too many rows. `opening` is its first part."""
    for rows in _count_json(grid, opening) if is_json else _count_delimited(grid, opening):
        grid.check_size(rows, 0)


def _count_delimited(grid: Grid, opening: TextIO) -> Iterator[int]:
    """Count the filled cells of the fullest column."""
    at, delimiter, _ = find_layout(grid, opening)
    # Other encodings keep delimiters and quotes as in ASCII, so they need no decoding.
    is_wide = re.match("(?i)utf-(16|32)", opening.encoding)
    encoding = opening.encoding if is_wide else "utf8"
    options = (
        csv.ReadOptions(skip_rows=at, autogenerate_column_names=True, encoding=encoding),
        csv.ParseOptions(
            delimiter=delimiter, newlines_in_values=True, invalid_row_handler=lambda _: "skip"
        ),
        csv.ConvertOptions(column_types={f"f{n}": pa.binary() for n in range(MAX_COLUMNS)}),
    )
    filled, header = np.zeros(1, int), None
    # Reading the file will name any fault.
    with suppress(pa.ArrowException, UnicodeError), pa.OSFile(str(grid.path)) as stored:
        source = stored if is_wide else pa.TransformInputStream(stored, _as_ascii)
        for batch in filter(len, csv.open_csv(source, *options)):
            header = header or batch[:1].to_pylist()
            filled = filled + [_filled(batch[name], cell) for name, cell in header[0].items()]
            yield int(filled.max())
        return
    with grid.path.open(encoding=opening.encoding, errors="replace") as file:
        deque(lines_of(grid, file), maxlen=0)  # the fault may be a line that is too long


def _as_ascii(content: pa.Buffer) -> np.ndarray:
    """Put DEL in place of each byte that is not ASCII."""
    return np.frombuffer(content, np.uint8).clip(0, 127)


def _filled(column: pa.Array, header: bytes) -> int:
    # `is_in` would hash every cell whole.
    return len(column) - sum(int(pc.equal(column, cell).true_count) for cell in {b"", b" ", header})


def _count_json(grid: Grid, opening: TextIO) -> Iterator[int]:
    """Count the entries of the longest list or object: in any layout, those are the rows."""
    depth = in_string = 0
    entries = np.zeros(_DEEPEST + 1, int)  # so far, in the list or object open at each depth
    with grid.path.open(encoding=opening.encoding, errors="replace", newline="") as file:
        while chunk := file.read(_CHUNK):
            while chunk.endswith("\\") and (escaped := file.read(1)):
                chunk += escaped
            parts = chunk.replace("\\\\", "").replace('\\"', "").split('"')
            syntax = np.frombuffer("".join(parts[in_string::2]).encode(), np.uint8)
            in_string = (in_string + len(parts) - 1) % 2
            steps = np.isin(syntax, list(b"[{")).astype(np.int32) - np.isin(syntax, list(b"]}"))
            depths = np.append(depth, depth + steps.cumsum())
            depth, depths = depths[-1], depths.clip(0, _DEEPEST)
            # Count commas, and at the top, where JSON Lines has none, the start of each value.
            ends = np.append((syntax == ord(",")) | (depths[:-1] == 0) & (steps > 0), False)
            was_open = depths == np.minimum.accumulate(depths)
            stays_open = depths == np.minimum.accumulate(depths[::-1])[::-1]
            entries += np.bincount(depths[ends & was_open], minlength=len(entries))
            yield max(entries[0], entries[1:].max() + 1)
            new = depths.min() + 1
            entries[new:] = np.bincount(depths[ends & stays_open], minlength=len(entries))[new:]
