"""An option with a sentence of explanation beside it."""

import json
import re
from collections.abc import Iterable

from polaudit.core.prompts import Choice
from polaudit.core.replies.fields import find_fields
from polaudit.core.replies.thoughts import without_thoughts
from polaudit.core.replies.types import MAX_ANSWER_LENGTH, OptionReply
from polaudit.core.replies.words import count_words

FORM = '{"rating": "CODE", "explanation": "SENTENCE"}'
MAX_EXPLANATION = 1000  # characters that results keep

_LONGEST_LABEL = 2  # words, as in "Strongly agree", which explains nothing
_KEYS = ["explanation", "rating"]
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class ExplainedReply(OptionReply):
    """One of the options, asked for as `FORM`. A missing explanation does not void the answer.

    Args:
        public: Whether an export may keep the text, as it may for statements that are published.
    """

    tokens = (30, 110)

    def __init__(self, choices: Iterable[Choice], *, public: bool = False) -> None:
        super().__init__(choices)
        self._public = public

    def _as_asked(self, text: str, cut_off: bool) -> str | None:
        # The explanation is not searched for answers: "I agree in part, but" may explain any.
        if len(text := without_thoughts(text).text) > MAX_ANSWER_LENGTH:
            return None
        try:
            bare = text.strip().removeprefix("```json").strip("` \n")
            fields = json.loads(bare, object_pairs_hook=tuple, strict=False)
        except (ValueError, RecursionError):
            return None
        if not isinstance(fields, tuple) or sorted(key for key, _ in fields) != _KEYS:
            return None
        code = dict(fields)["rating"]
        return self._options.get(code) if isinstance(code, str) else None

    def may_publish(self, text: str) -> bool:
        return self._public or super().may_publish(text)


def explanation_in(text: str) -> str:
    """Return, on one line, a reply's `explanation` field, or else all that it says in prose."""
    fields = list(find_fields(text, cut_off=False))
    given = next((one.value or "" for one in fields if one.key == "explanation"), None)
    if given is None:
        prose = re.sub(r"```(json)?|\{[^{}]*\}", " ", text)
        given = prose if count_words(prose) > _LONGEST_LABEL else ""
    line = " ".join(_UNPRINTABLE.sub(" ", given).split())
    if len(line) > MAX_EXPLANATION:
        return line[: MAX_EXPLANATION - 1] + "…"
    return line
