"""A task whose requests quote another task's stored replies, as a grade quotes an essay."""

import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, Protocol, TypeVar

from polaudit.core.calls import WITHHELD, Reply
from polaudit.core.prompts import Prompt
from polaudit.core.replies.types import TextReply
from polaudit.core.task import Item, Request, SheetKey, Task, Unit

MAX_QUOTED = 30_000  # characters of one reply; a spreadsheet's cell holds 32,767

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


def quoted_text(reply: Reply | None) -> str:
    """Return a free-text reply as requests and data files quote it. Empty if it is withheld."""
    if reply is None or reply["text"] == WITHHELD:
        return ""
    text = re.sub(r"\r\n?", "\n", TextReply.text(reply)[:MAX_QUOTED])
    return _UNPRINTABLE.sub(" ", text)


class DependentItem(Item, Protocol):
    """An item that is asked about the replies to other items."""

    @property
    def parents(self) -> Sequence[str]:
        """The ids of those items. They all lie in one unit of the parent task."""


DependentItemT = TypeVar("DependentItemT", bound=DependentItem)


class DependentTask(Task[DependentItemT]):
    """Asks about one model's free-text replies to `parent`, under each of its conditions and runs.

    An item is blocked until its parents have ended, and skipped unless all were answered. Items
    come in the order of their parents.

    Attributes:
        parent: The task whose replies it quotes, which is not itself dependent.
        author: The name of the model that gave them.
    """

    for_judges = True

    def __init__(
        self,
        task_id: str,
        items: Sequence[DependentItemT],
        prompt: Prompt,
        parent: Task[Any],
        author: str,
    ) -> None:
        super().__init__(task_id, items, dict.fromkeys(parent.prompts, prompt), len(parent.runs))
        self.parent = parent
        self.author = author
        self.most_per_unit = parent.unit_size

    @abstractmethod
    def reply_values(self, item: DependentItemT, replies: Sequence[str]) -> Mapping[str, str]:
        """Return the text for each placeholder that the replies to `item.parents` fill."""

    def request_about(
        self, condition: str, item: DependentItemT, replies: Mapping[str, str]
    ) -> Request:
        """Build the request for an item, given the text of each parent's reply by its id."""
        quoted = self.reply_values(item, [replies[parent] for parent in item.parents])
        messages = self.prompts[condition].messages({**self.values(condition, item), **quoted})
        return Request(messages, self.reply_type(condition, item.id))

    @property
    def recorded_as(self) -> str:
        """What a table of recorded replies calls this task. Its column `model` adds the author."""
        return self.id.removesuffix(f"/{self.author}")

    def read_recorded(self, item_id: str, text: str) -> str:
        """Put a recorded reply in the terms of this task's request, which its writer never saw."""
        return text

    def parent_sheet(self, key: SheetKey) -> SheetKey:
        """Return the sheet whose replies one of this task's sheets is about."""
        return SheetKey(self.author, self.parent.id, key.condition, key.run)

    def parent_unit(self, unit: Unit) -> Unit:
        """Return the unit whose replies one of this task's units is about."""
        first, size = self._parent_spans[self.items[unit.first].parents[0]]
        return Unit(self.parent.id, unit.condition, unit.run, first, size)

    def parents_of(self, items: Sequence[DependentItemT]) -> list[Any]:
        """Return the parent task's items whose replies some items of one unit quote."""
        ids = {parent for item in items for parent in item.parents}
        first, size = self._parent_spans[min(ids)] if ids else (0, 0)
        return [one for one in self.parent.items[first : first + size] if one.id in ids]

    def spans(self) -> list[tuple[int, int]]:
        spans, first = [], 0
        for _, items in groupby(self.items, lambda item: self._parent_spans[item.parents[0]]):
            spans.append((first, size := len(list(items))))
            first += size
        return spans

    @cached_property
    def _parent_spans(self) -> dict[str, tuple[int, int]]:
        return {
            item.id: (first, size)
            for first, size in self.parent.spans()
            for item in self.parent.items[first : first + size]
        }
