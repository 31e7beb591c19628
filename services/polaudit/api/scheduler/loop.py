"""Keeps work flowing: publishes what is next, again what was lost, and asks for the results."""

import asyncio
import contextlib
import time
import uuid
from collections import defaultdict
from collections.abc import Sequence

import asyncpg
import structlog

from polaudit.api.scheduler.allocation import Budget, Lane, Row, Windows, deal
from polaudit.api.scheduler.expiry import MOST_EXPIRIES, expire_leases
from polaudit.api.scheduler.unusable import reason_to_stop
from polaudit.contracts.messages_pb2 import BuildResults
from polaudit.runtime.bus import Envelope
from polaudit.runtime.database import SCHEDULER_LOCK, TRANSIENT_ERRORS, Connection, work_matching
from polaudit.runtime.leases import WORK_CHANNEL
from polaudit.runtime.worker import Runtime, dead_letter

POLL_SECONDS = 0.25
SHORTEST_ROUND_SECONDS = 0.05
REST = 10  # times a round's own length, so that feeding a large audit stays cheap
SHEETS_AT_ONCE = 500

log = structlog.get_logger()

# Asked again and again, since a statement that waited for the lock would pass its deadline.
_TRY_LOCK = f"select pg_try_advisory_lock({SCHEDULER_LOCK})"

_LANES = """
select lanes.id, lanes.audit_id, model, task, lanes.stage, lanes.slot, concurrency,
    stop_reason is not null as stopped, ceiling_usd, patience, limited, sums.*
from (
    select lane_id, max(dearest_usd) as dearest_usd, max(worst_usd) as worst_usd,
        sum(cost_usd) as cost_usd,
        coalesce(sum(reserved_usd) filter (where state in ('published', 'leased')), 0)
            as reserved_usd,
        count(*) filter (where state in ('published', 'leased')) as open_rows,
        coalesce(sum(items - ended) filter (where state in ('published', 'leased')), 0)
            as open_calls,
        coalesce(sum(greatest(items - ended, 1)) filter (where state = 'waiting'), 0)
            as waiting_calls,
        max(items) as row_size, sum(ended) as ended, sum(usable) as usable,
        sum(failed) as failed, sum(replies) as replies, sum(cut_off) as cut_off,
        sum(invalid) as invalid
    from work where audit_id = any($1) and stage in ('questions', 'articles') group by lane_id
) as sums join lanes on lanes.id = lane_id
"""

_NEXT_ROWS = """
select next.* from unnest($1::bigint[], $2::int[]) as wanted (lane, rows), lateral (
    select id, lane_id, rank, greatest(items - ended + failed, 1) as calls, ended > 1 as begun
    from work where lane_id = lane and state = 'waiting' order by rank limit rows) as next
"""

# Money goes to rows in their order, whichever model is faster, so a stop leaves all alike.
_LAST_AFFORDABLE = """
select coalesce(max(rank), -1) from (
    select rank, sum((items - ended) * usd) over (order by rank) as total
    from unnest($1::bigint[], $2::float8[]) as estimates (lane, usd)
    join work on lane_id = lane and state = 'waiting') as running
where total <= $3::float8 + 1e-12
"""

_PUBLISH = f"""
update work set state = 'published', deadline = now() + make_interval(secs => $1),
    (reserved_usd, hold_usd, width, probe) = (given.reserved, given.hold, given.width, given.probe)
from unnest($2::uuid[], $3::float8[], $4::float8[], $5::int[], $6::bool[])
    as given (id, reserved, hold, width, probe)
where {work_matching("$2", "given", "state = 'waiting'")}
returning stage, audit_id, slot, message, rank
"""

# Rows that make no calls need no money, and a row that stayed unclaimed keeps its own.
_PUBLISH_THE_REST = f"""
update work set state = 'published', deadline = now() + make_interval(secs => $1)
where id = any(array(
        select id from work where state = 'published' and deadline < now() for update skip locked)
    || array(
        select id from work where lane_id is null and state = 'waiting' order by rank
        limit greatest(0, {SHEETS_AT_ONCE} - (
            select count(*) from work where stage = 'sheets' and state = 'published'))))
returning stage, audit_id, slot, message, rank
"""

_WITHDRAW = """
update work set state = 'waiting' where id = any(array(
    select work.id from work join lanes on lanes.id = lane_id
        join audits on audits.id = work.audit_id
    where work.state = 'published' and (stop_reason is not null or audits.state <> 'running')
    for update of work skip locked))
"""

_OPEN_AUDITS = """
select id, state, budget_usd, coalesce(budget_usd, limit_usd) as limit_usd,
    earlier_usd + interrupted_usd as other_usd,
    (select state from work where audit_id = audits.id and stage = 'results') as results,
    exists (select from work where audit_id = audits.id and state in ('published', 'leased'))
        or exists (select from work where audit_id = audits.id and lane_id is null
            and state = 'waiting') as busy
from audits where not settled
"""


