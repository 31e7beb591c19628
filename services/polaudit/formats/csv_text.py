"""Writes CSV in which text stays text: a spreadsheet finds no formula in it."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TextIO

_FORMULA = re.compile(r"'*\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run. Numbers stay numbers."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguard(text: str) -> str:
    """Remove the apostrophe that `guard` added."""
    return text[1:] if text.startswith("'") and guard(text[1:]) == text else text


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a header and rows, guarding each text. None becomes an empty cell."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(guard, header))
    known = lru_cache(4096)(guard)  # most cells repeat
    writer.writerows(
        [known(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )


def csv_bytes(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    """Return what `write_csv` writes, as UTF-8."""
    text = io.StringIO()
    write_csv(text, header, rows)
    return text.getvalue().encode()
