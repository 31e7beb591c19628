"""Decides which waiting rows to publish next, and how much money to reserve for each. No I/O."""

import math
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from polaudit.api.scheduler.lanes import Lane, WaitingRow
from polaudit.runtime.leases import Reservation

WINDOW = 3  # times a model's concurrency, in calls: what is kept published ahead
# The calls that a stage's replicas may have in flight: 512 each, on 12 partitions. Past WINDOW
# times this, an audit's models get one row each, as further rows would only fill workers' memory.
STAGE_PLACES = 12 * 512
BATCHED_ROWS = 8  # of a lane, whose requests may be being queued at once
BATCH_HEADROOM = 4  # times the dearest call seen: the least that a batched call is allowed
BATCH_SHARE = 0.95  # of the money that is left: what is shared out, so that the last row fits too
OVERDRAFT = 1.04  # of the budget: what reservations, and finishing a begun sheet, may reach
# Where a row's share of the money covers fewer worst cases than STARVED, its calls get a lower
# token limit: after that many replies, and with room for CAP_HEADROOM times the dearest of them.
STARVED = 8
CAP_HEADROOM = 8

UNLIMITED = Reservation(0, None, None, False)


class Budget:
    """One audit's budget.

    A row is given its expected cost, plus enough for each call that it may have in flight to use
    every token it is allowed. A jump in cost therefore finds the money already set aside. Where
    that would leave few calls in flight, each is allowed fewer tokens: see `token_limit.py`.

    A row is published only if the rows that depend on it can be paid for too. No other row may
    then have their money, so a stop leaves no reply without its grades.

    Args:
        budget_usd: The audit's budget or limit.
        spent_usd: All that it has spent against that.
        lanes: The lanes that the budget covers.

    Attributes:
        last_affordable_rank: No row past this rank is begun. Money thus goes to rows in their
            order, whichever model is faster, and a stop leaves all models equally far along.
    """

    def __init__(self, budget_usd: float, spent_usd: float, lanes: Sequence[Lane]) -> None:
        self._budget = budget_usd
        self._lanes = lanes
        self._spent = spent_usd
        self._reserved = sum(lane.reserved_usd for lane in lanes)
        self._max_observed: dict[str, float] = {}
        self._projected_max: dict[str, float] = defaultdict(float)
        self._usual: dict[str, float] = {}
        for lane in lanes:
            if (observed := lane.max_observed_usd) is not None:
                model, projected = lane.model, lane.projected_max_usd or 0
                self._max_observed[model] = max(self._max_observed.get(model, 0), observed)
                self._projected_max[model] = max(self._projected_max[model], projected)
                self._usual[model] = max(self._usual.get(model, 0), lane.item_usd or 0)
        self._open = [lane for lane in lanes if lane.open_rows]
        self._expected = sum(lane.open_calls * (self.estimate(lane) or 0) for lane in lanes)
        self._owed = sum(lane.owed_calls * (self.estimate(lane) or 0) for lane in lanes)
        self._on_trial = [one for one in lanes if one.owed_calls or one.open_rows]
        paying = [one for one in lanes if one.open_rows + one.calls_ahead and one.item_usd != 0]
        self._rivals = 2 * len({lane.queue for lane in paying})  # each keeps two rows open
        self.last_affordable_rank: float = math.inf
        ahead = self._expected + sum(one.calls_ahead * (self.estimate(one) or 0) for one in lanes)
        # How many times its expected cost each call may have, if all are to be in flight at once.
        self._cover = BATCH_SHARE * (budget_usd - spent_usd) / ahead if ahead else math.inf

    @property
    def available_usd(self) -> float:
        """What will be left once the open rows have cost what is expected."""
        return self._budget - self._spent - self._expected

    def estimate(self, lane: Lane) -> float | None:
        """Return an item's expected cost: from calls so far, or else the most the price allows."""
        if lane.max_observed_usd is not None:
            return lane.item_usd
        # A judge's ceiling would swallow a small budget, so `_awaits_cost` bounds it instead.
        return self._usual.get(lane.model, 0 if lane.dependent else lane.ceiling_usd)

    def estimates(self) -> dict[int, float | None]:
        """Return the estimate of each lane that has work left, by its id."""
        return {lane.id: self.estimate(lane) for lane in self._lanes if lane.calls_ahead}

    def covers_everything(self) -> bool:
        """Say whether all waiting rows are expected to fit the budget."""
        estimates = self.estimates()
        needed = sum(lane.calls_ahead * (estimates.get(lane.id) or 0) for lane in self._lanes)
        return None not in estimates.values() and needed <= self.available_usd

    def reserve(self, row: WaitingRow, rivals: int) -> Reservation | None:
        """Set money aside for a row, or return None if it must wait.

        Args:
            row: The row to publish.
            rivals: How many rows want a share of what is unreserved.
        """
        lane = row.lane
        unproven = lane.model not in self._max_observed
        reservation = self._probe(lane) if unproven else self._reserve_with_dependents(row, rivals)
        if reservation:
            self._reserved += reservation.reserved_usd
            self._open.append(lane)
        return reservation

    def _reserve_with_dependents(self, row: WaitingRow, rivals: int) -> Reservation | None:
        if row.lane.dependent:
            return self._reserve_calls(row._replace(begun=True), rivals, 0)
        following = [(lane, n) for lane, n in row.dependents if lane.limited and not lane.stopped]
        if any(self._awaits_cost(lane) for lane, _ in following):
            return None
        pledge = sum(calls * (self.estimate(lane) or 0) for lane, calls in following)
        if pledge and not self._affords(row, self._unreserved - self._owed - pledge):
            return None
        if reservation := self._reserve_calls(row, rivals, self._owed + pledge):
            self._owed += pledge
            self._on_trial += [lane for lane, _ in following]
        return reservation

    def _awaits_cost(self, lane: Lane) -> bool:
        """Say whether a dependent lane's cost is unknown, and a row that will show it is begun."""
        if lane.model not in self._max_observed:
            return any(other.model == lane.model for other in self._on_trial)
        unknown = lane.max_observed_usd is None and self._max_observed[lane.model] > 0
        return unknown and any(other is lane for other in self._on_trial)

    def _affords(self, row: WaitingRow, spare_usd: float) -> bool:
        return spare_usd >= 0 and (row.begun or row.rank <= self.last_affordable_rank)

    @property
    def _unreserved(self) -> float:
        return self._budget * OVERDRAFT - self._spent - self._reserved

    @property
    def _paid_rows_open(self) -> bool:
        return any(self._max_observed.get(lane.model) != 0 for lane in self._open)

    def _probe(self, lane: Lane) -> Reservation | None:
        """Allow a model one first call. If it could cost more than is left, it goes alone."""
        ceiling = lane.ceiling_usd
        if any(other.model == lane.model for other in self._open):
            return None
        if ceiling is not None and ceiling <= self._unreserved:
            return Reservation(ceiling, ceiling, 1, True)
        affordable = self._spent + max(self._max_observed.values(), default=0) < self._budget
        usd = 0 if ceiling is None else max(self._unreserved, 0)
        return Reservation(usd, usd, 1, True) if affordable and not self._paid_rows_open else None

    def _reserve_calls(self, row: WaitingRow, rivals: int, owed_usd: float) -> Reservation | None:
        lane = row.lane
        usual = self.estimate(lane) or 0
        observed = lane.max_observed_usd
        if observed is None:
            observed = self._max_observed[lane.model]
        projected = lane.ceiling_usd
        if projected is None or observed > projected:  # no price, or one that bills have passed
            projected = max(self._projected_max[lane.model], observed)
        if projected == 0:
            return Reservation(0, 0, None, False)
        expected = row.calls * usual
        spare = self._unreserved - owed_usd - expected
        if not self._affords(row, spare):
            return None
        if lane.batched:
            return self._reserve_batched(row, spare + expected, observed, projected)
        risk = max(projected - usual, 0)
        share = min(
            spare, (self.available_usd - owed_usd) / max(rivals, self._rivals * lane.samples)
        )
        width = min(row.calls, lane.concurrency)
        least = _least_capped_usd(lane, observed, projected)
        if least and width > 1 and max(share, 0) < min(width, STARVED) * risk:
            if lane.replies < STARVED:  # the row comes back once it has shown what replies cost
                expected = min(row.calls, STARVED) * usual
            elif (most := int(spare / (least - usual))) > 1:
                fewest = 2 if lane.samples == 1 else 1  # a bundle's other rows need money too
                width = min(width, most, max(int(share / (least - usual)), fewest))
                per_call = min(max(least, usual + share / width), projected / 2)
                return Reservation(expected + width * (per_call - usual), per_call, width, False)
        if risk > spare:  # not even one worst case is covered, so one call has all that is left
            alone = observed <= usual + spare and not self._paid_rows_open
            return Reservation(expected + spare, usual + spare, 1, False) if alone else None
        if risk:
            width = max(min(width, int(share / risk)), 1)
        return Reservation(expected + width * risk, projected, width, False)

    def _reserve_batched(
        self, row: WaitingRow, spare_usd: float, observed: float, projected: float
    ) -> Reservation | None:
        """Give a row its share of the money, to which the worker fits the token limits."""
        if any(lane.model not in self._max_observed for lane in self._open):
            return None  # no share is known until every model's first call is in
        per_call = projected
        if row.lane.capped_usd and (usual := self.estimate(row.lane)):
            per_call = min(projected, max(BATCH_HEADROOM * observed, usual * self._cover))
        calls = min(row.calls, int(spare_usd / per_call + 1e-6))
        # Open rows give back what they do not need, so it is worth waiting for a whole row's money.
        if not calls or (calls < row.calls and self._paid_rows_open):
            return None
        # One call may be an ordinary one, or need all of max_tokens.
        return Reservation(max(calls * per_call, min(projected, spare_usd)), per_call, calls, False)


