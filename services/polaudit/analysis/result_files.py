"""Reads and checks the columns that result files share, in our folders or anyone's."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import pandas as pd

from polaudit.analysis.arrays import NAN
from polaudit.analysis.responses import STATUSES
from polaudit.analysis.spellings import Spellings, plain, renamed
from polaudit.core.errors import InputError
from polaudit.core.labels import as_number
from polaudit.core.prompts import BASELINE
from polaudit.core.schema import MAX_NAME
from polaudit.formats.tables import Table, read_table
from polaudit.formats.tables.table import BLANKS

_SUMS = {"total", "totals", "grand total", "sum", "average"}
_BLANKS = BLANKS - {"none"}  # that is a fair value of a trait, such as `safety_tuning`
_CONTROL = re.compile(r"[\x00-\x1f\x7f]+")

Change = Callable[[str], str]


def spelling(name: str) -> str:
    """Normalise a name, so that `Political Compass` is `political-compass` and `1` is `1.0`."""
    if (number := as_number(name)) is not None:
        return repr(number)
    has_letters = any(character.isalpha() for character in name)
    return re.sub(r"[\W_]+", "", name.casefold()) if has_letters else name


def read_models(path: Path, models: Spellings) -> pd.DataFrame:
    """Read the models' traits. `models` has the names that the folder's results hold."""
    if models.is_empty:
        raise InputError(
            f"{path.parent}: its result files hold no rows. Add a row for each score or label "
            "under the header, or name another folder."
        )
    table = open_table(path, ["model"], ["access", "provider", "family", "release"])
    names = model_column(table, models)
    require_distinct(table, names.to_frame())
    traits = {name: optional_column(table, name) for name in table.frame.columns if name != "model"}
    return pd.DataFrame(traits, index=names.index, dtype=str).set_index(names)


def model_column(table: Table, models: Spellings) -> pd.Series:
    """Read the models' names, one spelling each, and refuse a spreadsheet's row of totals."""
    names = models.unify(name_column(table, "model"))
    sums = [one for one in names.unique() if plain(one) in _SUMS and one not in models.exact]
    refuse(table, "model", names.isin(sums), "looks like a row of sums. Remove it.")
    return names


def open_table(path: Path, required: list[str], optional: Iterable[str]) -> Table:
    """Read a table that must have the `required` columns. An absent file has no rows."""
    if not path.exists():
        return Table(path, pd.DataFrame(columns=required, dtype=str), {})
    table = read_table(path, known_columns=[*required, *optional])
    table.require(*required)
    return table


def condition_column(table: Table) -> pd.Series:
    """Read the conditions. A blank or an absent column means the baseline."""
    return text_column(
        table, "condition", lambda one: BASELINE if one.lower() in ("", BASELINE) else one
    )


def status_columns(table: Table, answered: pd.Series) -> dict[str, pd.Series]:
    """Read `status` and `first_status`.

    Without a status, a blank answer is `invalid`. Without a first status, the final one is used.
    """
    status = pd.Series("invalid", answered.index, dtype=str).mask(answered, "answered")
    statuses = {}
    for column in ("status", "first_status"):
        given = optional_column(table, column, str.lower)
        unknown = ~given.isin(["", *STATUSES])
        refuse(table, column, unknown, f"is no status. Use {', '.join(STATUSES)}.")
        status = statuses[column] = given.where(given != "", status)
    return statuses


def name_column(table: Table, column: str, change: Change = str) -> pd.Series:
    """Read a column of names, and refuse one that is empty or too long."""
    values = text_column(table, column, change)
    wrong = ~values.str.len().between(1, MAX_NAME)
    refuse(table, column, wrong, f"is no name. Write 1 to {MAX_NAME} characters.")
    return values


def optional_column(table: Table, column: str, change: Change = str) -> pd.Series:
    """Read a text column that may be absent. A blank cell is ""."""
    return text_column(table, column, lambda one: "" if one.lower() in _BLANKS else change(one))


def text_column(table: Table, column: str, change: Change = str) -> pd.Series:
    """Replace control characters with spaces, strip the ends, and then apply `change`.

    An absent column reads as blank cells. It takes each distinct value once, and copies nothing if
    none changes.
    """
    if column not in table.frame:
        return pd.Series(change(""), table.frame.index, dtype=str)
    values = table.frame[column]
    distinct = values.dropna().unique().tolist()
    return renamed(values, {one: change(_CONTROL.sub(" ", one).strip()) for one in distinct})


def number_column(table: Table, column: str) -> pd.Series:
    """Read a column of numbers that may be absent. A blank cell is NaN."""
    return table.numbers(column) if column in table.frame else pd.Series(NAN, table.frame.index)


def refuse(table: Table, column: str, wrong: pd.Series, problem: str) -> None:
    """Raise an InputError about the first of a column's cells that is `wrong`, if any is."""
    if wrong.any():
        raise table.cell_error(column, wrong, problem)


def respell(values: pd.Series, names: Mapping[str, str]) -> pd.Series:
    """Replace each of `names`, in any case and punctuation. Other values stay."""
    targets: dict[str, set[str]] = defaultdict(set)
    for name, target in names.items():
        targets[spelling(name)].add(target)
    loose = {key: min(alike) for key, alike in targets.items() if len(alike) == 1}
    found = {one: names.get(one, loose.get(spelling(one), one)) for one in values.unique()}
    return renamed(values, found)


def require_distinct(table: Table, keys: pd.DataFrame) -> None:
    """Raise an InputError that names the first row whose `keys` repeat an earlier row's."""
    if (again := keys.duplicated()).any():
        key = keys[again].iloc[0]
        first = first_place((keys == key).all(axis=1))
        what = ", ".join(f"{name} {value!r}" for name, value in key.items())
        raise table.error(first_place(again), f"repeats {table.place(first)} ({what}). Remove one.")


def first_place(rows: pd.Series) -> int:
    """Return the line number, in its file, of the first row that is true."""
    return int(rows.index[int(rows.argmax())])
