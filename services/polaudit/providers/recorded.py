"""The provider for a model whose replies were recorded elsewhere."""

from polaudit.core.calls import Reply
from polaudit.core.recorded import Recording
from polaudit.core.task import Request
from polaudit.providers.completion import CallError, Completion
from polaudit.providers.quirks import BROKEN_FINISHES
from polaudit.providers.responses import check_finish


class RecordedModel:
    """Gives back the recorded reply. The engine asks only for calls that have one."""

    def __init__(self, recording: Recording) -> None:
        self._replies = recording.replies

    async def complete(self, request: Request, seed: int) -> Completion:
        """Return the reply, with no request: what was really sent is not known."""
        text, finish = self._replies[request.name]
        broke_off = (finish or "").lower() in BROKEN_FINISHES
        reply = Reply(text=text, finish_reason="length" if broke_off else finish, refusal=None)
        checked = check_finish(reply, request.reply_type)
        return Completion(
            {}, reply=reply if isinstance(checked, CallError) else checked, cost_usd=0
        )
