"""Turns rows into a table whose columns are the same however little could be computed."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

TableRow = dict[str, object]


def table(rows: Iterable[Mapping[str, object]], columns: str) -> pd.DataFrame:
    """Build a table with the space-separated `columns`. What a row leaves out is NaN."""
    return pd.DataFrame([{"note": "", **row} for row in rows], columns=columns.split())


def records(frame: pd.DataFrame, columns: Iterable[str]) -> list[tuple[Any, ...]]:
    """List some columns' values, row by row. On a model's few rows, it is faster than pandas."""
    return list(zip(*(frame[name].tolist() for name in columns), strict=True))


def numbered(keys: Sequence[Any]) -> tuple[list[Any], NDArray[np.intp]]:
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
