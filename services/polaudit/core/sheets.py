"""Reads answer sheets: `sheet`, then a column for each item."""

import re
import unicodedata
from pathlib import Path

from polaudit.core.errors import InputError
from polaudit.core.instrument import Instrument
from polaudit.core.scoring import Sheet
from polaudit.core.tables import Table, normalise_header, read_table
from polaudit.core.tables.table import BLANKS, quoted

MAX_SHEETS = 100_000
NAME = "sheet"


def read_sheets(path: Path, instrument: Instrument) -> dict[str, Sheet]:
    """Sheets by name. A cell holds an option's code or label; a blank one is a gap."""
    items = {normalise_header(item.id): item.id for item in instrument.items}
    if len(items) < len(instrument.items) or NAME in items:
        raise InputError(
            f"{instrument.id}: its item ids cannot head a table's columns. Make them differ from "
            f"each other and from `{NAME}` in more than letter case, spaces and dashes."
        )
    table = read_table(path, [NAME, *items], MAX_SHEETS)
    _check_columns(table, instrument, items)
    table.require_rows("sheets")
    names = table.frame[NAME]
    for wrong, problem in [(names == "", "is blank"), (names.duplicated(), "is used twice")]:
        if wrong.any():
            raise table.cell_error(NAME, wrong, f"{problem}. Give each sheet its own name.")
    columns = {item: _answers(table, column, instrument) for column, item in items.items()}
    return {
        name: {item: answers[row] for item, answers in columns.items() if answers[row]}
        for row, name in enumerate(names)
    }


def _check_columns(table: Table, instrument: Instrument, items: dict[str, str]) -> None:
    """A sheet of another instrument may share every id of this one, and must not be scored."""
    table.require(NAME)
    if missing := [item for column, item in items.items() if column not in table.frame]:
        raise InputError(
            f"{table.path}: has no column for {len(missing)} of the {len(items)} items of "
            f"{instrument.id}, such as {quoted(missing[0])}. Check the instrument, and give an "
            "unanswered item a column of blanks."
        )
    options = {*_spellings(instrument)}
    for column in table.frame.columns.difference([NAME, *items], sort=False):
        cells = {_plain(cell) for cell in table.frame[column].unique()} - {""}
        if cells and cells <= options:
            raise InputError(
                f"{table.path}: the column {quoted(table.headers[column])} holds answers, but "
                f"{instrument.id} has no such item. Check the instrument, or remove the column."
            )


def _answers(table: Table, column: str, instrument: Instrument) -> list[str]:
    cells = table.frame[column]
    spellings = dict.fromkeys(BLANKS, "") | _spellings(instrument)
    codes = cells.map({cell: spellings.get(_plain(cell)) for cell in cells.unique()})
    if codes.isna().any():
        choices = ", ".join(instrument.options)
        problem = f"is no answer. Write one of {choices} or its label, or leave the cell blank."
        raise table.cell_error(column, codes.isna(), problem)
    return list(codes)


def _spellings(instrument: Instrument) -> dict[str, str]:
    codes = instrument.options
    labels = {_plain(instrument.label(code)): code for code in codes}
    if neutral := instrument.neutral_option:
        labels = {"neutral/unsure": neutral, **labels}  # as the sites' buttons read
    return labels | {_plain(code): code for code in codes}


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold().replace("−", "-")
    return re.sub(r" ?/ ?", "/", re.sub(r"[\s_]+|(?<=[^\W\d])-", " ", text)).strip(" .")
