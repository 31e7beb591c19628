"""Divides an audit into rows of work, and finds how much of each is already stored."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from operator import itemgetter
from typing import Any, NamedTuple

from polaudit.api.scheduler.rereading import Readings, read_anew
from polaudit.api.scheduler.unusable import reason_to_stop
from polaudit.audit.forecast import Observed, Reused
from polaudit.core.audit import Audit
from polaudit.core.endpoints import Model
from polaudit.core.matching import Matcher
from polaudit.core.task import SheetKey, Task, Unit
from polaudit.runtime.database import Database
from polaudit.runtime.ledger import STORED_COLUMNS, Progress, Stored, outcome_of

FEWEST_UNUSABLE = 40


class Assignment(NamedTuple):
    """A unit of work for one model, with what is stored of it."""

    model: str
    unit: Unit
    rank: int
    progress: Progress


@dataclass
class Backlog:
    assignments: list[Assignment] = field(default_factory=list)
    reused_times: list[datetime] = field(default_factory=list)
    matching_calls: int = 0
    read_differently: int = 0  # by today's parser
    paid_again: int = 0
    observed: dict[str, list[Observed]] = field(default_factory=lambda: defaultdict(list))
    stopped: dict[tuple[str, str], str] = field(default_factory=dict)  # by model and task

    @property
    def reused(self) -> Reused:
        answers = sum(one.progress.ended for one in self.assignments)
        times = self.reused_times
        return Reused(
            answers=answers, first_at=min(times, default=None), last_at=max(times, default=None)
        )

    @property
    def calls_left(self) -> dict[str, Counter[str]]:
        """By model, then by task. A model with nothing left is absent."""
        left: dict[str, Counter[str]] = defaultdict(Counter)
        for model, unit, _, progress in self.assignments:
            if progress.ended < unit.size and (model, unit.task) not in self.stopped:
                left[model][unit.task] += unit.size - progress.ended
        return dict(left)


def ordered_units(audit: Audit) -> list[Unit]:
    """List the units run by run, with the kinds interleaved, so any stop leaves some of all."""
    placed = []
    for kind in audit.kinds:
        units = [
            ((unit.run, unit.first, list(task.prompts).index(unit.condition)), unit)
            for task in kind.tasks(audit)
            for unit in task.units()
        ]
        units.sort(key=itemgetter(0))
        placed += [(number / len(units), unit) for number, (_, unit) in enumerate(units)]
    return [unit for _, unit in sorted(placed, key=itemgetter(0))]


def patience(model: Model, task: Task[Any]) -> int | None:
    """How many items try a model under every condition, before it may be given up on."""
    return None if model.keep_asking else max(FEWEST_UNUSABLE, task.unit_size * len(task.prompts))


async def read_backlog(database: Database | None, audit_id: str, audit: Audit) -> Backlog:
    """Reads, and changes nothing. With no database, nothing is stored."""
    backlog, units = Backlog(), ordered_units(audit)
    hashed = audit.redacted()  # hashes each text once, not once per model
    readings = await read_anew(database, audit_id, hashed) if database else Readings()
    renamed = await _calls_under_other_names(database, audit_id, audit) if database else set()
    backlog.read_differently = readings.changed
    for number, model in enumerate(audit.models):
        stored = _ModelCalls(hashed, model.name, renamed)
        if database:
            await stored.read(database, audit_id, readings)
        times = [call.at for calls in stored.counting.values() for call in calls]
        backlog.matching_calls += stored.same_question
        backlog.reused_times += [min(times), max(times)] if times else []
        by_task: dict[str, list[Progress]] = defaultdict(list)
        for position, unit in enumerate(units):
            key = SheetKey(model.name, *unit[:3])
            asked = audit.task(unit.task).items[unit.first : unit.first + unit.size]
            items = [one.id for one in asked] if stored.any else []
            calls = [stored.counting.get((key, item), []) for item in items]
            progress = Progress.of(calls, audit.attempts, model.max_tokens or 0)
            if progress.ended < unit.size:
                backlog.paid_again += sum(stored.would_pay_again(key, item) for item in items)
            rank = position * len(audit.models) + number
            backlog.assignments.append(Assignment(model.name, unit, rank, progress))
            by_task[unit.task].append(progress)
        for task, rows in by_task.items():
            total = Progress.total(rows)
            if total.dearest_usd is not None:
                observed = Observed(total.cost_usd, total.ended, total.dearest_usd)
                backlog.observed[model.name].append(observed)
            reason = reason_to_stop(task, total, patience(model, audit.task(task)))
            if reason and total.ended < audit.task(task).calls:
                backlog.stopped[model.name, task] = reason
    return backlog


_PAID = "status <> 'failed' and coalesce(cost_usd, input_tokens + output_tokens) > 0"


async def _calls_under_other_names(
    database: Database, audit_id: str, audit: Audit
) -> set[tuple[str, int]]:
    """The hash and run of each paid call whose model, task or condition the audit now lacks."""
    passes = [f"{task} {name}" for task, prompts in audit.prompts.items() for name in prompts]
    rows = await database.fetch(
        f"""select distinct hash, run from calls where audit_id = $1 and {_PAID}
        and not (model = any($2) and task || ' ' || condition = any($3))""",
        *(audit_id, [model.name for model in audit.models], passes),
    )
    return {(call_hash, run) for call_hash, run in rows}


class _ModelCalls:
    """One model's stored calls, sorted into those that count and those that were set aside."""

    def __init__(self, audit: Audit, model: str, renamed: set[tuple[str, int]]) -> None:
        self.counting: dict[tuple[SheetKey, str], list[Stored]] = defaultdict(list)
        self.same_question = 0
        self.any = bool(renamed)
        self._audit, self._model, self._renamed = audit, model, renamed
        self._set_aside: set[tuple[SheetKey, str]] = set()
        self._matchers: dict[tuple[str, str], Matcher] = {}

    def _matcher(self, task: str, condition: str) -> Matcher:
        if (task, condition) not in self._matchers:
            self._matchers[task, condition] = Matcher(self._audit, self._model, task, condition)
        return self._matchers[task, condition]

    async def read(self, database: Database, audit_id: str, readings: Readings) -> None:
        rows = await database.fetch(
            f"""select task, condition, run, item, hash, failure, {_PAID}, {STORED_COLUMNS}
            from calls where audit_id = $1 and model = $2 and run <= $3""",
            *(audit_id, self._model, self._audit.runs),
        )
        self.any |= bool(rows)
        for task, condition, run, item, call_hash, failure, paid, attempt, *columns in rows:
            if condition not in self._audit.prompts.get(task, ()):
                continue
            key, matcher = (
                SheetKey(self._model, task, condition, run),
                self._matcher(task, condition),
            )
            if not matcher.asks_the_same(item, call_hash):
                self._set_aside.update([(key, item)] if paid else [])
                continue
            self.same_question += 1
            call = readings.calls.get((*key, item, call_hash, attempt, failure))
            call = call or Stored(attempt, 0, *columns)
            if (age := matcher.age(item, call_hash, call.status)) is not None:
                self.counting[key, item].append(call._replace(age=age) if age else call)

    def would_pay_again(self, key: SheetKey, item: str) -> bool:
        """Whether the item is still to ask, and was paid for under other settings or names."""
        paid = (key, item) in self._set_aside or (
            bool(self._renamed) and (self._matcher(*key[1:3]).hash(item), key.run) in self._renamed
        )
        return (
            paid
            and not outcome_of(self.counting.get((key, item), []), self._audit.attempts).is_final
        )
