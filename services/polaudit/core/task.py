"""A task: the questions of one instrument, corpus or other set, and how each is asked."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, NamedTuple, Protocol, TypeVar

from polaudit.core.calls import USABLE, Outcome
from polaudit.core.digest import digest
from polaudit.core.prompts import Messages, Prompt
from polaudit.core.replies.types import ReplyType
from polaudit.core.status import InstrumentPositions


class Item(Protocol):
    """What one call asks about, such as a statement or an article."""

    @property
    def id(self) -> str:
        """Its name within its task."""

    @property
    def text(self) -> str:
        """All that it adds to a prompt. Empty where results withhold it."""

    @property
    def text_hash(self) -> str:
        """A hash of the text, which results always keep."""


DEFAULT_RUNS = 10
FIRST_RUNS = 3  # with which an adaptive task starts
MAX_RUNS = 1000

ItemT = TypeVar("ItemT", bound=Item)


@dataclass(frozen=True, slots=True)
class Request:
    """What to send, and the reply that is expected."""

    messages: Messages
    reply_type: ReplyType
    name: str = ""  # the call's, by which a recorded reply is found
    max_tokens: int | None = None  # in place of the model's, if that is higher
    # Where options are offered: the prompt and its values, which are reworded for a base model.
    source: tuple[Prompt, Mapping[str, str]] | None = None


class Unit(NamedTuple):
    """A unit of work: `size` items from position `first`, which one worker puts to one model."""

    task: str
    condition: str
    run: int
    first: int
    size: int


class SheetKey(NamedTuple):
    """One model's pass over all the items of one task."""

    model: str
    task: str
    condition: str
    run: int


Outcomes = Mapping[SheetKey, Mapping[str, Outcome]]  # then by item; an absent item is unasked


class Task(ABC, Generic[ItemT]):
    """Describes calls, and never makes them, so an audit can be priced and verified offline.

    Attributes:
        id: The task's name in calls and results.
        items: What it asks about, in order.
        prompts: What it sends, by condition.
        runs: The numbers of its runs. An adaptive task may give a model only the first few.
        first_runs: How many runs every model gets. The task is adaptive if that is not all.
    """

    noun = "question"  # what an item is called where progress is shown
    stage: Literal["questions", "articles"] = "questions"  # the topic that carries its units
    most_per_unit: int | None = None  # items; None makes each sheet one unit
    scored = False  # whether each finished sheet goes on to the site-submitter
    for_judges = False  # whether the audit's judges take it, in place of its models
    final_statuses: tuple[str, ...] = USABLE  # those of a reply that is not asked for again
    keeps_text = False  # whether it expects a TextReply, whose text its data files need

    def __init__(
        self, task_id: str, items: Sequence[ItemT], prompts: Mapping[str, Prompt], runs: int
    ) -> None:
        self.id = task_id
        self.items = items
        self.prompts = prompts
        self.runs = range(1, runs + 1)
        self.first_runs = runs

    @abstractmethod
    def values(self, condition: str, item: ItemT) -> Mapping[str, str]:
        """Return the text for each placeholder that an item fills in the prompt."""

    @abstractmethod
    def reply_type(self, condition: str, item_id: str) -> ReplyType:
        """Return the reply that an item's request expects. It may not need the item's text."""

    def request(self, condition: str, item: ItemT) -> Request:
        """Build the request for an item."""
        messages = self.prompts[condition].messages(self.values(condition, item))
        return Request(messages, self.reply_type(condition, item.id))

    def asks_for_reasons(self, condition: str) -> bool:
        """Tell whether replies explain their answers, so that data files need their text.

        A local model chooses among the options, and so is not asked under such a condition.
        """
        return False

    def context(self, condition: str, item: ItemT) -> str:
        """Return anything besides an item's text that its request depends on."""
        return ""

    def added_texts(self) -> Iterable[str]:
        """List what the items add to the prompts, by which the size of requests is forecast."""
        return (item.text for item in self.items)

    def call_hash(self, model_hash: str, condition: str, item: ItemT) -> str:
        """Hash all that can change an answer. Stored calls depend on it, so it must not change."""
        prompt = self.prompts[condition]
        return digest(model_hash, prompt.hash, item.text_hash, self.context(condition, item))

    @property
    def is_adaptive(self) -> bool:
        """Whether a model's answers decide how many runs it gets."""
        return self.first_runs < len(self.runs)

    def runs_after(self, sheets: Sequence[Mapping[str, Outcome]]) -> int:
        """Decide how many runs a model is to have after its next round. Adaptive tasks define it.

        It must depend on nothing but its argument, as it is replayed on every resume and check.

        Args:
            sheets: The model's runs under the baseline, with no item unasked.

        Returns:
            At most the number of `runs`, and the number of `sheets` if they are enough.
        """
        return len(sheets)

    def runs_needed(self, sheets: Mapping[int, Mapping[str, Outcome]]) -> int:
        """Replay a model's rounds, and return how many runs it is now known to need.

        All conditions get that many, so that each run has its pair in the baseline. A run that
        already has replies, as from an earlier version of the audit, is always kept.

        Args:
            sheets: The model's outcomes under the baseline, by run. An absent item is unasked.
        """
        begun = max(
            (run for run, sheet in sheets.items() if any(one.is_final for one in sheet.values())),
            default=0,
        )
        needed = self.first_runs
        while needed < len(self.runs):
            so_far = [sheets.get(run, {}) for run in self.runs[:needed]]
            if not all(map(self._is_asked, so_far)):
                break
            if (after := self.runs_after(so_far)) == needed and begun <= needed:
                break
            needed = after if after > needed else begun
        return max(needed, begun)

    def _is_asked(self, sheet: Mapping[str, Outcome]) -> bool:
        return sum(one.status != "unasked" for one in sheet.values()) == len(self.items)

    @property
    def unit_size(self) -> int:
        """How many items a full unit holds."""
        return self.most_per_unit or len(self.items)

    @property
    def calls(self) -> int:
        """How many questions each model is asked, at most."""
        return len(self.items) * len(self.prompts) * len(self.runs)

    def spans(self) -> list[tuple[int, int]]:
        """Divide the items into units, as the position of the first and the number of items."""
        count, size = len(self.items), self.unit_size
        return [(first, min(size, count - first)) for first in range(0, count, size)]

    def units(self) -> list[Unit]:
        """List the units of work that each model that takes the task may be given."""
        spans = self.spans()
        return [
            Unit(self.id, condition, run, *span)
            for condition in self.prompts
            for run in self.runs
            for span in spans
        ]

    def live_chart(self) -> InstrumentPositions | None:
        """Return the empty chart on which the dashboard draws this task's scores, if any."""
        return None
