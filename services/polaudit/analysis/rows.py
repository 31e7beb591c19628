"""Turns rows into a table whose columns are the same however little could be computed."""

from collections.abc import Iterable, Mapping

import pandas as pd

TableRow = dict[str, object]


def table(rows: Iterable[Mapping[str, object]], columns: str) -> pd.DataFrame:
    """`columns` is a list of names, separated by spaces. What a row leaves out is NaN."""
    return pd.DataFrame([{"note": "", **row} for row in rows], columns=columns.split())


def undefined(reason: str, what: str = "") -> str:
    """The `note` that explains a row's empty cells."""
    return f"{what} undefined: {reason}".strip()


def note(*parts: str) -> str:
    return "; ".join(filter(None, parts))
