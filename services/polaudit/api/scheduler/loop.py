"""The scheduler: publishes waiting work, republishes lost work, and requests the results."""

import asyncio
import contextlib
import time
import uuid
from collections import defaultdict
from collections.abc import Sequence

import asyncpg
import structlog

from polaudit.api.scheduler.allocation import Budget, Windows, allocate
from polaudit.api.scheduler.lanes import Lane, WaitingRow
from polaudit.api.scheduler.out_of_money import stop_for_money
from polaudit.api.scheduler.parked import awaits_batches, book_batches
from polaudit.api.scheduler.rounds import add_round
from polaudit.api.scheduler.unusable import Trial, reasons_to_stop
from polaudit.contracts.messages_pb2 import BuildResults
from polaudit.runtime.bus import Envelope
from polaudit.runtime.database import SCHEDULER_LOCK, TRANSIENT_ERRORS, Connection, Database
from polaudit.runtime.sql import WORK_CHANNEL, sql
from polaudit.runtime.worker import Runtime, dead_letter

POLL_SECONDS = 0.25
SHORTEST_ROUND_SECONDS = 0.05
REST = 10  # times a round's own length, so that scheduling a large audit stays cheap
HURRIED_REST = 1  # the same, after a round that came too late to keep a model busy
SHEETS_AT_ONCE = 500
MAX_EXPIRIES = 6  # a row that outlives this many workers is probably what kills them

log = structlog.get_logger()


