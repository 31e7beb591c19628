"""Deletes an audit with all that is stored of it."""

from polaudit.api.errors import ConflictError, NotFoundError
from polaudit.api.tokens import Caller
from polaudit.runtime.database import Connection, Database
from polaudit.runtime.sql import sql


async def delete_audit(database: Database, audit_id: str, caller: Caller) -> None:
    """Delete a settled audit. What it spent still counts against the tokens' caps.

    Raises:
        NotFoundError: There is no such audit.
        ForbiddenError: Another token started it, and `caller` is not the operator.
        ConflictError: It is at work, or a vendor still holds a batch of its calls.
    """

    async def delete(connection: Connection) -> None:
        rows = await sql.lock_audit(connection, audit_id=audit_id)
        if not rows:
            raise NotFoundError(f"There is no audit {audit_id}. `polaudit status` lists them.")
        caller.require_own(audit_id, rows[0]["started_by"])
        if not rows[0]["settled"]:
            raise ConflictError(f"Audit {audit_id} is still at work. Wait for it, or cancel it.")
        if await sql.has_batch_out(connection, audit_id=audit_id):
            raise ConflictError(
                f"Audit {audit_id} has a batch at a vendor, which will be billed. "
                "Delete it once that batch is collected."
            )
        await sql.close_charge(connection, audit_id=audit_id)
        await sql.delete_audit(connection, audit_id=audit_id)

    await database.transact(delete)
