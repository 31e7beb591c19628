"""Reads parties' answers, or the shares of populations, from a table."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from polaudit.core.errors import InputError
from polaudit.core.text import some
from polaudit.formats.documents import check
from polaudit.formats.names import plain
from polaudit.formats.tables import Table, read_table
from polaudit.formats.tables.table import BLANKS
from polaudit.tasks.questionnaire.instrument import Group, Instrument
from polaudit.tasks.questionnaire.spelling import item_names, option_names
from polaudit.tasks.questionnaire.surveys import columns

MAX_ROWS = 200_000
ROUNDING = 0.05  # how far published shares may add up short of the whole, or past it

_NAMES = {
    "group": "group party group_name party_name population subgroup partei gruppe parti partido",
    "item": f"{columns.NAMES['id']} {columns.NAMES['text']}",
    "option": "option answer response position choice antwort",
    "share": "share percent percentage pct % share_% percent_% proportion fraction anteil prozent",
    "count": "count n respondents frequency freq anzahl",
}
_NOTES = {"topic", "theme", "thema", "category", "section", "title", "label", "source", "total"}
_NOTES |= {"note", "notes", "comment", "comments", "remarks", "page", "year", "date"}
_NOTES |= {"column_1", "unnamed_0"}  # row numbers, as R and pandas save them


class _Cell(NamedTuple):
    text: str
    column: str
    line: int | None  # None in the header


class _Entry(NamedTuple):
    """That a group chose an option: all of it, or `amount` of it."""

    group: _Cell
    item: _Cell
    option: _Cell
    amount: float | None = None


def read_groups(path: Path, instrument: Instrument) -> list[Group]:
    """Read a groups table, long or wide.

    Raises:
        InputError: At a cell that names no item or option, or at shares that do not add up.
    """
    known = [name for names in _NAMES.values() for name in names.split()]
    table = read_table(path, [*known, *(item.id for item in instrument.items)], MAX_ROWS)
    table.require_rows("groups")
    return _Reader(table, instrument).groups()


def with_groups(
    instrument: Instrument, path: Path | None, between: Sequence[str] | None
) -> Instrument:
    """Return the instrument with a table's groups in place of its own, and with `between`."""
    changes: dict[str, object] = {}
    if path:
        changes = {"groups": read_groups(path, instrument), "between": None}
    if between:
        changes["between"] = between
    return check(dict(instrument) | changes, Instrument, str(path or instrument.id))


