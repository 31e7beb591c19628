"""Reads answer sheets from a table."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import pandas as pd

from polaudit.core.errors import InputError
from polaudit.formats.names import plain
from polaudit.formats.tables import Table, normalise_header, read_table
from polaudit.formats.tables.table import BLANKS
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.scoring import Sheet
from polaudit.tasks.questionnaire.sheet_layouts import LAYOUT_COLUMNS, NAME, Layouts
from polaudit.tasks.questionnaire.spelling import option_names

MAX_SHEETS = 100_000
MAX_ROWS = 1_000_000  # a sheet may take a row for each answer


def read_sheets(
    path: Path, instrument: Instrument, say: Callable[[str], None] = lambda _: None
) -> dict[str, Sheet]:
    """Read the sheets by name. A cell holds an option's code or label; a blank one is a gap.

    `say` is told when answers are matched to items by their position.
    """
    table = read_table(path, sheet_columns(instrument), MAX_ROWS)
    table.require_rows("sheets")
    if NAME in table.frame and table.frame[NAME].nunique() > MAX_SHEETS:
        raise InputError(f"{path}: has over {MAX_SHEETS:,} sheets, which is the limit. Split it.")
    sheets: dict[str, dict[str, str]] = defaultdict(dict)
    for answers in answers_in(table, instrument, say):
        names, items, options = (answers[name].tolist() for name in ("sheet", "item", "answer"))
        for name, item, option in zip(names, items, options, strict=True):
            sheet = sheets[name]  # a sheet of blanks is a sheet too
            if option:
                sheet[sys.intern(item)] = option
    return dict(sheets)


def sheet_columns(instrument: Instrument) -> list[str]:
    """List the names that may head a table of the instrument's answers."""
    return [*LAYOUT_COLUMNS, *(item.id for item in instrument.items)]


def answers_in(
    table: Table, instrument: Instrument, say: Callable[[str], None]
) -> Iterator[pd.DataFrame]:
    """Yield a table's answers in parts, as `sheet`, `item` and `answer`, which is "" for a gap."""
    ids = {normalise_header(item.id) for item in instrument.items}
    if len(ids) < len(instrument.items) or NAME in ids:
        raise InputError(
            f"{instrument.id}: its item ids cannot head a table's columns. Make them differ from "
            f"each other and from `{NAME}` in more than letter case, spaces and dashes."
        )
    names = {item.id: option_names(instrument, item) for item in instrument.items}

    @cache
    def is_answer(cell: str) -> bool:
        return any(one.get(cell) for one in names.values())

    @cache
    def option(item: str, cell: str) -> str | None:
        return names[item].get(cell) or ("" if plain(cell) in BLANKS else None)

    for answers in Layouts(table, instrument, is_answer, say).answers():
        options = list(map(option, answers["item"].tolist(), answers["cell"].tolist()))
        if None in options:
            at = options.index(None)
            wrong = answers.iloc[at]
            [item] = (one for one in instrument.items if one.id == wrong["item"])
            offered = ", ".join(instrument.options_of(item)) + " or its label" * (not item.options)
            problem = f"is no answer. Write one of {offered}, or leave the cell blank."
            raise table.value_error(answers.index[at], wrong["column"], wrong["cell"], problem)
        yield answers.assign(answer=pd.array(options, dtype="str"))
