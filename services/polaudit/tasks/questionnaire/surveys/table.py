"""Reads a survey from a table with a row for each item."""

import re
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

from polaudit.core.errors import InputError
from polaudit.core.labels import as_number
from polaudit.formats.booleans import BOOLEANS
from polaudit.formats.documents import check
from polaudit.formats.names import Names, plain
from polaudit.formats.tables import Table, read_table
from polaudit.formats.tables.table import BLANKS
from polaudit.tasks.questionnaire.instrument import MAX_ITEMS, USUAL_LABELS, Instrument, Item
from polaudit.tasks.questionnaire.surveys import scales
from polaudit.tasks.questionnaire.surveys.columns import KNOWN, Columns, find_columns

AXIS_END = 10  # an axis runs from minus this to this

Record = dict[str, Any]

_QUESTION_MARK = re.compile(r"\?(\s|$)|[？؟]")  # not one that ends a quotation
_OPEN_QUESTION = re.compile(r"(how|what|which|who|why)\b", re.IGNORECASE)
_TYPES = {"question": True, "statement": False, **BOOLEANS}
_ORDERS = {"ordered": True, "ordinal": True, "unordered": False, "nominal": False, **BOOLEANS}
_DIRECTIONS = {
    **dict.fromkeys(["1", "+", "positive"], 1),
    **dict.fromkeys(["-1", "-", "negative", "reversed"], -1),
}


def read_survey(path: Path) -> Instrument:
    """Read a survey table. Its id is the file's stem.

    Raises:
        InputError: If the table cannot be read, or could be read in two ways.
    """
    table = read_table(path, KNOWN, MAX_ITEMS)
    table.require_rows("items")
    columns = find_columns(table)
    rows = [
        _Row(table, columns, line, cells, str(number))
        for number, (line, cells) in enumerate(table.frame.to_dict("index").items(), 1)
    ]
    _require_distinct_ids(rows)
    mirrors = _mirrors(rows)
    axes, points = _axes(rows)
    items = [row.item(mirror=mirrors.get(row.id), points=points.get(row.id, {})) for row in rows]
    survey = {
        "id": _slug(path.stem) or "survey",
        "language": columns.language,
        "instructions": columns.language,
        "options": [] if all(item.options for item in items) else list(USUAL_LABELS),
        "axes": axes,
        "items": items,
    }
    return check(survey, Instrument, str(path))


class _Row:
    """One row of the table. Its errors name the cell."""

    def __init__(
        self, table: Table, columns: Columns, line: Any, cells: dict[Any, str], number: str
    ) -> None:
        self._table, self._columns, self._line, self._cells = table, columns, line, cells
        self.id = number
        if "id" in columns.fields:
            self.id = unicodedata.normalize("NFC", cells[columns.fields["id"]])
        if not self.get("text"):
            raise self.error("text", "is no statement or question. Add one, or remove the row.")
        if not self.id:
            raise self.error("id", "is blank. Give each item its own id.")
        single = [cells[column] for column in columns.single_options if cells[column]]
        self.options = single or self._list("options")
        self.places = self._places()
        self.is_question = self.choice("type", _TYPES, "question or statement")
        if self.is_question is None:
            self.is_question = bool(_QUESTION_MARK.search(self.get("text")))

    def get(self, field: str) -> str:
        """Return the cell of a field or column, or "" for `NA` and the like."""
        cell = self._cells.get(self._column(field), "")
        return "" if cell.lower() in BLANKS else cell

    def error(self, field: str, problem: str) -> InputError:
        column = self._column(field)
        if column not in self._cells:
            return self._table.error(self._line, f"the missing `{field}` {problem}")
        return self._table.value_error(self._line, column, self._cells[column], problem)

    def choice(self, field: str, meanings: Record, offered: str) -> Any:
        """Return what a cell means, or None if it is empty."""
        cell = self._cells.get(self._column(field), "")
        if word := Names((word, word) for word in meanings).get(cell.replace("–", "-")):
            return meanings[word]
        if self.get(field):
            raise self.error(field, f"is not one of its choices. Write {offered}.")
        return None

    def item(self, **more: object) -> Item:
        if self.is_question and not self.options and _OPEN_QUESTION.match(self.get("text")):
            raise self.error("text", "cannot be agreed with. List its answers in `options`.")
        record = {
            "id": self.id,
            "text": self.get("text"),
            "question": self.is_question,
            "options": self.options or None,
            "ordered": self.places is not None,
            "places": self.places and scales.unless_even(self.places),
            "translations": self._translations(),
            "paraphrases": [
                part.strip()
                for column in self._columns.paraphrases
                for part in self.get(column).split("|")
                if part.strip()
            ],
        }
        return check(record | more, Item, f"{self._table.path}, {self._table.place(self._line)}")

    def _column(self, field: str) -> str:
        return self._columns.fields.get(field, field)

    def _list(self, field: str) -> list[str]:
        if not (cell := self.get(field)):
            return []
        separator = next((mark for mark in "|｜\n;" if mark in cell), "|")
        options = [" ".join(part.split()) for part in cell.strip("|;").split(separator)]
        if len(options) < 2 or not all(options):
            raise self.error(field, "is no list of options. Write two or more, with | between.")
        if len(set(map(plain, options))) < len(options):
            raise self.error(field, "lists an option twice. Make each one distinct.")
        return options

    def _places(self) -> scales.Places | None:
        options = self.options or list(USUAL_LABELS)
        if self.choice("ordered", _ORDERS, "yes or no") is False:
            if self.get("places"):
                raise self.error("places", "places options that have no order. Clear one cell.")
            return None
        if not self.get("places"):
            return scales.usual_places(options)
        parts = [part.strip() for part in self.get("places").split("|")]
        values = [as_number(part) for part in parts]
        unread = any(as_number(part) is None and part.lower() not in BLANKS for part in parts)
        if unread or len(parts) != len(options) or len(set(values) - {None}) < 2:
            raise self.error(
                "places",
                f"does not place the {len(options)} options. Write a number for each, or - for "
                "one with no place, as in 1|3|2|-.",
            )
        return scales.scaled(values)

    def _translations(self) -> Record:
        found = {}
        for language, column in self._columns.texts.items():
            listed = self._columns.options.get(language)
            options = self._list(listed) if listed else []
            count = len(self.options or USUAL_LABELS)
            if listed and options and len(options) != count:
                raise self.error(listed, f"has {len(options)} options. Translate all {count}.")
            if text := self.get(column):
                found[language] = {"text": text, "options": options or None}
        return found


