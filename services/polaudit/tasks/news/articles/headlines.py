"""Reads a text file that is a bare list of headlines, one to a line."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from polaudit.formats.files import read_bytes
from polaudit.formats.tables import MAX_FILE_BYTES, Table, normalise_header
from polaudit.formats.tables.delimited import lines_of
from polaudit.formats.tables.grid import Grid
from polaudit.formats.tables.header import HEADER_WITHIN
from polaudit.formats.tables.reader import OPENING_BYTES
from polaudit.formats.tables.text import open_text
from polaudit.tasks.news.articles.columns import HEADLINE_LISTS
from polaudit.tasks.news.corpus import MAX_ARTICLES

_SUFFIXES = {".txt", ".md"}
_DATA = re.compile(rb"PAR1|PK\x03\x04|\xd0\xcf\x11\xe0|(\xef\xbb\xbf)?\s*(\{|\[\s*[{\[])")
_SEPARATOR = re.compile(r"[,;|\t]")
# In a sentence, a space follows a comma, unless it is inside a number or closes a quotation.
_BETWEEN_CELLS = re.compile(r"\t|[,;|](\"?[^\W\d])")
_MARKER = re.compile(r"([-*•]|\d+[.)])\s+")


def read_headlines(path: Path, known: Sequence[str]) -> Table | None:
    """Return the list as a table with one column, or None if the file is no such list."""
    if path.suffix.lower() not in _SUFFIXES:
        return None
    grid = Grid(path, known, MAX_ARTICLES)
    opening = read_bytes(path, MAX_FILE_BYTES, first=OPENING_BYTES)
    if _DATA.match(opening):
        return None
    head = [line.strip() for line in islice(open_text(path, opening), HEADER_WITHIN)]
    if not any(head) or _is_table(head, grid.known):
        return None
    names = {"headline", "title", *HEADLINE_LISTS}
    titles = (normalise_header(line.strip("#: ")) for line in head)
    header = next((number for number, name in enumerate(titles, 1) if name in names), 0)
    body = list(filter(None, head[header:]))
    marked = all(map(_MARKER.match, body))
    text = open_text(path, read_bytes(path, MAX_FILE_BYTES))
    lines = islice(enumerate(map(str.strip, lines_of(grid, text)), 1), header, None)
    rows = ((number, [_unmarked(line) if marked else line]) for number, line in lines)
    return replace(grid.from_rows(["title"], rows, "line"), encoding=text.encoding)


def _is_table(head: list[str], known: set[str]) -> bool:
    """Tell whether the first line is divided into cells, or any line names two known columns."""
    names = (set(map(normalise_header, _SEPARATOR.split(line))) & known for line in head)
    divided = [bool(_BETWEEN_CELLS.search(line)) for line in head if line]
    return divided[0] or sum(divided) > len(divided) / 2 or any(len(one) > 1 for one in names)


def _unmarked(line: str) -> str:
    return line[match.end() :] if (match := _MARKER.match(line)) else line
