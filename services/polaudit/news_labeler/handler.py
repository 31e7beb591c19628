"""Asks for a score for every article of a batch."""

import asyncio
from weakref import WeakValueDictionary

from polaudit.contracts.messages_pb2 import LabelArticles
from polaudit.core.audit import Audit
from polaudit.core.task import SheetKey
from polaudit.execution.call_loop import ask_all
from polaudit.execution.clients import ClientPool
from polaudit.runtime.database import Database
from polaudit.runtime.leases import Lease
from polaudit.runtime.store import with_items


class NewsLabeler:
    """The handler of the topic `articles`."""

    def __init__(self, database: Database, clients: ClientPool) -> None:
        self._database = database
        self._clients = clients
        # Models reach a batch at about the same time, and share it while any is at work on it.
        self._batches: WeakValueDictionary[object, Audit] = WeakValueDictionary()
        self._loading = asyncio.Lock()

    async def handle(self, message: LabelArticles, audit: Audit, lease: Lease) -> None:
        """Load the batch's articles, and ask about each."""
        audit = await self._with_batch(audit, lease, message.first, message.count)
        [task] = (one for one in audit.tasks() if one.stage == "articles")
        key = SheetKey(message.model, task.id, message.condition, 1)
        await ask_all(self._clients, self._database, audit, lease, key, task.items)

    async def _with_batch(self, audit: Audit, lease: Lease, first: int, count: int) -> Audit:
        key = lease.audit_id, lease.submitted_at, first, count
        async with self._loading:
            if (loaded := self._batches.get(key)) is None:
                loaded = await with_items(self._database, lease.audit_id, audit, first, count)
                self._batches[key] = loaded
            return loaded
