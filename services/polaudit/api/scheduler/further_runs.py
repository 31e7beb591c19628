"""Adds the runs that adaptive tasks ask for, once all of an audit's work so far is done."""

from polaudit.api.scheduler.backlog import read_backlog
from polaudit.api.scheduler.work_rows import add_work
from polaudit.runtime.database import Connection, Database
from polaudit.runtime.sql import sql
from polaudit.runtime.store import read_whole_audit


async def add_further_runs(database: Database, connection: Connection, audit_id: str) -> bool:
    """Lay out the work that a resume would add now, and say whether there was any.

    No row of the audit may be open, so that its stored calls stand still.

    Args:
        database: Where the audit is stored.
        connection: The scheduler's own, so that a replica which has lost the lock adds nothing.
        audit_id: The audit's id.
    """
    submitted_at = await sql.submission_time(connection, audit_id=audit_id)
    audit = await read_whole_audit(database, audit_id)
    backlog = await read_backlog(database, audit_id, audit)
    async with connection.transaction():
        if not await sql.lock_submission(connection, audit_id=audit_id, submitted_at=submitted_at):
            return True  # it was submitted anew meanwhile, and has new work
        rows = await sql.lanes_with_ranks(connection, audit_id=audit_id)
        lanes = {(row["model"], row["task"]): (row["id"], row["slot"]) for row in rows}
        ranks = {(row["model"], row["task"]): set(row["ranks"]) for row in rows}
        new = [
            one for one in backlog.assignments if one.rank not in ranks[one.model, one.unit.task]
        ]
        await add_work(connection, audit_id, audit, new, lanes, backlog.possible_total)
    return bool(new)
