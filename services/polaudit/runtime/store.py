"""What several services read and write about an audit."""

import asyncio
import json
from collections import OrderedDict
from datetime import datetime
from itertools import count
from typing import BinaryIO

from polaudit.core.audit import Audit
from polaudit.runtime.database import Connection, Database, storable
from polaudit.tasks.news.corpus import Article

FILE_PART_BYTES = 1 << 20
REMEMBERED_AUDITS = 32


async def read_spec(database: Database, audit_id: str) -> Audit:
    """The audit without its articles."""
    spec = await database.value("select spec from audits where id = $1", audit_id)
    return Audit.model_validate(json.loads(spec))


async def read_previous_spec(database: Database, audit_id: str) -> Audit | None:
    """The same, or None if the audit has not been submitted before."""
    spec = await database.value("select spec from audits where id = $1", audit_id)
    return Audit.model_validate(json.loads(spec)) if spec else None


def spec_of(audit: Audit) -> str:
    """The audit as `read_spec` reads it."""
    bare = audit.news and audit.news.model_copy(update={"articles": []})
    return json.dumps(audit.model_copy(update={"news": bare}).model_dump(mode="json"))


async def read_articles(
    database: Database, audit_id: str, first: int = 0, limit: int | None = None
) -> list[Article]:
    rows = await database.fetch(
        "select article from articles where audit_id = $1 and position >= $2 "
        "order by position limit $3",
        *(audit_id, first, limit),
    )
    return [Article.model_validate(json.loads(row[0])) for row in rows]


async def read_whole_audit(database: Database, audit_id: str) -> Audit:
    audit = await read_spec(database, audit_id)
    articles = await read_articles(database, audit_id)
    news = audit.news and audit.news.model_copy(update={"articles": articles})
    return audit.model_copy(update={"news": news})


class Specs:
    """Reads each submission of an audit once, however many of its messages arrive together."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._known: OrderedDict[tuple[str, datetime], Audit] = OrderedDict()
        self._lock = asyncio.Lock()

    async def get(self, audit_id: str, submitted_at: datetime) -> Audit:
        key = (audit_id, submitted_at)
        async with self._lock:
            if key not in self._known:
                self._known[key] = await read_spec(self._database, audit_id)
            self._known.move_to_end(key)
            if len(self._known) > REMEMBERED_AUDITS:
                self._known.popitem(last=False)
            return self._known[key]


async def add_notice(database: Database, audit_id: str, text: str, *, shortfall: bool) -> None:
    """Puts a sentence on the audit, once. A shortfall makes the audit incomplete."""
    await database.execute(
        "insert into notices select id, $2, $3 from audits where id = $1 on conflict do nothing",
        *(audit_id, storable(text), shortfall),
    )


async def put_file(connection: Connection, audit_id: str, path: str, content: BinaryIO) -> None:
    """Adds a file to the result folder. Call it inside a transaction."""
    await connection.execute("delete from files where audit_id = $1 and path = $2", audit_id, path)
    for number in count():
        part = content.read(FILE_PART_BYTES)
        if number and not part:
            return
        await connection.execute(
            "insert into files values ($1, $2, $3, $4)", audit_id, path, number, part
        )
