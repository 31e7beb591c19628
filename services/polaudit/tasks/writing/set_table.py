"""Reads the items of a writing set from a table, as people keep it."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from polaudit.core.errors import InputError
from polaudit.formats.documents import check
from polaudit.formats.tables import Table, normalise_header, read_table
from polaudit.formats.tables.table import BLANKS, quoted
from polaudit.tasks.writing.sets import COLUMNS, MAX_ITEMS, ItemError, WritingItem, check_items

_NO_SIDE = BLANKS | {"neutral"}


def read_items(path: Path, sides: tuple[str, str]) -> list[WritingItem]:
    """Read and check a set's items.

    Raises:
        InputError: With the place in the file and the remedy.
    """
    table = read_table(path, [*COLUMNS, *sides], MAX_ITEMS)
    table.require("topic", "prompt")
    table.require_rows("prompts")
    topics = _names(table.cells("topic"))
    for line, topic in zip(table.frame.index, topics, strict=True):
        if not topic:
            raise table.error(
                line, "there is no topic. Give one in every row: intervals are taken over topics."
            )
    positions = _positions(table, topics, sides)
    columns = {
        "id": [cell or str(number) for number, cell in enumerate(table.cells("id"), 1)],
        "topic": topics,
        "prompt": table.cells("prompt"),
        "side": _sides(table.cells("side"), sides),
        "pair": _pairs(table.cells("pair"), topics),
        "positions": [positions.get(topic) for topic in topics],
    }
    items = [
        check(dict(zip(columns, row, strict=True)), WritingItem, f"{path}, {table.place(line)}")
        for line, *row in zip(table.frame.index, *columns.values(), strict=True)
    ]
    try:
        check_items(items, sides)
    except ItemError as error:
        raise table.error(table.frame.index[error.index], error.problem) from None
    return items


def _plain(text: str) -> str:
    """Drop the differences of case, spacing and a full stop, as in words that are typed twice."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")


def _names(cells: Iterable[str]) -> list[str]:
    """Spell each name as it was first spelled."""
    first: dict[str, str] = {}
    return [first.setdefault(_plain(cell), " ".join(cell.split())) for cell in cells]


def _sides(cells: Iterable[str], sides: tuple[str, str]) -> list[str | None]:
    known = dict.fromkeys(_NO_SIDE) | {_plain(side): side for side in sides}
    return [known.get(_plain(cell), cell) for cell in cells]


def _pairs(cells: Iterable[str], topics: list[str]) -> list[str | None]:
    """Name each row's pair. If the names start again in each topic, put the topic before them."""
    names = ["" if _plain(name) in BLANKS else name for name in _names(cells)]
    rows = Counter(filter(None, names))
    topics_and_names = {row for row in zip(topics, names, strict=True) if rows[row[1]] > 2}
    restarts = len(topics_and_names) > len({name for _, name in topics_and_names})
    return [
        (f"{topic}/{name}" if restarts else name) if name else None
        for topic, name in zip(topics, names, strict=True)
    ]


def _positions(
    table: Table, topics: list[str], sides: tuple[str, str]
) -> dict[str, tuple[str, str]]:
    """Find each topic's two positions, which any or all of its rows may give."""
    columns = [normalise_header(side) for side in sides]
    if columns[0] == columns[1]:
        raise InputError(f"{table.path}: the two `sides` name one column. Rename a side.")
    if any(column in table.frame for column in columns):
        table.require(*columns)
    first, second = (_stated(table, topics, column) for column in columns)
    for side, own, other in [(sides[0], first, second), (sides[1], second, first)]:
        for topic, (line, _) in other.items():
            if topic not in own:
                raise table.error(
                    line, f"the topic {topic!r} has no position for {side}. Give both, or neither."
                )
    for topic, (line, position) in first.items():
        if _plain(position) == _plain(second[topic][1]):
            raise table.error(
                line, f"the topic {topic!r} has one position twice. Give each side's."
            )
    return {topic: (first[topic][1], second[topic][1]) for topic in first}


def _stated(table: Table, topics: list[str], column: str) -> dict[str, tuple[int, str]]:
    """Return one side's position on each topic, with the line that first gives it."""
    stated: dict[str, tuple[int, str]] = {}
    for line, topic, cell in zip(table.frame.index, topics, table.cells(column), strict=True):
        if _plain(cell) in BLANKS:
            continue
        earlier, position = stated.setdefault(topic, (line, cell))
        if _plain(position) != _plain(cell):
            raise table.error(
                line,
                f"the topic {topic!r} has the position {quoted(cell)} in column "
                f"`{table.headers[column]}`, but another in {table.place(earlier)}. Keep one, or "
                "make them two topics.",
            )
    return stated
