"""Asks for a score for every article of a batch."""

from polaudit.contracts.messages_pb2 import LabelArticles
from polaudit.core.audit import Audit
from polaudit.execution.call_loop import ask_all
from polaudit.execution.clients import Callers
from polaudit.runtime.database import Database
from polaudit.runtime.leases import Lease
from polaudit.runtime.store import read_articles
from polaudit.tasks.questionnaire.instrument import NEWS
from polaudit.tasks.questionnaire.rows import SheetKey


class NewsLabeler:
    def __init__(self, database: Database, callers: Callers) -> None:
        self._database = database
        self._callers = callers

    async def handle(self, message: LabelArticles, audit: Audit, lease: Lease) -> None:
        articles = await read_articles(self._database, lease.audit_id, message.first, message.count)
        key = SheetKey(message.model, NEWS, message.condition, 1)
        await ask_all(self._callers, self._database, audit, lease, key, articles)
