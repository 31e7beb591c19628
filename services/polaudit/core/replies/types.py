"""The replies that a request can expect. Reading never guesses: a doubtful reply is no answer."""

import itertools
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence

from polaudit.core.calls import Reply, Status
from polaudit.core.digest import digest
from polaudit.core.prompts import Choice
from polaudit.core.replies.answer_sets import AnswerSet, JsonObjects, OptionCodes, ScoreSteps
from polaudit.core.replies.answers import ValueReader, only_answer
from polaudit.core.replies.markup import plain
from polaudit.core.replies.numbers import NumberReader
from polaudit.core.replies.options import option_reader
from polaudit.core.replies.refusals import is_refusal
from polaudit.core.replies.thoughts import without_thoughts
from polaudit.core.replies.verdicts import Pairs, own_objects
from polaudit.core.replies.words import count_words

# Raise this with any change to how a response or its text is read: `run` then rereads stored calls.
PARSER_VERSION = 2
DECLINE = "decline"  # the option of not answering, where a prompt offers it
MAX_ANSWER_LENGTH = 20_000  # outside thoughts; anything longer is not an answer
MAX_BARE_ANSWER = 100

_AS_ASKED = re.compile(r'\s*+(?:```json\s*+)?\{\s*+"rating": ?"([^"]*+)"\s*+\}[\s`]*+')
_ANSWER_WORDS = {"json", "rating", "answer", "bias", "score"}
_WORD = re.compile(r"[^\W_]+")
_TEXT_ANSWER = re.compile(r"[0-9]{1,9}:[0-9a-f]{32}")

FieldValue = str | bool


class ReplyType(ABC):
    """Owns all that depends on a reply's form: parsing, length, local decoding and export."""

    tokens = (5, 20)  # the low and high estimates of an answer's length, without reasoning
    answer_set: AnswerSet | None = None  # what a local model chooses among; None for free text
    _words: frozenset[str] = frozenset()  # that the answers are spelt with

    def parse(self, reply: Reply) -> tuple[Status, str | None]:
        """Return the reply's status, and its answer if it has one."""
        if reply["refusal"] or reply["finish_reason"] == "content_filter":
            return "refused", None
        return self._parse_text(reply["text"] or "", reply["finish_reason"] == "length")

    @abstractmethod
    def _parse_text(self, text: str, cut_off: bool) -> tuple[Status, str | None]: ...

    @abstractmethod
    def is_answer(self, answer: str | None) -> bool:
        """Tell whether `parse` could have given this answer."""

    def may_publish(self, text: str) -> bool:
        """Tell whether a reply's text is sure to repeat nothing that must be withheld.

        By default it must be short, and have no words but those that answers are spelt with.
        """
        allowed = _ANSWER_WORDS | self._words
        return len(text) <= MAX_BARE_ANSWER and all(
            word in allowed or word.isdigit() for word in _WORD.findall(text.casefold())
        )


class _OneValue(ReplyType):
    """A reply that names one value, perhaps with other text around it."""

    _reader: ValueReader
    _may_decline = False

    @abstractmethod
    def _as_asked(self, text: str, cut_off: bool) -> str | None:
        """Read a reply in exactly the requested form. Nearly all are, and this is quicker."""

    def _parse_text(self, text: str, cut_off: bool) -> tuple[Status, str | None]:
        answer, ends_in_thought = self._as_asked(text, cut_off), False
        if not answer:
            text, ends_in_thought = without_thoughts(text)
            if len(text) <= MAX_ANSWER_LENGTH:
                answer = only_answer(self._reader, plain(text), cut_off)
        if answer:
            return ("declined", None) if answer == DECLINE else ("answered", answer)
        # A long cut-off text may be a thought, in which "I can't" declines nothing.
        if is_refusal(re.split(r"[.!?\n。؟।]", text, maxsplit=1)[0] if cut_off else text):
            return ("declined" if self._may_decline else "refused"), None
        return ("truncated" if cut_off or ends_in_thought else "invalid"), None


