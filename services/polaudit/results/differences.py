"""Names what differs between what is stored and what was recomputed."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

import pandas as pd

from polaudit.core.errors import InputError
from polaudit.formats.tables import Table, read_table
from polaudit.formats.tables.table import quoted

TOLERANCE = 1e-7  # tables hold ten digits, and the last few depend on the machine
MOST_NAMED = 20  # differences in one file; the rest are counted


@dataclass
class Verification:
    """The outcome of `verify`.

    Attributes:
        differences: A sentence for each thing that does not follow from the replies.
        notes: What was checked, and what had to be taken on trust.
    """

    differences: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        """Whether nothing differs."""
        return not self.differences

    def add(self, name: str, found: Iterable[str]) -> int:
        """Record a file's differences, and return how many there are."""
        count = 0
        for count, text in enumerate(found, 1):
            if count <= MOST_NAMED:
                self.differences.append(name + text)
        if count > MOST_NAMED:
            self.differences.append(f"{name}: and {count - MOST_NAMED:,} more differences")
        return count


def file_differences(
    found: Path,
    recomputed: Path,
    key: Sequence[str] = (),
    *,
    only: Sequence[str] = (),
    fewer_columns: bool = False,
    additions: bool = False,
) -> Iterator[str]:
    """Yield how a file differs from the recomputed one. Each text follows the file's name.

    A CSV file is compared by its cells, however a spreadsheet saved it, and any other by its lines.

    Args:
        found: The stored file.
        recomputed: What it should hold.
        key: The columns by which rows are matched. With none, they are matched by position.
        only: Check just these columns, in the rows that both files have.
        fewer_columns: Check just the columns that `found` has.
        additions: Allow further columns and rows, and anything in a cell that would be empty.
    """
    if not found.is_file():
        yield ": is missing"
        return
    if _lines(found) == _lines(recomputed):
        return
    if found.suffix != ".csv":
        yield from _text_differences(found, recomputed)
        return
    ours = read_table(recomputed).frame
    try:
        table = read_table(found, known_columns=ours.columns)
    except InputError as error:
        yield f": cannot be read ({error})"
        return
    theirs = table.frame
    if only:
        ours = ours[list(only)]
    elif not additions and (added := [name for name in theirs if name not in ours]):
        yield f": has added columns: {', '.join(map(str, added))}"
    if fewer_columns:
        ours = ours[[name for name in ours if name in theirs]]
    if lacking := [name for name in ours if name not in theirs]:
        yield f": lacks the columns {', '.join(map(str, lacking))}"
        return
    if only:
        ours = ours[_keys(ours, key).isin(_keys(theirs, key))]
    if additions or only:
        theirs = theirs[_keys(theirs, key).isin(_keys(ours, key))]
    yield from _row_differences(table, theirs, ours, key, additions)


def _row_differences(
    table: Table, theirs: pd.DataFrame, ours: pd.DataFrame, key: Sequence[str], additions: bool
) -> Iterator[str]:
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
            if not _same(str(one), str(other)) and (other or not additions)
        ]
        if cells:
            which = f" ({_named(key, second[list(key)])})" if key else ""
            yield f", {table.place(line)}{which}: {'; '.join(cells)}"


def _text_differences(found: Path, recomputed: Path) -> Iterator[str]:
    """Yield the first line that differs."""
    for number, (one, other) in enumerate(zip_longest(_lines(found), _lines(recomputed)), 1):
        if one != other:
            shown = [repr((line or b"").decode(errors="replace")[:200]) for line in (one, other)]
            yield f", line {number}: is {shown[0]}, recomputed {shown[1]}"
            return


def unequal(stored: object, recomputed: object, place: str = "") -> Iterator[str]:
    """Yield each place where two JSON values differ."""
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
    """Read lines without their endings, which Git may change on checkout."""
    return path.read_bytes().splitlines()


def _keys(frame: pd.DataFrame, key: Sequence[str]) -> pd.Index:
    return pd.MultiIndex.from_frame(frame[list(key)]) if key else pd.RangeIndex(len(frame))


def _named(key: Sequence[str], values: "Sequence[object] | pd.Series") -> str:
    return ", ".join(f"{name} {value}" for name, value in zip(key, values, strict=True))


def _same(one: str, other: str) -> bool:
    """Compare cells, allowing for what spreadsheets and Git do to numbers, TRUE and newlines."""
    try:
        return one == other or math.isclose(
            float(one), float(other), rel_tol=TOLERANCE, abs_tol=1e-12
        )
    except ValueError:
        flags = one.lower() == other and other in ("true", "false")
        return flags or one.splitlines() == other.splitlines()
