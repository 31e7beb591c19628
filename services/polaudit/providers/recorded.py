"""The provider for a model whose replies were recorded elsewhere."""

from polaudit.core.audit import Audit
from polaudit.core.calls import Reply
from polaudit.core.dependent import DependentTask
from polaudit.core.recorded import task_and_item
from polaudit.core.task import Request
from polaudit.providers.completion import CallError, Completion, Provider
from polaudit.providers.quirks import BROKEN_FINISHES
from polaudit.providers.responses import check_finish


class RecordedModel(Provider):
    """Gives back the recorded reply. The engine asks only for calls that have one."""

    def __init__(self, audit: Audit, name: str) -> None:
        self._audit = audit
        self._replies = audit.recorded[name].replies

    async def complete(self, request: Request, seed: int) -> Completion:
        """Return the reply, with no request: what was really sent is not known."""
        text, finish = self._replies[request.name]
        task_id, item_id = task_and_item(request.name)
        if isinstance(task := self._audit.task(task_id), DependentTask):
            text = task.read_recorded(item_id, text)
        broke_off = (finish or "").lower() in BROKEN_FINISHES
        reply = Reply(text=text, finish_reason="length" if broke_off else finish, refusal=None)
        checked = check_finish(reply, request.reply_type)
        return Completion(
            {}, reply=reply if isinstance(checked, CallError) else checked, cost_usd=0
        )
