"""What several services read and write about an audit."""

import asyncio
import json
from collections import OrderedDict
from datetime import datetime
from itertools import count
from typing import BinaryIO

from polaudit.audit.spec import ResolvedAudit
from polaudit.core.audit import Audit
from polaudit.runtime.database import Connection, Database
from polaudit.runtime.sql import sql

FILE_PART_BYTES = 1 << 20
REMEMBERED_AUDITS = 32


async def read_spec(database: Database, audit_id: str) -> Audit:
    """Read a submitted audit, without the items that are stored apart."""
    audit = await read_previous_spec(database, audit_id)
    assert audit is not None
    return audit


async def read_previous_spec(database: Database, audit_id: str) -> Audit | None:
    """Do as `read_spec`, or return None if the audit has not been submitted before."""
    spec = await sql.audit_spec(database, audit_id=audit_id)
    return ResolvedAudit.model_validate(json.loads(spec)) if spec else None


def detach_items(audit: Audit) -> tuple[str, list[str]]:
    """Split an audit, as JSON, into its spec and the items that are stored apart."""
    items: list[str] = []
    for kind in audit.kinds:
        fields, detached = kind.detach_items(audit)
        audit = audit.replace(**fields)
        items += map(json.dumps, detached)
    return json.dumps(audit.model_dump(mode="json")), items


async def with_items(
    database: Database, audit_id: str, audit: Audit, first: int = 0, limit: int | None = None
) -> Audit:
    """Put back into a spec all of the items that are stored apart, or a slice of them."""
    rows = await sql.detached_items(database, audit_id=audit_id, first=first, limit=limit)
    items = [json.loads(row[0]) for row in rows]
    for kind in audit.kinds:
        audit = audit.replace(**kind.attach_items(audit, items))
    return audit


async def read_whole_audit(database: Database, audit_id: str) -> Audit:
    """Read a submitted audit, with all its items."""
    return await with_items(database, audit_id, await read_spec(database, audit_id))


class Specs:
    """A cache of submitted audits, so that each is read once however many messages it has."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._known: OrderedDict[tuple[str, datetime], Audit] = OrderedDict()
        self._lock = asyncio.Lock()

    async def get(self, audit_id: str, submitted_at: datetime) -> Audit:
        """Return the spec of one submission."""
        key = (audit_id, submitted_at)
        async with self._lock:
            if key not in self._known:
                self._known[key] = await read_spec(self._database, audit_id)
            self._known.move_to_end(key)
            if len(self._known) > REMEMBERED_AUDITS:
                self._known.popitem(last=False)
            return self._known[key]


async def read_answers(database: Database, audit_id: str) -> dict[str, dict[str, str]]:
    """Read what people have answered in the browser, by step and then by question."""
    rows = await sql.grading_answers(database, audit_id=audit_id)
    return {step: json.loads(answers) for step, answers in rows}


async def put_file(connection: Connection, audit_id: str, path: str, content: BinaryIO) -> None:
    """Add or replace a file of the result folder. Call it inside a transaction."""
    await sql.delete_file(connection, audit_id=audit_id, path=path)
    for part in count():
        data = content.read(FILE_PART_BYTES)
        if part and not data:
            return
        await sql.insert_file_part(
            connection, audit_id=audit_id, path=path, part=part, content=data
        )
