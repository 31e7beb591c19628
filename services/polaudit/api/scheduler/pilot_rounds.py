"""Gives an idle pilot its next round, or ends it."""

import asyncpg

from polaudit.api.scheduler.backlog import read_backlog
from polaudit.api.scheduler.pilot_work import choose
from polaudit.api.scheduler.work_rows import add_work
from polaudit.audit.pilot import next_round
from polaudit.core.status import PILOT_ONLY
from polaudit.runtime.database import Connection, Database
from polaudit.runtime.sql import sql
from polaudit.runtime.store import read_whole_audit


async def continue_pilot(database: Database, connection: Connection, row: asyncpg.Record) -> bool:
    """Add calls if the forecast is still wide, and say whether any were added.

    Args:
        database: Where the audit is stored.
        connection: The scheduler's own, so that a replica which has lost the lock adds nothing.
        row: The audit's row from the query `open_audits`.
    """
    if row["state"] != "running":
        return False
    audit_id = row["id"]
    submitted_at = await sql.submission_time(connection, audit_id=audit_id)
    audit = await read_whole_audit(database, audit_id)
    backlog = await read_backlog(database, audit_id, audit)
    async with connection.transaction():
        if not await sql.lock_submission(connection, audit_id=audit_id, submitted_at=submitted_at):
            return True  # it was submitted anew meanwhile, and has new work
        found = await sql.pilot_lanes(connection, audit_id=audit_id)
        lanes = {(one["model"], one["task"]): (one["id"], one["slot"]) for one in found}
        backlog.stopped |= {(one["model"], one["task"]): one["why"] for one in found if one["why"]}
        wanted = next_round(backlog.observed, backlog.calls_left, row["pilot_calls"])
        if not (work := choose(audit, backlog, wanted, row["pilot_calls"])):
            await sql.stop_audit(connection, audit_id=audit_id, reason=PILOT_ONLY)
            return False
        allowed = row["pilot_calls"] - sum(one.left for one in work)
        await sql.set_pilot_calls(connection, audit_id=audit_id, calls=allowed)
        await add_work(connection, audit_id, audit, work, lanes, 0)
    return True
