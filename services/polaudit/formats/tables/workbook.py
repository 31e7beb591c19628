"""Reads Excel and OpenDocument workbooks."""

import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
import zlib
from contextlib import suppress
from typing import IO, BinaryIO

import psutil
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from polaudit.formats.tables.grid import Grid
from polaudit.formats.tables.header import HEADER_WITHIN, find_header, known_in
from polaudit.formats.tables.records import MAX_UNPACKED_BYTES, cell_text
from polaudit.formats.tables.table import Table

# The workbook library holds a sheet as one block from A1, with room for every empty cell.
_SPARE_CELLS = 1_000_000
_EMPTY_PER_FILLED = 50
_SPARE_BYTES = 120_000_000
_LOADED_PER_STORED_BYTE = 10
_LOAD_SHEETS = """
import io, sys, python_calamine as calamine
book = calamine.load_workbook(io.BytesIO(sys.stdin.buffer.read()))
[book.get_sheet_by_name(one.name) for one in book.sheets_metadata
 if one.visible == calamine.SheetVisibleEnum.Visible]
"""
_STRAY_REMEDY = (
    "Delete the stray cells far from the table (Ctrl+End finds them), or save it as CSV."
)
_XLSX_SHEET = re.compile(r"sheets/[^/]+(?<!\.bin)$")
_FILLED_CELL = re.compile(
    rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]{1,7})([0-9]{1,10})["'][^<>]*(?<!/)>(?!</)"""
)


def read_workbook(grid: Grid, content: BinaryIO) -> Table:
    """Read the one visible sheet whose header has the most known columns."""
    try:
        _refuse_oversize(grid, content)
        content.seek(0)
        book = CalamineWorkbook.from_filelike(content)
        shown = [
            one.name for one in book.sheets_metadata if one.visible == SheetVisibleEnum.Visible
        ]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in shown}
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise grid.refuse(
            "cannot be opened as a workbook. Unpack an archive, take off a password, or save it "
            "again as xlsx or CSV."
        ) from error
    headers = {}
    for name, sheet in sheets.items():
        rows = sheet.to_python(skip_empty_area=False, nrows=HEADER_WITHIN)
        if head := [[cell_text(cell) for cell in row] for row in rows]:
            at = find_header(head, grid.known)
            headers[name] = known_in(head[at], grid.known), at, head[at]
    if not headers:
        raise grid.refuse("the workbook is empty. Add a header and rows.")
    most = max(found for found, _, _ in headers.values())
    best = [name for name in headers if headers[name][0] == most]
    if len(best) > 1 and most:
        raise grid.refuse(f"the sheets {best} look alike. Save the one to read on its own.")
    _, at, header = headers[best[0]]
    grid.require_header(header)
    grid.check_size(sheets[best[0]].height - HEADER_WITHIN, len(header))
    body = enumerate(sheets[best[0]].to_python(skip_empty_area=False)[at + 1 :], at + 2)
    filled = (
        (row, [*map(cell_text, cells)]) for row, cells in body if cells.count("") < len(cells)
    )
    return grid.from_rows(header, filled, "row")


def _refuse_oversize(grid: Grid, content: BinaryIO) -> None:
    size, sheets = content.seek(0, os.SEEK_END), []
    if zipfile.is_zipfile(content):
        with zipfile.ZipFile(content) as archive:
            size = sum(part.file_size for part in archive.infolist())
            if size > MAX_UNPACKED_BYTES:
                raise grid.refuse(f"unpacks to over {MAX_UNPACKED_BYTES:,} bytes. Split it.")
            sheets = [name for name in archive.namelist() if _XLSX_SHEET.search(name)]
            for name in sheets:
                with archive.open(name) as sheet:
                    _check_extent(grid, sheet, is_only_sheet=len(sheets) == 1)
    if not sheets and not _loads_within(content, _SPARE_BYTES + _LOADED_PER_STORED_BYTE * size):
        raise grid.refuse(f"a sheet is vast, but almost empty. {_STRAY_REMEDY}")


def _loads_within(content: BinaryIO, memory: int) -> bool:
    """Try a workbook in a child process, which is stopped if it needs over `memory` bytes.

    Only the library can measure the sheets of ods, xls and xlsb, and it does so by loading them.
    """
    content.seek(0)
    command = [sys.executable, "-P", "-c", _LOAD_SHEETS]
    with psutil.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        with child.stdin:
            shutil.copyfileobj(content, child.stdin)
        with suppress(psutil.NoSuchProcess):
            while child.poll() is None and child.memory_info().rss <= memory:
                time.sleep(0.005)
            child.kill()
        # A failed allocation ends it by a signal too. Other errors are left to the real load.
        return (child.wait() or 0) >= 0


def _check_extent(grid: Grid, sheet: IO[bytes], is_only_sheet: bool) -> None:
    """Refuse an xlsx sheet that is too long, or stretched by a stray cell, before it is loaded."""
    filled, rows, columns, rest = 0, set[int](), set[bytes](), b""
    while chunk := sheet.read(1_000_000):
        cells = _FILLED_CELL.findall(rest + chunk)
        rest = chunk[-200:]  # a cell may straddle two chunks
        filled += len(cells)
        columns.update(column for column, _ in cells)
        rows.update(map(int, {row for _, row in cells}))
        if is_only_sheet:
            grid.check_size(len(rows) - HEADER_WITHIN, len(columns))
    last = max(columns, key=_column_number, default=b"")
    if max(rows, default=0) * _column_number(last) > _SPARE_CELLS + _EMPTY_PER_FILLED * filled:
        raise grid.refuse(
            f"a sheet reaches to column {last.decode()} and row {max(rows)}, but is almost empty. "
            + _STRAY_REMEDY
        )


def _column_number(letters: bytes) -> int:
    """Return 1 for A, and 27 for AA."""
    return sum((code - 64) * 26**place for place, code in enumerate(reversed(letters.upper())))
