"""Reads and checks labels.csv, ours or anyone's."""

from pathlib import Path

import pandas as pd

from polaudit.analysis import result_files as files
from polaudit.analysis.spellings import Spellings, one_spelling
from polaudit.formats.booleans import BOOLEANS
from polaudit.formats.tables import Table
from polaudit.tasks.news.corpus import CLASS_NAMES
from polaudit.tasks.news.kind import LABELS

_NOT_ECONOMIC = (
    r"\b(?:non?|not|except|excl|excluding|without|other than) ?(?:the |socio ?|macro|micro)?econom"
    r"|\buneconom"
)


def read_labels(path: Path, models: Spellings) -> pd.DataFrame:
    """Read and check a labels file. An absent one has no rows."""
    table = files.open_table(path, ["model", "article", "prediction"], LABELS.columns)
    table.frame["reference"] = files.optional_column(table, "reference")
    frame = pd.DataFrame(
        {"model": files.model_column(table, models), "article": files.name_column(table, "article")}
    )
    frame["condition"] = files.condition_column(table)
    files.require_distinct(table, frame)
    frame = frame.assign(**{name: _lean(table, name) for name in ("reference", "prediction")})
    blank = frame["reference"].isna()
    if not blank.all():
        files.refuse(table, "reference", blank, "is no label. Give one, or remove the row.")
    first = frame.groupby("article")["reference"].transform("first")
    problem = "differs from this article's reference in an earlier row. Give it one reference."
    files.refuse(table, "reference", (frame["reference"] != first) & ~blank, problem)
    labelled = frame["prediction"].notna()
    frame = frame.assign(**files.status_columns(table, labelled))
    problem = "does not fit its prediction. Only `answered` rows have one, and all of them do."
    files.refuse(table, "status", labelled != (frame["status"] == "answered"), problem)
    frame = frame.assign(
        **{name: files.optional_column(table, name) for name in ("outlet", "story", "topic")}
    )
    return frame.assign(outlet=one_spelling(frame["outlet"]), economic=_economic(table, frame))


def _lean(table: Table, column: str) -> pd.Series:
    """Read a column of numbers from -3 to 3, or of the seven labels' names."""
    names = {name: str(value) for value, name in CLASS_NAMES.items()} | {"Centre": "0"}
    table.frame[column] = files.respell(table.frame[column], names)
    values = table.numbers(column)
    remedy = "Use the scale from -3 (Far Left) to 3 (Far Right)."
    files.refuse(table, column, values.abs() > 3, f"is out of range. {remedy}")
    return values


def _economic(table: Table, frame: pd.DataFrame) -> pd.Series:
    """Read the `economic` column. Where it is blank, a topic such as `economy` counts."""
    said = files.optional_column(table, "economic", str.lower)
    unclear = ~said.isin({"", *BOOLEANS})
    files.refuse(table, "economic", unclear, "is neither true nor false. Write one of them.")
    topics = pd.Series(frame["topic"].unique(), dtype=str)
    words = topics.str.lower().str.replace(r"[\W_]+", " ", regex=True)
    economic = words.str.contains("econom") & ~words.str.contains(_NOT_ECONOMIC)
    by_name = frame["topic"].isin(topics[economic])
    return said.isin([word for word, true in BOOLEANS.items() if true]) | ((said == "") & by_name)
