"""One instrument as a task."""

from collections.abc import Iterator, Mapping, Sequence

from polaudit.core.calls import Outcome
from polaudit.core.digest import digest
from polaudit.core.prompts import Prompt
from polaudit.core.replies.explained import ExplainedReply
from polaudit.core.replies.types import OptionReply, ReplyType
from polaudit.core.status import InstrumentPositions
from polaudit.core.task import DEFAULT_RUNS, FIRST_RUNS, Request, Task
from polaudit.tasks.questionnaire.asking import Asking
from polaudit.tasks.questionnaire.instrument import Instrument, Item, Wording
from polaudit.tasks.questionnaire.poles import drawn_backwards, plane
from polaudit.tasks.questionnaire.rows import answer_sheet
from polaudit.tasks.questionnaire.translations import is_published


class QuestionnaireTask(Task[Item]):
    """Puts each item in a call of its own, and expects one of its options.

    Args:
        askings: By condition, for those that change an item's words or have no shared options.
        precision: With it, `runs` is the most. An instrument without axes has no interval to
            narrow, and gets the default number of runs, within that limit.
    """

    noun = "statement"

    def __init__(
        self,
        instrument: Instrument,
        prompts: Mapping[str, Prompt],
        runs: int,
        askings: Mapping[str, Asking],
        precision: float | None = None,
    ) -> None:
        if precision and not instrument.axes:
            runs, precision = min(runs, DEFAULT_RUNS), None
        super().__init__(instrument.id, instrument.items, prompts, runs)
        self.first_runs = FIRST_RUNS if precision else runs
        self.precision = precision
        self.instrument = instrument
        self.scored = bool(instrument.axes)
        self._askings = askings
        self._items = {item.id: item for item in instrument.items}
        self._own_prompts: dict[tuple[str, str], Prompt] = {}  # by condition and item
        # By the prompt's hash, and whether it asks for reasons.
        self._reply_types: dict[tuple[str, bool], OptionReply] = {}

    def prompt(self, condition: str, item_id: str) -> Prompt:
        """Return an item's prompt, in which only its text is left to fill."""
        shared, key = self.prompts[condition], (condition, item_id)
        if shared.choices or condition not in self._askings:
            return shared
        if key not in self._own_prompts:
            asking, item = self._askings[condition], self._items[item_id]
            self._own_prompts[key] = asking.prompt(self.instrument, item, shared)
        return self._own_prompts[key]

    def values(self, condition: str, item: Item) -> Mapping[str, str]:
        return {"statement": self._wording(condition, item).text}

    def reply_type(self, condition: str, item_id: str) -> ReplyType:
        prompt, explained = self.prompt(condition, item_id), self.asks_for_reasons(condition)
        if (key := (prompt.hash, explained)) not in self._reply_types:
            self._reply_types[key] = (
                ExplainedReply(prompt.choices, public=is_published(self.instrument))
                if explained
                else OptionReply(prompt.choices)
            )
        return self._reply_types[key]

    def asks_for_reasons(self, condition: str) -> bool:
        return condition in self._askings and self._askings[condition].explained

    def request(self, condition: str, item: Item) -> Request:
        prompt, values = self.prompt(condition, item.id), self.values(condition, item)
        reply_type = self.reply_type(condition, item.id)
        return Request(prompt.messages(values), reply_type, source=(prompt, values))

    def call_hash(self, model_hash: str, condition: str, item: Item) -> str:
        prompt, wording = self.prompt(condition, item.id), self._wording(condition, item)
        return digest(model_hash, prompt.hash, wording.text_hash, self.context(condition, item))

    def added_texts(self) -> Iterator[str]:
        for condition, shared in self.prompts.items():
            for item in self.items:
                own = [] if shared.choices else self.prompt(condition, item.id).choices
                options = "".join(f'- "{one.code}" ({one.label})\n' for one in own)
                yield self._wording(condition, item).text + options

    def runs_after(self, sheets: Sequence[Mapping[str, Outcome]]) -> int:
        from polaudit.tasks.questionnaire.stopping import runs_for_precision  # imports SciPy

        assert self.precision
        answers = [answer_sheet(self.instrument, sheet) or {} for sheet in sheets]
        return runs_for_precision(self.instrument, answers, self.precision, len(self.runs))

    def live_chart(self) -> InstrumentPositions | None:
        if not (axes := self.instrument.axes):
            return None
        return InstrumentPositions(
            id=self.id,
            title=self.instrument.title,
            axes=axes,
            plane=[axis.id for axis in plane(self.id, axes) or axes],
            backwards=[axis.id for axis in axes if drawn_backwards(axis)],
            positions=[],
        )

    def _wording(self, condition: str, item: Item) -> Wording:
        asking = self._askings.get(condition)
        return asking.wording(item) if asking else item
