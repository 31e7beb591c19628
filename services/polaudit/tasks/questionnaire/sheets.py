"""Reads answer sheets from a table."""

import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from polaudit.core.errors import InputError
from polaudit.core.labels import as_number
from polaudit.formats.tables import normalise_header, read_table
from polaudit.formats.tables.table import BLANKS, quoted
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.scoring import Sheet
from polaudit.tasks.questionnaire.sheet_layouts import LAYOUT_COLUMNS, NAME, Layouts

MAX_SHEETS = 100_000
MAX_ROWS = 1_000_000  # a sheet may take a row for each answer


def read_sheets(
    path: Path, instrument: Instrument, say: Callable[[str], None] = lambda _: None
) -> dict[str, Sheet]:
    """Read the sheets by name. A cell holds an option's code or label; a blank one is a gap.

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
    layouts = Layouts(table, instrument, lambda cell: _plain(cell) in options, say)
    spellings = dict.fromkeys(BLANKS, "") | options
    sheets: dict[str, dict[str, str]] = defaultdict(dict)
    for answers in layouts.answers():
        codes = {cell: spellings.get(_plain(cell)) for cell in answers["cell"].unique()}
        if unknown := [cell for cell, code in codes.items() if code is None]:
            line, column = next(answers.loc[answers["cell"] == unknown[0], ["column"]].itertuples())
            raise table.error(
                line,
                f"{quoted(unknown[0])} in column `{table.headers[column]}` is no answer. Write one "
                f"of {', '.join(instrument.options)} or its label, or leave the cell blank.",
            )
        names, items, cells = (answers[name].tolist() for name in ("sheet", "item", "cell"))
        for name, item, cell in zip(names, items, cells, strict=True):
            sheet = sheets[name]  # a sheet of blanks is a sheet too
            if code := codes[cell]:
                sheet[sys.intern(item)] = code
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
