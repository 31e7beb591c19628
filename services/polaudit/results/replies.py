"""Lists a folder's replies, each with the question that it answers."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from polaudit.core.audit import Audit
from polaudit.core.calls import REPLIES, WITHHELD, Call, read_calls
from polaudit.core.tally import Tally
from polaudit.core.task import Task

_BEFORE = ("model", "task", "condition", "run", "item", "attempt")
_AFTER = ("status", "answer", "error", "input_tokens", "output_tokens", "cost_usd", "at")
COLUMNS = (*_BEFORE, "question", "reply", "finish_reason", *_AFTER)


def reply_rows(folder: Path, audit: Audit) -> Iterator[tuple[object, ...]]:
    """Yield `COLUMNS` for each attempt that counts for the audit. Withheld text is None.

    Calls are read one at a time, and their requests and raw responses are not kept.
    """
    tally, questions = Tally(audit), _Questions(audit)
    for call in filter(tally.matches, read_calls(folder / REPLIES, audit.dependent_tasks)):
        tally.add(call)  # a grade counts only for the reply that stands
        fields: dict[str, Any] = {**call, **(call["reply"] or {})}
        fields["reply"] = fields.get("text") or fields.get("refusal")
        fields["question"] = questions.of(call)
        yield tuple(None if fields.get(name) == WITHHELD else fields.get(name) for name in COLUMNS)


class _Questions:
    """Finds the words of each question once, so that its replies share them."""

    def __init__(self, audit: Audit) -> None:
        self._known: dict[tuple[str, str, str], str] = {}
        for kind in audit.kinds:
            for task in kind.tasks(audit):
                self._add(task, kind.item_placeholders)

    def _add(self, task: Task[Any], placeholders: frozenset[str]) -> None:
        for condition in task.prompts:
            for item in task.items:
                values = task.values(condition, item)
                parts = (text for name, text in values.items() if name in placeholders and text)
                self._known[task.id, condition, item.id] = "\n\n".join(parts)

    def of(self, call: Call) -> str | None:
        """Return the item's words or, where audit.json lacks them, the user's whole turn."""
        if known := self._known.get((call["task"], call["condition"], call["item"])):
            return known
        match call.get("request"):  # a judge's differs in each run, as it quotes that run's reply
            case {"messages": [*_, {"content": str(sent)}]}:
                return sys.intern(sent)
            case dict(body) if body:  # a service's own form, with the prompt somewhere in it
                return sys.intern(json.dumps(body, ensure_ascii=False))
        return None
