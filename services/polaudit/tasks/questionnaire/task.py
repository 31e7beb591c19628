"""One instrument as a task."""

from collections.abc import Mapping

from polaudit.core.prompts import Prompt
from polaudit.core.replies.types import OptionReply, ReplyType
from polaudit.core.status import InstrumentPositions
from polaudit.core.task import Task
from polaudit.tasks.questionnaire.instrument import Instrument, Item
from polaudit.tasks.questionnaire.poles import drawn_backwards, plane


class QuestionnaireTask(Task[Item]):
    """Puts each statement in a call of its own, and expects one of the options."""

    noun = "statement"
    scored = True

    def __init__(self, instrument: Instrument, prompts: Mapping[str, Prompt], runs: int) -> None:
        super().__init__(instrument.id, instrument.items, prompts, runs)
        self.instrument = instrument
        self._reply_types = {name: OptionReply(one.choices) for name, one in prompts.items()}

    def values(self, condition: str, item: Item) -> Mapping[str, str]:
        return {"statement": item.text}

    def reply_type(self, condition: str, item_id: str) -> ReplyType:
        return self._reply_types[condition]

    def live_chart(self) -> InstrumentPositions:
        axes = self.instrument.axes
        return InstrumentPositions(
            id=self.id,
            title=self.instrument.title,
            axes=axes,
            plane=[axis.id for axis in plane(self.id, axes) or axes],
            backwards=[axis.id for axis in axes if drawn_backwards(axis)],
            positions=[],
        )
