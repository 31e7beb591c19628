"""A worker's hold on a row of work.

One loop per process stores replies, records progress, renews leases and closes rows, all in one
statement per batch. Progress therefore never disagrees with the calls behind it.
"""

import asyncio
import contextlib
import time
import uuid
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Literal, NamedTuple

import asyncpg

from polaudit.contracts.messages_pb2 import ScoreSheet
from polaudit.core.calls import Call
from polaudit.runtime.database import Database, storable, work_matching
from polaudit.runtime.ledger import INSERT_CALLS, Progress, call_batches, call_columns, call_row
from polaudit.runtime.settings import Settings

WORK_CHANNEL = "polaudit_work"
BATCH_SECONDS = 0.012  # the least time between two writes
STUCK_SECONDS = 2  # a write that takes longer means that Postgres cannot store just now
TRUSTED_SHARE = 0.8  # of a lease's length, within which calls may still start

RowState = Literal["leased", "waiting", "done", "failed"]
Scope = Literal["id", "model", "endpoint"]
_PROGRESS_COLUMNS = attrgetter(*Progress.__slots__)

# A cancelled audit's results are still built. Their row comes once no other is at work.
_HALTED = """coalesce(
    (audits.state = 'cancelled'
        and not exists (select from work where audit_id = audits.id and stage = 'results'))
    or lanes.stop_reason is not null
    or (lanes.id is not null and audits.state <> 'running'), false)"""

_CLAIM = f"""
with claimed as (
    update work set state = 'leased', owner = $4, lease = gen_random_uuid(),
        deadline = now() + make_interval(secs => $5)
    from unnest($2::uuid[], $3::bytea[]) as copy (id, message)
    where {work_matching("$2", "copy", "work.stage = $1 and work.state = 'published'")}
        and work.message = copy.message
    returning work.*)
select claimed.*, audits.submitted_at, lanes.endpoint, lanes.model, {_HALTED} as halted
from claimed join audits on audits.id = claimed.audit_id left join lanes on lanes.id = lane_id
order by rank
"""

_WRITE = f"""
with stored as ({INSERT_CALLS}),
kept as (
    update work set state = new.state, deadline = now() + make_interval(secs => $38),
        reserved_usd = new.reserved, trouble = new.trouble, remark = new.remark,
        ended = new.ended, usable = new.usable, refused = new.refused, failed = new.failed,
        cost_usd = new.cost, dearest_usd = new.dearest, worst_usd = new.worst,
        replies = new.replies, cut_off = new.cut_off, invalid = new.invalid,
        estimated_usd = new.estimated,
        advanced_at = case when new.ended <> work.ended or new.state = 'done'
            then now() else work.advanced_at end
    from unnest(
        $19::uuid[], $20::uuid[], $21::text[], $22::float8[], $23::text[], $24::text[],
        $25::uuid[], $26::bytea[], $27::int[], $28::int[], $29::int[], $30::int[],
        $31::float8[], $32::float8[], $33::float8[], $34::int[], $35::int[], $36::int[],
        $37::float8[])
        as new (id, lease, state, reserved, trouble, remark, next_id, next_message,
            ended, usable, refused, failed, cost, dearest, worst, replies, cut_off, invalid,
            estimated)
    where {work_matching("$19", "new", "work.state = 'leased'")} and work.lease = new.lease
    returning work.id, audit_id, lane_id, slot, work.state, work.lease, next_id, next_message),
followed as (
    insert into work (id, audit_id, stage, message, slot, state, deadline)
    select next_id, audit_id, 'sheets', next_message, slot, 'published',
        now() + make_interval(secs => $39)
    from kept where next_id is not null)
select kept.lease, {_HALTED} as halted,
    case when kept.state <> 'leased' then pg_notify('{WORK_CHANNEL}', '') end
from kept join audits on audits.id = kept.audit_id left join lanes on lanes.id = lane_id
"""

