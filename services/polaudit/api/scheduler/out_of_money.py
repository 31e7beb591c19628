"""Stops an audit whose money covers no more work, and says what budget would finish it."""

import asyncpg

from polaudit.api.scheduler.planning import reassess
from polaudit.core.text import usd
from polaudit.runtime.database import Connection, Database
from polaudit.runtime.sql import sql


async def stop_for_money(database: Database, connection: Connection, audit: asyncpg.Record) -> None:
    """Stop an idle audit, given its row from the query `open_audits`."""
    plan = await reassess(database, audit["id"])
    needed_usd = plan.budget_to_finish_usd
    lanes = await sql.lane_progress(connection, audit_id=audit["id"])
    failing = [lane for lane in lanes if lane["error"] and not lane["usable"]]
    if sum(lane["cost_usd"] for lane in failing) > plan.spent_usd / 2:  # more money is no remedy
        worst, needed_usd = max(failing, key=lambda lane: lane["cost_usd"]), None
        reason = f"failed calls to {worst['model']} used up the money ({worst['error']})"
    else:
        reason = why_stopped(audit["budget_usd"], plan.spent_usd, needed_usd)
    await sql.stop_audit(connection, audit_id=audit["id"], reason=reason, needed_usd=needed_usd)


def why_stopped(budget_usd: float | None, spent_usd: float, needed_usd: float | None) -> str:
    """Word the stop. Money is set aside for whole sheets, so much may be left unspent."""
    if budget_usd is None:
        cause = "the next sheet would pass the top of its forecast, the limit with no budget_usd"
    else:
        verdict = "was reached" if spent_usd >= budget_usd / 2 else "is too small"
        rest = ", and the rest does not cover the next sheet" * (spent_usd < budget_usd)
        cause = f"the budget of {usd(budget_usd)} {verdict}: {usd(spent_usd)} is spent{rest}"
    return f"{cause} (a budget of {usd(needed_usd)} should finish it)" if needed_usd else cause
