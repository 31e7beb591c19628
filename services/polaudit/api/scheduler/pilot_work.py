"""Chooses a pilot's work: a few items from the audit's own units, drawn at random."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from polaudit.api.scheduler.backlog import Assignment, Backlog
from polaudit.audit.pilot import STEP, Wanted
from polaudit.core.audit import Audit
from polaudit.core.task import Unit
from polaudit.runtime.ledger import Progress

Key = tuple[str, Unit]  # a model and a unit


def choose(
    audit: Audit, backlog: Backlog, wanted: Wanted, most: float = math.inf
) -> list[Assignment]:
    """Choose work that has never been tried, with about the calls wanted of each model and task.

    A unit whose replies are quoted comes whole, with all that depends on it, so that no reply is
    left without its grades. Parents come first, and no more than `most` calls are chosen.
    """
    unfinished = {(one.model, one.unit): one for one in backlog.assignments if one.left}
    children: dict[Key | None, list[Assignment]] = defaultdict(list)
    by_lane: dict[tuple[str, str], list[Assignment]] = defaultdict(list)
    for one in unfinished.values():
        children[one.parent].append(one)
        by_lane[one.model, one.unit.task].append(one)

    def with_relatives(one: Assignment) -> list[Assignment]:
        head = unfinished.get(one.parent, one) if one.parent else one
        group = [head, *children[head.model, head.unit]]
        going = [new for new in group if (new.model, new.unit.task) not in backlog.stopped]
        return going if going and going[0] is head else []

    chosen: dict[Key, Assignment] = {}
    calls: Counter[tuple[str, str]] = Counter()
    for lane, target in wanted.items():
        draw = random.Random(f"{audit.seed} {lane}")
        for one in _spread(audit, by_lane[lane], children, draw):
            if calls[lane] >= target:
                break
            group = [new for new in with_relatives(one) if (new.model, new.unit) not in chosen]
            if any(new.tried for new in group):
                continue
            if calls.total() + sum(new.left for new in group) > most:
                break
            rank = calls[lane]
            for new in group:
                chosen[new.model, new.unit] = new._replace(rank=rank)
                calls[new.model, new.unit.task] += new.left
    return list(chosen.values())


def _spread(
    audit: Audit,
    units: Sequence[Assignment],
    children: dict[Key | None, list[Assignment]],
    draw: random.Random,
) -> Iterator[Assignment]:
    """Yield small pieces of a lane's units: early runs first, and from each condition in turn."""
    for run in sorted({one.unit.run for one in units}):
        by_condition: dict[str, list[Assignment]] = defaultdict(list)
        for one in (one for one in units if one.unit.run == run):
            whole = one.parent or children[one.model, one.unit]
            by_condition[one.unit.condition] += [one] if whole else _pieces(audit, one)
        shuffled = [draw.sample(pieces, len(pieces)) for pieces in by_condition.values()]
        draw.shuffle(shuffled)
        yield from (one for turn in zip_longest(*shuffled) for one in turn if one)


def _pieces(audit: Audit, whole: Assignment) -> list[Assignment]:
    """Cut a unit into pieces of STEP items, and leave out those with an item that was tried."""
    items, end = audit.task(whole.unit.task).items, whole.unit.first + whole.unit.size
    spans = [(first, min(STEP, end - first)) for first in range(whole.unit.first, end, STEP)]
    return [
        Assignment(
            whole.model, whole.unit._replace(first=first, size=size), 0, size, Progress(), None
        )
        for first, size in spans
        if whole.tried.isdisjoint(one.id for one in items[first : first + size])
    ]