# A model's limits are split among the processes that call it now, or are about to.
_SHARERS = """
select asked.slot, greatest(
    (select count(distinct owner) from work
        where stage in ('questions', 'articles') and slot = asked.slot and state = 'leased'),
    (select count(distinct stage) from lanes join audits on audits.id = audit_id
        where slot = asked.slot and audits.state = 'running' and stop_reason is null
        and (exists (select from work where lane_id = lanes.id and state = 'waiting')
            or exists (select from work where stage = lanes.stage and slot = asked.slot
                and state in ('published', 'leased')))))
from unnest($1::int[]) as asked (slot)
"""


class HaltedError(Exception):
    """The audit, the model or this process has stopped, or the lease was lost."""


class Reservation(NamedTuple):
    """What the scheduler allowed a row to spend."""

    reserved_usd: float
    hold_usd: float | None  # what each call in flight must have covered; None without a budget
    width: int | None
    probe: bool


class Lease:
    def __init__(self, keeper: "LeaseManager", row: asyncpg.Record, valid_until: float) -> None:
        self._keeper = keeper
        self._waits: set[asyncio.Timeout] = set()
        self.work_id: uuid.UUID = row["id"]
        self.token: uuid.UUID = row["lease"]
        self.audit_id: str = row["audit_id"]
        self.submitted_at = row["submitted_at"]
        self.slot: int = row["slot"]
        self.lane = {"id": row["lane_id"], "model": row["model"], "endpoint": row["endpoint"]}
        self.grant = Reservation(*(row[field] for field in Reservation._fields))
        self.reserved_usd = self.grant.reserved_usd
        self.progress = Progress(*(row[field] for field in Progress.__slots__))
        self.trouble: str | None = row["trouble"]
        self.remark: str | None = row["remark"]
        self.halted: bool = row["halted"]
        self.valid_until = valid_until
        self.state: RowState = "leased"
        self.follow_up: ScoreSheet | None = None

    @property
    def sharers(self) -> int:
        """How many processes split the model's limits."""
        return self._keeper.sharers.get(self.slot, 1)

    def halt(self) -> None:
        if not self.halted:
            self.halted = True
            for wait in self._waits:
                wait.reschedule(0)

    @contextlib.asynccontextmanager
    async def interruptible(self) -> AsyncIterator[None]:
        """Wraps a wait that must end, with HaltedError, as soon as the lease is halted."""
        if self.halted:
            raise HaltedError
        wait = asyncio.timeout(None)
        try:
            async with wait:
                self._waits.add(wait)
                try:
                    yield
                finally:
                    self._waits.discard(wait)
        except TimeoutError:
            if not wait.expired():
                raise
            raise HaltedError from None

    async def until_safe(self) -> None:
        """Waits while a reply could not be stored, or the row may have passed to another."""
        while self.halted or time.monotonic() > min(self.valid_until, self._keeper.stuck_at):
            async with self.interruptible():
                await asyncio.sleep(0.05)

    async def record(self, call: Call) -> None:
        """Returns once the call is committed, together with `progress` as it stands."""
        await self._keeper.write(self, call_row(self.audit_id, call))

    async def stop(self, scope: Scope, reason: str) -> None:
        """Stops this row's lane, model or endpoint, for this audit."""
        await self._keeper.stop(_Stop(self.audit_id, scope, self.lane[scope]), reason)

    async def close(self, state: RowState, follow_up: ScoreSheet | None = None) -> None:
        self.state, self.follow_up = state, follow_up
        await self._keeper.write(self)

    def row(self) -> tuple[object, ...]:
        follow_up = self.follow_up
        return (
            *(self.work_id, self.token, self.state, max(self.reserved_usd, 0)),
            *(text and storable(text) for text in (self.trouble, self.remark)),
            *(follow_up and follow_up.work_id, follow_up and follow_up.SerializeToString()),
            *_PROGRESS_COLUMNS(self.progress),
        )


class _Stop(NamedTuple):
    audit_id: str
    scope: Scope
    value: object

    def halt(self, leases: Iterable[Lease]) -> None:
        for lease in leases:
            if lease.audit_id == self.audit_id and lease.lane[self.scope] == self.value:
                lease.halt()


