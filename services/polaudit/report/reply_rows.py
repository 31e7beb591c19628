"""Renders the rows of the lists of replies, and keeps the file small when there are many.

Every model's list repeats the same questions. Up to a limit, the rows are plain HTML, which needs
no script. Beyond it they are packed: each distinct cell and column is stored once, and the page's
script joins them when a list is opened.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from markupsafe import Markup

from polaudit.core.prompts import BASELINE
from polaudit.report import grids
from polaudit.report.blocks import Cell, ReplyFold, Section, walk
from polaudit.report.rows import grouped

MOST_REPEATED = 3_000_000  # characters that plain HTML may add to the file

Column = tuple[str, ...]  # a piece of HTML for each row


class Rows(NamedTuple):
    """A list's rows: as `html`, or else as the numbers of its `packed` columns."""

    html: Markup
    packed: str
    layout: str


class ReplyRows:
    """The rows of every list in the report. `render` takes a cell and its label."""

    def __init__(self, sections: Sequence[Section], render: Callable[[Cell, str], str]) -> None:
        self._render = render
        self._rendered: dict[str, dict[int, str]] = {}  # by heading, then by the cell's identity
        self._pieces: dict[str, int] = {}
        self._columns: dict[Column, int] = {}
        self._rows: dict[str, Rows] = {}
        blocks = (block for section in sections for block in walk(section.blocks))
        folds = [one for one in blocks if isinstance(one, ReplyFold) and one.replies.columns]
        self.most_groups = max((len(one.groups) for one in folds), default=0)
        # All models' lists on one set of questions are treated alike, and the baseline goes first.
        folds.sort(key=lambda one: one.question_set[1] != BASELINE)
        sets = grouped((fold.question_set, fold) for fold in folds)
        room = MOST_REPEATED
        for alike in sets.values():
            tables = {one.anchor: self._table(one) for one in alike}
            repeated = _repeated(column for table in tables.values() for column in table)
            plain = repeated <= room
            room -= repeated * plain
            first = alike[0].replies.columns
            layout = grids.layout_of_columns(first, first.values())
            for anchor, table in tables.items():
                html = "".join(map("".join, zip(*table, strict=True))) if plain else ""
                self._rows[anchor] = Rows(Markup(html), "" if plain else self._pack(table), layout)

    def of(self, fold: ReplyFold) -> Rows:
        return self._rows[fold.anchor]

    @property
    def packed(self) -> Markup:
        """The packed cells and columns as JSON. Their text is escaped, so none ends the script."""
        columns = [[self._pieces[piece] for piece in column] for column in self._columns]
        data = {"pieces": list(self._pieces), "columns": columns}
        return Markup(json.dumps(data, ensure_ascii=False, separators=(",", ":")))

    def _table(self, fold: ReplyFold) -> list[Column]:
        """Render each column. The first opens each row, with a class for each of its groups."""
        classes = {name: f"g{number}" for number, name in enumerate(fold.groups)}
        about = list(map(tuple, fold.replies.about))
        openings = {
            names: '<tr class="{}">'.format(" ".join(filter(None, map(classes.get, names))))
            for names in set(about)
        }
        table = [tuple(map(openings.__getitem__, about))]
        for place, (heading, cells) in enumerate(fold.replies.columns.items()):
            known = self._rendered.setdefault(heading, {})
            for cell in cells:
                if id(cell) not in known:
                    known[id(cell)] = str(self._render(cell, heading if place else ""))
            table.append(tuple(known[id(cell)] for cell in cells))
        return table

    def _pack(self, table: list[Column]) -> str:
        for column in table:
            if column not in self._columns:
                self._columns[column] = len(self._columns)
                for piece in column:
                    self._pieces.setdefault(piece, len(self._pieces))
        return " ".join(str(self._columns[column]) for column in table)


def _repeated(columns: Iterable[Column]) -> int:
    """Count the characters that packing would save."""
    pieces = [piece for column in columns for piece in column]
    return sum(map(len, pieces)) - sum(map(len, set(pieces)))