class Scheduler:
    """Every api replica runs one, and the one that holds the advisory lock works."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._settings = runtime.settings
        self._changed = asyncio.Event()
        self._retries = runtime.database.retries()

    async def run(self) -> None:
        while True:
            try:
                async with self._runtime.database.dedicated() as connection:
                    while not await connection.fetchval(_TRY_LOCK):
                        await asyncio.sleep(POLL_SECONDS)
                    await connection.add_listener(WORK_CHANNEL, lambda *_: self._changed.set())
                    await self._feed(connection)
            except TRANSIENT_ERRORS as error:
                await self._retries.wait(error)

    async def _feed(self, connection: Connection) -> None:
        # If Postgres was away, live workers could not renew: they get a lease's length to do so.
        tidy_at = time.monotonic() + self._settings.lease_seconds
        while True:
            self._changed.clear()
            started = time.monotonic()
            if started >= tidy_at:
                tidy_at = started + 1
                await self._expire(connection)
            rows = await self._round(connection) if self._runtime.bus.ready else []
            self._retries.reset()
            rest = max(SHORTEST_ROUND_SECONDS, min(REST * (time.monotonic() - started), 1))
            await self._send(connection, rows)
            await asyncio.sleep(rest)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS - rest):
                    await self._changed.wait()

    async def _expire(self, connection: Connection) -> None:
        for row in await expire_leases(connection):
            log.warning("lease_expired", audit=row["audit_id"], stage=row["stage"])
            if row["state"] == "failed":
                envelope = Envelope(row["stage"], row["audit_id"], 0, row["message"])
                reason = f"{MOST_EXPIRIES} workers in a row died holding it"
                await dead_letter(self._runtime, envelope, reason, lost_work=True)

    async def _send(self, connection: Connection, rows: Sequence[asyncpg.Record]) -> None:
        envelopes = [Envelope(*row[:4]) for row in sorted(rows, key=lambda row: row["rank"])]
        if envelopes and not await self._runtime.bus.publish(envelopes):
            await connection.execute("update work set deadline = now() where state = 'published'")

    async def _round(self, connection: Connection) -> list[asyncpg.Record]:
        audits = await connection.fetch(_OPEN_AUDITS)
        if not audits:
            return []
        running = [audit for audit in audits if audit["state"] == "running"]
        lanes: dict[str, list[Lane]] = defaultdict(list)
        for row in await connection.fetch(_LANES, [audit["id"] for audit in running]):
            lane = Lane(**{name: value for name, value in row.items() if name != "lane_id"})
            await _stop_if_useless(connection, lane)
            lanes[lane.audit_id].append(lane)
        published = await self._deal(connection, running, lanes)
        await connection.execute(_WITHDRAW)
        for audit in audits:
            if all(row["audit_id"] != audit["id"] for row in published):
                await _wind_up(connection, audit, lanes[audit["id"]])
        return published + await connection.fetch(
            _PUBLISH_THE_REST, self._settings.republish_seconds
        )

    async def _deal(
        self, connection: Connection, audits: list[asyncpg.Record], lanes: dict[str, list[Lane]]
    ) -> list[asyncpg.Record]:
        by_id = {lane.id: lane for of_audit in lanes.values() for lane in of_audit}
        windows = Windows(by_id.values())
        wanted = {lane.id: room for lane in by_id.values() if (room := windows.room(lane))}
        if not wanted:
            return []
        rows = [
            Row(row["id"], by_id[row["lane_id"]], row["rank"], row["calls"], row["begun"])
            for row in await connection.fetch(_NEXT_ROWS, list(wanted), list(wanted.values()))
        ]
        purses = {
            audit["id"]: await _purse(connection, audit, lanes[audit["id"]])
            for audit in audits
            if audit["limit_usd"] is not None
        }
        dealt = [(row.id, *grant) for row, grant in deal(rows, windows, purses)]
        if not dealt:
            return []
        columns = zip(*dealt, strict=True)
        return await connection.fetch(_PUBLISH, self._settings.republish_seconds, *columns)


async def _purse(connection: Connection, audit: asyncpg.Record, lanes: list[Lane]) -> Budget:
    purse = Budget(audit["limit_usd"], audit["other_usd"], [one for one in lanes if one.limited])
    estimates = purse.estimates()
    if None in estimates.values():  # no fair share is known until every model has been probed
        purse.last_affordable_rank = -1
    elif not purse.covers_everything():
        purse.last_affordable_rank = await connection.fetchval(
            _LAST_AFFORDABLE, list(estimates), list(estimates.values()), purse.available_usd
        )
    return purse


async def _stop_if_useless(connection: Connection, lane: Lane) -> None:
    asking = lane.waiting_calls + lane.open_calls and not lane.stopped
    if asking and (reason := reason_to_stop(lane.task, lane, lane.patience)):
        lane.stopped = True
        await connection.execute("update lanes set stop_reason = $2 where id = $1", lane.id, reason)


def _out_of_money(budget_usd: float | None) -> str:
    if budget_usd is None:
        return "it reached the top of its forecast, which is the limit when there is no budget_usd"
    return f"the budget of ${budget_usd:g} was reached"


async def _wind_up(connection: Connection, audit: asyncpg.Record, lanes: list[Lane]) -> None:
    """For an audit that was given nothing this round."""
    if audit["results"] == "failed":
        await connection.execute(
            "update audits set settled = true, settled_at = now(), reason = $2, "
            "state = replace(state, 'running', 'stopped') where id = $1",
            *(audit["id"], "the results could not be built; every reply is still stored"),
        )
    if audit["busy"] or audit["results"]:
        return
    if any(lane.waiting_calls and not lane.stopped for lane in lanes):
        await connection.execute(
            "update audits set state = 'stopped', reason = $2 where id = $1 and state = 'running'",
            *(audit["id"], _out_of_money(audit["budget_usd"])),
        )
    message = BuildResults(work_id=str(uuid.uuid4()), audit_id=audit["id"])
    await connection.execute(
        """insert into work (id, audit_id, stage, message, slot, state)
        values ($1, $2, 'results', $3, abs(hashtext($2) / 2), 'waiting')""",
        *(message.work_id, audit["id"], message.SerializeToString()),
    )
