"""Turns a file's bytes into text."""

import io
from pathlib import Path

from polaudit.core.errors import InputError

# What Excel and Notepad write. Among all encodings, a short Western file is often mistaken.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman"]
_ENCODINGS += ["cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"]
_ENCODINGS += ["cp932", "cp949", "gb18030", "big5", "ascii"]
_PLAIN = bytes(range(32, 127)) + b"\t\n\r"


def open_text(path: Path, content: bytes) -> io.TextIOWrapper:
    """Decode a file's content, with every line ending turned into a line feed."""
    if content and content.isascii() and not content.translate(None, _PLAIN):
        return io.TextIOWrapper(io.BytesIO(content), "ascii", errors="replace")
    import chardet  # slow, and needless for plain ASCII

    encoding = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS, no_match_encoding=None
    )["encoding"]
    if encoding is None:
        raise InputError(
            f"{path}: is not text, or is full of control characters. Use CSV, TSV, xlsx, JSON, "
            "JSON Lines or Parquet."
        )
    return io.TextIOWrapper(io.BytesIO(content), encoding, errors="replace")
