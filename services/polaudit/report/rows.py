"""Selects, groups and reads the rows of tables."""

import math
from collections.abc import Iterable
from typing import Any, TypeVar

from polaudit.analysis.intervals import Estimate, sign_shown

Record = Any  # a table's row, with an attribute for each column

KeyT = TypeVar("KeyT")
ValueT = TypeVar("ValueT")


def grouped(pairs: Iterable[tuple[KeyT, ValueT]]) -> dict[KeyT, list[ValueT]]:
    """Gather the values of each key, in order of first appearance."""
    groups: dict[KeyT, list[ValueT]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups


def group_by(rows: Iterable[Record], column: str) -> dict[str, list[Record]]:
    """Group rows by a column's value, in order of first appearance."""
    return grouped((getattr(row, column), row) for row in rows)


def defined(rows: Iterable[Record], *columns: str) -> list[Record]:
    """Keep the rows that have a number, and not NaN, in each of the columns."""
    return [row for row in rows if not any(math.isnan(getattr(row, one)) for one in columns)]


def models_of(rows: Iterable[Record]) -> list[str]:
    """List the rows' models, each once."""
    return list(dict.fromkeys(row.model for row in rows))


def limits(row: Record, column: str) -> tuple[float, float]:
    """Return the ends of a column's interval.

    They are in NAME_low and NAME_high or, for a table's main estimate, in ci_low and ci_high.
    """
    name = column if hasattr(row, f"{column}_low") else "ci"
    return getattr(row, f"{name}_low"), getattr(row, f"{name}_high")


def shown(row: Record, column: str) -> int:
    """Return 1 or -1 if the column's interval excludes zero, and otherwise 0."""
    return sign_shown(Estimate(math.nan, *limits(row, column)))
