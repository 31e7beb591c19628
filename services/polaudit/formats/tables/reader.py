"""Reads a table in any supported format, which is told from its content."""

import io
import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from polaudit.formats import documents
from polaudit.formats.files import read_bytes
from polaudit.formats.tables.counting import check_row_count
from polaudit.formats.tables.delimited import read_delimited
from polaudit.formats.tables.grid import Grid
from polaudit.formats.tables.records import read_json, read_parquet, read_yaml
from polaudit.formats.tables.table import Table
from polaudit.formats.tables.text import open_text
from polaudit.formats.tables.workbook import read_workbook

MAX_FILE_BYTES = 1_000_000_000
MAX_ROWS = 10_000_000
OPENING_BYTES = 1_000_000  # enough to find the header
JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
YAML_SUFFIXES = {".yaml", ".yml"}

_PACKED = {(b"PAR1",): read_parquet, (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): read_workbook}
_JSON_OPENING = re.compile(r'\{\s*["}]|\[\s*[{\[\]]')  # unlike a title such as [Draft]


def read_table(path: Path, known_columns: Iterable[str] = (), max_rows: int = MAX_ROWS) -> Table:
    """Read CSV, TSV, a workbook, JSON, JSON Lines, YAML or Parquet.

    Args:
        path: The file. Its content decides the format, except that YAML needs its suffix.
        known_columns: Names that the header may hold. They tell it from a title above it, and the
            sheet that holds the table from the others. None is required: see `Table.require`.
        max_rows: The most rows to accept.

    Raises:
        InputError: If the file is unreadable, ambiguous or past a limit.
    """
    grid = Grid(path, known_columns, max_rows)
    if path.suffix.lower() in YAML_SUFFIXES:
        return read_yaml(grid, read_bytes(path, documents.MAX_FILE_BYTES))
    is_large = os.path.isfile(path) and path.stat().st_size > OPENING_BYTES  # noqa: PTH113 (Path's raises)
    content = read_bytes(path, MAX_FILE_BYTES, first=OPENING_BYTES if is_large else None)
    for openings, read in _PACKED.items():
        if content.startswith(openings):
            with path.open("rb") if is_large else io.BytesIO(content) as file:
                return read(grid, file)
    text = open_text(path, content)
    if not (opening := text.read(10_000).lstrip()):
        raise grid.refuse("the file is empty. Add a header and rows.")
    text.seek(0)
    is_json = bool(_JSON_OPENING.match(opening)) or path.suffix.lower() in JSON_SUFFIXES
    if is_large:
        check_row_count(grid, text, is_json)
        encoding = open_text(path, read_bytes(path, MAX_FILE_BYTES)).encoding
        text = path.open(encoding=encoding, errors="replace")  # so that its bytes are not held
    with text:
        table = read_json(grid, text) if is_json else read_delimited(grid, text)
    return replace(table, encoding=text.encoding)
