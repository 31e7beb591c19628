"""Keeps texts in a temporary file, so that memory does not grow with their length."""

import os
import tempfile
import weakref
from collections.abc import Callable
from functools import partial

IN_MEMORY_BYTES = 1 << 20


class Spool:
    """Holds texts for as long as anything can still fetch one."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def add(self, text: str) -> Callable[[], str]:
        """Store a text, and return the function that fetches it."""
        start = self._file.seek(0, os.SEEK_END)
        return partial(self._fetch, start, self._file.write(text.encode()))

    def _fetch(self, start: int, size: int) -> str:
        self._file.seek(start)
        return self._file.read(size).decode()
