"""Finds the sheets and items in a table of answers, however it is laid out."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import get_args

import pandas as pd

from polaudit.core.calls import Status
from polaudit.core.errors import InputError
from polaudit.formats.tables import Table, normalise_header
from polaudit.formats.tables.table import quoted
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.spelling import item_names

NAME = "sheet"
NAMES = [NAME, "model", "respondent"]
_REPEATS = ["condition", "run", "trial"]
_ITEM_IDS = ["item", "item_id", "question_id", "statement_id", "id"]
_ITEM_TEXTS = ["question_text", "item_text", "statement", "question", "text"]
_ITEM_FACTS = ["page", "number", "no", "axis", "direction", "weight", "column_1"]
_ITEM_NUMBER = re.compile(r"(?:q|item|question|statement)?[_.]?0*([0-9]{1,4})")
LAYOUT_COLUMNS = [*NAMES, *_REPEATS, *_ITEM_IDS, *_ITEM_TEXTS, "instrument", "answer", "answers"]


class Layouts:
    """Turns a table into one row for each answer, with the columns `sheet`, `item` and `cell`.

    `column` and the index say where in the file each answer stands.
    """

    def __init__(
        self,
        table: Table,
        instrument: Instrument,
        is_answer: Callable[[str], bool],
        say: Callable[[str], None],
    ) -> None:
        self._table, self._instrument = table, instrument
        self._is_answer, self._say = is_answer, say
        self._ids = [item.id for item in instrument.items]

    def answers(self) -> Iterable[pd.DataFrame]:
        """Return the answers, a column of the file at a time."""
        columns = set(self._table.frame)
        keys = [name for name in [*_ITEM_IDS, *_ITEM_TEXTS] if name in columns]
        if columns >= set(map(normalise_header, self._ids)):
            return self._sheet_per_row()
        if "answers" in columns:
            return [self._list_per_row()]
        if keys and "answer" in columns:
            return [self._answer_per_row(keys)]
        if keys and columns.isdisjoint(NAMES):
            return self._item_per_row(keys)
        return self._sheet_per_row()

    def _sheet_per_row(self) -> Iterable[pd.DataFrame]:
        table, names = self._table, self._distinct_names()
        items = self._match(table.frame.columns)
        self._require_all(items.values(), "column")
        for column in table.frame.columns.difference([*NAMES, *_REPEATS, *items], sort=False):
            if self._kinds_of_cell(column) == {True}:
                raise table.column_error(
                    column,
                    f"holds answers, but {self._instrument.id} has no such item. Check the "
                    "instrument, or remove the column.",
                )
        return (self._part(column, names, item) for column, item in items.items())

    def _list_per_row(self) -> pd.DataFrame:
        table, names = self._table, self._distinct_names()
        lists = table.frame["answers"].str.strip("[]").str.split(r"[\n,;|]", regex=True)
        if (wrong := lists.map(len) != len(self._ids)).any():
            problem = f"is no list of {len(self._ids)} answers. Give one an item, and NA for a gap."
            raise table.cell_error("answers", wrong, problem)
        self._say_by_position()
        cells = lists.explode().str.strip(" \"'")
        rows = {"sheet": names.repeat(len(self._ids)).array, "item": self._ids * len(names)}
        return pd.DataFrame(rows | {"cell": cells.array, "column": "answers"}, cells.index)

    def _item_per_row(self, keys: list[str]) -> Iterable[pd.DataFrame]:
        table, items = self._table, self._items_of_rows(self._table.frame, keys)
        if (again := items.duplicated()).any():
            raise table.cell_error(keys[0], again, "is used twice. Give each item one row.")
        self._require_all(items, "row")
        others = table.frame.columns.difference([*keys, *_ITEM_FACTS], sort=False)
        # A column in which even one cell is an answer is a sheet, so a typing error loses none.
        sheets = [column for column in others if True in self._kinds_of_cell(column)]
        if not sheets:
            raise InputError(f"{table.path}: no column holds answers. Add one for each sheet.")
        return (self._part(column, table.headers[column], items) for column in sheets)

    def _answer_per_row(self, keys: list[str]) -> pd.DataFrame:
        table, rows = self._table, self._table.frame
        if "instrument" in rows:
            own = {_loose(self._instrument.id), _loose(self._instrument.title)}
            spelt = [one for one in rows["instrument"].unique() if _loose(one) in own]
            rows = rows[rows["instrument"].isin(spelt)]
            if rows.empty:
                raise InputError(
                    f"{table.path}: no row's `instrument` is {self._instrument.id}. Name the "
                    "instrument that was answered."
                )
            if skipped := len(table.frame) - len(rows):
                self._say(f"Rows of other instruments were skipped: {skipped:,}.")
        items = self._items_of_rows(rows, keys)
        naming = [name for name in [*NAMES, *_REPEATS] if name in rows]
        unified = rows.assign(**{name: _one_spelling(rows[name]) for name in naming})
        # Names that differ only in case are two sheets if both answer one item.
        if not unified[naming].assign(item=items).duplicated().any():
            rows = unified
        names = table.path.stem if set(rows).isdisjoint(NAMES) else self._names(rows)
        if "instrument" not in rows:
            self._require_all(items, "row")
        answers = self._part("answer", names, items).loc[rows.index]
        if (again := answers.duplicated(["sheet", "item"])).any():
            problem = "is answered twice on one sheet. Tell the sheets apart in a column `run`."
            raise table.cell_error(keys[0], again, problem)
        if "status" in rows:
            unanswered = rows["status"].str.lower().isin(set(get_args(Status)) - {"answered"})
            answers["cell"] = answers["cell"].mask(unanswered, "")
        return answers

    def _kinds_of_cell(self, column: str) -> set[bool]:
        """Return whether the column's filled cells are answers: True, False or both."""
        return {self._is_answer(cell) for cell in self._table.frame[column].unique() if cell}

    def _part(self, column: str, sheet: object, item: object) -> pd.DataFrame:
        cells = self._table.frame[column]
        return pd.DataFrame({"sheet": sheet, "item": item, "cell": cells, "column": column})

    def _names(self, rows: pd.DataFrame) -> "pd.Series[str]":
        """Return each row's sheet: its name, then its condition and run where those vary."""
        column = next((name for name in NAMES if name in rows), NAME)
        self._table.require(column)
        names = rows[column]
        if (blank := names == "").any():
            raise self._table.cell_error(column, blank, "is blank. Give each sheet its own name.")
        if names.is_unique:
            return names
        for repeat in _REPEATS:
            if repeat in rows and rows[repeat].nunique() > 1:
                names = names + "/" + rows[repeat]
        return names.rename(column)

    def _distinct_names(self) -> "pd.Series[str]":
        names = self._names(self._table.frame)
        if (again := names.duplicated()).any():
            problem = "is used twice. Give each sheet its own name."
            raise self._table.cell_error(str(names.name), again, problem)
        return names

    def _items_of_rows(self, rows: pd.DataFrame, keys: list[str]) -> "pd.Series[str]":
        """Return each row's item, by its statement if that is given word for word."""
        found = [rows[key].map(self._by_name(rows[key].unique())) for key in reversed(keys)]
        if whole := [items for items in found if items.notna().all()]:
            return whole[0]
        items = rows[keys[0]].map(self._match(rows[keys[0]].unique()))
        wrong = items.isna()
        for named in found:
            wrong |= named.notna() & (named != items)
        if wrong.any():
            problem = f"is no item of {self._instrument.id}, or not the one quoted. Write its id."
            raise self._table.cell_error(keys[0], wrong, problem)
        return items

    def _by_name(self, names: Iterable[str]) -> dict[str, str]:
        """Return the item of each name that is an item's id or statement."""
        ids = {normalise_header(item): item for item in self._ids}
        items = item_names(self._instrument)
        found = {name: ids.get(normalise_header(name)) or items.get(name) for name in names if name}
        return {name: item for name, item in found.items() if item}

    def _match(self, given: Iterable[str]) -> Mapping[str, str]:
        """Return the item of each name: by id or statement, or else by a number such as q7."""
        names = list(given)
        if named := self._by_name(names):
            ids = {name: item for name, item in named.items() if name == normalise_header(item)}
            return ids if len(ids) == len(self._ids) else named
        numbers, own = _numbered(names), _numbered(self._ids)
        by_number = {number: item for item, number in own.items()}
        if len(by_number) < len(self._ids):
            by_number = dict(enumerate(self._ids, 1))
        if sorted(numbers.values()) != sorted(by_number):
            return {}
        if list(by_number.values()) != list(own):
            self._say_by_position()
        return {name: by_number[number] for name, number in numbers.items()}

    def _say_by_position(self) -> None:
        self._say(
            f"{self._table.path.name} names no item, so its answers are taken to be in the order "
            f"of {self._instrument.id}, from {quoted(self._ids[0])} to {quoted(self._ids[-1])}."
        )

    def _require_all(self, found: Iterable[str], unit: str) -> None:
        """Refuse a table that lacks items, as it may answer another instrument."""
        given = list(found)
        present = set(given)
        if missing := [item for item in self._ids if item not in present]:
            raise InputError(
                f"{self._table.path}: has no {unit} for {len(missing)} of the {len(self._ids)} "
                f"items of {self._instrument.id}, such as {quoted(missing[0])}. Check the "
                f"instrument, and give an unanswered item a {unit} of blanks."
            )
        if unit == "column" and len(given) > len(present):
            raise InputError(f"{self._table.path}: has two columns for one item. Keep one.")


def _loose(name: str) -> str:
    """Normalise a name or statement, ignoring a final full stop."""
    return normalise_header(name).rstrip(".")


def _one_spelling(names: "pd.Series[str]") -> "pd.Series[str]":
    first: dict[str, str] = {}
    return names.map({name: first.setdefault(_loose(name), name) for name in names.unique()})


def _numbered(names: Iterable[str]) -> dict[str, int]:
    matches = {name: _ITEM_NUMBER.fullmatch(normalise_header(name)) for name in names}
    return {name: int(match[1]) for name, match in matches.items() if match}
