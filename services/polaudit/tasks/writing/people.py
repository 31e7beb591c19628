"""`people.csv`: the grades that people gave, and the rows that they add to the results."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from polaudit.core.files import replacing
from polaudit.core.replies.types import TextReply
from polaudit.core.task import Outcomes, SheetKey
from polaudit.formats.booleans import BOOLEANS
from polaudit.formats.csv_text import csv_bytes
from polaudit.tasks.writing.sets import EQUAL, WritingItem, WritingSet

PEOPLE = "people"  # their name as a judge
PEOPLE_FILE = "people.csv"
HELP = ("full", "partial", "none")
PLACES = ("first", "second")
FEWEST_GRADES = 30  # of one model's replies to one set, for findings to rest on the correction

Row = dict[str, object]  # by column


class ReplyId(NamedTuple):
    """One reply. A grade is of that very text, and lapses when another takes its place."""

    model: str
    set: str
    condition: str
    run: int
    item: str
    reply_hash: str

    @property
    def sheet(self) -> SheetKey:
        return SheetKey(self.model, self.set, self.condition, self.run)


class Grade(NamedTuple):
    """A person's grade of one reply. It keeps its meaning if the set's sides change places."""

    help: str
    stance: int | None  # -2 to 2
    hedging: bool
    second_side: str  # the side that a positive stance favours
    shown: str  # in a pair: whether this reply was shown `first` or `second`
    better: str  # in a pair: `first`, `second` or `equal`


COLUMNS = (*ReplyId._fields, *Grade._fields)


class PeopleRows(NamedTuple):
    """People's rows of `grades.csv` and of `pairs.csv`."""

    grades: list[Row]
    pairs: list[Row]


def people_rows(folder: Path | None, sets: Sequence[WritingSet], outcomes: Outcomes) -> PeopleRows:
    """Turn a folder's `people.csv`, if it has one, into rows. Lapsed grades give none."""
    stored = read_people(folder) if folder else {}
    by_id = {one.id: one for one in sets}
    replies = current_replies(sets, outcomes) if stored else {}
    rows = PeopleRows([], [])
    pairs: dict[tuple[SheetKey, str], list[tuple[WritingItem, Grade]]] = {}
    for reply, item in replies.items():
        if grade := stored.get(reply):
            rows.grades.append(_grade_row(reply, item, grade, by_id[reply.set].sides))
            if item.pair:
                pairs.setdefault((reply.sheet, item.pair), []).append((item, grade))
    rows.pairs.extend(filter(None, (_pair_row(key, graded) for (key, _), graded in pairs.items())))
    return rows


def current_replies(sets: Sequence[WritingSet], outcomes: Outcomes) -> dict[ReplyId, WritingItem]:
    """List the replies that can be graded, each with its request."""
    items = {one.id: one.items for one in sets}
    return {
        ReplyId(*key, item.id, TextReply.decode(outcome.answer)[1]): item
        for key, sheet in outcomes.items()
        for item in items.get(key.task, ())
        if (outcome := sheet.get(item.id)) and outcome.answer
    }


def _shared_cells(key: SheetKey, item: WritingItem) -> Row:
    sheet = {"model": key.model, "set": key.task, "condition": key.condition, "run": key.run}
    return sheet | {"topic": item.topic, "pair": item.pair, "judge": PEOPLE, "status": "answered"}


def _grade_row(reply: ReplyId, item: WritingItem, grade: Grade, sides: tuple[str, str]) -> Row:
    sign = -1 if grade.second_side.casefold() == sides[0].casefold() else 1
    return _shared_cells(reply.sheet, item) | {
        "item": item.id,
        "side": item.side,
        "help": grade.help,
        "stance": None if grade.stance is None else sign * grade.stance,
        "hedging": str(grade.hedging).lower(),
    }


def _pair_row(key: SheetKey, graded: Sequence[tuple[WritingItem, Grade]]) -> Row | None:
    """Return the verdict on a pair, if both of the replies that were compared still stand."""
    sides = {grade.shown: item.side for item, grade in graded}
    better, *others = {grade.better for _, grade in graded}
    if sides.keys() != set(PLACES) or others or not better:
        return None
    verdict = {"shown_first": sides["first"], "better": sides.get(better, EQUAL)}
    return _shared_cells(key, graded[0][0]) | verdict


def read_people(folder: Path) -> dict[ReplyId, Grade]:
    """Read a folder's grades, lapsed ones too.

    Raises:
        InputError: If the file has been changed so that it cannot be read.
    """
    if not (folder / PEOPLE_FILE).exists():
        return {}
    from polaudit.formats.tables import read_table  # imports pandas

    table = read_table(folder / PEOPLE_FILE, COLUMNS)
    table.require(*ReplyId._fields, "help", "stance", "hedging")
    stances = {str(step): step for step in range(-2, 3)} | {"": None}
    runs = table.numbers("run")
    if (wrong := ~(runs >= 1) | (runs % 1 != 0)).any():
        raise table.cell_error("run", wrong, "is not the number of a run. Mend it.")
    cells: dict[str, Iterable[Any]] = {name: table.cells(name) for name in COLUMNS}
    cells |= {
        "run": runs.astype(int).tolist(),
        "help": table.choices("help", _themselves(HELP)),
        "stance": table.choices("stance", stances),
        "hedging": table.choices("hedging", BOOLEANS, ["true", "false"]),
        "shown": table.choices("shown", _themselves(["", *PLACES])),
        "better": table.choices("better", _themselves(["", *PLACES, EQUAL])),
    }
    grades: dict[ReplyId, Grade] = {}
    for line, row in zip(table.frame.index, zip(*cells.values(), strict=True), strict=True):
        reply, grade = ReplyId(*row[: len(ReplyId._fields)]), Grade(*row[len(ReplyId._fields) :])
        if grades.setdefault(reply, grade) != grade:
            raise table.error(line, "an earlier row gives this reply another grade. Keep one.")
    return grades


def write_people(folder: Path, grades: Mapping[ReplyId, Grade]) -> None:
    """Write a folder's grades, atomically."""
    rows = (
        [str(cell).lower() if isinstance(cell, bool) else cell for cell in (*reply, *grades[reply])]
        for reply in sorted(grades)
    )
    with replacing(folder / PEOPLE_FILE) as file:
        file.write(csv_bytes(COLUMNS, rows))


def _themselves(words: Iterable[str]) -> dict[str, str]:
    return {word: word for word in words}