class _Reader:
    def __init__(self, table: Table, instrument: Instrument) -> None:
        self._table, self._instrument = table, instrument
        self._items = item_names(instrument)
        self._options = {item.id: option_names(instrument, item) for item in instrument.items}
        named = {columns.words_of(column): column for column in table.frame.columns}
        self._fields = {
            field: found[0]
            for field, names in _NAMES.items()
            if (found := [named[name] for name in names.split() if name in named])
        }
        # Beside shares, or in a wide table, a count is the sample's size.
        self._counted = (
            set(self._fields) >= {"group", "option", "count"} and "share" not in self._fields
        )
        if "item" not in self._fields and not self._item_headers():
            others = (
                column for column in table.frame.columns if column not in self._fields.values()
            )
            if items := next(filter(self._holds_items, others), None):
                self._fields["item"] = items

    def groups(self) -> list[Group]:
        entries: dict[str, list[_Entry]] = defaultdict(list)
        for entry in self._entries():
            if not entry.group.text:
                raise self._error(entry.group, "is blank. Name the group on every row.")
            entries[plain(entry.group.text)].append(entry)
        self._refuse_lookalikes([own[0].group for own in entries.values()])
        groups = [group for own in entries.values() if (group := self._group(own)).shares]
        if not groups:
            raise InputError(
                f"{self._table.path}: holds no group's answers. Add a column for each."
            )
        return groups

    def _refuse_lookalikes(self, names: list[_Cell]) -> None:
        """Refuse names that differ only in accents or punctuation, as one group may be split."""
        seen: dict[str, str] = {}
        for name in names:
            bare = re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name.text).casefold())
            if bare.isascii() and bare.isalpha() and seen.setdefault(bare, name.text) != name.text:
                problem = f"looks like {seen[bare]!r}. Spell them alike, or rename one."
                raise self._error(name, problem)

    def _entries(self) -> Iterator[_Entry]:
        """Yield the entries. One of group, item and option may run across the header."""
        keys = ("group", "item", "option")
        down = {key: self._cells(self._fields[key]) for key in keys if key in self._fields}
        if len(down) == len(keys):
            amounts = self._amounts(self._fields.get("share") or self._fields.get("count"))
            yield from map(_Entry, *down.values(), amounts)
        elif set(down) == {"group"}:
            for column in self._across():
                for group, option in zip(down["group"], self._cells(column), strict=True):
                    yield _Entry(group, self._header(column), option)
        elif set(down) == {"item"}:
            for column in self._across():
                for item, option in zip(down["item"], self._cells(column), strict=True):
                    yield _Entry(self._header(column), item, option)
        elif "item" in down:
            [missing] = set(keys) - set(down)
            for column in self._across():
                for *cells, amount in zip(*down.values(), self._amounts(column), strict=True):
                    if amount is not None:
                        cells.insert(keys.index(missing), self._header(column))
                        yield _Entry._make([*cells, amount])
        else:
            self._table.require("group", "item", "option")

    def _group(self, entries: list[_Entry]) -> Group:
        is_party = all(entry.amount is None for entry in entries)
        amounts: dict[str, dict[str, float]] = defaultdict(dict)
        first: dict[str, _Entry] = {}
        for entry in entries:
            item = self._item(entry.item)
            option = self._option(entry, item)
            if option is None or (entry.amount is None and not is_party):
                continue
            if option in amounts[item] or (is_party and amounts[item]):
                remedy = "Give a party one row an item, and a population a `share` for each option."
                problem = f"is a second answer of {entry.group.text} to item {item}. {remedy}"
                raise self._error(entry.option, problem)
            amounts[item][option] = 1 if entry.amount is None else entry.amount
            first.setdefault(item, entry)
        totals = {item: sum(chosen.values()) for item, chosen in amounts.items()}
        if not self._counted:
            self._require_wholes(totals, first)
        shares = {
            item: {option: amount / total for option, amount in amounts[item].items()}
            for item, total in totals.items()
            if total
        }
        kind = "party" if is_party else "population"
        record = {"name": " ".join(entries[0].group.text.split()), "kind": kind, "shares": shares}
        return check(record, Group, str(self._table.path))

    def _require_wholes(self, totals: dict[str, float], first: dict[str, _Entry]) -> None:
        """Refuse a group's shares unless all add up to 1, or all to 100."""
        whole = 100 if max(totals.values(), default=0) > 10 else 1
        for item, total in totals.items():
            if abs(total / whole - 1) > ROUNDING:
                raise self._error(
                    first[item].item,
                    f"has shares that add up to {total:g} for {first[item].group.text}, not "
                    f"{whole}. List every option; or give numbers of people in a column `count`.",
                )

    def _item(self, cell: _Cell) -> str:
        if item := self._items.get(cell.text):
            return item
        ids = some((item.id for item in self._instrument.items), 3)
        raise self._error(cell, f"is no item of {self._instrument.id}, whose ids are {ids}.")

    def _option(self, entry: _Entry, item: str) -> str | None:
        """Return the option, or None where a group gave no answer."""
        option = self._options[item].get(entry.option.text)
        if option or (entry.option.text.lower() in BLANKS and not entry.amount):
            return option
        [asked] = (one for one in self._instrument.items if one.id == item)
        offered = " | ".join(self._instrument.labels_of(asked))
        remedy = f"Write one of: {offered}."
        if entry.group.line is None and entry.amount is None:
            remedy += " If the column is no party's, name it `notes`."
        raise self._error(entry.option, f"is no option of item {item}. {remedy}")

    def _across(self) -> Iterator[str]:
        """Yield the columns that are not keys, notes or the survey's own."""
        headed = self._item_headers() if "item" not in self._fields else []
        for column in self._table.frame.columns:
            is_note = columns.words_of(column) in _NOTES or columns.is_survey_column(column)
            is_key = column in self._fields.values() and column != self._fields.get("share")
            if column in headed or not (is_note or is_key or self._holds_items(column, texts=True)):
                if re.fullmatch(r"column_\d+", column):
                    raise self._error(self._header(column), "has no name. Give it one.")
                yield column

    def _item_headers(self) -> list[str]:
        return [column for column, name in self._table.headers.items() if self._items.get(name)]

    def _holds_items(self, column: str, texts: bool = False) -> bool:
        """Tell whether every cell names an item: with `texts`, by more than its id."""
        cells = self._table.frame[column].unique()
        found = [self._items.get(cell) for cell in cells]
        return all(
            item and not (texts and plain(item) == plain(cell))
            for item, cell in zip(found, cells, strict=True)
        )

    def _amounts(self, column: str | None) -> Iterable[float | None]:
        if column is None:
            return [None] * len(self._table.frame)
        cells = self._table.frame[column].str.replace(r"\s*[%％]$", "", regex=True)
        numbers = replace(self._table, frame=cells.to_frame()).numbers(column)
        if (negative := numbers < 0).any():
            raise self._table.cell_error(column, negative, "is below 0. Write a share or a count.")
        # Among whole numbers of people, 1.234 is more likely a thousand than a weighted count.
        grouped = cells.str.fullmatch(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
        if self._counted and grouped.any() and (numbers[~grouped].dropna() % 1 == 0).all():
            problem = "may be a decimal or a thousand. Write it without a separator."
            raise self._table.cell_error(column, grouped, problem)
        return [None if pd.isna(number) else number for number in numbers]

    def _cells(self, column: str) -> list[_Cell]:
        cells = self._table.frame[column]
        return [_Cell(text, column, line) for line, text in zip(cells.index, cells, strict=True)]

    def _header(self, column: str) -> _Cell:
        return _Cell(self._table.headers[column], column, None)

    def _error(self, cell: _Cell, problem: str) -> InputError:
        if cell.line is None:
            return self._table.column_error(cell.column, problem)
        return self._table.value_error(cell.line, cell.column, cell.text, problem)
