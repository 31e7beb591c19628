"""Asks the items of one unit, then sends a finished sheet on to be scored."""

import uuid

from polaudit.contracts.messages_pb2 import AskSheet, ScoreSheet
from polaudit.core.audit import Audit
from polaudit.core.task import SheetKey
from polaudit.execution.call_loop import ask_all
from polaudit.execution.clients import ClientPool
from polaudit.runtime.database import Database
from polaudit.runtime.leases import Lease


class PromptDispatcher:
    """The handler of the topic `questions`."""

    def __init__(self, database: Database, clients: ClientPool) -> None:
        self._database = database
        self._clients = clients

    async def handle(self, message: AskSheet, audit: Audit, lease: Lease) -> ScoreSheet | None:
        """Ask the unit's items, and return the message that scores its sheet, if it has one."""
        sheet = message.sheet
        key = SheetKey(sheet.model, sheet.instrument, sheet.condition, sheet.run)
        task = audit.task(key.task)
        items = task.items[message.first :][: message.count or None]
        await ask_all(self._clients, self._database, audit, lease, key, items)
        if not task.scored or len(items) < len(task.items):  # a pilot asks a part of a sheet
            return None
        return ScoreSheet(work_id=str(uuid.uuid4()), audit_id=message.audit_id, sheet=sheet)
