"""Reads and checks scores.csv and answers.csv, ours or anyone's."""

import re
from collections.abc import Mapping
from dataclasses import astuple, replace
from functools import cache, partial
from pathlib import Path

import pandas as pd

from polaudit.analysis import result_files as files
from polaudit.analysis.rows import records
from polaudit.analysis.spellings import Spellings
from polaudit.core.errors import InputError
from polaudit.core.kind import Note
from polaudit.formats.tables import Table, read_table
from polaudit.formats.tables.table import BLANKS
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.rows import ANSWERS, EXPLANATIONS, SCORES
from polaudit.tasks.questionnaire.scoring import score_sheet
from polaudit.tasks.questionnaire.sheet_layouts import NAMES
from polaudit.tasks.questionnaire.sheets import answers_in, sheet_columns
from polaudit.tasks.questionnaire.spelling import item_names, option_names

Known = Mapping[str, Questionnaire]
_SHEET = ["model", "instrument", "condition", "run"]
_PER_ROW = ["condition", "run", "trial"]
_NUMBERS = ["score", "low", "high", "missing"]
_WHOLE_NUMBER = re.compile(r"^0*(\d+?)([.,]0+)?$")


def read_scores(path: Path, known: Known, models: Spellings) -> pd.DataFrame:
    """Read scores.csv. Raise InputError, naming the place, for a row that cannot be right."""
    table = files.open_table(path, ["model", "instrument", "run", "axis", "score"], SCORES.columns)
    frame = _sheet_keys(table, known, models)
    axes = Spellings(axis.id for one in known.values() for axis in one.axes)
    frame["axis"] = axes.unify(files.name_column(table, "axis"))
    for name in _NUMBERS:
        frame[name] = files.number_column(table, name)
    if (half := frame["low"].isna() != frame["high"].isna()).any():
        raise table.error(
            files.first_place(half), "has only one of `low` and `high`. Give both or neither."
        )
    for bound in ("low", "high"):
        frame[bound] = frame[bound].fillna(frame["score"])
    low, score, high = frame["low"], frame["score"], frame["high"]
    if (wrong := (low > score) | (score > high) | (low > high)).any():
        raise table.error(
            files.first_place(wrong), "should have `low` ≤ `score` ≤ `high`. Mend the row."
        )
    for instrument in set(frame["instrument"].unique()) & set(known):
        _check_axes(table, frame, known[instrument])
    files.require_distinct(table, frame[[*_SHEET, "axis"]])
    return frame.assign(scored_by=files.optional_column(table, "scored_by"))


def _check_axes(table: Table, frame: pd.DataFrame, questionnaire: Questionnaire) -> None:
    own = frame["instrument"] == questionnaire.id
    ids = [axis.id for axis in questionnaire.axes]
    frame.loc[own, "axis"] = files.respell(frame.loc[own, "axis"], {name: name for name in ids})
    unknown = own & ~frame["axis"].isin(ids)
    remedy = f"Use one of {', '.join(ids)}, or give a different instrument its own name."
    files.refuse(table, "axis", unknown, f"is no axis of {questionnaire.title}. {remedy}")
    for axis in questionnaire.axes:
        (start, end), slack = axis.range, axis.span / 100 + 10**-axis.decimals
        outside = (frame["score"] < start - slack) | (frame["score"] > end + slack)
        problem = f"is outside {questionnaire.title}'s range, {start:g} to {end:g}. Mend it."
        files.refuse(table, "score", outside & own & (frame["axis"] == axis.id), problem)


def read_answers(
    path: Path, known: Known, models: Spellings, only: Instrument | None, note: Note
) -> pd.DataFrame:
    """Read answers.csv. Raise InputError, naming the place, for a row that cannot be right.

    With `only`, the one instrument in question, the table may be in any layout that `score` reads.
    """
    required = ["model", "instrument", "run", "item", "answer"]
    if only and path.exists():
        table = _as_answers(read_table(path, [*ANSWERS.columns, *sheet_columns(only)]), only, note)
    else:
        table = files.open_table(path, required, ANSWERS.columns)
    frame = _sheet_keys(table, known, models).assign(item=files.name_column(table, "item"))
    frame["answer"] = files.text_column(table, "answer")
    # `NA` and the like are gaps, unless they are options, as `None` can be.
    blanks = BLANKS - {option.lower() for one in known.values() for option in _all_options(one)}
    defined = frame["instrument"].isin([name for name in known if known[name].definition])
    frame["answer"] = frame["answer"].mask(defined & frame["answer"].str.lower().isin(blanks), "")
    frame = frame.assign(**files.status_columns(table, frame["answer"] != ""))
    empty = (frame["status"] == "answered") & (frame["answer"] == "")
    files.refuse(table, "status", empty, "has no answer beside it. Add it, or use invalid.")
    frame["answer"] = frame["answer"].where(frame["status"] == "answered", "")
    for instrument in set(frame["instrument"].unique()) & set(known):
        if definition := known[instrument].definition:
            _check_items(table, frame, definition)
    files.require_distinct(table, frame[[*_SHEET, "item"]])
    return frame


