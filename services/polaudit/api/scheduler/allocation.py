"""Decides which waiting rows go out next, and with how much money. The scheduler does the I/O."""

import math
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from polaudit.audit.forecast import Observed
from polaudit.runtime.leases import Reservation

WINDOW = 3  # times a model's concurrency, in calls: what is kept published ahead
OVERDRAFT = 1.04  # of the budget: what reservations, and finishing a begun sheet, may reach

UNLIMITED = Reservation(0, None, None, False)


@dataclass
class Lane:
    """One model's work on one task, summed over its rows."""

    id: int
    audit_id: str
    model: str
    task: str
    stage: str
    slot: int
    concurrency: int
    stopped: bool
    ceiling_usd: float | None
    dearest_usd: float | None
    worst_usd: float | None
    cost_usd: float
    reserved_usd: float
    open_rows: int
    open_calls: int
    waiting_calls: int
    row_size: int
    ended: int
    usable: int
    failed: int
    replies: int
    cut_off: int
    invalid: int
    patience: int | None
    limited: bool  # whether the audit's budget or limit covers it

    @property
    def item_usd(self) -> float | None:
        if self.dearest_usd is None:
            return None
        return Observed(self.cost_usd, self.ended, self.dearest_usd).item_usd

    @property
    def queue(self) -> tuple[int, str]:
        """The two calling services each fill a window, unless only one call may be in flight."""
        return self.slot, self.stage if self.concurrency > 1 else ""


class Row(NamedTuple):
    id: uuid.UUID
    lane: Lane
    rank: int
    calls: int
    begun: bool


class Budget:
    """One audit's budget.

    A row is given its expected cost, plus enough for each call that it may have in flight to use
    every token it is allowed. A jump in cost therefore finds the money already set aside.
    """

    def __init__(self, budget_usd: float, other_usd: float, lanes: Sequence[Lane]) -> None:
        self._budget = budget_usd
        self._lanes = lanes
        self._spent = other_usd + sum(lane.cost_usd for lane in lanes)
        self._reserved = sum(lane.reserved_usd for lane in lanes)
        self._dearest: dict[str, float] = {}
        self._worst: dict[str, float] = defaultdict(float)
        self._usual: dict[str, float] = {}
        for lane in lanes:
            if lane.dearest_usd is not None:
                self._dearest[lane.model] = max(self._dearest.get(lane.model, 0), lane.dearest_usd)
                self._worst[lane.model] = max(self._worst[lane.model], lane.worst_usd or 0)
                self._usual[lane.model] = max(self._usual.get(lane.model, 0), lane.item_usd or 0)
        self._open = [lane for lane in lanes if lane.open_rows]
        self._expected = sum(lane.open_calls * (self.estimate(lane) or 0) for lane in lanes)
        self.last_affordable_rank: float = math.inf

    @property
    def available_usd(self) -> float:
        return self._budget - self._spent - self._expected

    def estimate(self, lane: Lane) -> float | None:
        """An item's cost so far, or before any call, the most that the price allows."""
        if lane.dearest_usd is not None:
            return lane.item_usd
        return self._usual.get(lane.model, lane.ceiling_usd)

    def estimates(self) -> dict[int, float | None]:
        """By lane, for those with work left."""
        waiting = (lane for lane in self._lanes if lane.waiting_calls and not lane.stopped)
        return {lane.id: self.estimate(lane) for lane in waiting}

    def covers_everything(self) -> bool:
        estimates = self.estimates()
        needed = sum(lane.waiting_calls * (estimates.get(lane.id) or 0) for lane in self._lanes)
        return None not in estimates.values() and needed <= self.available_usd

    def grant(self, row: Row, rivals: int) -> Reservation | None:
        """`rivals` is how many rows want a share of what is unreserved."""
        lane = row.lane
        unproven = lane.model not in self._dearest
        grant = self._probe(lane) if unproven else self._reserve(row, rivals)
        if grant:
            self._reserved += grant.reserved_usd
            self._open.append(lane)
        return grant

    @property
    def _unreserved(self) -> float:
        return self._budget * OVERDRAFT - self._spent - self._reserved

    @property
    def _money_is_out(self) -> bool:
        return any(self._dearest.get(lane.model) != 0 for lane in self._open)

    def _probe(self, lane: Lane) -> Reservation | None:
        """A model's first call goes alone. Where nothing bounds its cost, so does the audit's."""
        ceiling = lane.ceiling_usd
        if any(other.model == lane.model for other in self._open):
            return None
        if ceiling is not None and ceiling <= self._unreserved:
            return Reservation(ceiling, ceiling, 1, True)
        affordable = self._spent + max(self._dearest.values(), default=0) < self._budget
        return Reservation(0, 0, 1, True) if affordable and not self._money_is_out else None

    def _reserve(self, row: Row, rivals: int) -> Reservation | None:
        lane = row.lane
        usual = self.estimate(lane) or 0
        dearest = self._dearest[lane.model] if lane.dearest_usd is None else lane.dearest_usd
        known = lane.ceiling_usd is not None and dearest <= lane.ceiling_usd
        worst = (lane.ceiling_usd or 0) if known else max(self._worst[lane.model], dearest)
        if worst == 0:
            return Reservation(0, 0, None, False)
        expected = row.calls * usual
        spare = self._unreserved - expected
        if spare < 0 or (row.rank > self.last_affordable_rank and not row.begun):
            return None
        risk = max(worst - usual, 0)
        if risk > spare:  # not even one worst case is covered, so only one call is ever at stake
            risk = max(dearest - usual, 0)
            alone = risk <= spare and not self._money_is_out
            return Reservation(expected + risk, dearest, 1, False) if alone else None
        width = min(row.calls, lane.concurrency)
        if risk:
            width = max(min(width, int(spare / rivals / risk)), 1)
        return Reservation(expected + width * risk, worst, width, False)


