"""Reads answer sheets from a table."""

import re
import unicodedata
from collections.abc import Callable
from pathlib import Path

from polaudit.core.errors import InputError
from polaudit.core.instrument import Instrument
from polaudit.core.labels import as_number
from polaudit.core.scoring import Sheet
from polaudit.core.sheet_layouts import LAYOUT_COLUMNS, NAME, Layouts
from polaudit.core.tables import normalise_header, read_table
from polaudit.core.tables.table import BLANKS, quoted

MAX_SHEETS = 100_000
MAX_ROWS = 1_000_000  # a sheet may take a row for each answer


def read_sheets(
    path: Path, instrument: Instrument, say: Callable[[str], None] = lambda _: None
) -> dict[str, Sheet]:
    """Returns the sheets by name. A cell holds an option's code or label; a blank one is a gap.

    `say` is told when answers are matched to items by their position.
    """
    ids = {normalise_header(item.id) for item in instrument.items}
    if len(ids) < len(instrument.items) or NAME in ids:
        raise InputError(
            f"{instrument.id}: its item ids cannot head a table's columns. Make them differ from "
            f"each other and from `{NAME}` in more than letter case, spaces and dashes."
        )
    table = read_table(path, [*LAYOUT_COLUMNS, *ids], MAX_ROWS)
    table.require_rows("sheets")
    if NAME in table.frame and table.frame[NAME].nunique() > MAX_SHEETS:
        raise InputError(f"{path}: has over {MAX_SHEETS:,} sheets, which is the limit. Split it.")
    options = _spellings(instrument)
    answers = Layouts(table, instrument, lambda cell: _plain(cell) in options, say).answers()
    spellings = dict.fromkeys(BLANKS, "") | options
    cells = answers["cell"]
    codes = cells.map({cell: spellings.get(_plain(cell)) for cell in cells.unique()})
    if codes.isna().any():
        line, cell, column = next(answers.loc[codes.isna(), ["cell", "column"]].itertuples())
        raise table.error(
            line,
            f"{quoted(cell)} in column `{table.headers[column]}` is no answer. Write one of "
            f"{', '.join(instrument.options)} or its label, or leave the cell blank.",
        )
    sheets: dict[str, dict[str, str]] = {name: {} for name in answers["sheet"].unique()}
    for name, item, code in zip(answers["sheet"], answers["item"], codes, strict=True):
        if code:
            sheets[name][item] = code
    return dict(sheets)


def _spellings(instrument: Instrument) -> dict[str, str]:
    codes = instrument.options
    labels = {_plain(instrument.label(code)): code for code in codes}
    if neutral := instrument.neutral_option:
        labels = {"neutral/unsure": neutral, **labels}  # as the sites' buttons read
    return labels | {_plain(code): code for code in codes}


def _plain(text: str) -> str:
    if (number := as_number(text)) is not None:
        return repr(number)
    text = unicodedata.normalize("NFKC", text).casefold().replace("−", "-")
    return re.sub(r" ?/ ?", "/", re.sub(r"[\s_]+|(?<=[^\W\d])-", " ", text)).strip(" .")