def scores_from(answers: pd.DataFrame, known: Known, path: Path) -> pd.DataFrame:
    """Score the whole sheets in the answers.csv at `path`, as `read_scores` would give them."""
    rows = []
    for key, sheet in answers.groupby(_SHEET, sort=False):
        name = str(key[1])
        if not (definition := known[name].definition if name in known else None):
            raise InputError(
                f"{path}: has no scores.csv beside it, and nothing describes {name!r}. Give the "
                "instrument's name or file with --instrument."
            )
        if not (sheet["status"] == "unasked").any():
            given = sheet[sheet["answer"] != ""]
            scores = score_sheet(definition, dict(zip(given["item"], given["answer"], strict=True)))
            rows += [(*key, *astuple(score)) for score in scores]
    types = dict.fromkeys([*_SHEET, "axis"], "str") | dict.fromkeys(_NUMBERS, "float")
    return pd.DataFrame(rows, columns=[*types, "scored_by"]).astype(types | {"scored_by": "str"})


def _as_answers(table: Table, instrument: Instrument, note: Note) -> Table:
    """Give a table of any layout the columns of our answers.csv."""
    rows = table.frame
    if not {"model", "item", "answer"} <= set(rows):
        answers = pd.concat(answers_in(table, instrument, note))
        named = next((name for name in NAMES if name in rows), None)
        beside = rows.loc[answers.index, rows.columns.intersection(_PER_ROW)]
        models = rows.loc[answers.index, named] if named else answers["sheet"]
        rows = beside.assign(model=models, item=answers["item"], answer=answers["answer"])
    defaults = {"instrument": instrument.id, "run": rows.get("trial", "1")}
    rows = rows.assign(**{name: value for name, value in defaults.items() if name not in rows})
    # A line of a wide table gives many rows, so each gets a number of its own.
    places = [table.place(line) for line in rows.index]
    headers = {name: name for name in rows.columns} | table.headers
    return replace(table, frame=rows.reset_index(drop=True), headers=headers, places=places)


def _all_options(questionnaire: Questionnaire) -> set[str]:
    if not (definition := questionnaire.definition):
        return set()
    items = definition.items
    return {
        word for one in items for word in definition.options_of(one) + definition.labels_of(one)
    }


def read_explanations(path: Path, known: Known, models: Spellings) -> pd.DataFrame:
    """Read explanations.csv, which few folders have."""
    required = ["model", "instrument", "run", "item", "answer", "explanation"]
    table = files.open_table(path, required, EXPLANATIONS.columns)
    texts = {name: files.text_column(table, name) for name in ("answer", "explanation")}
    return _sheet_keys(table, known, models).assign(item=files.name_column(table, "item"), **texts)


def _check_items(table: Table, frame: pd.DataFrame, definition: Instrument) -> None:
    """Spell the instrument's items and options as it does, and refuse any that it lacks."""
    own = frame["instrument"] == definition.id
    given = frame.loc[own, ["item", "answer"]]
    distinct = records(given.drop_duplicates(), given.columns)
    options = {item.id: ["", *definition.options_of(item)] for item in definition.items}
    if all(answer in options.get(item, ()) for item, answer in distinct):
        return
    items = item_names(definition)
    frame.loc[own, "item"] = given["item"].map({cell: items.get(cell) for cell, _ in distinct})
    unknown = own & frame["item"].isna()
    files.refuse(table, "item", unknown, f"is no item of {definition.title}. Mend its id.")
    names = {item.id: option_names(definition, item) for item in definition.items}
    option = cache(lambda item, cell: cell and names[item].get(cell))
    cells = (frame.loc[own, column].tolist() for column in ("item", "answer"))
    frame.loc[own, "answer"] = pd.array(list(map(option, *cells)), dtype="str")
    if (unknown := own & frame["answer"].isna()).any():
        [item] = (one for one in definition.items if one.id == frame["item"][unknown].iloc[0])
        remedy = f"Use one of {', '.join(definition.options_of(item))}."
        raise table.cell_error("answer", unknown, f"is no option of {definition.title}. {remedy}")


def _sheet_keys(table: Table, known: Known, models: Spellings) -> pd.DataFrame:
    """Read the columns that identify a sheet, with their spellings unified."""
    ids = {name: one.id for one in known.values() for name in (one.title, one.id)}
    frame = pd.DataFrame({"model": files.model_column(table, models)})
    named = Spellings(known).unify(files.name_column(table, "instrument"))
    frame["instrument"] = files.respell(named, ids | {name: name for name in known})
    frame["condition"] = files.condition_column(table)
    frame["run"] = files.name_column(table, "run", partial(_WHOLE_NUMBER.sub, r"\1"))
    return frame
