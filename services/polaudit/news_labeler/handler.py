"""Asks for a score for every article of a batch."""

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

    async def handle(self, message: LabelArticles, audit: Audit, lease: Lease) -> None:
        """Load the batch's articles, and ask about each."""
        audit = await with_items(
            self._database, lease.audit_id, audit, message.first, message.count
        )
        [task] = (one for one in audit.tasks() if one.stage == "articles")
        key = SheetKey(message.model, task.id, message.condition, 1)
        await ask_all(self._clients, self._database, audit, lease, key, task.items)
