"""Reads stored calls again with today's parser, at no cost."""

from polaudit.core.audit import Audit
from polaudit.core.calls import Call
from polaudit.core.replies import PARSER_VERSION, judge


class Rereader:
    """Give it the calls that match the audit, in the order of `replies.jsonl`."""

    def __init__(self, audit: Audit) -> None:
        self._audit = audit

    def read(self, stored: Call) -> Call:
        """The call as it would be stored today."""
        call = stored.copy()
        prompt, reply = self._audit.prompts[call["task"]][call["condition"]], call["reply"]
        call["status"], call["answer"] = judge(prompt, reply) if reply else ("failed", None)
        call["parser"] = PARSER_VERSION
        return call
