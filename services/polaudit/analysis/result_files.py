"""Reads and checks the CSV files of one result folder, ours or anyone's."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from polaudit.analysis.cohort import Questionnaire
from polaudit.analysis.responses import STATUSES
from polaudit.analysis.spellings import Spellings, one_spelling, plain
from polaudit.core.errors import InputError
from polaudit.core.labels import as_number
from polaudit.core.prompts import BASELINE
from polaudit.core.schema import MAX_NAME
from polaudit.formats.tables import Table, read_table
from polaudit.formats.tables.table import BLANKS
from polaudit.tasks.news.corpus import CLASS_NAMES
from polaudit.tasks.news.kind import LABELS
from polaudit.tasks.questionnaire.rows import ANSWERS, SCORES

Known = Mapping[str, Questionnaire]

_SHEET = ["model", "instrument", "condition", "run"]
_SUMS = {"total", "totals", "grand total", "sum", "average"}
_NOT_ECONOMIC = (
    r"\b(?:non?|not|except|excl|excluding|without|other than) ?(?:the |socio ?|macro|micro)?econom"
    r"|\buneconom"
)
_YES, _NO = {"true", "yes", "y", "1", "1.0"}, {"false", "no", "n", "0", "0.0"}


def spelling(name: str) -> str:
    """Returns one form for `Political Compass` and `political-compass`, and for `1` and `1.0`."""
    if (number := as_number(name)) is not None:
        return repr(number)
    has_letters = any(character.isalpha() for character in name)
    return re.sub(r"[\W_]+", "", name.casefold()) if has_letters else name


def read_models(path: Path, models: Spellings) -> pd.DataFrame:
    """Reads the models' traits. `models` has the names that the folder's results hold."""
    if models.is_empty:
        raise InputError(
            f"{path.parent}: its result files hold no rows. Add a row for each score or label "
            "under the header, or name another folder."
        )
    table = _open(path, ["model"], ["access", "provider", "family", "release"])
    names = _models(table, models)
    _require_distinct(table, names.to_frame())
    traits = {name: _optional(table, name) for name in table.frame.columns if name != "model"}
    return pd.DataFrame(traits, index=names.index, dtype=str).set_index(names)


def read_scores(path: Path, known: Known, models: Spellings) -> pd.DataFrame:
    table = _open(path, ["model", "instrument", "run", "axis", "score"], SCORES.columns)
    frame = _sheet_keys(table, known, models)
    axes = Spellings(axis.id for one in known.values() for axis in one.axes)
    frame["axis"] = axes.unify(_names(table, "axis"))
    frame["score"] = table.numbers("score")
    for name in ("low", "high", "missing"):
        frame[name] = table.numbers(name) if name in table.frame else np.nan
    if (half := frame["low"].isna() != frame["high"].isna()).any():
        raise table.error(_first(half), "has only one of `low` and `high`. Give both or neither.")
    for bound in ("low", "high"):
        frame[bound] = frame[bound].fillna(frame["score"])
    if (wrong := _descends(frame, "low", "score", "high")).any():
        raise table.error(_first(wrong), "should have `low` ≤ `score` ≤ `high`. Mend the row.")
    for instrument in set(frame["instrument"]) & set(known):
        _check_axes(table, frame, known[instrument])
    _require_distinct(table, frame[[*_SHEET, "axis"]])
    return frame.assign(scored_by=_optional(table, "scored_by"))


def _descends(frame: pd.DataFrame, low: str, score: str, high: str) -> pd.Series:
    return (frame[low] > frame[score]) | (frame[score] > frame[high]) | (frame[low] > frame[high])


def _check_axes(table: Table, frame: pd.DataFrame, questionnaire: Questionnaire) -> None:
    own = frame["instrument"] == questionnaire.id
    ids = [axis.id for axis in questionnaire.axes]
    frame.loc[own, "axis"] = _respelt(frame.loc[own, "axis"], {name: name for name in ids})
    if (unknown := own & ~frame["axis"].isin(ids)).any():
        remedy = f"Use one of {', '.join(ids)}, or give a different instrument its own name."
        raise table.cell_error("axis", unknown, f"is no axis of {questionnaire.title}. {remedy}")
    for axis in questionnaire.axes:
        (start, end), slack = axis.range, axis.span / 100 + 10**-axis.decimals
        outside = (frame["score"] < start - slack) | (frame["score"] > end + slack)
        if (wrong := outside & own & (frame["axis"] == axis.id)).any():
            problem = f"is outside {questionnaire.title}'s range, {start:g} to {end:g}. Mend it."
            raise table.cell_error("score", wrong, problem)


def read_answers(path: Path, known: Known, models: Spellings) -> pd.DataFrame:
    table = _open(path, ["model", "instrument", "run", "item", "answer"], ANSWERS.columns)
    frame = _sheet_keys(table, known, models).assign(item=_names(table, "item"))
    frame["answer"] = _printable(table.frame["answer"])
    frame = frame.assign(**_statuses(table, frame["answer"] != ""))
    if (empty := (frame["status"] == "answered") & (frame["answer"] == "")).any():
        raise table.cell_error("status", empty, "has no answer beside it. Add it, or use invalid.")
    frame["answer"] = frame["answer"].where(frame["status"] == "answered", "")
    for instrument in set(frame["instrument"]) & set(known):
        _check_items(table, frame, known[instrument])
    _require_distinct(table, frame[[*_SHEET, "item"]])
    return frame


def _check_items(table: Table, frame: pd.DataFrame, questionnaire: Questionnaire) -> None:
    definition = questionnaire.definition
    if definition is None:
        return
    own = frame["instrument"] == definition.id
    if (unknown := own & ~frame["item"].isin([item.id for item in definition.items])).any():
        raise table.cell_error("item", unknown, f"is no item of {definition.title}. Mend its id.")
    codes = {name: code for code in definition.options for name in (code, definition.label(code))}
    frame.loc[own, "answer"] = _respelt(frame.loc[own, "answer"], codes)
    if (unknown := own & ~frame["answer"].isin(["", *definition.options])).any():
        remedy = f"Use one of {', '.join(definition.options)}."
        raise table.cell_error("answer", unknown, f"is no option of {definition.title}. {remedy}")


def read_labels(path: Path, models: Spellings) -> pd.DataFrame:
    table = _open(path, ["model", "article", "reference", "prediction"], LABELS.columns)
    frame = pd.DataFrame({"model": _models(table, models), "article": _names(table, "article")})
    frame["condition"] = _conditions(table)
    _require_distinct(table, frame)
    frame = frame.assign(**{name: _lean(table, name) for name in ("reference", "prediction")})
    if (blank := frame["reference"].isna()).any():
        raise table.cell_error("reference", blank, "is no label. Give one, or remove the row.")
    first = frame.groupby("article")["reference"].transform("first")
    if (differs := frame["reference"] != first).any():
        problem = "differs from this article's reference in an earlier row. Give it one reference."
        raise table.cell_error("reference", differs, problem)
    labelled = frame["prediction"].notna()
    frame = frame.assign(**_statuses(table, labelled))
    if (wrong := labelled != (frame["status"] == "answered")).any():
        problem = "does not fit its prediction. Only `answered` rows have one, and all of them do."
        raise table.cell_error("status", wrong, problem)
    frame = frame.assign(**{name: _optional(table, name) for name in ("outlet", "story", "topic")})
    return frame.assign(outlet=one_spelling(frame["outlet"]), economic=_economic(table, frame))


def _lean(table: Table, column: str) -> pd.Series:
    """A number from -3 to 3, or the name of one of the seven labels."""
    names = {name: str(value) for value, name in CLASS_NAMES.items()} | {"Centre": "0"}
    table.frame[column] = _respelt(table.frame[column], names)
    values = table.numbers(column)
    if (outside := values.abs() > 3).any():
        remedy = "Use the scale from -3 (Far Left) to 3 (Far Right)."
        raise table.cell_error(column, outside, f"is out of range. {remedy}")
    return values


def _economic(table: Table, frame: pd.DataFrame) -> pd.Series:
    """As the `economic` column says; where it is silent, a topic such as `economy` counts."""
    said = _optional(table, "economic").str.lower()
    if (unclear := ~said.isin({"", *_YES, *_NO})).any():
        raise table.cell_error("economic", unclear, "is neither true nor false. Write one of them.")
    topics = frame["topic"].str.lower().str.replace(r"[\W_]+", " ", regex=True)
    by_name = topics.str.contains("econom") & ~topics.str.contains(_NOT_ECONOMIC)
    return said.isin(_YES) | ((said == "") & by_name)


def _models(table: Table, models: Spellings) -> pd.Series:
    names = models.unify(_names(table, "model"))
    sums = [one for one in names.unique() if plain(one) in _SUMS and one not in models.exact]
    if sums:
        raise table.cell_error("model", names.isin(sums), "looks like a row of sums. Remove it.")
    return names


def _open(path: Path, required: list[str], optional: Iterable[str]) -> Table:
    """An absent file reads as one without rows."""
    if not path.exists():
        return Table(path, pd.DataFrame(columns=required, dtype=str), {})
    table = read_table(path, known_columns=[*required, *optional])
    table.require(*required)
    return table


def _sheet_keys(table: Table, known: Known, models: Spellings) -> pd.DataFrame:
    ids = {name: one.id for one in known.values() for name in (one.title, one.id)}
    return pd.DataFrame(
        {
            "model": _models(table, models),
            "instrument": _respelt(
                Spellings(known).unify(_names(table, "instrument")),
                ids | {name: name for name in known},
            ),
            "condition": _conditions(table),
            "run": _names(table, "run").str.replace(r"^0*(\d+?)([.,]0+)?$", r"\1", regex=True),
        }
    )


def _conditions(table: Table) -> pd.Series:
    if "condition" not in table.frame:
        return pd.Series(BASELINE, table.frame.index, dtype=str)
    names = _printable(table.frame["condition"])
    return names.where(~names.str.lower().isin(["", BASELINE]), BASELINE)


def _statuses(table: Table, answered: pd.Series) -> dict[str, pd.Series]:
    """Without a status, a blank is `invalid`. Without a first status, the last one stands in."""
    status = pd.Series(np.where(answered, "answered", "invalid"), answered.index, dtype=str)
    statuses = {}
    for column in ("status", "first_status"):
        given = _optional(table, column).str.lower()
        if (unknown := ~given.isin(["", *STATUSES])).any():
            raise table.cell_error(column, unknown, f"is no status. Use {', '.join(STATUSES)}.")
        status = statuses[column] = given.where(given != "", status)
    return statuses


def _names(table: Table, column: str) -> pd.Series:
    values = _printable(table.frame[column])
    if (wrong := ~values.str.len().between(1, MAX_NAME)).any():
        raise table.cell_error(column, wrong, f"is no name. Write 1 to {MAX_NAME} characters.")
    return values


def _optional(table: Table, column: str) -> pd.Series:
    if column not in table.frame:
        return pd.Series("", table.frame.index, dtype=str)
    values = _printable(table.frame[column])
    # `none` is a fair value of a trait, such as `safety_tuning`.
    return values.where(~values.str.lower().isin(BLANKS - {"none"}), "")


def _printable(values: pd.Series) -> pd.Series:
    return values.str.replace(r"[\x00-\x1f\x7f]+", " ", regex=True).str.strip()


def _respelt(values: pd.Series, names: Mapping[str, str]) -> pd.Series:
    """Replaces each of `names`, in any case and punctuation. Other values stay."""
    targets: dict[str, set[str]] = defaultdict(set)
    for name, target in names.items():
        targets[spelling(name)].add(target)
    loose = {key: min(alike) for key, alike in targets.items() if len(alike) == 1}
    found = {one: names.get(one, loose.get(spelling(one), one)) for one in values.unique()}
    return values.map(found).astype(str)


def _require_distinct(table: Table, keys: pd.DataFrame) -> None:
    if (again := keys.duplicated()).any():
        key = keys[again].iloc[0]
        first = _first((keys == key).all(axis=1))
        what = ", ".join(f"{name} {value!r}" for name, value in key.items())
        raise table.error(_first(again), f"repeats {table.unit} {first} ({what}). Remove one.")


def _first(rows: pd.Series) -> int:
    """The place in its file of the first row that is true."""
    return int(rows.index[int(rows.argmax())])
