"""Leases: a worker's exclusive, expiring right to a row of work.

One loop per process stores replies, records progress, renews leases and closes rows, all in one
statement per batch. Progress therefore never disagrees with the calls behind it.
"""

import asyncio
import contextlib
import time
import uuid
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

import asyncpg
from pydantic_core import to_json

from polaudit.contracts.messages_pb2 import ScoreSheet
from polaudit.core.calls import Call
from polaudit.runtime.bundles import Bundle
from polaudit.runtime.database import Database, storable
from polaudit.runtime.ledger import CallRow, Progress, call_batches, call_row
from polaudit.runtime.settings import Settings
from polaudit.runtime.sql import WORK_CHANNEL, sql

BATCH_SECONDS = 0.012  # the least time between two writes
STUCK_SECONDS = 2  # a write that takes longer means that Postgres cannot store just now
TRUSTED_SHARE = 0.8  # of a lease's length, within which calls may still start

RowState = Literal["leased", "waiting", "parked", "done", "failed"]
Scope = Literal["lane", "model", "endpoint"]


class HaltedError(Exception):
    """The audit, the model or this process has stopped, or the lease was lost."""


class ParkedError(HaltedError):
    """The row has calls in a batch, and can go on only once that has ended."""


class Reservation(NamedTuple):
    """What the scheduler allowed a row to spend."""

    reserved_usd: float
    per_call_reserve_usd: float | None  # needed for each call in flight; None without a limit
    max_in_flight: int | None  # None leaves it to the model's concurrency; see `only_counts`
    probe: bool  # make one call, to learn its cost


class Lease:
    """One leased row. A handler updates its attributes, and the manager writes them back."""

    def __init__(
        self, manager: "LeaseManager", row: asyncpg.Record, valid_until: float, bundle: Bundle
    ) -> None:
        self._manager = manager
        self._waits: set[asyncio.Timeout] = set()
        self.work_id: uuid.UUID = row["id"]
        self.message: bytes = row["message"]
        self.bundle = bundle
        bundle.expect(self)
        self.token: uuid.UUID = row["lease"]
        self.audit_id: str = row["audit_id"]
        self.submitted_at = row["submitted_at"]
        self.slot: int = row["slot"]
        self.scope = {"lane": row["lane_id"], "model": row["model"], "endpoint": row["endpoint"]}
        self.reserved_usd: float = row["reserved_usd"]  # what is left of the reservation
        # The columns keep their released names.
        self.reservation = Reservation(
            self.reserved_usd, row["hold_usd"], row["width"], row["probe"]
        )
        self.items: int = row["items"]  # those that can be asked
        self.progress = Progress(*(row[column] for column in Progress().columns()))
        self.stored_replies = self.progress.replies  # as of the last write that was acknowledged
        self.in_flight = 0  # calls that are sent and not yet stored
        self.latest_error: str | None = row["trouble"]
        self.latest_non_answer: str | None = row["remark"]
        self.halted: bool = row["halted"]
        self.has_batches: bool = row["has_batches"]  # whether its model has batched requests
        self._had_answer = self.progress.usable > 0
        self.valid_until = valid_until
        self.state: RowState = "leased"
        self.follow_up: ScoreSheet | None = None

    @property
    def sharers(self) -> int:
        """How many processes split the model's limits."""
        return self._manager.sharers.get(self.slot, 1)

    @property
    def only_counts(self) -> bool:
        """Whether it may make no call, and is to count the results of a batch."""
        return self.reservation.max_in_flight == 0

    def halt(self) -> None:
        """Let no more calls start, and end every interruptible wait."""
        if not self.halted:
            self.halted = True
            for wait in self._waits:
                wait.reschedule(0)

    @contextlib.asynccontextmanager
    async def interruptible(self) -> AsyncIterator[None]:
        """Wrap a wait that must end, with HaltedError, as soon as the lease is halted."""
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
        """Wait while a reply could not be stored, or the lease may have expired."""
        while self.halted or time.monotonic() > min(self.valid_until, self._manager.stuck_at):
            async with self.interruptible():
                await asyncio.sleep(0.05)

    def add(self, call: Call) -> None:
        """Put a call into the next write, with `progress` as it then stands."""
        self._manager.add(self, call_row(self.audit_id, call))

    async def stored(self) -> None:
        """Return once this lease, and all calls that were added to any, are committed."""
        await self._manager.write(self)

    async def stop(self, scope: Scope, reason: str) -> None:
        """Stop this row's lane, model or endpoint, for this audit."""
        await self._manager.stop(_Stop(self.audit_id, scope, str(self.scope[scope])), reason)

    async def close(self, state: RowState, follow_up: ScoreSheet | None = None) -> None:
        """End the lease, and in the same statement add the row for `follow_up`."""
        self.state, self.follow_up = state, follow_up
        self.bundle.excuse(self)
        await self._manager.write(self)

    def columns(self) -> dict[str, object]:
        """Return the row as the query `write_batch` takes it."""
        # A model's first answer lets the scheduler publish more of its work.
        first_answer = self.progress.usable > 0 and not self._had_answer
        self._had_answer |= first_answer
        return self.progress.columns() | {
            "id": str(self.work_id),
            "lease": str(self.token),
            "state": self.state,
            "notify": first_answer or self.state != "leased",
            "items": self.items,
            "open_calls": self.in_flight,
            "stored_replies": self.stored_replies,
            "reserved_usd": max(self.reserved_usd, 0),
            "trouble": self.latest_error and storable(self.latest_error),
            "remark": self.latest_non_answer and storable(self.latest_non_answer),
            "next_id": self.follow_up and self.follow_up.work_id,
            "next_message": self.follow_up and self.follow_up.SerializeToString().hex(),
        }


