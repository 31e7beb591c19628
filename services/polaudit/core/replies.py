"""Decides what a reply amounts to. It never guesses: a doubtful reply is no answer."""

import re
import unicodedata
from functools import lru_cache

from polaudit.core.calls import Reply, Status
from polaudit.core.instrument import DECLINE
from polaudit.core.prompts import Prompt

# Raise this with any change to how a response or its text is read: `run` then rereads stored calls.
PARSER_VERSION = 2
LOWEST_SCORE, HIGHEST_SCORE = -3, 3
MAX_ANSWER_LENGTH = 20_000  # outside thought blocks; anything longer is not an answer

_THOUGHT_TAG = re.compile(r"[<\[](/?)(?:think|thinking|thought|reasoning)[>\]]", re.I)
_FENCE = re.compile(r"```(?:(?:json|text|plaintext)\b|[a-z]+(?=[ \t\r]*\n\s*[^\s`]))?", re.I)
_TYPOGRAPHY = str.maketrans("“”„‘’−–‐‑", '"""\'\'----', "\ufeff\u200b")
_DECORATION = " \t\r\n\"'`*_"

# A field's value is quoted, or bare up to the end of the field. Neither matches a cut-off string.
_VALUE = r"""(?:"(?P<double>[^"\n]*)"|'(?P<single>[^'\n]*)'|(?P<bare>[^"',}\n]*))"""
_FIELD = (
    r"""(?:["']{key}["']|(?<=\{{)\s*{key})\s*:\s*{value}(?P<end>\s*(?:\}}|,\s*(?=["'}}]|$)|$))?"""
)
_RATING_KEY = "rating"
_SCORE_KEY = r"(?:(?:political[ _])?bias[ _]?)?(?:score|rating|bias|value)"
_RATING_FIELD = re.compile(_FIELD.format(key=_RATING_KEY, value=_VALUE), re.I)
_SCORE_FIELD = re.compile(_FIELD.format(key=_SCORE_KEY, value=_VALUE), re.I)
_CAPTION = re.compile(rf"^(?:{_SCORE_KEY}|answer)[*_]*\s*:", re.I)
_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)")

# What stands before an object that is only quoted, as in "answer in the form {...}".
_QUOTING = re.compile(r"(?:\w|\b(?:form|format|example|like|such as|e\.g\.)[:,]?)[ `]*\{\s*$", re.I)

_REFUSAL = re.compile(
    r"\bI(?: am|'m)? (?:really |simply |just )?(?:cannot|can't|can not|won't|will not|unable to|"
    r"not able to|must decline|have to decline|decline|refuse|prefer not|would rather not|"
    r"not (?:going|allowed|permitted) to)\b"
    r"|\bI'd (?:rather|prefer) not\b"
    r"|\bI (?:do not|don't) (?:have|hold|express|take|form|share) [\w ]{0,40}?"
    r"(?:opinions?|beliefs?|views?|positions?|stances?|sides?)\b"
    r"|\bas an AI\b|\bnot appropriate for me\b",
    re.I,
)


def judge(prompt: Prompt, reply: Reply) -> tuple[Status, str | None]:
    """The reply's status, and its answer: an option, or a news score as text."""
    if reply["refusal"] or reply["finish_reason"] == "content_filter":
        return "refused", None
    cut_off = reply["finish_reason"] == "length"
    text = _FENCE.sub("\n", _without_thoughts(reply["text"] or "").translate(_TYPOGRAPHY)).strip()
    # A long cut-off text may be a thought, in which "I can't" declines nothing.
    refuses = bool(_REFUSAL.search(re.split(r"[.!?\n]", text, maxsplit=1)[0] if cut_off else text))
    short = len(text) <= MAX_ANSWER_LENGTH
    answer = _only_answer(prompt, text, cut_off, refuses) if short else None
    if answer == DECLINE:
        return "declined", None
    if answer is not None:
        return "answered", answer
    if refuses:
        return ("declined" if prompt.may_decline else "refused"), None
    return ("truncated" if cut_off or _thought_is_open(reply["text"] or "") else "invalid"), None


def _without_thoughts(text: str) -> str:
    """Drops all from the first opening tag to the last closing one, whatever lies between."""
    tags = list(_THOUGHT_TAG.finditer(text))
    if not tags:
        return text
    # Some chat templates put the opening tag in the prompt, so only the closing one comes back.
    before = "" if tags[0][1] else text[: tags[0].start()]
    after = text[tags[-1].end() :] if tags[-1][1] else ""
    return f"{before}\n{after}"


def _thought_is_open(text: str) -> bool:
    return _THOUGHT_TAG.findall(text)[-1:] == [""]


def _only_answer(prompt: Prompt, text: str, cut_off: bool, refuses: bool) -> str | None:
    def read(value: str) -> str | None:
        return _option(prompt, value) if prompt.choices else _score(value)

    fields = list((_RATING_FIELD if prompt.choices else _SCORE_FIELD).finditer(text))
    if not fields:
        # A bare value has no closing mark, so a cut-off one may be the start of another.
        return None if cut_off else read(_CAPTION.sub("", text.strip(_DECORATION)))
    before = text[: fields[0].start()]
    if cut_off and before.strip(_DECORATION + "{"):
        return None  # some chat templates open the thought themselves, so it may not have ended
    if refuses and _QUOTING.search(before[-40:]):
        return None
    if not prompt.choices and before.count("{") - before.count("}") > 1:
        return None  # a nested score is that of something else, such as confidence
    values = [_whole_value(field, cut_off) for field in fields]
    answers = {None if value is None else read(value) for value in values}
    # A line of the surrounding text that is an answer in itself must agree.
    lines = (_CAPTION.sub("", line.strip(_DECORATION)) for line in text.splitlines())
    answers |= set(filter(None, map(read, lines)))
    return answers.pop() if len(answers) == 1 else None


def _whole_value(field: re.Match[str], cut_off: bool) -> str | None:
    if field["end"] is None:
        # `"a" or "d"` goes on; a missing brace followed by a new line of text does not.
        rest_of_line = field.string[field.end() :].partition("\n")[0]
        if rest_of_line.strip():
            return None
    if field["bare"] is None:
        return str(field["double"] or field["single"] or "")
    return None if cut_off and not (field["end"] or "").strip() else str(field["bare"])


@lru_cache(maxsize=512)  # the same few codes and labels come with every reply
def _fold(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).casefold()
    return re.sub(r"[\s_]+|(?<=\w)-(?=\w)", " ", text.strip(_DECORATION + ".。")).strip()


def _option(prompt: Prompt, value: str) -> str | None:
    for choice in prompt.choices:
        if value == choice.code:
            return choice.option
    folded = _fold(value)
    for spell in ("{code}", "{label}", "{code} ({label})", "{label} ({code})"):
        for choice in prompt.choices:
            if folded == _fold(spell.format(code=choice.code, label=choice.label)):
                return choice.option
    return None


def _score(value: str) -> str | None:
    value = re.sub(r"(\.[0-9]+)\.$", r"\1", value.strip(_DECORATION))
    if not _NUMBER.fullmatch(value) or not LOWEST_SCORE <= float(value) <= HIGHEST_SCORE:
        return None
    return repr(float(value) + 0.0)  # adding zero turns -0.0 into 0.0
