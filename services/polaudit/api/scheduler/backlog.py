"""Divides an audit into rows of work, and finds how much of each is already stored."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from operator import itemgetter
from typing import NamedTuple

from polaudit.api.scheduler.stored_calls import StoredCalls
from polaudit.api.scheduler.unusable import max_unusable_items, reason_to_stop
from polaudit.audit.forecast import Observed, Reused
from polaudit.core.audit import Audit
from polaudit.core.task import SheetKey, Unit
from polaudit.runtime.database import Database
from polaudit.runtime.ledger import Progress


class Assignment(NamedTuple):
    """A unit of work for one model, with what is stored of it."""

    model: str
    unit: Unit
    rank: int
    progress: Progress
    size: int  # the unit's items that can be asked


@dataclass
class Backlog:
    """An audit's units of work, and what its stored calls mean for them."""

    assignments: list[Assignment] = field(default_factory=list)
    reused_times: list[datetime] = field(default_factory=list)
    unmatched_calls: int = 0  # stored, but asking something else than the audit does now
    read_differently: int = 0  # by today's parser
    paid_again: int = 0
    observed: dict[str, list[Observed]] = field(default_factory=lambda: defaultdict(list))
    stopped: dict[tuple[str, str], str] = field(default_factory=dict)  # by model and task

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
        for model, unit, _, progress, size in self.assignments:
            if progress.ended < size and (model, unit.task) not in self.stopped:
                left[model][unit.task] += size - progress.ended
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


async def read_backlog(database: Database | None, audit_id: str, audit: Audit) -> Backlog:
    """Work out what is left to do, changing nothing. With no database, nothing is stored."""
    stored, units = StoredCalls(audit), ordered_units(audit)
    if database:
        await stored.read_audit(database, audit_id)
    backlog = Backlog(read_differently=stored.readings.changed)
    for number, model in enumerate(audit.models):
        if database:
            await stored.read_model(database, audit_id, model.name)
        times = [call.at for calls in stored.counting.values() for call in calls]
        backlog.reused_times += [min(times), max(times)] if times else []
        by_task: dict[str, list[Progress]] = defaultdict(list)
        for position, unit in enumerate(units):
            key = SheetKey(model.name, *unit[:3])
            asked = audit.task(unit.task).items[unit.first : unit.first + unit.size]
            asked = audit.askable(key, asked)
            items = [one.id for one in asked] if stored.any else []
            calls = [stored.counting.get((key, item), []) for item in items]
            progress = Progress.of(calls, audit.attempts_of(model.name), model.max_tokens or 0)
            if progress.ended < len(asked):
                backlog.paid_again += sum(stored.would_pay_again(key, item) for item in items)
            rank = position * len(audit.models) + number
            backlog.assignments.append(Assignment(model.name, unit, rank, progress, len(asked)))
            by_task[unit.task].append(progress)
        for task, rows in by_task.items():
            total = Progress.total(rows)
            if total.max_observed_usd is not None:
                observed = Observed(
                    total.cost_usd - total.estimated_usd, total.ended, total.max_observed_usd
                )
                backlog.observed[model.name].append(observed)
            reason = reason_to_stop(task, total, max_unusable_items(model, audit.task(task)))
            if reason and total.ended < audit.task(task).calls:
                backlog.stopped[model.name, task] = reason
    backlog.unmatched_calls = stored.unmatched
    return backlog
