"""Reads a table of recorded replies, and matches its rows to an audit's calls."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePath

from pydantic import ValidationError

from polaudit.core.audit import Audit
from polaudit.core.digest import digest
from polaudit.core.endpoints import Model
from polaudit.core.errors import InputError
from polaudit.core.recorded import (
    MAX_RECORDED_ROWS,
    RecordedRow,
    RecordedTable,
    Recording,
    call_name,
)
from polaudit.core.sources import beside
from polaudit.core.text import count, some
from polaudit.formats.csv_text import unguard
from polaudit.formats.tables import Table, read_table

_REQUIRED = ("task", "item", "reply")
_COLUMNS = (*_REQUIRED, "model", "judge", "condition", "run", "finish_reason")


class RecordedFiles:
    """Writes recorded replies in place. A file that several models share is read once."""

    def __init__(self, base: Path | None) -> None:
        self._base = base
        self._read: dict[str, list[RecordedRow]] = {}

    def load(self, model: Model, column: str) -> Model:
        """Return the model with its own rows, which `column` tells from those of other models."""
        if model.replies is None:
            return model
        file, rows = model.replies.file, model.replies.rows
        if file and not rows:
            if self._base is None:
                raise InputError("a deployment opens no path. Write the rows in place.")
            if file not in self._read:
                self._read[file] = read_rows(beside(self._base, file))
            rows = self._read[file]
        named = dict.fromkeys(getattr(row, column) for row in rows)
        own = model.name if model.name in named else model.id
        if own not in named and None not in named:
            raise InputError(
                f"no row has {model.name!r} in the column `{column}`, which holds "
                f"{some(map(repr, named))}. Use one of these as the `id`."
            )
        rows = [row for row in rows if getattr(row, column) in (own, None)]
        table = RecordedTable(file=file and PurePath(file).name, rows=rows)
        return model.model_copy(update={"replies": table})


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


def _row(table: Table, line: int, cells: dict[object, object]) -> RecordedRow:
    given = {name: cell for name, cell in cells.items() if cell != "" or name == "reply"}
    try:
        return RecordedRow.model_validate({**given, "place": table.place(line)})
    except ValidationError as error:
        first = error.errors()[0]
        column = str(first["loc"][0])
        problem = "is empty. Fill it in" if column not in given else f"is wrong: {first['msg']}"
        raise table.error(line, f"`{table.headers[column]}` {problem}.") from None


def with_recordings(audit: Audit, tables: dict[str, RecordedTable]) -> Audit:
    """Add each model's recorded replies to an audit, with notes on rows and calls left over.

    Raises:
        ValueError: If two rows stand for one call, or no row of a model stands for any.
    """
    recorded, notes = {}, list(audit.notes)
    for name, table in tables.items():
        source = table.file or "the audit file"
        rows, unknown = _matched(audit, table.rows, f"{name}: {source}")
        if not rows:
            raise ValueError(f"{name}: no row of {source} is about this audit: {_why(unknown)}")
        replies = {call: (row.reply, row.finish_reason) for call, row in sorted(rows.items())}
        digests = {call: digest(*reply) for call, reply in replies.items()}
        recorded[name] = Recording(digests=digests, replies=replies)
        calls = sum(task.calls for task in audit.tasks())
        note = f"{name} was not called: {count(len(rows), 'reply')} imported from {source}."
        if missing := calls - len(rows):
            note += f" No row for {missing:,} of its {calls:,} calls, which count as not asked."
        if unknown:
            left_out = count(sum(map(len, unknown.values())), "row")
            note += f" Left out, as not in this audit: {left_out}, with {_why(unknown)}."
        notes.append(note)
    return audit.replace(recorded=recorded, notes=notes)


def _matched(
    audit: Audit, rows: list[RecordedRow], source: str
) -> tuple[dict[str, RecordedRow], dict[str, list[RecordedRow]]]:
    """Sort rows by the call that they stand for, and the rest by what the audit lacks."""
    items = {task.id: {item.id for item in task.items} for task in audit.tasks()}
    matched: dict[str, RecordedRow] = {}
    unknown = defaultdict(list)
    for row in rows:
        if lacking := next(_lacking(audit, items, row), None):
            unknown[lacking].append(row)
            continue
        first = matched.setdefault(call_name(row.task, row.condition, row.run, row.item), row)
        if (first.reply, first.finish_reason) != (row.reply, row.finish_reason):
            places = f", {first.place} and {row.place}" if row.place else ""
            raise ValueError(
                f"{source}{places}: two replies to item {row.item!r} of {row.task}. "
                "Tell them apart by `run`, `condition` or `model`, or delete one"
            )
    return matched, unknown


def _lacking(audit: Audit, items: dict[str, set[str]], row: RecordedRow) -> Iterator[str]:
    if row.task not in items:
        yield f"the task {row.task!r}"
    task = audit.task(row.task)
    if row.condition not in task.prompts:
        yield f"the condition {row.condition!r}"
    if row.run not in task.runs:
        yield f"run {row.run} of {row.task}"
    if row.item not in items[row.task]:
        yield f"the item {row.item!r} of {row.task}"


def _why(unknown: dict[str, list[RecordedRow]]) -> str:
    firsts = ((what, rows[0].place) for what, rows in unknown.items())
    return some((f"{what} ({place})" if place else what for what, place in firsts), 3)
