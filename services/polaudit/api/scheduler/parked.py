"""The scheduler's part in batches: it wakes the rows that waited for them."""

import asyncpg

from polaudit.runtime.database import Connection
from polaudit.runtime.sql import sql

WOKEN_AT_ONCE = 200


async def awaits_batches(connection: Connection, audit: asyncpg.Record, *, idle: bool) -> bool:
    """Wake an audit's parked rows, and say whether batches keep it from ending.

    Args:
        connection: The scheduler's.
        audit: Its row from the query `open_audits`.
        idle: Whether it has no open work, and was given none this round. Its queued requests are
            then sent.
    """
    if not audit["has_batches"] or audit["results"]:
        return False
    await sql.drop_stopped_requests(connection, audit_id=audit["id"])
    await sql.wake_parked(connection, audit_id=audit["id"], at_once=WOKEN_AT_ONCE)
    return bool(await sql.note_awaiting(connection, audit_id=audit["id"], idle=idle))


async def book_batches(connection: Connection, audit_id: str) -> None:
    """Before results are built, book the results that no row of work has counted."""
    async with connection.transaction():
        await sql.close_requests(connection, audit_id=audit_id)
        await sql.book_earlier_calls(connection, audit_id=audit_id)
