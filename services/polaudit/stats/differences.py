"""Names what differs between what is stored and what was recomputed."""

import math
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

import pandas as pd

from polaudit.core.errors import InputError
from polaudit.core.tables import read_table
from polaudit.core.tables.table import quoted

TOLERANCE = 1e-7  # tables hold ten digits, and the last few depend on the machine


def csv_differences(
    found: Path, recomputed: Path, key: Sequence[str] = (), *, more_columns: bool = False
) -> Iterator[str]:
    """Rows are matched by `key`, or else by position. Each sentence reads on from a file's name."""
    if _lines(found) == _lines(recomputed):
        return
    ours = read_table(recomputed).frame
    try:
        table = read_table(found, known_columns=ours.columns)
    except InputError as error:
        yield f": cannot be read ({error})"
        return
    theirs = table.frame
    if lacking := [name for name in ours if name not in theirs]:
        yield f": lacks the columns {', '.join(map(str, lacking))}"
        return
    if not more_columns and (added := [name for name in theirs if name not in ours]):
        yield f": has added columns: {', '.join(map(str, added))}"
    if not key and len(theirs) != len(ours):
        yield f": has {len(theirs):,} rows, recomputed {len(ours):,}"
        return
    given, wanted = _keys(theirs, key), _keys(ours, key)
    places = wanted.get_indexer(given)
    places[given.duplicated()] = -1
    for line, values in zip(theirs.index[places < 0], given[places < 0], strict=True):
        yield f", {table.place(line)}: a row too many, for {_named(key, values)}"
    for values in wanted[~wanted.isin(given)]:
        yield f": no row for {_named(key, values)}"
    theirs = theirs.loc[places >= 0, list(ours.columns)]
    ours = ours.iloc[places[places >= 0]].set_axis(theirs.index)
    for line in theirs.index[(theirs != ours).any(axis=1)]:
        first, second = theirs.loc[line], ours.loc[line]
        cells = [
            f"{name} is {quoted(str(one))}, recomputed {quoted(str(other))}"
            for name, one, other in zip(ours.columns, first, second, strict=True)
            if not _same(str(one), str(other))
        ]
        if cells:
            which = f" ({_named(key, second[list(key)])})" if key else ""
            yield f", {table.place(line)}{which}: {'; '.join(cells)}"


def text_differences(found: Path, recomputed: Path) -> Iterator[str]:
    """The first line that differs."""
    for number, (one, other) in enumerate(zip_longest(_lines(found), _lines(recomputed)), 1):
        if one != other:
            shown = [repr((line or b"").decode(errors="replace")[:200]) for line in (one, other)]
            yield f", line {number}: is {shown[0]}, recomputed {shown[1]}"
            return


def unequal(stored: object, recomputed: object, place: str = "") -> Iterator[str]:
    """Between two JSON values."""
    if stored == recomputed:
        return
    if isinstance(stored, dict) and isinstance(recomputed, dict):
        for name in {**stored, **recomputed}:
            inner = f"{place}.{name}" if place else name
            yield from unequal(stored.get(name), recomputed.get(name), inner)
    elif not (
        isinstance(stored, float)
        and isinstance(recomputed, float)
        and math.isclose(stored, recomputed, abs_tol=2e-8)  # sums are rounded to eight places
    ):
        yield f"{place} is {stored!r:.200}, recomputed {recomputed!r:.200}"


def _lines(path: Path) -> list[bytes]:
    """Git may change line endings on checkout."""
    return path.read_bytes().splitlines()


def _keys(frame: pd.DataFrame, key: Sequence[str]) -> pd.Index:
    return pd.MultiIndex.from_frame(frame[list(key)]) if key else pd.RangeIndex(len(frame))


def _named(key: Sequence[str], values: "Sequence[object] | pd.Series") -> str:
    return ", ".join(f"{name} {value}" for name, value in zip(key, values, strict=True))


def _same(one: str, other: str) -> bool:
    """A spreadsheet drops trailing zeros and writes TRUE, and git rewrites a cell's line breaks."""
    try:
        return one == other or math.isclose(
            float(one), float(other), rel_tol=TOLERANCE, abs_tol=1e-12
        )
    except ValueError:
        flags = one.lower() == other and other in ("true", "false")
        return flags or one.splitlines() == other.splitlines()
