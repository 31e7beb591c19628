"""Divides an audit into rows of work, and finds how much of each is already stored."""

import asyncio
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from operator import itemgetter
from typing import Any, NamedTuple

from polaudit.api.scheduler.stored_calls import StoredCalls
from polaudit.api.scheduler.unusable import Trial, max_unusable_items, reasons_to_stop
from polaudit.audit.forecast import Reused
from polaudit.audit.observed import Observed
from polaudit.core.audit import Audit
from polaudit.core.dependent import DependentTask
from polaudit.core.endpoints import Model
from polaudit.core.task import SheetKey, Task, Unit
from polaudit.runtime.database import Database
from polaudit.runtime.ledger import Progress


class Assignment(NamedTuple):
    """A unit of work for one model, with what is stored of it."""

    model: str
    unit: Unit
    rank: int
    items: int  # those of the unit that can be asked
    progress: Progress
    parent: tuple[str, Unit] | None  # the model and the unit whose replies it quotes
    tried: frozenset[str] = frozenset()  # of an unfinished unit, the items that have stored calls
    at_vendor: int = 0  # its calls that wait in batches

    @property
    def left(self) -> int:
        return self.items - self.progress.ended


@dataclass
class Backlog:
    """An audit's units of work, and what its stored calls mean for them."""

    assignments: list[Assignment] = field(default_factory=list)
    reused_times: list[datetime] = field(default_factory=list)
    unmatched_calls: int = 0  # stored, but asking something else than the audit does now
    read_differently: int = 0  # by today's parser
    paid_again: int = 0
    observed: dict[str, dict[str, Observed]] = field(default_factory=dict)  # by model, then task
    stopped: dict[tuple[str, str], str] = field(default_factory=dict)  # by model and task
    # By model and task, the most calls that runs which are not yet known to be needed may add.
    possible: Counter[tuple[str, str]] = field(default_factory=Counter)

    @property
    def possible_total(self) -> int:
        """The most calls that further runs may add."""
        return self.possible.total()

    @property
    def most_calls_left(self) -> dict[str, Counter[str]]:
        """The same as `calls_left`, if every adaptive task went on to its last run."""
        most = self.calls_left
        for (model, task), calls in self.possible.items():
            if model in most and (model, task) not in self.stopped:
                most[model][task] += calls
        return most

    @property
    def reused(self) -> Reused:
        """How many stored answers count, and when they were given."""
        answers = sum(one.progress.ended for one in self.assignments)
        times = self.reused_times
        return Reused(
            answers=answers, first_at=min(times, default=None), last_at=max(times, default=None)
        )

    @property
    def calls_left(self) -> dict[str, Counter[str]]:
        """The calls to make, by model and task. A model with nothing left is absent."""
        left: dict[str, Counter[str]] = defaultdict(Counter)
        never = {  # the units of stopped models that have no reply to quote
            (one.model, one.unit)
            for one in self.assignments
            if (one.model, one.unit.task) in self.stopped and not one.progress.ended
        }
        for one in self.assignments:
            stopped = (one.model, one.unit.task) in self.stopped or one.parent in never
            if one.left and not stopped:
                left[one.model][one.unit.task] += one.left
        return dict(left)


def ordered_units(audit: Audit) -> list[Unit]:
    """List the units run by run, with the kinds interleaved, so any stop leaves some of all.

    Runs that may prove needless come last. Dependent units are left out, as they take their
    parents' places.
    """
    placed: list[tuple[float, Unit]] = []
    for kind in audit.kinds:
        units = [
            ((unit.run, unit.first, list(task.prompts).index(unit.condition)), unit)
            for task in kind.tasks(audit)
            if not isinstance(task, DependentTask)
            for unit in task.units()
        ]
        units.sort(key=itemgetter(0))
        first = [unit for _, unit in units if unit.run <= audit.task(unit.task).first_runs]
        placed += [(number / len(first), unit) for number, unit in enumerate(first)]
        placed += [(one.run, one) for _, one in units if one.run > audit.task(one.task).first_runs]
    return [unit for _, unit in sorted(placed, key=itemgetter(0))]