class Scheduler:
    """Runs in every api replica. Only the one that holds the advisory lock schedules."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._settings = runtime.settings
        self._changed = asyncio.Event()
        self._rest = REST
        self._retries = runtime.database.retries()

    async def run(self) -> None:
        """Schedule until cancelled, reconnecting after an outage."""
        while True:
            try:
                async with self._runtime.database.dedicated() as connection:
                    # Polled, since a statement that waited for the lock would time out.
                    while not await sql.try_lock(connection, lock=SCHEDULER_LOCK):
                        await asyncio.sleep(POLL_SECONDS)
                    await connection.add_listener(WORK_CHANNEL, lambda *_: self._changed.set())
                    await self._schedule(connection)
            except TRANSIENT_ERRORS as error:
                await self._retries.wait(error)

    async def _schedule(self, connection: Connection) -> None:
        # If Postgres was away, live workers could not renew: they get a lease's length to do so.
        expire_at = time.monotonic() + self._settings.lease_seconds
        while True:
            self._changed.clear()
            self._rest = REST
            started = time.monotonic()
            if started >= expire_at:
                expire_at = started + 1
                await self._expire(connection)
            rows = await self._round(connection) if self._runtime.bus.ready else []
            self._retries.reset()
            rest = max(SHORTEST_ROUND_SECONDS, min(self._rest * (time.monotonic() - started), 1))
            await self._send(connection, rows)
            await asyncio.sleep(rest)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS - rest):
                    await self._changed.wait()

    async def _expire(self, connection: Connection) -> None:
        await sql.expire_uploads(connection)
        for row in await sql.expire_leases(connection, audit_id=None, max_expiries=MAX_EXPIRIES):
            log.warning("lease_expired", audit=row["audit_id"], stage=row["stage"])
            if row["state"] == "failed":
                envelope = Envelope(row["stage"], row["audit_id"], 0, row["message"])
                reason = f"{MAX_EXPIRIES} workers in a row died holding it"
                await dead_letter(self._runtime, envelope, reason, lost_work=True)

    async def _send(self, connection: Connection, rows: Sequence[asyncpg.Record]) -> None:
        envelopes = [Envelope(*row[:4]) for row in sorted(rows, key=lambda row: row["rank"])]
        if envelopes and not await self._runtime.bus.publish(envelopes):
            await sql.mark_published_overdue(connection)

    async def _round(self, connection: Connection) -> list[asyncpg.Record]:
        """Mark the next rows as published, and return them to be sent."""
        audits = await sql.open_audits(connection)
        if not audits:
            return []
        running = [audit for audit in audits if audit["state"] == "running"]
        lanes: dict[str, list[Lane]] = defaultdict(list)
        for row in await sql.lane_totals(connection, audit_ids=[one["id"] for one in running]):
            lane = Lane(**row)
            lanes[lane.audit_id].append(lane)
        for of_audit in lanes.values():
            await _stop_unusable(connection, of_audit)
        published = await self._allocate(connection, running, lanes)
        await sql.withdraw_stopped(connection)
        for audit in audits:
            given_none = all(row["audit_id"] != audit["id"] for row in published)
            idle = given_none and not audit["busy"]
            if not await awaits_batches(connection, audit, idle=idle) and given_none:
                await _finish_if_idle(self._runtime.database, connection, audit, lanes[audit["id"]])
        seconds = self._settings.republish_seconds
        rest = await sql.publish_the_rest(connection, seconds=seconds, max_sheets=SHEETS_AT_ONCE)
        return [*published, *rest]

    async def _allocate(
        self, connection: Connection, audits: list[asyncpg.Record], lanes: dict[str, list[Lane]]
    ) -> list[asyncpg.Record]:
        by_id = {lane.id: lane for of_audit in lanes.values() for lane in of_audit}
        windows = Windows(by_id.values())
        wanted = {lane.id: room for lane in by_id.values() if (room := windows.room(lane))}
        if not wanted:
            return []
        low = {lane for lane in wanted if windows.is_low(by_id[lane])}
        found = await sql.next_waiting_rows(connection, lanes=[*wanted], counts=[*wanted.values()])
        rows = [
            WaitingRow(
                work, by_id[lane], rank, calls, begun, [(by_id[of], n) for of, n in quoting], bundle
            )
            for work, lane, rank, calls, begun, quoting, bundle in found
        ]
        budgets = {
            audit["id"]: await _budget(connection, audit, lanes[audit["id"]])
            for audit in audits
            if audit["limit_usd"] is not None
        }
        allocated = allocate(rows, windows, budgets)
        if any(row.lane.id in low for row, _ in allocated):
            self._rest = HURRIED_REST
        chosen = [(row.id, *reservation) for row, reservation in allocated]
        if not chosen:
            return []
        names = ["ids", "usd", "per_call_usd", "in_flight", "probe"]
        columns = dict(zip(names, zip(*chosen, strict=True), strict=True))
        seconds = self._settings.republish_seconds
        return list(await sql.publish_reserved(connection, seconds=seconds, **columns))


async def _budget(connection: Connection, audit: asyncpg.Record, lanes: list[Lane]) -> Budget:
    # Read after the lanes, so a call stored in between counts as reserved and spent, never neither.
    spent_usd = await sql.spent_under_limit(connection, audit_id=audit["id"])
    budget = Budget(audit["limit_usd"], spent_usd, [lane for lane in lanes if lane.limited])
    estimates = budget.estimates()
    if None in estimates.values():  # no fair share is known until every model has been probed
        budget.last_affordable_rank = -1
    elif not budget.covers_everything():
        costs = {"lanes": list(estimates), "item_usd": list(estimates.values())}
        budget.last_affordable_rank = await sql.last_affordable_rank(
            connection, **costs, available_usd=budget.available_usd
        )
    return budget


async def _stop_unusable(connection: Connection, lanes: list[Lane]) -> None:
    reasons = reasons_to_stop(
        Trial(
            one.model,
            one.task,
            one,
            one.max_unusable_items,
            one.parent_task,
            one.author,
            one.may_refuse,
        )
        for one in lanes
    )
    for lane in lanes:
        asking = lane.calls_ahead + lane.open_calls and not lane.stopped
        if asking and (reason := reasons.get((lane.model, lane.task))):
            lane.stopped = True
            await sql.stop_lanes(
                connection, audit_id=lane.audit_id, scope="lane", name=str(lane.id), reason=reason
            )


async def _finish_if_idle(
    database: Database, connection: Connection, audit: asyncpg.Record, lanes: list[Lane]
) -> None:
    """Request the results of an audit that has no open work, and was given none this round."""
    audit_id, running = audit["id"], audit["state"] == "running"
    is_pilot = running and audit["pilot_calls"] is not None
    if audit["results"] == "failed":
        reason = "the results could not be built; every reply is still stored"
        await sql.settle_audit(connection, audit_id=audit_id, state=None, reason=reason)
    if audit["results"] == "done":  # yet it is not settled: a failover has lost them
        await sql.forget_results(connection, audit_id=audit_id)
    if audit["busy"] or audit["results"]:
        return
    blocked = running and any(lane.blocked_calls for lane in lanes)
    if blocked and await sql.unblock_begun(connection, audit_id=audit_id):
        return
    if running and audit["possible_calls"] and await add_round(database, connection, audit_id):
        return
    if any(lane.waiting_calls and not lane.stopped for lane in lanes):
        await stop_for_money(database, connection, audit)
    elif is_pilot and await add_round(database, connection, audit_id, audit["pilot_calls"]):
        return
    if audit["has_batches"] or audit["had_batches"]:
        await book_batches(connection, audit_id)
    work_id = str(uuid.uuid4())
    message = BuildResults(work_id=work_id, audit_id=audit_id).SerializeToString()
    await sql.request_results(connection, id=work_id, audit_id=audit_id, message=message)