class _Stop(NamedTuple):
    audit_id: str
    scope: Scope
    name: str

    def halt(self, leases: Iterable[Lease]) -> None:
        for lease in leases:
            if lease.audit_id == self.audit_id and str(lease.scope[self.scope]) == self.name:
                lease.halt()


class LeaseManager:
    """Claims, renews and closes all of a process's leases, and stores their calls in batches.

    `alone` says that no other process makes calls, so that no model's limits are split.
    """

    def __init__(self, database: Database, settings: Settings, *, alone: bool) -> None:
        self.database = database
        self.held: set[Lease] = set()
        self.sharers: dict[int, int] = {}
        self.stuck_at = float("inf")  # when the write under way will have taken too long
        self._settings = settings
        self._alone = alone
        self._owner = uuid.uuid4()
        self._changed: set[Lease] = set()
        self._calls: list[CallRow] = []
        self._waiting: list[asyncio.Future[None]] = []
        self._wake = asyncio.Event()
        # A claim cannot see a stop that commits after it began, so it is told of those.
        self._stopping: list[_Stop] = []
        self._missed_stops: dict[uuid.UUID, list[_Stop]] = {}

    def _valid_until(self) -> float:
        return time.monotonic() + self._settings.lease_seconds * TRUSTED_SHARE

    async def claim(self, stage: str, messages: Mapping[uuid.UUID, bytes]) -> list[Lease]:
        """Lease the published rows that these messages name, and the rest of their bundles.

        A duplicate gets no lease.
        """
        valid_until = self._valid_until()
        claim = uuid.uuid4()
        missed = self._missed_stops[claim] = list(self._stopping)
        try:
            rows = await sql.claim_work(
                self.database,
                stage=stage,
                ids=list(messages),
                messages=list(messages.values()),
                owner=self._owner,
                claim=str(claim),
                lease_seconds=self._settings.lease_seconds,
            )
        finally:
            del self._missed_stops[claim]
        bundles: defaultdict[uuid.UUID, Bundle] = defaultdict(Bundle)
        leases = [
            Lease(self, row, valid_until, bundles[row["bundle"] or row["id"]]) for row in rows
        ]
        for stop in missed:
            stop.halt(leases)
        self.held.update(leases)
        await self._count_sharers(leases)
        return leases

    async def stop(self, stop: _Stop, reason: str) -> None:
        """Halt the leases in the stop's scope here, and record it for other processes."""
        stop.halt(self.held)
        for missed in self._missed_stops.values():
            missed.append(stop)
        self._stopping.append(stop)
        try:
            await sql.stop_lanes(self.database, **stop._asdict(), reason=storable(reason))
        finally:
            self._stopping.remove(stop)

    def add(self, lease: Lease, call: CallRow) -> None:
        """Add a call and its lease to the next batch."""
        self._changed.add(lease)
        self._calls.append(call)

    async def write(self, lease: Lease) -> None:
        """Add a lease to the next batch, and wait for its commit."""
        self._changed.add(lease)
        written = asyncio.get_running_loop().create_future()
        self._waiting.append(written)
        self._wake.set()
        await written

    async def run(self) -> None:
        """Write batches and renew every lease, until cancelled."""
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
        # Taken before any wait, so that no progress is written ahead of its calls.
        progress = to_json([lease.columns() for lease in leases], inf_nan_mode="strings").decode()
        *overflow, last = list(call_batches(calls)) or [[]]
        for batch in overflow:
            await sql.insert_calls(self.database, calls=batch)
        rows = await sql.write_batch(
            self.database,
            calls=last,
            ids=[lease.work_id for lease in leases],
            rows=progress,
            lease_seconds=self._settings.lease_seconds,
            republish_seconds=self._settings.republish_seconds,
            channel=WORK_CHANNEL,
        )
        self.stuck_at = float("inf")
        may_go_on = {row["lease"] for row in rows if not row["halted"]}
        kept = {row["lease"]: row["replies"] for row in rows}
        for lease in leases:
            lease.valid_until = valid_until
            lease.stored_replies = kept.get(lease.token, lease.stored_replies)
            if lease.token not in may_go_on:
                lease.halt()
        for written in waiting:
            if not written.done():
                written.set_result(None)

    async def _count_sharers(self, leases: Sequence[Lease]) -> None:
        slots = {lease.slot for lease in leases if lease.scope["lane"]}
        if slots and not self._alone:
            for slot, sharers in await sql.count_sharers(self.database, slots=list(slots)):
                self.sharers[slot] = max(sharers, 1)