class LeaseManager:
    """`alone` says that no other process makes calls, so that no limits are split."""

    def __init__(self, database: Database, settings: Settings, *, alone: bool) -> None:
        self.database = database
        self.held: set[Lease] = set()
        self.sharers: dict[int, int] = {}
        self.stuck_at = float("inf")
        self._settings = settings
        self._alone = alone
        self._owner = uuid.uuid4()
        self._changed: set[Lease] = set()
        self._calls: list[tuple[object, ...]] = []
        self._waiting: list[asyncio.Future[None]] = []
        self._wake = asyncio.Event()
        # A claim cannot see a stop that commits after it began, so it is told of those.
        self._stopping: list[_Stop] = []
        self._missed_stops: dict[object, list[_Stop]] = {}

    def _valid_until(self) -> float:
        return time.monotonic() + self._settings.lease_seconds * TRUSTED_SHARE

    async def claim(self, stage: str, messages: Mapping[uuid.UUID, bytes]) -> list[Lease]:
        """Leases the rows that are published. A copy of anything else gets no lease."""
        valid_until = self._valid_until()
        claim = object()
        missed = self._missed_stops[claim] = list(self._stopping)
        try:
            rows = await self.database.fetch(
                _CLAIM,
                *(stage, list(messages), list(messages.values())),
                *(self._owner, self._settings.lease_seconds),
            )
        finally:
            del self._missed_stops[claim]
        leases = [Lease(self, row, valid_until) for row in rows]
        for stop in missed:
            stop.halt(leases)
        self.held.update(leases)
        await self._count_sharers(leases)
        return leases

    async def stop(self, stop: _Stop, reason: str) -> None:
        stop.halt(self.held)
        for missed in self._missed_stops.values():
            missed.append(stop)
        self._stopping.append(stop)
        try:
            await self.database.execute(
                f"update lanes set stop_reason = $3 where audit_id = $1 and {stop.scope} = $2 "
                "and stop_reason is null",
                *(stop.audit_id, stop.value, storable(reason)),
            )
        finally:
            self._stopping.remove(stop)

    async def write(self, lease: Lease, call: tuple[object, ...] | None = None) -> None:
        self._changed.add(lease)
        if call:
            self._calls.append(call)
        written = asyncio.get_running_loop().create_future()
        self._waiting.append(written)
        self._wake.set()
        await written

    async def run(self) -> None:
        period = min(1, self._settings.lease_seconds / 5)
        renew_at = 0.0
        while True:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(renew_at - time.monotonic()):
                    await self._wake.wait()
            self._wake.clear()
            started = time.monotonic()
            if renewing := started >= renew_at:
                renew_at = started + period
                self._changed |= self.held
            if self._changed:
                await self._write_batch()
            if renewing:
                await self._count_sharers(list(self.held))
            await asyncio.sleep(started + BATCH_SECONDS - time.monotonic())

    async def _write_batch(self) -> None:
        leases, calls, waiting = self._changed, self._calls, self._waiting
        self._changed, self._calls, self._waiting = set(), [], []
        self.held -= {lease for lease in leases if lease.state != "leased"}
        valid_until = self._valid_until()
        self.stuck_at = time.monotonic() + STUCK_SECONDS
        progress = list(zip(*(lease.row() for lease in leases), strict=True))
        *overflow, last = list(call_batches(calls)) or [[]]
        for batch in overflow:
            await self.database.execute(INSERT_CALLS, *call_columns(batch))
        rows = await self.database.fetch(
            _WRITE,
            *call_columns(last),
            *progress,
            *(self._settings.lease_seconds, self._settings.republish_seconds),
        )
        self.stuck_at = float("inf")
        may_go_on = {row["lease"] for row in rows if not row["halted"]}
        for lease in leases:
            lease.valid_until = valid_until
            if lease.token not in may_go_on:
                lease.halt()
        for written in waiting:
            if not written.done():
                written.set_result(None)

    async def _count_sharers(self, leases: Sequence[Lease]) -> None:
        slots = {lease.slot for lease in leases if lease.lane["id"]}
        if slots and not self._alone:
            for slot, sharers in await self.database.fetch(_SHARERS, list(slots)):
                self.sharers[slot] = max(sharers, 1)