async def read_backlog(database: Database | None, audit_id: str, audit: Audit) -> Backlog:
    """Work out what is left to do, changing nothing. With no database, nothing is stored."""
    stored = StoredCalls(audit)
    if database:
        await stored.read_audit(database, audit_id)
    backlog = Backlog(read_differently=stored.readings.changed)
    positions = {unit: position for position, unit in enumerate(ordered_units(audit))}
    numbers = {model.name: number for number, model in enumerate(audit.models)}
    trials = []
    for model in audit.all_models:
        if database:
            await stored.read_model(database, audit_id, model.name)
        times = [call.at for calls in stored.counting.values() for call in calls]
        backlog.reused_times += [min(times), max(times)] if times else []
        backlog.observed[model.name] = _observe(stored)
        for task in audit.tasks_of(model.name):
            assignments = []
            runs = len(task.runs)
            if task.is_adaptive:
                runs, possible = await asyncio.to_thread(_runs_of, audit, stored, model.name, task)
                backlog.possible[model.name, task.id] = possible
            for unit in (one for one in task.units() if one.run <= runs):
                parent = None
                if isinstance(task, DependentTask):
                    parent = task.author, task.parent_unit(unit)
                ranked_model, ranked_unit = parent or (model.name, unit)
                rank = positions[ranked_unit] * len(numbers) + numbers[ranked_model]
                items, progress, paid_again, tried = _stored_of(audit, stored, model, unit)
                out = stored.at_vendor(model.name, unit)
                assignments.append(
                    Assignment(model.name, unit, rank, items, progress, parent, tried, out)
                )
                backlog.paid_again += paid_again
            trials.append(_add(backlog, audit, model, assignments))
    unfinished = {(one.model, one.unit.task) for one in backlog.assignments if one.left}
    backlog.stopped = {
        key: reason for key, reason in reasons_to_stop(trials).items() if key in unfinished
    }
    backlog.unmatched_calls = stored.unmatched
    return backlog


def _observe(stored: StoredCalls) -> dict[str, Observed]:
    """Sum up, by task, what one model's items have cost."""
    observed: dict[str, Observed] = defaultdict(Observed)
    for (key, _), calls in stored.counting.items():
        if cost_usd := sum(call.cost_usd or 0 for call in calls):
            tokens = sum(one.input_tokens for one in calls), sum(one.output_tokens for one in calls)
            observed[key.task].add(cost_usd, sum(call.abandoned_usd for call in calls), tokens)
    return dict(observed)


def _runs_of(audit: Audit, stored: StoredCalls, model: str, task: Task[Any]) -> tuple[int, int]:
    """Return how many runs of an adaptive task a model needs, and how many calls may follow."""
    sheets = stored.baseline(model, task.id)
    runs = audit.runs_needed(model, task, sheets)
    final = sum(one.is_final for sheet in sheets.values() for one in sheet.values())
    if final == runs * len(task.items):  # the last round is in, and asked for no more
        return runs, 0
    later = (SheetKey(model, task.id, name, n) for name in task.prompts for n in task.runs[runs:])
    return runs, sum(len(audit.askable(key)) for key in later)


def _stored_of(
    audit: Audit, stored: StoredCalls, model: Model, unit: Unit
) -> tuple[int, Progress, int, frozenset[str]]:
    """Return a unit's number of items, progress, items paid for again, and `Assignment.tried`."""
    task, key = audit.task(unit.task), SheetKey(model.name, *unit[:3])
    skipped = stored.skipped(key) if task.for_judges else set()
    asked = audit.askable(key, task.items[unit.first : unit.first + unit.size])
    if not (stored.any or skipped):
        return len(asked), Progress(), 0, frozenset()
    items = [one.id for one in asked if one.id not in skipped]
    calls = [stored.counting.get((key, item), []) for item in items]
    attempts = audit.attempts_of(model.name)
    progress = Progress.of(calls, attempts, task.final_statuses, model.max_tokens or 0)
    unfinished = items if progress.ended < len(items) else []
    tried = frozenset(item for item in unfinished if stored.counting.get((key, item)))
    return (
        len(items),
        progress,
        sum(stored.would_pay_again(key, item) for item in unfinished),
        tried,
    )


def _add(backlog: Backlog, audit: Audit, model: Model, assignments: list[Assignment]) -> Trial:
    """Add one model's units of one task, and return its record there."""
    backlog.assignments += assignments
    task = audit.task(assignments[0].unit.task)
    total = Progress.total([one.progress for one in assignments])
    parent = author = None
    if isinstance(task, DependentTask):
        parent, author = task.parent.id, task.author
    max_items = max_unusable_items(audit, model, task)
    return Trial(
        model.name, task.id, total, max_items, parent, author, audit.may_refuse(model.name, task.id)
    )