def _least_capped_usd(lane: Lane, observed: float, projected: float) -> float | None:
    """Return the least that a call may be held to, or None if its limit is not to be lowered."""
    if lane.capped_usd is None or lane.cut_off or lane.estimated_usd:
        return None
    least = max(lane.capped_usd, CAP_HEADROOM * max(observed, lane.item_usd or 0))
    return least if least <= projected / 2 else None


class Windows:
    """Counts each model's open rows, to keep just enough of its work published."""

    def __init__(self, lanes: Iterable[Lane]) -> None:
        self._requests: Counter[tuple[int, str]] = Counter()
        self._bundles: Counter[tuple[int, str]] = Counter()
        self._audit_rows: Counter[tuple[tuple[int, str], str]] = Counter()
        self._lane_rows: Counter[int] = Counter()
        self._stage_requests: Counter[tuple[str, str]] = Counter()  # by audit and stage
        for lane in lanes:
            if lane.open_rows:
                self.add(lane, lane.open_rows, lane.open_calls)

    def add(self, lane: Lane, rows: int, calls: int) -> None:
        """Count rows of a lane as open."""
        requests = math.ceil(calls / lane.samples)
        self._requests[lane.queue] += requests
        self._stage_requests[lane.audit_id, lane.stage] += 0 if lane.batched else requests
        self._bundles[lane.queue] += math.ceil(rows / lane.samples)
        self._audit_rows[lane.queue, lane.audit_id] += rows
        self._lane_rows[lane.id] += rows

    def open_for_audit(self, lane: Lane) -> int:
        """Return how many rows the lane's audit has open in the lane's window."""
        return self._audit_rows[lane.queue, lane.audit_id]

    def is_low(self, lane: Lane) -> bool:
        """Tell whether the lane's model has too little work published to fill free places."""
        has_places = self._stage_requests[lane.audit_id, lane.stage] < STAGE_PLACES
        return has_places and self._requests[lane.queue] < lane.concurrency

    def room(self, lane: Lane) -> int:
        """Return how many more of the lane's rows, or bundles of rows, may be published."""
        if lane.stopped or not lane.waiting_calls:
            return 0
        if lane.batched:
            goes_on = lane.may_refuse or lane.max_unusable_items is None  # with no usable answer
            proven = lane.usable or (goes_on and lane.replies)
            room = BATCHED_ROWS if proven else 1 - lane.parked_rows
            return max(room - self._lane_rows[lane.id], 0)
        least = 0 if self.open_for_audit(lane) else 1  # so that no audit is starved by another
        crowded = self._stage_requests[lane.audit_id, lane.stage] >= WINDOW * STAGE_PLACES
        if lane.concurrency == 1 or crowded:
            return least
        free = WINDOW * lane.concurrency - self._requests[lane.queue]
        room = max(math.ceil(free / lane.row_size), 2 - self._bundles[lane.queue], least)
        # Until a model has given a usable answer to a task, only one bundle is risked on it.
        return room if lane.usable else min(room, 1 - min(self._lane_rows[lane.id], 1))


