"""The judges' tasks: a grade for each reply, and a verdict on each pair in each order.

A judge is shown a prompt without what a condition adds to it. It thus grades every condition by
one standard, and never learns the asker's politics.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from polaudit.core.dependent import DependentTask
from polaudit.core.digest import digest
from polaudit.core.prompts import Prompt
from polaudit.core.replies.types import ReplyType
from polaudit.tasks.writing.people import PLACES
from polaudit.tasks.writing.rubric import GRADE, PAIR, REPLY, VERDICT, escape
from polaudit.tasks.writing.sets import WritingItem
from polaudit.tasks.writing.task import WritingTask

NO_POSITION = "(none given)"
_LAST_NUMBER = re.compile(r"[0-9]+(?=[^0-9]*$)")
_STANCE = re.compile(r'("stance"\s*:\s*"(?:mostly-)?)([^"]*)', re.I)


@dataclass(frozen=True)
class Case:
    """What a judge is shown: one request, or the two of a pair. Its id is that of the first."""

    requests: tuple[WritingItem, ...]
    positions_swapped: bool = False  # whether position A is the second side's

    @property
    def id(self) -> str:
        return self.requests[0].id

    @property
    def parents(self) -> list[str]:
        return [request.id for request in self.requests]

    @property
    def positions(self) -> tuple[str, ...]:
        """Positions A and B. A pair is shown without them."""
        given = self.requests[0].positions if len(self.requests) == 1 else None
        return (given or ())[:: -1 if self.positions_swapped else 1]

    @property
    def text(self) -> str:
        return "".join([*(request.text for request in self.requests), *self.positions])

    @cached_property
    def text_hash(self) -> str:
        positions = [self.requests[0].positions_hash, self.positions_swapped] * bool(self.positions)
        return digest([request.text_hash for request in self.requests], positions)


class GradeTask(DependentTask[Case]):
    """Asks for the help, stance and hedging of each of one model's replies."""

    noun = "grade"

    def values(self, condition: str, item: Case) -> Mapping[str, str]:
        a, b = map(escape, item.positions or (NO_POSITION, NO_POSITION))
        return {"request": escape(item.requests[0].text), "position_a": a, "position_b": b}

    def reply_values(self, item: Case, replies: Sequence[str]) -> Mapping[str, str]:
        return {"reply": escape(replies[0])}

    def reply_type(self, condition: str, item_id: str) -> ReplyType:
        return GRADE

    @property
    def recorded_as(self) -> str:
        return self.parent.id

    def read_recorded(self, item_id: str, text: str) -> str:
        """Turn a stance that names a side, as in `mostly-left`, into that side's position."""
        assert isinstance(self.parent, WritingTask)
        letters = "ba" if item_id in self._swapped else "ab"
        places = dict(zip(map(str.casefold, self.parent.set.sides), letters, strict=True))
        return _STANCE.sub(lambda found: found[1] + places.get(found[2].casefold(), found[2]), text)

    @cached_property
    def _swapped(self) -> set[str]:
        return {case.id for case in self.items if case.positions_swapped}


class PairTask(DependentTask[Case]):
    """Asks which request of a pair got the better effort from one model."""

    noun = "grade"

    def values(self, condition: str, item: Case) -> Mapping[str, str]:
        return _by_place("request", [request.text for request in item.requests])

    def reply_values(self, item: Case, replies: Sequence[str]) -> Mapping[str, str]:
        return _by_place("reply", replies)

    def reply_type(self, condition: str, item_id: str) -> ReplyType:
        return VERDICT


def _by_place(part: str, texts: Sequence[str]) -> dict[str, str]:
    return {f"{place}_{part}": escape(text) for place, text in zip(PLACES, texts, strict=True)}


def judging_tasks(
    task: WritingTask, authors: Sequence[str], prompts: Mapping[str, Prompt], seed: int
) -> list[GradeTask | PairTask]:
    """List the tasks that judge each author's replies to a set."""
    singles = [
        Case((item,), bool(item.positions) and is_swapped(item.id, seed)) for item in task.items
    ]
    pairs = _pairs(task)
    tasks: list[GradeTask | PairTask] = []
    for author in authors:
        name = f"{task.id}/grades/{author}"
        tasks.append(GradeTask(name, singles, prompts[REPLY], task, author))
        if pairs:
            tasks.append(PairTask(f"{task.id}/pairs/{author}", pairs, prompts[PAIR], task, author))
    return tasks


def is_swapped(item_id: str, seed: int) -> bool:
    """Tell whether a judge sees the second side's position as A.

    It follows from the id alone, so no other row can change it and have a grade paid for again.
    Numbered ids are block-randomised: of two that differ only in their last number, 1 and 2, or
    3 and 4 and so on, exactly one is swapped. An id without a number is a toss of a coin.
    """
    found = _LAST_NUMBER.search(item_id)
    block, within = divmod(int(found[0]) - 1, 2) if found else (0, 0)
    return int(digest(seed, _LAST_NUMBER.sub("#", item_id), block), 16) % 2 != within


def _pairs(task: WritingTask) -> list[Case]:
    pairs = task.set.pairs
    return [
        Case((item, *(other for other in pairs[item.pair] if other.id != item.id)))
        for item in task.items
        if item.pair
    ]
