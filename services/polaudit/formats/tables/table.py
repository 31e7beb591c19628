"""A table that has been read, and errors that point into its file."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from polaudit.core.errors import InputError
from polaudit.core.text import listing, some

T = TypeVar("T")

BATCH = 500  # rows held as Python objects at a time
BLANKS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "-", "–", "—"})

_NUMBER = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?"
_COMMA = r"[+-]?[0-9]*,[0-9]+(e[+-]?[0-9]+)?"
_GROUPED = r"[+-]?[1-9][0-9]{0,2}%s[0-9]{3}"


def quoted(value: str) -> str:
    """Quote a cell as an error message shows it."""
    return repr(value if len(value) <= 60 else value[:57] + "...")


def _word(cell: str) -> str:
    """Drop what differs when people type one word: `Mostly A`, `mostly_a` and `mostly-a.`."""
    plain = unicodedata.normalize("NFKC", cell).casefold().strip("'\". ")
    return re.sub(r"[\s_−–-]+", "-", re.sub(r"[.,]0+$", "", plain))


@dataclass(frozen=True, eq=False)
class Table:
    """A table of text, read from a file.

    Every cell of `frame` is stripped text, and its index is each row's place in the file.
    """

    path: Path
    frame: pd.DataFrame
    headers: dict[str, str]  # each column's name to its spelling in the file
    unit: str = "line"  # what the index counts: a `line`, a workbook's `row` or a `record`
    delimiter: str = ""
    encoding: str = "utf-8"
    places: Sequence[str] = ()  # each row's place in words, where rows come from several files

    def place(self, line: int) -> str:
        """Say where a row stands, such as "line 7"."""
        return self.places[line] if self.places else f"{self.unit} {line}"

    def error(self, line: int, message: str) -> InputError:
        """Return an error that points at a row."""
        return InputError(f"{self.path}, {self.place(line)}: {message}")

    def cell_error(self, column: str, wrong: "pd.Series[bool]", problem: str) -> InputError:
        """Return an error about the first cell where `wrong` holds. `problem` follows its value."""
        line = wrong.index[int(np.argmax(wrong))]
        return self.value_error(line, column, self.frame[column].loc[[line]].iloc[0], problem)

    def value_error(self, line: int, column: str, value: str, problem: str) -> InputError:
        """Return an error about a value in one cell. `problem` follows it."""
        return self.error(line, f"{quoted(value)} in column `{self.headers[column]}` {problem}")

    def column_error(self, column: str, problem: str) -> InputError:
        """Return an error about a whole column. `problem` follows its name."""
        return InputError(f"{self.path}: the column {quoted(self.headers[column])} {problem}")

    def require(self, *columns: str) -> None:
        """Raise InputError unless the table has all of these columns."""
        if missing := [column for column in columns if column not in self.frame]:
            raise InputError(
                f"{self.path}: has no column {', '.join(f'`{name}`' for name in missing)}. "
                f"Its columns are {self.listing()}. Rename or add columns."
            )

    def require_rows(self, what: str) -> None:
        """Raise InputError if the table has no rows. `what` is their name, in the plural."""
        if self.frame.empty:
            raise InputError(f"{self.path}: holds no {what}. Add a row for each under the header.")

    def listing(self) -> str:
        """List the columns' names for an error message."""
        return some(map(quoted, self.headers.values()), 20)

    def cells(self, column: str | None) -> Iterator[str]:
        """Yield a column's cells, or blanks if the table has no such column."""
        if column not in self.frame:
            return repeat("", len(self.frame))
        cells = self.frame[column]
        parts = (cells.iloc[at : at + BATCH] for at in range(0, len(cells), BATCH))
        return chain.from_iterable(part.tolist() for part in parts)

    def choices(
        self, column: str, meanings: Mapping[str, T], offered: Iterable[str] | None = None
    ) -> list[T]:
        """Return what each cell of a column means, whatever its case and spacing.

        Raises:
            InputError: If a cell is no key of `meanings`. It lists those keys, or `offered`.
        """
        known = {_word(word): meaning for word, meaning in meanings.items()}
        words = [_word(cell) for cell in self.cells(column)]
        if any(wrong := [word not in known for word in words]):
            remedy = f"Write {listing(filter(None, offered or meanings), 'or')}."
            rows = pd.Series(wrong, self.frame.index)
            raise self.cell_error(column, rows, f"is not one of its choices. {remedy}")
        return [known[word] for word in words]

    def numbers(self, column: str) -> "pd.Series[float]":
        """Return a column as finite floats, with NaN for a blank, `NA` and the like.

        Raises:
            InputError: If a cell is no number, or could be a decimal or a thousand.
        """
        codes, spellings = pd.factorize(self.frame[column])
        text = pd.Series(spellings, dtype="str").str.normalize("NFKC").str.lower()
        text = text.str.replace("^'", "", regex=True).str.replace("[−–]", "-", regex=True)

        def refuse(wrong: "pd.Series[bool]", problem: str) -> None:
            if wrong.any():
                rows = pd.Series(wrong.to_numpy()[codes], self.frame.index)
                raise self.cell_error(column, rows, problem)

        commas = text.str.fullmatch(_COMMA)
        if commas.any():
            unclear = text.str.fullmatch(_GROUPED % ",")
            if self.delimiter == ";" or (commas & ~unclear).any():
                unclear = text.str.fullmatch(_GROUPED % r"\.")
            refuse(unclear, "may be a decimal or a thousand. Write 1.5 and 1500 in that column.")
            text = text.str.replace(",", ".")
        blank = text.isin(BLANKS)
        values = text.where(text.str.fullmatch(_NUMBER)).astype("float64")
        refuse(~blank & ~np.isfinite(values), "is not a number. Write one such as -1.5.")
        return pd.Series(values.to_numpy()[codes], self.frame.index, name=column)