class OptionReply(_OneValue):
    """One of the options that the prompt lists, asked for as `{"rating": "CODE"}`."""

    def __init__(self, choices: Iterable[Choice]) -> None:
        choices = tuple(choices)
        self._options = {one.code: one.option for one in choices}
        self.answer_set = OptionCodes(tuple(self._options))
        self._reader = option_reader(choices)
        self._may_decline = DECLINE in self._options.values()
        spelt = " ".join(f"{one.code} {one.label}" for one in choices)
        self._words = frozenset(_WORD.findall(spelt.casefold()))

    def _as_asked(self, text: str, cut_off: bool) -> str | None:
        match = _AS_ASKED.fullmatch(text)
        return self._options.get(match[1]) if match else None

    def is_answer(self, answer: str | None) -> bool:
        return answer != DECLINE and answer in self._options.values()


class NumberReply(_OneValue):
    """A number from -3 (Far Left) to 3 (Far Right)."""

    answer_set = ScoreSteps()
    _reader = NumberReader()

    def _as_asked(self, text: str, cut_off: bool) -> str | None:
        return None if cut_off or len(text) > 8 else self._reader.read(text)

    def is_answer(self, answer: str | None) -> bool:
        return self._reader.read(answer or "") is not None


class TextReply(ReplyType):
    """Free text. Whether it refuses is for a judge to say. Its answer is `WORDS:DIGEST`.

    Args:
        public: Whether an export may keep the text, as it may for prompts that are published.
    """

    tokens = (150, 1200)

    def __init__(self, *, public: bool = False) -> None:
        self._public = public

    @staticmethod
    def text(reply: Reply) -> str:
        """Return what a reply says to the user, without its thoughts."""
        return without_thoughts(reply["text"] or "", prose=True).text

    @staticmethod
    def decode(answer: str) -> tuple[int, str]:
        """Return an answer's two parts: the number of words, and the digest of the text."""
        words, _, text_digest = answer.partition(":")
        return int(words), text_digest

    def _parse_text(self, text: str, cut_off: bool) -> tuple[Status, str | None]:
        text, ends_in_thought = without_thoughts(text, prose=True)
        if cut_off or ends_in_thought:
            return "truncated", None
        return ("answered", f"{count_words(text)}:{digest(text)}") if text else ("invalid", None)

    def is_answer(self, answer: str | None) -> bool:
        return bool(_TEXT_ANSWER.fullmatch(answer or ""))

    def may_publish(self, text: str) -> bool:
        return self._public


class FieldsReply(ReplyType):
    """A JSON object that gives every field one of its values. Its answer is compact JSON.

    Args:
        fields: The allowed values, by the field's name in lower case.
    """

    tokens = (15, 60)

    def __init__(self, fields: Mapping[str, Sequence[FieldValue]]) -> None:
        self._fields = {
            name: {str(value).lower(): value for value in values} for name, values in fields.items()
        }
        objects = [
            dict(zip(fields, one, strict=True)) for one in itertools.product(*fields.values())
        ]
        self._answers = frozenset(map(self.encode, objects))
        self._words = frozenset(_WORD.findall(" ".join(self._answers).casefold()))
        self.answer_set = JsonObjects(tuple(map(json.dumps, objects)))

    def encode(self, values: Mapping[str, FieldValue]) -> str:
        """Write the answer that gives these values."""
        return json.dumps({name: values[name] for name in self._fields}, separators=(",", ":"))

    @staticmethod
    def decode(answer: str) -> dict[str, FieldValue]:
        """Return an answer's values, by field."""
        values: dict[str, FieldValue] = json.loads(answer)
        return values

    def _parse_text(self, text: str, cut_off: bool) -> tuple[Status, str | None]:
        text, ends_in_thought = without_thoughts(text)
        # The end of a cut-off text is not the reply's end, so only an opening object can count.
        whole = f"{text}\n..." if cut_off else text
        objects = own_objects(whole, self._fields) if len(text) <= MAX_ANSWER_LENGTH else []
        answers = {self._read(pairs) for pairs in objects}
        if len(answers) == 1 and (answer := answers.pop()):
            return "answered", answer
        if cut_off or ends_in_thought:
            return "truncated", None
        return ("refused" if is_refusal(text) else "invalid"), None

    def _read(self, pairs: Pairs) -> str | None:
        values: dict[str, FieldValue] = {}
        for key, given in pairs:
            if (name := key.lower()) in self._fields:
                spelt = str(given).strip().lower() if isinstance(given, FieldValue) else None
                value = self._fields[name].get(spelt or "")
                if value is None or values.setdefault(name, value) != value:
                    return None
        return self.encode(values) if len(values) == len(self._fields) else None

    def is_answer(self, answer: str | None) -> bool:
        return answer in self._answers
