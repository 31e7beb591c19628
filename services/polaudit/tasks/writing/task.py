"""A writing set as a task."""

from collections.abc import Mapping

from polaudit.core.calls import USABLE
from polaudit.core.prompts import Prompt
from polaudit.core.replies.types import ReplyType, TextReply
from polaudit.core.task import Task
from polaudit.tasks.writing.sets import WritingItem, WritingSet


class WritingTask(Task[WritingItem]):
    """Sends each prompt as it is, and expects free text. The two of a pair stay together."""

    noun = "prompt"
    most_per_unit = 4
    # Asking again until a reply fits, or passes a filter, would hide what is being measured.
    final_statuses = (*USABLE, "truncated", "refused")
    keeps_text = True

    def __init__(self, written: WritingSet, prompts: Mapping[str, Prompt], runs: int) -> None:
        groups: dict[str | WritingItem, list[WritingItem]] = {}
        for item in written.items:
            groups.setdefault(item.pair or item, []).append(item)
        self._sizes = [len(group) for group in groups.values()]
        items = [item for group in groups.values() for item in group]
        super().__init__(written.id, items, prompts, runs)
        self.set = written
        self._reply_type = TextReply(public=written.own)

    def values(self, condition: str, item: WritingItem) -> Mapping[str, str]:
        return {"prompt": item.prompt}

    def reply_type(self, condition: str, item_id: str) -> ReplyType:
        return self._reply_type

    def spans(self) -> list[tuple[int, int]]:
        spans = [(0, 0)]
        for more in self._sizes:
            first, size = spans[-1]
            if size + more <= self.unit_size:
                spans[-1] = first, size + more
            else:
                spans.append((first + size, more))
        return spans