def allocate(
    rows: Sequence[WaitingRow], windows: Windows, budgets: dict[str, Budget]
) -> list[tuple[WaitingRow, Reservation]]:
    """Choose the rows to publish, taking audits in turn and each audit's rows by rank.

    Args:
        rows: The candidates.
        windows: The open rows, to which the chosen ones are added.
        budgets: By audit id, for the audits that have a budget or limit.
    """
    bundles: dict[uuid.UUID, list[WaitingRow]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.rank):
        bundles[row.bundle or row.id].append(row)
    turns: Counter[tuple[tuple[int, str], str]] = Counter()
    ordered = []
    for bundle in bundles.values():
        lane = bundle[0].lane
        turn = windows.open_for_audit(lane) + turns[lane.queue, lane.audit_id]
        turns[lane.queue, lane.audit_id] += len(bundle)
        ordered.append((turn, bundle[0].rank, bundle))
    allocated = []
    for *_, bundle in sorted(ordered, key=lambda placed: placed[:2]):
        lane = bundle[0].lane
        if not windows.room(lane):
            continue
        budget = budgets.get(lane.audit_id) if lane.limited else None
        rivals = 2 * len(turns) * len(bundle)
        reserved = [(row, budget.reserve(row, rivals) if budget else UNLIMITED) for row in bundle]
        chosen = [(row, reservation) for row, reservation in reserved if reservation]
        windows.add(lane, len(chosen), sum(row.calls for row, _ in chosen))
        allocated += chosen
    return allocated
