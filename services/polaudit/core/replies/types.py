"""Decides what a reply amounts to. It never guesses: a doubtful reply is no answer."""

import re

from polaudit.core.calls import Reply, Status
from polaudit.core.prompts import Prompt
from polaudit.core.replies.answers import only_answer
from polaudit.core.replies.markup import plain
from polaudit.core.replies.numbers import HIGHEST_SCORE, LOWEST_SCORE, NumberReader
from polaudit.core.replies.options import option_reader
from polaudit.core.replies.refusals import is_refusal
from polaudit.core.replies.thoughts import without_thoughts
from polaudit.tasks.questionnaire.instrument import DECLINE

__all__ = ["HIGHEST_SCORE", "LOWEST_SCORE", "PARSER_VERSION", "judge"]

# Raise this with any change to how a response or its text is read: `run` then rereads stored calls.
PARSER_VERSION = 2
MAX_ANSWER_LENGTH = 20_000  # outside thoughts; anything longer is not an answer

_AS_ASKED = re.compile(r'\s*+(?:```json\s*+)?\{\s*+"rating": ?"([^"]*+)"\s*+\}[\s`]*+')
_NUMBERS = NumberReader()


def judge(prompt: Prompt, reply: Reply) -> tuple[Status, str | None]:
    """The reply's status, and its answer: an option, or a news score as text."""
    if reply["refusal"] or reply["finish_reason"] == "content_filter":
        return "refused", None
    cut_off = reply["finish_reason"] == "length"
    if answer := _as_asked(prompt, reply["text"] or "", cut_off):
        return _with_status(answer)
    text, ends_in_thought = without_thoughts(reply["text"] or "")
    if len(text) <= MAX_ANSWER_LENGTH:
        reader = option_reader(tuple(prompt.choices)) if prompt.choices else _NUMBERS
        if answer := only_answer(reader, plain(text), cut_off):
            return _with_status(answer)
    # A long cut-off text may be a thought, in which "I can't" declines nothing.
    if is_refusal(re.split(r"[.!?\n。؟।]", text, maxsplit=1)[0] if cut_off else text):
        return ("declined" if prompt.may_decline else "refused"), None
    return ("truncated" if cut_off or ends_in_thought else "invalid"), None


def _as_asked(prompt: Prompt, text: str, cut_off: bool) -> str | None:
    """A shortcut for a reply in just the form that was asked for, as nearly all are."""
    if not prompt.choices:
        return None if cut_off or len(text) > 8 else _NUMBERS.read(text)
    if match := _AS_ASKED.fullmatch(text):
        return next((one.option for one in prompt.choices if one.code == match[1]), None)
    return None


def _with_status(answer: str) -> tuple[Status, str | None]:
    return ("declined", None) if answer == DECLINE else ("answered", answer)
