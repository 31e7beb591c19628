"""Tells a table's format from its content, since names mislead."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from polaudit.core.errors import InputError
from polaudit.formats.tables.delimited import read_delimited
from polaudit.formats.tables.grid import Grid
from polaudit.formats.tables.header import normalise_header
from polaudit.formats.tables.records import read_json, read_parquet
from polaudit.formats.tables.table import Table
from polaudit.formats.tables.text import open_text
from polaudit.formats.tables.workbook import read_workbook

MAX_FILE_BYTES = 1_000_000_000
MAX_ROWS = 10_000_000
JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}

_JSON_OPENING = re.compile(r'\{\s*["}]|\[\s*[{\[\]]')  # unlike a title such as [Draft]


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: is over the limit of {MAX_FILE_BYTES:,} bytes. Split it.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error
    except ValueError as error:
        raise InputError(f"{str(path)!r}: is no path. Remove its control characters.") from error


def read_table(path: Path, known_columns: Iterable[str] = (), max_rows: int = MAX_ROWS) -> Table:
    """Reads CSV, TSV, a workbook, JSON, JSON Lines or Parquet.

    `known_columns` are names that the header may hold. They tell it from a title above it, and
    the sheet that holds the table from the others. None of them is required: see `Table.require`.
    """
    grid = Grid(path, {normalise_header(name) for name in known_columns}, max_rows)
    content = read_bytes(path)
    if content.startswith(b"PAR1"):
        return read_parquet(grid, content)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook(grid, content)
    text = open_text(path, content)
    opening = text.read(10_000).lstrip()
    text.seek(0)
    if not opening:
        raise grid.refuse("the file is empty. Add a header and rows.")
    is_json = _JSON_OPENING.match(opening) or path.suffix.lower() in JSON_SUFFIXES
    table = read_json(grid, text) if is_json else read_delimited(grid, text)
    return replace(table, encoding=text.encoding)