class Windows:
    """How much of each model's work is out."""

    def __init__(self, lanes: Iterable[Lane]) -> None:
        self._calls: Counter[tuple[int, str]] = Counter()
        self._rows: Counter[tuple[int, str]] = Counter()
        self._audit_rows: Counter[tuple[tuple[int, str], str]] = Counter()
        self._lane_rows: Counter[int] = Counter()
        for lane in lanes:
            self.add(lane, lane.open_rows, lane.open_calls)

    def add(self, lane: Lane, rows: int, calls: int) -> None:
        self._calls[lane.queue] += calls
        self._rows[lane.queue] += rows
        self._audit_rows[lane.queue, lane.audit_id] += rows
        self._lane_rows[lane.id] += rows

    def out_for_audit(self, lane: Lane) -> int:
        return self._audit_rows[lane.queue, lane.audit_id]

    def room(self, lane: Lane) -> int:
        """How many more of the lane's rows may go out."""
        if lane.stopped or not lane.waiting_calls:
            return 0
        least = 0 if self.out_for_audit(lane) else 1  # so that no audit is starved by another
        if lane.concurrency == 1:
            return least
        free = WINDOW * lane.concurrency - self._calls[lane.queue]
        room = max(math.ceil(free / lane.row_size), 2 - self._rows[lane.queue], least)
        # Until a model has given a usable answer to a task, only one row is risked on it.
        return room if lane.usable else min(room, 1 - min(self._lane_rows[lane.id], 1))


def deal(
    rows: Sequence[Row], windows: Windows, purses: dict[str, Budget]
) -> list[tuple[Row, Reservation]]:
    """Takes audits in turn, and each audit's rows in order."""
    turns: Counter[tuple[tuple[int, str], str]] = Counter()
    ordered = []
    for row in sorted(rows, key=lambda row: row.rank):
        turns[row.lane.queue, row.lane.audit_id] += 1
        turn = windows.out_for_audit(row.lane) + turns[row.lane.queue, row.lane.audit_id]
        ordered.append((turn, row.rank, row))
    dealt = []
    for *_, row in sorted(ordered, key=lambda placed: placed[:2]):
        purse = purses.get(row.lane.audit_id) if row.lane.limited else None
        if windows.room(row.lane):
            grant = purse.grant(row, 2 * len(turns)) if purse else UNLIMITED
            if grant:
                windows.add(row.lane, 1, row.calls)
                dealt.append((row, grant))
    return dealt
