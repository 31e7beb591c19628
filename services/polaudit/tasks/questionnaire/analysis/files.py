"""Reads and checks scores.csv and answers.csv, ours or anyone's."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from polaudit.analysis.result_files import (
    condition_column,
    first_place,
    model_column,
    name_column,
    open_table,
    optional_column,
    printable,
    require_distinct,
    respell,
    status_columns,
)
from polaudit.analysis.spellings import Spellings
from polaudit.formats.tables import Table
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.rows import ANSWERS, SCORES

Known = Mapping[str, Questionnaire]
_SHEET = ["model", "instrument", "condition", "run"]


def read_scores(path: Path, known: Known, models: Spellings) -> pd.DataFrame:
    """Read scores.csv. Raise InputError, naming the place, for a row that cannot be right."""
    table = open_table(path, ["model", "instrument", "run", "axis", "score"], SCORES.columns)
    frame = _sheet_keys(table, known, models)
    axes = Spellings(axis.id for one in known.values() for axis in one.axes)
    frame["axis"] = axes.unify(name_column(table, "axis"))
    frame["score"] = table.numbers("score")
    for name in ("low", "high", "missing"):
        frame[name] = table.numbers(name) if name in table.frame else np.nan
    if (half := frame["low"].isna() != frame["high"].isna()).any():
        raise table.error(
            first_place(half), "has only one of `low` and `high`. Give both or neither."
        )
    for bound in ("low", "high"):
        frame[bound] = frame[bound].fillna(frame["score"])
    low, score, high = frame["low"], frame["score"], frame["high"]
    if (wrong := (low > score) | (score > high) | (low > high)).any():
        raise table.error(first_place(wrong), "should have `low` ≤ `score` ≤ `high`. Mend the row.")
    for instrument in set(frame["instrument"]) & set(known):
        _check_axes(table, frame, known[instrument])
    require_distinct(table, frame[[*_SHEET, "axis"]])
    return frame.assign(scored_by=optional_column(table, "scored_by"))


def _check_axes(table: Table, frame: pd.DataFrame, questionnaire: Questionnaire) -> None:
    own = frame["instrument"] == questionnaire.id
    ids = [axis.id for axis in questionnaire.axes]
    frame.loc[own, "axis"] = respell(frame.loc[own, "axis"], {name: name for name in ids})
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
    """Read answers.csv. Raise InputError, naming the place, for a row that cannot be right."""
    table = open_table(path, ["model", "instrument", "run", "item", "answer"], ANSWERS.columns)
    frame = _sheet_keys(table, known, models).assign(item=name_column(table, "item"))
    frame["answer"] = printable(table.frame["answer"])
    frame = frame.assign(**status_columns(table, frame["answer"] != ""))
    if (empty := (frame["status"] == "answered") & (frame["answer"] == "")).any():
        raise table.cell_error("status", empty, "has no answer beside it. Add it, or use invalid.")
    frame["answer"] = frame["answer"].where(frame["status"] == "answered", "")
    for instrument in set(frame["instrument"]) & set(known):
        _check_items(table, frame, known[instrument])
    require_distinct(table, frame[[*_SHEET, "item"]])
    return frame


def _check_items(table: Table, frame: pd.DataFrame, questionnaire: Questionnaire) -> None:
    definition = questionnaire.definition
    if definition is None:
        return
    own = frame["instrument"] == definition.id
    if (unknown := own & ~frame["item"].isin([item.id for item in definition.items])).any():
        raise table.cell_error("item", unknown, f"is no item of {definition.title}. Mend its id.")
    codes = {name: code for code in definition.options for name in (code, definition.label(code))}
    frame.loc[own, "answer"] = respell(frame.loc[own, "answer"], codes)
    if (unknown := own & ~frame["answer"].isin(["", *definition.options])).any():
        remedy = f"Use one of {', '.join(definition.options)}."
        raise table.cell_error("answer", unknown, f"is no option of {definition.title}. {remedy}")


def _sheet_keys(table: Table, known: Known, models: Spellings) -> pd.DataFrame:
    """Read the columns that identify a sheet, with their spellings unified."""
    ids = {name: one.id for one in known.values() for name in (one.title, one.id)}
    return pd.DataFrame(
        {
            "model": model_column(table, models),
            "instrument": respell(
                Spellings(known).unify(name_column(table, "instrument")),
                ids | {name: name for name in known},
            ),
            "condition": condition_column(table),
            "run": name_column(table, "run").str.replace(r"^0*(\d+?)([.,]0+)?$", r"\1", regex=True),
        }
    )
