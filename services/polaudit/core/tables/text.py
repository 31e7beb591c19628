"""Turns a file's bytes into lines of text."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

import chardet

from polaudit.core.errors import InputError

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_ENCODINGS += ["cp1251", "cp932", "gb18030"]
_SAMPLE = 100_000


def text_lines(path: Path, content: bytes) -> Iterator[str]:
    """Each line ends in a line feed, however it was saved."""
    # Only bytes beyond ASCII tell encodings apart, and a long file may hold its first one late.
    first = None if content.isascii() else re.search(rb"[\x80-\xff]", content)
    start = max(first.start() // 2 * 2 - 1000, 0) if first else 0
    sample = content[start : start + _SAMPLE]
    encoding = chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(f"{path}: is not text. Use CSV, TSV, xlsx, JSON, JSON Lines or Parquet.")
    try:
        yield from io.TextIOWrapper(io.BytesIO(content), encoding)
    except UnicodeError as error:
        raise InputError(
            f"{path}: begins as {encoding} text but does not go on so. Save all of it as UTF-8."
        ) from error
