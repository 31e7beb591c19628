"""Keeps a result folder's open batches in a file, so that its `.state` is safe to delete."""

from pathlib import Path

import asyncpg

from polaudit.core.errors import InputError
from polaudit.core.files import replacing
from polaudit.runtime.database import Database
from polaudit.runtime.sql import sql

BATCHES = "batches.jsonl"


async def save_batches(database: Database, audit_id: str, folder: Path) -> None:
    """Write a line for each open batch, or remove the file if there is none."""
    batches = await sql.open_batch_ids(database, audit_id=audit_id)
    if not batches:
        (folder / BATCHES).unlink(missing_ok=True)
        return
    with replacing(folder / BATCHES) as file:
        for [batch_id] in batches:
            file.write(f"{await sql.dump_batch(database, id=batch_id)}\n".encode())


async def restore_batches(database: Database, audit_id: str, folder: Path) -> None:
    """Load the batches that the database does not know.

    Raises:
        InputError: The file is damaged.
    """
    if not (path := folder / BATCHES).exists():
        return
    try:
        with path.open(encoding="utf-8") as lines:
            for line in filter(str.strip, lines):
                await sql.restore_batch(database, audit_id=audit_id, line=line)
    except (UnicodeError, asyncpg.DataError, asyncpg.IntegrityConstraintViolationError) as error:
        raise InputError(
            f"{path}: damaged. Restore it from a copy. If you delete it, and {folder / '.state'} "
            "is gone too, the batches that it names are paid for again."
        ) from error
