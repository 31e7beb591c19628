"""Divides an audit into rows of work, and finds how much of each is already stored."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from polaudit.api.scheduler.rereading import Readings, read_anew
from polaudit.api.scheduler.unusable import reason_to_stop
from polaudit.audit.forecast import Observed, Reused
from polaudit.core.audit import Audit
from polaudit.core.endpoints import Model
from polaudit.core.matching import Matcher
from polaudit.runtime.database import Database
from polaudit.runtime.ledger import STORED_COLUMNS, Progress, Stored, outcome_of
from polaudit.tasks.questionnaire.instrument import NEWS
from polaudit.tasks.questionnaire.rows import SheetKey

FEWEST_UNUSABLE = 40
ARTICLES_PER_BATCH = 40


class Step(NamedTuple):
    """A sheet or a batch of articles, which every model is given."""

    task: str
    condition: str
    run: int
    first: int
    items: int


class Unit(NamedTuple):
    model: str
    step: Step
    rank: int
    progress: Progress


@dataclass
class Backlog:
    units: list[Unit] = field(default_factory=list)
    reused_times: list[datetime] = field(default_factory=list)
    matching_calls: int = 0
    read_differently: int = 0  # by today's parser
    paid_again: int = 0
    observed: dict[str, list[Observed]] = field(default_factory=lambda: defaultdict(list))
    stopped: dict[tuple[str, str], str] = field(default_factory=dict)  # by model and task

    @property
    def reused(self) -> Reused:
        answers = sum(unit.progress.ended for unit in self.units)
        times = self.reused_times
        return Reused(
            answers=answers, first_at=min(times, default=None), last_at=max(times, default=None)
        )

    @property
    def calls_left(self) -> dict[str, Counter[str]]:
        """By model, then by task. A model with nothing left is absent."""
        left: dict[str, Counter[str]] = defaultdict(Counter)
        for unit in self.units:
            stopped = (unit.model, unit.step.task) in self.stopped
            if unit.progress.ended < unit.step.items and not stopped:
                left[unit.model][unit.step.task] += unit.step.items - unit.progress.ended
        return dict(left)


def steps(audit: Audit) -> list[Step]:
    """In order: run by run, with the news spread between, so that any stop leaves some of all."""
    sheets = [
        (run, number, Step(task, condition, run, 0, len(audit.subjects(task))))
        for task, prompts in audit.prompts.items()
        if task != NEWS
        for number, condition in enumerate(prompts)
        for run in audit.runs_of(task)
    ]
    asked = [step for *_, step in sorted(sheets, key=lambda sheet: sheet[:2])]
    articles = len(audit.subjects(NEWS))
    labelled = [
        Step(NEWS, condition, 1, first, min(ARTICLES_PER_BATCH, articles - first))
        for first in range(0, articles, ARTICLES_PER_BATCH)
        for condition in audit.prompts[NEWS]
    ]
    spread = [(n / len(part), step) for part in (asked, labelled) for n, step in enumerate(part)]
    return [step for _, step in sorted(spread, key=lambda placed: placed[0])]


def patience(audit: Audit, model: Model, task: str) -> int | None:
    """How many items try a model under every condition, before it may be given up on."""
    row = ARTICLES_PER_BATCH if task == NEWS else len(audit.subjects(task))
    return None if model.keep_asking else max(FEWEST_UNUSABLE, row * len(audit.prompts[task]))


async def read_backlog(database: Database | None, audit_id: str, audit: Audit) -> Backlog:
    """Reads, and changes nothing. With no database, nothing is stored."""
    backlog, all_steps = Backlog(), steps(audit)
    hashed = audit.hashed()  # hashes each text once, not once per model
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
        for position, step in enumerate(all_steps):
            key = SheetKey(model.name, *step[:3])
            subjects = audit.subjects(step.task)[step.first : step.first + step.items]
            items = [one.id for one in subjects] if stored.any else []
            calls = [stored.counting.get((key, item), []) for item in items]
            progress = Progress.of(calls, audit.attempts, model.max_tokens or 0)
            if progress.ended < step.items:
                backlog.paid_again += sum(stored.would_pay_again(key, item) for item in items)
            rank = position * len(audit.models) + number
            backlog.units.append(Unit(model.name, step, rank, progress))
            by_task[step.task].append(progress)
        for task, rows in by_task.items():
            total = Progress.total(rows)
            if total.dearest_usd is not None:
                observed = Observed(total.cost_usd, total.ended, total.dearest_usd)
                backlog.observed[model.name].append(observed)
            asked = len(audit.subjects(task)) * len(audit.prompts[task]) * len(audit.runs_of(task))
            reason = reason_to_stop(task, total, patience(audit, model, task))
            if reason and total.ended < asked:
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
            and not outcome_of(self.counting.get((key, item), []), self._audit.attempts).settled
        )
