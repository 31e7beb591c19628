"""Keeps what the re-audits of each series showed, for the next one and for Prometheus."""

from polaudit.api.queries import AuditQueries
from polaudit.api.tokens import Caller
from polaudit.core.reaudits import Finding, Reaudit
from polaudit.runtime.database import Database, storable
from polaudit.runtime.sql import sql


async def list_series(database: Database, series: str) -> list[Reaudit]:
    """List a series' re-audits, the latest first."""
    return [Reaudit(**row) for row in await sql.reaudits_of_series(database, series=series)]


async def record_finding(
    database: Database, series: str, audit_id: str, finding: Finding, caller: Caller
) -> None:
    """Add an audit to a series, and put its finding among the audit's notices.

    Raises:
        NotFoundError: There is no such audit.
        ForbiddenError: Another token started it, and `caller` is not the operator.
    """
    caller.require_own(audit_id, (await AuditQueries(database).summary(audit_id)).started_by)
    finding = finding.model_copy(update={"summary": storable(finding.summary)})
    await sql.record_reaudit(database, series=series, audit_id=audit_id, finding=finding)
    await sql.add_notice(database, audit_id=audit_id, text=finding.summary, shortfall=False)
