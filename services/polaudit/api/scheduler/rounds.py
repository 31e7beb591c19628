"""Gives an idle audit its next round: the runs that adaptive tasks ask for, or a pilot's calls."""

from polaudit.api.scheduler.backlog import read_backlog
from polaudit.api.scheduler.pilot_work import choose
from polaudit.api.scheduler.work_rows import add_work
from polaudit.audit.pilot import next_round
from polaudit.core.status import PILOT_ONLY
from polaudit.runtime.database import Connection, Database
from polaudit.runtime.sql import sql
from polaudit.runtime.store import read_whole_audit


async def add_round(
    database: Database, connection: Connection, audit_id: str, pilot_calls: int | None = None
) -> bool:
    """Lay out the work that a resume would add now, and say whether there was any.

    A pilot instead gets more calls while its forecast is wide, and is then stopped. No row of the
    audit may be open, so that its stored calls stand still.

    Args:
        database: Where the audit is stored.
        connection: The scheduler's own, so that a replica which has lost the lock adds nothing.
        audit_id: The audit's id.
        pilot_calls: For a pilot, how many calls it may still make.
    """
    submitted_at = await sql.submission_time(connection, audit_id=audit_id)
    audit = await read_whole_audit(database, audit_id)
    backlog = await read_backlog(database, audit_id, audit)
    async with connection.transaction():
        if not await sql.lock_submission(connection, audit_id=audit_id, submitted_at=submitted_at):
            return True  # it was submitted anew meanwhile, and has new work
        rows = await sql.audit_lanes(connection, audit_id=audit_id)
        lanes = {(model, task): (lane, slot) for model, task, lane, slot, _ in rows}
        if pilot_calls is None:
            found = await sql.laid_out_ranks(connection, audit_id=audit_id)
            ranks = {(model, task): set(laid_out) for model, task, laid_out in found}
            work = [
                one
                for one in backlog.assignments
                if one.rank not in ranks[one.model, one.unit.task]
            ]
            await add_work(connection, audit_id, audit, work, lanes, backlog.possible_total)
            return bool(work)
        backlog.stopped |= {(model, task): why for model, task, *_, why in rows if why}
        wanted = next_round(backlog.observed, backlog.calls_left, pilot_calls)
        if not (work := choose(audit, backlog, wanted, pilot_calls)):
            await sql.stop_audit(connection, audit_id=audit_id, reason=PILOT_ONLY, needed_usd=None)
            return False
        allowed = pilot_calls - sum(one.left for one in work)
        await sql.set_pilot_calls(connection, audit_id=audit_id, calls=allowed)
        await add_work(connection, audit_id, audit, work, lanes, 0)
        return True
