"""Brings an audit's stored calls up to today's parser."""

import json
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from polaudit.core.audit import Audit
from polaudit.core.calls import Call
from polaudit.core.matching import AuditMatcher
from polaudit.core.replies.types import PARSER_VERSION
from polaudit.core.secrets import without_secrets
from polaudit.providers.rereading import Rereader
from polaudit.runtime.database import Connection, Database
from polaudit.runtime.ledger import Stored, call_key, call_records, call_row
from polaudit.runtime.sql import sql


@dataclass
class Readings:
    """The stored calls that today's parser reads differently, as it reads them."""

    calls: dict[tuple[object, ...], Stored] = field(default_factory=dict)  # by `call_key`
    changed: int = 0  # in status or answer


async def read_anew(database: Database, audit_id: str, audit: Audit) -> Readings:
    """Read the calls of earlier parsers again, and store nothing."""
    readings = Readings()
    async for batch in _reread(database, audit_id, audit):
        for old, new in batch:
            if Stored.of(old) != Stored.of(new):
                readings.calls[call_key(old)] = Stored.of(new)
            readings.changed += (old["status"], old["answer"]) != (new["status"], new["answer"])
    return readings


async def store_anew(
    database: Database, connection: Connection, audit_id: str, audit: Audit
) -> None:
    """Replace the calls of earlier parsers, in the transaction that `connection` is in."""
    async for batch in _reread(database, audit_id, audit):
        await sql.delete_calls(connection, calls=[call_row(audit_id, old) for old, _ in batch])
        await sql.insert_calls(connection, calls=[call_row(audit_id, new) for _, new in batch])


async def _reread(
    database: Database, audit_id: str, audit: Audit
) -> AsyncIterator[list[tuple[Call, Call]]]:
    """Yield batches of calls, as stored and as read today. Skip those that asked something else."""
    rereader, matchers = Rereader(audit), AuditMatcher(audit, cache_size=1)  # calls come sorted
    async for records in call_records(database, audit_id, parser_below=PARSER_VERSION):
        batch = []
        for old in map(json.loads, records):
            matcher = matchers.for_condition(
                old["model"], old["task"], old["condition"], old["run"]
            )
            if matcher and matcher.asks_the_same(old["item"], old["hash"]):
                new = rereader.read(old)
                new["request"] = without_secrets(old.get("request", {}))
                batch.append((old, new))
        if batch:
            yield batch