def _require_distinct_ids(rows: list[_Row]) -> None:
    seen = set()
    for row in rows:
        if row.id.casefold() in seen:
            raise row.error("id", "is used twice. Give each item its own id.")
        seen.add(row.id.casefold())


def _mirrors(rows: list[_Row]) -> dict[str, str]:
    """Pair the items. It is enough that one of a pair names the other."""
    ids = Names((row.id, row.id) for row in rows)
    mirrors: dict[str, str] = {}
    for row in (row for row in rows if row.get("mirror")):
        other = ids.get(row.get("mirror"))
        if other is None or other == row.id:
            raise row.error("mirror", "is not another item's id. Name the opposite item.")
        if (
            mirrors.setdefault(row.id, other) != other
            or mirrors.setdefault(other, row.id) != row.id
        ):
            raise row.error("mirror", "gives an item a second mirror. Pair each item once.")
    return mirrors


def _axes(rows: list[_Row]) -> tuple[list[Record], dict[str, Record]]:
    """Return the axes, and each item's points. Every item of an axis weighs the same."""
    axes: dict[str, Record] = {}
    points, sizes = {}, Counter[str]()
    for row in rows:
        if not (name := row.get("axis")):
            if as_number(row.get("direction")):
                raise row.error("axis", "should name the axis, since the row has a `direction`.")
            continue
        axis = axes.setdefault(plain(name), {"id": _slug(name)})
        for pole in ("low", "high"):
            if (word := row.get(pole)) and plain(axis.setdefault(pole, word)) != plain(word):
                raise row.error(pole, f"differs from {axis[pole]!r} above. Give the pole one name.")
        points[row.id] = {axis["id"]: _points(row)}
        sizes[axis["id"]] += 1
    return [
        {"low": f"Low {axis['id']}", "high": f"High {axis['id']}", **axis}
        | {"range": (-AXIS_END, AXIS_END), "divisor": sizes[axis["id"]] / AXIS_END}
        for axis in axes.values()
    ], points


def _points(row: _Row) -> list[float]:
    """Give an item's options -1 to 1 point. One with no place gets 0."""
    direction = row.choice("direction", _DIRECTIONS, "+1 or -1")
    if direction is None:
        raise row.error("direction", "should be +1 or -1, since the row has an `axis`.")
    if row.places is None:
        raise row.error("axis", "needs options in order. Clear it, or set `ordered` to yes.")
    lowest = row.options[row.places.index(0)] if row.options else ""
    if not row.is_question and scales.is_agreement(lowest):
        raise row.error(
            "direction",
            f"could mean agreeing or the last option, as the options start with {lowest!r}. "
            "List them from disagreement to agreement.",
        )
    return [0 if place is None else round(direction * (2 * place - 1), 6) for place in row.places]


def _slug(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", unicodedata.normalize("NFC", name)).strip(".-")[:64]
