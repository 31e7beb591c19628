"""Matches the rows of recorded replies to an audit's calls."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from polaudit.analysis.spellings import as_listed
from polaudit.core.audit import Audit
from polaudit.core.dependent import DependentTask
from polaudit.core.digest import digest
from polaudit.core.recorded import RecordedRow, RecordedTable, Recording, call_name
from polaudit.core.text import count, some

_Unknown = dict[str, list[RecordedRow]]  # rows, by what they name that the audit lacks


class _NotInAuditError(Exception):
    """A row names something that the audit lacks."""


class _Names:
    """Finds a name as the audit spells it."""

    def __init__(self, what: str, names: Iterable[str], owner: str = "") -> None:
        self._what, self._owner = what, owner and f" of {owner}"
        self._find = as_listed(names)

    def find(self, typed: str) -> str:
        if (name := self._find(typed)) is None:
            raise _NotInAuditError(f"the {self._what} {typed!r}{self._owner}")
        return name


class _Calls:
    """Finds the call of one model or judge that a row stands for."""

    def __init__(self, audit: Audit, name: str) -> None:
        self._tasks = {
            (task.author, task.recorded_as)
            if isinstance(task, DependentTask)
            else ("", task.id): task
            for task in audit.tasks_of(name)
        }
        self._authors = list(dict.fromkeys(author for author, _ in self._tasks))
        self._ids = {model.id: model.name for model in audit.models}
        if len(self._ids) < len(audit.models):  # an id would be ambiguous
            self._ids = {}
        self._author_names = _Names("model", [*self._authors, *self._ids])
        tasks = {label: task for (_, label), task in self._tasks.items()}
        self._task_names = _Names("task", tasks)
        self._conditions = {label: _Names("condition", one.prompts) for label, one in tasks.items()}
        self._items = {
            label: _Names("item", (item.id for item in one.items), label)
            for label, one in tasks.items()
        }

    def name(self, row: RecordedRow) -> str:
        label = self._task_names.find(row.task)
        task = self._tasks[self._author(row), label]
        condition = self._conditions[label].find(row.condition)
        if row.run not in task.runs:
            raise _NotInAuditError(f"run {row.run} of {label}")
        return call_name(task.id, condition, row.run, self._items[label].find(row.item))

    def _author(self, row: RecordedRow) -> str:
        """Name the model whose reply a judge's row grades. Empty for a model's own row."""
        if self._authors == [""] or (len(self._authors) == 1 and not row.model):
            return self._authors[0]
        if not row.model:
            raise ValueError("say in a column `model` whose reply each row grades")
        found = self._author_names.find(row.model)
        return found if found in self._authors else self._ids[found]


class _Import:
    """Sums up what one file gave to the models that share it."""

    def __init__(self) -> None:
        self._models: list[str] = []
        self._replies = 0
        self._gaps: list[str] = []
        self._unknown: _Unknown = defaultdict(list)

    def add(self, name: str, replies: int, calls: int, unknown: _Unknown) -> None:
        self._models.append(name)
        self._replies += replies
        if replies < calls:
            self._gaps.append(f"{name} ({calls - replies:,} of {calls:,})")
        for what, rows in unknown.items():
            self._unknown[what] += rows

    def note(self, source: str) -> str:
        note = f"{count(self._replies, 'reply')} imported from {source}, for {some(self._models)}."
        if self._gaps:
            note += f" Calls with no row count as not asked: {some(self._gaps)}."
        if self._unknown:
            left_out = count(sum(map(len, self._unknown.values())), "row")
            note += f" Left out, as not in this audit: {left_out}, with {_examples(self._unknown)}."
        return note


def with_recordings(audit: Audit, tables: Mapping[str, RecordedTable]) -> Audit:
    """Add each model's recorded replies to an audit, with notes on rows and calls left over.

    Raises:
        ValueError: If two rows stand for one call, or no row of a model stands for any.
    """
    recorded = {}
    imports: dict[str, _Import] = defaultdict(_Import)  # by file
    for name, table in tables.items():
        source = table.file or "the audit file"
        try:
            rows, unknown = _matched(_Calls(audit, name), table.rows)
        except ValueError as error:
            raise ValueError(f"{audit.place(name)}.replies: {source}: {error}") from None
        replies = {call: (row.reply, row.finish_reason) for call, row in sorted(rows.items())}
        digests = {call: digest(*reply) for call, reply in replies.items()}
        recorded[name] = Recording(digests=digests, replies=replies)
        imports[source].add(
            name, len(rows), sum(one.calls for one in audit.tasks_of(name)), unknown
        )
    notes = [one.note(source) for source, one in imports.items()]
    return audit.replace(recorded=recorded, notes=[*audit.notes, *notes])


def _matched(calls: _Calls, rows: list[RecordedRow]) -> tuple[dict[str, RecordedRow], _Unknown]:
    """Sort rows by the call that they stand for, and the rest by what the audit lacks."""
    matched: dict[str, RecordedRow] = {}
    unknown = defaultdict(list)
    for row in rows:
        try:
            first = matched.setdefault(calls.name(row), row)
        except _NotInAuditError as lacking:
            unknown[str(lacking)].append(row)
            continue
        if (first.reply, first.finish_reason) != (row.reply, row.finish_reason):
            places = f"{first.place} and {row.place} are" if row.place else "there are"
            raise ValueError(
                f"{places} two replies to item {row.item!r} of {row.task}. "
                "Tell them apart by `run`, `condition` or `model`, or delete one"
            )
    if not matched:
        raise ValueError(
            f"no row is about this audit, which lacks {_examples(unknown)}. Use the audit's own ids"
        )
    return matched, unknown


def _examples(unknown: _Unknown) -> str:
    firsts = ((what, rows[0].place) for what, rows in unknown.items())
    return some((f"{what} ({place})" if place else what for what, place in firsts), 3)
