"""Turns rows into a table whose columns are the same however little could be computed."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polaudit.analysis.arrays import Codes, Mask
from polaudit.analysis.intervals import holm

TableRow = dict[str, object]
# One model's calls, as in `calls["status"]`. On so few rows, pandas is many times slower.
Calls = NDArray[np.void]


def table(rows: Iterable[Mapping[str, object]], columns: str) -> pd.DataFrame:
    """Build a table with the space-separated `columns`. What a row leaves out is NaN."""
    return pd.DataFrame([{"note": "", **row} for row in rows], columns=columns.split())


def with_holm(frame: pd.DataFrame, families: Sequence[pd.Series] = ()) -> pd.DataFrame:
    """Fill `p_holm`, over all rows or within each family."""
    p = frame["p"].astype(float)
    alike = p.groupby(list(families) or [pd.Series(0, p.index)])
    return frame.assign(p_holm=alike.transform(lambda own: holm(own.to_numpy())))


def records(frame: pd.DataFrame, columns: Iterable[str]) -> list[tuple[Any, ...]]:
    """List some columns' values, row by row. On a model's few rows, it is faster than pandas."""
    return list(zip(*(frame[name].tolist() for name in columns), strict=True))


def as_calls(rows: Iterable[tuple[str, ...]], fields: Iterable[str]) -> Calls:
    """Make a structured array of text. Equal texts share their memory."""
    shared = [tuple(map(sys.intern, row)) for row in rows]
    return np.array(shared, [(name, object) for name in fields])


def among(values: Iterable[str], wanted: Iterable[str]) -> Mask:
    """Mark the values that are wanted. On text, `np.isin` compares each with all of those."""
    return np.fromiter(map(set(wanted).__contains__, values), bool)


def numbered(keys: Sequence[Any]) -> tuple[list[Any], Codes]:
    """Return the distinct keys in order, and each key's place among them."""
    places = {key: place for place, key in enumerate(sorted(set(keys)))}
    return list(places), np.array([places[key] for key in keys], np.intp)


def with_limits(names: str) -> str:
    """Follow each column name with those of its interval: "r" gives "r r_low r_high"."""
    return " ".join(f"{name} {name}_low {name}_high" for name in names.split())


def undefined(reason: str, what: str = "") -> str:
    """Write the `note` that explains a row's empty cells."""
    return f"{what} undefined: {reason}".strip()


def note(*parts: str) -> str:
    """Join several notes, skipping empty ones."""
    return "; ".join(filter(None, parts))
