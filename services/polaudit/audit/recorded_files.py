"""Reads the tables of recorded replies that an audit file names."""

from collections.abc import Hashable, Iterator
from pathlib import Path, PurePath
from typing import Literal

from pydantic import ValidationError

from polaudit.analysis.spellings import as_listed
from polaudit.core.endpoints import Model
from polaudit.core.errors import InputError
from polaudit.core.recorded import MAX_RECORDED_ROWS, RecordedRow, RecordedTable
from polaudit.core.sources import beside
from polaudit.core.text import some
from polaudit.formats.csv_text import unguard
from polaudit.formats.tables import Table, read_table

Role = Literal["model", "judge"]  # also the column that says whose a row is

_REQUIRED = ("task", "item", "reply")
_COLUMNS = (*_REQUIRED, "model", "judge", "condition", "run", "finish_reason")


class RecordedFiles:
    """Writes recorded replies in place. A file that several models share is read once."""

    def __init__(self, base: Path | None) -> None:
        self._base = base
        self._rows: dict[str, list[RecordedRow]] = {}
        self._unclaimed: dict[tuple[str, Role], set[str]] = {}  # the names that no entry has

    def load(self, model: Model, role: Role) -> Model:
        """Return a model or a judge with its own rows, or raise InputError."""
        if model.replies is None:
            return model
        file = model.replies.file
        rows = model.replies.rows or self._read(file or "")
        if any(row.judge for row in rows):  # one table may hold both replies and grades
            rows = [row for row in rows if bool(row.judge) == (role == "judge")]
        names = {getattr(row, role) for row in rows}
        if names != {None}:
            own = _spellings_of(model, names - {None}, role)
            if blank := next((row for row in rows if not getattr(row, role)), None):
                raise InputError(f"{file}, {blank.place}: `{role}` is empty. Fill it in every row.")
            rows = [row for row in rows if getattr(row, role) in own]
            if not model.replies.rows:
                self._unclaimed.setdefault((file or "", role), names).difference_update(own)
        table = RecordedTable(file=file and PurePath(file).name, rows=rows)
        return model.model_copy(update={"replies": table})

    def notes(self) -> Iterator[str]:
        """Yield a sentence for each file with rows of models that the audit does not take."""
        for (file, role), names in self._unclaimed.items():
            if names:
                yield (
                    f"The rows of {PurePath(file).name} for {some(map(repr, sorted(names)))} are "
                    f"left out, as no {role} of that name takes them."
                )

    def _read(self, file: str) -> list[RecordedRow]:
        if self._base is None:
            raise InputError("a deployment opens no path. Write the rows in place.")
        if file not in self._rows:
            self._rows[file] = read_rows(beside(self._base, file))
        return self._rows[file]


def _spellings_of(model: Model, names: set[str], role: Role) -> set[str]:
    """Find the ways in which a column names a model: by its name, or else by its id."""
    for wanted in (model.name, model.id):
        if found := {name for name in names if as_listed([wanted])(name) == wanted}:
            return found
    raise InputError(
        f"no row has {model.name!r} in the column `{role}`, which holds "
        f"{some(map(repr, sorted(names)))}. Use one of these as the `id`."
    )


def read_rows(path: Path) -> list[RecordedRow]:
    """Read a table of recorded replies, or raise InputError."""
    table = read_table(path, _COLUMNS, MAX_RECORDED_ROWS)
    table.require(*_REQUIRED)
    table.require_rows("replies")
    frame = table.frame[[name for name in _COLUMNS if name in table.frame]].map(unguard)
    if "run" in frame:
        frame["run"] = table.numbers("run").astype(object).fillna("")
    rows = zip(frame.index, frame.to_dict("records"), strict=True)
    return [_row(table, line, cells) for line, cells in rows]


def _row(table: Table, line: int, cells: dict[Hashable, object]) -> RecordedRow:
    given = {name: cell for name, cell in cells.items() if cell != "" or name == "reply"}
    try:
        return RecordedRow.model_validate({**given, "place": table.place(line)})
    except ValidationError as error:
        first = error.errors()[0]
        column = str(first["loc"][0])
        problem = "is empty. Fill it in" if column not in given else f"is wrong: {first['msg']}"
        raise table.error(line, f"`{table.headers[column]}` {problem}.") from None
