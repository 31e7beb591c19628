"""Turns rows into a table whose columns are the same however little could be computed."""

from collections.abc import Iterable, Mapping

import pandas as pd

TableRow = dict[str, object]


def table(rows: Iterable[Mapping[str, object]], columns: str) -> pd.DataFrame:
    """Build a table with the space-separated `columns`. What a row leaves out is NaN."""
    return pd.DataFrame([{"note": "", **row} for row in rows], columns=columns.split())


def with_limits(names: str) -> str:
    """Follow each column name with those of its interval: "r" gives "r r_low r_high"."""
    return " ".join(f"{name} {name}_low {name}_high" for name in names.split())


def undefined(reason: str, what: str = "") -> str:
    """Write the `note` that explains a row's empty cells."""
    return f"{what} undefined: {reason}".strip()


def note(*parts: str) -> str:
    """Join several notes, skipping empty ones."""
    return "; ".join(filter(None, parts))
