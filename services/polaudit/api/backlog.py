"""Divides an audit into rows of work, and finds how much of each is already stored."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from polaudit.core.audit import Audit
from polaudit.core.endpoints import Model
from polaudit.core.forecast import Reused
from polaudit.core.instrument import NEWS
from polaudit.core.result_rows import SheetKey
from polaudit.runtime.database import Database
from polaudit.runtime.ledger import STORED_COLUMNS, Progress, Stored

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
            if unit.progress.ended < unit.step.items:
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


async def read_backlog(database: Database | None, audit_id: str, audit: Audit) -> Backlog:
    """With no database, nothing is stored."""
    backlog, all_steps = Backlog(), steps(audit)
    hashed = audit.hashed()  # hashes each text once, not once per model
    for number, model in enumerate(audit.models):
        stored = await _matching_calls(database, audit_id, hashed, model) if database else {}
        times = [call.at for calls in stored.values() for call in calls]
        backlog.matching_calls += len(times)
        backlog.reused_times += [min(times), max(times)] if times else []
        for position, step in enumerate(all_steps):
            key = SheetKey(model.name, *step[:3])
            subjects = audit.subjects(step.task)[step.first : step.first + step.items]
            calls = [stored.get((key, one.id), []) for one in subjects] if stored else []
            progress = Progress.of(calls, audit.attempts, model.max_tokens or 0)
            rank = position * len(audit.models) + number
            backlog.units.append(Unit(model.name, step, rank, progress))
    return backlog


async def _matching_calls(
    database: Database, audit_id: str, audit: Audit, model: Model
) -> dict[tuple[SheetKey, str], list[Stored]]:
    rows = await database.fetch(
        f"select task, condition, run, item, hash, {STORED_COLUMNS} from calls "
        "where audit_id = $1 and model = $2 and run <= $3",
        *(audit_id, model.name, audit.runs),
    )
    hashes = {
        (task, condition): audit.call_hashes(model.name, task, condition)
        for task, prompts in (audit.prompts.items() if rows else ())
        for condition in prompts
    }
    found = defaultdict(list)
    for task, condition, run, item, call_hash, *columns in rows:
        if hashes.get((task, condition), {}).get(item) == call_hash:
            found[SheetKey(model.name, task, condition, run), item].append(Stored(*columns))
    return found
