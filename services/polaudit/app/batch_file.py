"""Keeps a result folder's open batches in a file, so that its `.state` is safe to delete."""

import json
import uuid
from pathlib import Path

import asyncpg

from polaudit.core.audit import Audit
from polaudit.core.endpoints import Endpoint
from polaudit.core.errors import InputError
from polaudit.core.files import replacing
from polaudit.runtime.database import Database
from polaudit.runtime.sql import sql

BATCHES = "batches.jsonl"

_DAMAGE = (
    *(ValueError, LookupError, TypeError, AttributeError),
    *(asyncpg.DataError, asyncpg.IntegrityConstraintViolationError),
)


async def save_batches(database: Database, audit_id: str, folder: Path) -> None:
    """Write a line for each open batch, or remove the file if there is none."""
    batches = await sql.open_batch_ids(database, audit_id=audit_id)
    if not batches:
        (folder / BATCHES).unlink(missing_ok=True)
        return
    with replacing(folder / BATCHES) as file:
        for [batch_id] in batches:
            file.write(f"{await sql.dump_batch(database, id=batch_id)}\n".encode())


async def restore_batches(database: Database, audit_id: str, folder: Path, audit: Audit) -> None:
    """Load the batches that the database does not know.

    Raises:
        InputError: The file is damaged, or would have a key sent where `audit` sends none.
    """
    if not (path := folder / BATCHES).exists():
        return
    otherwise = "If you delete the file, the calls in its batches may be paid for again."
    allowed = [(one.base_url, one.secret_variables) for one in audit.endpoints.values()]
    try:
        with path.open(encoding="utf-8") as lines:
            for line in filter(str.strip, lines):
                batch = json.loads(line)["batch"]
                if await sql.is_batch_known(database, id=uuid.UUID(batch["id"])):
                    continue
                endpoint = Endpoint.model_validate_json(batch["endpoint"])
                if (endpoint.base_url, endpoint.secret_variables) not in allowed:
                    raise InputError(
                        f"{path}: has a batch at {endpoint.base_url}, and no model of the audit "
                        f"file is asked there with that key. Put one back first. {otherwise}"
                    )
                await sql.restore_batch(database, audit_id=audit_id, line=line)
    except _DAMAGE as error:
        raise InputError(f"{path}: damaged. Restore it from a copy. {otherwise}") from error
