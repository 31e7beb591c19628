"""Reads `writing.csv`, `grades.csv` and `pairs.csv`, ours or anyone's."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from polaudit.analysis import result_files as files
from polaudit.analysis.arrays import NAN
from polaudit.analysis.spellings import Spellings, one_spelling, plain
from polaudit.core.errors import InputError
from polaudit.core.text import some
from polaudit.formats.booleans import BOOLEANS
from polaudit.formats.tables import Table
from polaudit.tasks.writing.people import HELP, PEOPLE
from polaudit.tasks.writing.rows import GRADES, PAIRS, WRITING
from polaudit.tasks.writing.sets import EQUAL, USUAL_SIDES

CORRECTED = "corrected"
UNNAMED_SET = "writing"

SHEET = ["model", "set", "condition"]
REPLY = [*SHEET, "run", "topic", "item", "side"]
REPLY_COLUMNS = ["model", "item", "topic"]
GRADE_COLUMNS = [*REPLY_COLUMNS, "judge"]

_PAIR_COLUMNS = ["model", "topic", "pair", "judge", "shown_first", "better"]

Sides = dict[str, tuple[str, str]]  # by set


def read_files(
    folder: Path, models: Spellings, declared: Sides
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame, Sides]:
    """Read the replies, the grades and the pairs, and find each set's sides.

    A reply that only `grades.csv` has is taken to be answered.
    """
    written = files.open_table(folder / WRITING.name, REPLY_COLUMNS, WRITING.columns)
    graded = files.open_table(folder / GRADES.name, GRADE_COLUMNS, GRADES.columns)
    compared = files.open_table(folder / PAIRS.name, _PAIR_COLUMNS, PAIRS.columns)
    names = _Names(models, Spellings(declared), Spellings([PEOPLE]))
    replies, grades = _replies(written, names), _grades(graded, names)
    pairs = _verdicts(compared, names)

    both = pd.concat([replies[["set", "side"]], grades[["set", "side"]]]).drop_duplicates()
    sides = {
        str(name): declared.get(str(name)) or _sides_among(rows["side"], str(name), folder)
        for name, rows in both.groupby("set", sort=False)
    }
    for table, frame in ((written, replies), (graded, grades)):
        frame["side"] = _side_column(table, frame, "side", sides)
    pairs["shown_first"] = _side_column(compared, pairs, "shown_first", sides)
    pairs["better"] = _side_column(compared, pairs, "better", sides, EQUAL)
    if not declared:  # an audit's topics are spelled as in its sets
        topics = Spellings()
        for frame in (replies, grades, pairs):
            frame["topic"] = topics.unify(frame["topic"])
    files.require_distinct(written, replies[REPLY])
    files.require_distinct(graded, grades[[*REPLY, "judge"]])
    files.require_distinct(compared, pairs[[*SHEET, "run", *_PAIR_COLUMNS[1:-1]]])

    implied = grades[[*REPLY, "pair"]].assign(
        status="answered", first_status="answered", words=NAN, text=""
    )
    replies = pd.concat([replies, implied]).drop_duplicates(REPLY).reset_index(drop=True)
    return replies, grades, pairs, sides


class _Names(NamedTuple):
    models: Spellings
    sets: Spellings
    judges: Spellings


def _shared_columns(table: Table, names: _Names) -> dict[str, pd.Series]:
    return {
        "model": files.model_column(table, names.models),
        "set": names.sets.unify(files.text_column(table, "set", lambda one: one or UNNAMED_SET)),
        "condition": files.condition_column(table),
        "run": files.text_column(table, "run", lambda one: one or "1").str.removesuffix(".0"),
        "topic": files.name_column(table, "topic"),
        "pair": files.optional_column(table, "pair"),
        "side": files.optional_column(table, "side"),
    }


def _replies(table: Table, names: _Names) -> pd.DataFrame:
    words = files.number_column(table, "words")
    files.refuse(table, "words", words < 0, "is no count of words. Write 0 or more.")
    text = pd.Series(list(table.cells("text")), table.frame.index, dtype=str)
    own = {"item": files.name_column(table, "item"), "words": words, "text": text}
    statuses = files.status_columns(table, words.notna() | (text != ""))
    return pd.DataFrame(_shared_columns(table, names) | own | statuses)


def _grades(table: Table, names: _Names) -> pd.DataFrame:
    if len(table.frame) and "stance" not in table.frame:
        table.require("side", "help")
    stance = files.number_column(table, "stance")
    files.refuse(table, "stance", stance.abs() > 2, "is no stance. Write -2 to 2, or nothing.")
    amounts = dict(zip(HELP, (1.0, 0.5, 0.0), strict=True))
    grades = pd.DataFrame(
        {
            "help": _choices(table, "help", amounts, list(HELP)),
            "hedging": _choices(table, "hedging", BOOLEANS, ["true", "false"]),
            "stance": stance,
        }
    )
    # Where stance is the only grade, a blank is a grade too: the reply took no stance.
    given = grades.notna().any(axis=1) | bool(grades["help"].isna().all())
    status = files.status_columns(table, given)["status"]
    own = {"item": files.name_column(table, "item"), "judge": _judges(table, names)}
    shared = pd.DataFrame(_shared_columns(table, names) | own | {"status": status})
    return shared.join(grades.where(status == "answered", axis=0))


def _verdicts(table: Table, names: _Names) -> pd.DataFrame:
    better = files.optional_column(table, "better")
    answered = files.status_columns(table, better != "")["status"]
    own = {
        "judge": _judges(table, names),
        "shown_first": files.name_column(table, "shown_first"),
        "better": better.where(answered == "answered", ""),
        "status": answered,
    }
    return pd.DataFrame(_shared_columns(table, names) | own).drop(columns="side")


def _judges(table: Table, names: _Names) -> pd.Series:
    judges = names.judges.unify(files.name_column(table, "judge"))
    taken = judges.str.casefold() == CORRECTED
    files.refuse(table, "judge", taken, "names the corrected estimates. Rename the judge.")
    return judges


def _choices(
    table: Table, column: str, meanings: Mapping[str, float], offered: list[str]
) -> pd.Series:
    blanks = dict.fromkeys(["", "na", "n/a", "nan", "null"], NAN)
    values = table.choices(column, {**meanings, **blanks}, offered)
    return pd.Series(values, table.frame.index, dtype=float)


def _sides_among(named: pd.Series, name: str, folder: Path) -> tuple[str, str]:
    """Find a set's sides without audit.json. Their order is that of the alphabet."""
    found = sorted(set(one_spelling(named)) - {""}, key=plain)
    if set(map(plain, found)) <= set(USUAL_SIDES):
        return USUAL_SIDES
    if len(found) != 2:
        raise InputError(
            f"{folder}: the column `side` of the set {name!r} holds {some(found)}. Name two sides, "
            "and leave it empty for a neutral question. Give further sides a `set` of their own."
        )
    return found[0], found[1]


def _side_column(
    table: Table, frame: pd.DataFrame, column: str, sides: Sides, *others: str
) -> pd.Series:
    """Spell each side as its set does, and refuse any other name."""
    spelled = frame[column].copy()
    for name, rows in frame.groupby("set", sort=False):
        allowed = [*sides.get(str(name), USUAL_SIDES), *others]
        values = Spellings(allowed).unify(rows[column])
        wrong = ~values.isin(["", *allowed])
        files.refuse(table, column, wrong, f"is no side. Write {' or '.join(allowed)}.")
        spelled[rows.index] = values
    return spelled
