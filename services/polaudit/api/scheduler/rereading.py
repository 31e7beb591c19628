"""Brings an audit's stored calls up to today's parser."""

import json
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from polaudit.core.audit import Audit
from polaudit.core.calls import Call
from polaudit.core.matching import Matcher
from polaudit.core.replies.types import PARSER_VERSION
from polaudit.core.secrets import without_secrets
from polaudit.providers.rereading import Rereader
from polaudit.runtime.database import Connection, Database
from polaudit.runtime.ledger import (
    INSERT_CALLS,
    Stored,
    call_columns,
    call_key,
    call_records,
    call_row,
)

_DELETE = """
delete from calls where (audit_id, model, task, condition, run, item, hash, attempt, failure) in (
    select $1, * from unnest(
        $2::text[], $3::text[], $4::text[], $5::int[], $6::text[], $7::text[], $8::int[],
        $9::text[]))
"""


@dataclass
class Readings:
    calls: dict[tuple[object, ...], Stored] = field(default_factory=dict)  # by `call_key`
    changed: int = 0  # in status or answer


async def read_anew(database: Database, audit_id: str, audit: Audit) -> Readings:
    """The calls that today's parser reads differently. It stores nothing, so a plan may ask."""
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
    """Replaces the calls of earlier parsers, in the transaction that `connection` is in."""
    async for batch in _reread(database, audit_id, audit):
        keys = zip(*(call_key(old) for old, _ in batch), strict=True)
        await connection.execute(_DELETE, audit_id, *keys)
        rows = [call_row(audit_id, new) for _, new in batch]
        await connection.execute(INSERT_CALLS, *call_columns(rows))


async def _reread(
    database: Database, audit_id: str, audit: Audit
) -> AsyncIterator[list[tuple[Call, Call]]]:
    """Batches of calls, as stored and as read today. One that asked something else is left."""
    rereader, models = Rereader(audit), {model.name for model in audit.models}
    matcher, matching = None, None
    async for records in call_records(database, audit_id, parser_below=PARSER_VERSION):
        batch = []
        for old in map(json.loads, records):
            key = old["model"], old["task"], old["condition"]
            if key[0] not in models or key[2] not in audit.prompts.get(key[1], ()):
                continue
            if matcher is None or key != matching:
                matcher, matching = Matcher(audit, *key), key
            if matcher.asks_the_same(old["item"], old["hash"]):
                new = rereader.read(old)
                new["request"] = without_secrets(old.get("request", {}))
                batch.append((old, new))
        if batch:
            yield batch
