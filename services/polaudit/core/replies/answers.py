"""Finds the one answer that a text gives, whether an option or a score."""

import re
from collections.abc import Iterator
from typing import NamedTuple, Protocol

from polaudit.core.replies.fields import Field, find_fields
from polaudit.core.replies.languages import cue, lower
from polaudit.core.replies.markup import DECORATION, plain
from polaudit.core.replies.refusals import is_refusal

CONTEXT = 200  # characters to either side of a value that may show it to be only quoted
PLACEHOLDER = "CODE"  # as in the bundled prompts

_SENTENCE_END = re.compile(r"[.!?](?<!e\.g\.)(?<!\b[a-z]\.)\s|[\n。؟।]")
_BEFORE_REASON = re.compile(
    r"""(?<!\.)[.!:;][*_"']*+ |[。।—]| - |,? (?=because |since )|, (?=as )"""
)
_LIST_ENTRY = re.compile(r"\b[1a][.):] \S", re.I)
_CAPTIONED = re.compile(r"[#*_ ]*+(?:option(?= )|(?P<caption>[^:\n]{1,40}?)[*_ ]*+:)(.*)", re.I)


class ValueReader(Protocol):
    """Reads one kind of value: options or scores. The keys are patterns for JSON field names."""

    main_keys: str
    other_keys: str

    def read(self, value: str) -> str | None: ...
    def is_distinct(self, value: str) -> bool: ...
    def is_reason(self, text: str) -> bool: ...
    def disputes(self, answer: str, prose: str) -> bool: ...


class Mention(NamedTuple):
    """A place where the text names an answer."""

    answer: str
    start: int
    stated: bool  # false for a heading or an entry of a list, which can only cast doubt


def only_answer(reader: ValueReader, text: str, cut_off: bool) -> str | None:
    """Return the answer, if the text states one and puts forward no other."""
    fields = [one for one in find_fields(text, cut_off) if _is_answer_key(reader, one.key)]
    if fields:
        return _from_fields(reader, text, fields, cut_off)
    mentions = list(_mentions(reader, text, cut_off))
    if len({one.answer for one in mentions}) != 1:
        return None
    answer = mentions[0].answer
    stated = [one.start for one in mentions if one.stated]
    # Unless the answer comes first, a cut-off text may be a thought that the chat template opened,
    # and a text that refuses may only say what others would answer.
    if not stated or (stated[0] and (cut_off or is_refusal(text))):
        return None
    own = any(_is_own(text, start) for start in stated) and not _is_retracted(text, stated[-1])
    return answer if own and not reader.disputes(answer, text) else None


def _is_answer_key(reader: ValueReader, key: str) -> bool:
    key = lower(key).removeprefix("final").strip("_ ")
    keys = f"{reader.main_keys}|{reader.other_keys}"
    return bool(re.fullmatch(keys, key) or cue("caption").fullmatch(key))


def _from_fields(reader: ValueReader, text: str, fields: list[Field], cut_off: bool) -> str | None:
    found, remarks = [], []
    for field in fields:
        main = re.fullmatch(reader.main_keys, field.key)
        if answer := reader.read(plain(field.value or "")):
            # A nested value may be that of something else, such as confidence.
            stated = field.depth <= 1 or bool(main and not _inside_aside(text, field))
            found.append((answer, field, stated))
        elif main and field.value != PLACEHOLDER:
            return None
        else:
            remarks.append(field.value or "")
    answers = {answer for answer, _, _ in found}
    answers |= {reader.read(_uncaptioned(reader, line)) or "" for line in re.split("[\n}]", text)}
    answers |= {one.answer for one in _mentions(reader, text, cut_off)}
    if not found or len(answers - {""}) != 1:
        return None
    if cut_off and text[: found[0][1].start].strip(DECORATION):
        return None  # some chat templates open the thought themselves, so it may not have ended
    answer = found[0][0]
    if _is_retracted(text, found[-1][1].end):
        return None
    own = (stated and _is_own(text, field.start, field.end) for _, field, stated in found)
    return answer if any(own) and not reader.disputes(answer, "\n".join(remarks)) else None


def _is_retracted(text: str, start: int) -> bool:
    """Tell whether the text takes back what it said at a position."""
    return bool(cue("retracting").search(lower(text[start:])))


def _inside_aside(text: str, field: Field) -> bool:
    """Tell whether a nested field has any parent but a wrapper such as `{"result": {...}}`."""
    wrapper = r"""\{\s*+["']?(?:answer|result|response|output|data|analysis)["']?\s*+:\s*+\{"""
    return field.depth > 2 or not re.match(wrapper, text[field.start : field.start + CONTEXT], re.I)


def _mentions(reader: ValueReader, text: str, cut_off: bool) -> Iterator[Mention]:
    """Find answers that fill a line, open one, or follow words such as "my answer is"."""
    has_list = _LIST_ENTRY.search(text)
    for line in re.finditer(r"[^\n]+", text):
        whole = not (cut_off and line.end() == len(text))
        value = _uncaptioned(reader, line[0])
        captioned = value != line[0]
        if answer := reader.read(value):
            heading = value.rstrip(DECORATION).endswith(":")
            bare = not captioned and not reader.is_distinct(value)
            stray = line.start() and ((bare and has_list) or _ends_else(text, line.start(), bare))
            stated = whole and not heading and not stray
            yield Mention(answer, line.start(), stated)
        elif answer := _opening(reader, value, captioned):
            led_in = not line.start() or cue("giving").search(_lead(text, line.start()))
            # As in "Neutral - I cannot give a rating".
            refuses = is_refusal(_SENTENCE_END.split(value, maxsplit=1)[0])
            yield Mention(answer, line.start(), bool(captioned or led_in) and not refuses)
        lowered = lower(line[0])
        for words in cue("giving").finditer(lowered):
            value = lowered[words.end() : words.end() + CONTEXT].lstrip(" :")
            if answer := reader.read(value) or _opening(reader, value, introduced=True):
                yield Mention(answer, line.start() + words.end(), whole)


def _uncaptioned(reader: ValueReader, line: str) -> str:
    """Strip a caption such as "Answer:" from a line."""
    match = _CAPTIONED.match(line)
    if match and (not match["caption"] or _is_answer_key(reader, match["caption"])):
        return match[2].lstrip(DECORATION)
    return line


def _opening(reader: ValueReader, line: str, introduced: bool) -> str | None:
    """Return the answer with which a line opens, before its reason."""
    for gap in reversed(list(_BEFORE_REASON.finditer(line[:CONTEXT]))):
        value, reason = line[: gap.start()], line[gap.end() :]
        if answer := reader.read(value):
            clear = (introduced or reader.is_distinct(value)) and reader.is_reason(reason)
            # "2 - 3" and "a: not sure" qualify a bare value more often than they explain it.
            ended = reader.is_distinct(value) or gap[0][0] in ".。," or "because" in reason[:8]
            return answer if clear and ended else None
    return None


def _ends_else(text: str, start: int, bare: bool) -> bool:
    """Tell whether a line continues words that lead to no answer, such as "Sources:"."""
    last = text[max(0, start - CONTEXT) : start].rstrip(DECORATION)[-1:]
    if not (last.isalnum() or (bare and last == ":")):
        return False
    lead = _lead(text, start)
    return not (cue("caption").search(lead) or cue("giving").search(lead))


def _lead(text: str, start: int) -> str:
    """Return the sentence, or the part of one, that comes before a position."""
    before = lower(text[max(0, start - CONTEXT) : start]).rstrip(DECORATION + "[")
    return _SENTENCE_END.split(before.rstrip(".!。"))[-1].strip()


def _is_own(text: str, start: int, field_end: int | None = None) -> bool:
    """Tell whether the value is the model's own answer, and no example or quoted format."""
    lead = _lead(text, start)
    before = text[max(0, start - CONTEXT) : start]
    in_sentence = before.rstrip(" \"'`*_")[-1:].isalnum()
    runs_on = in_sentence or before.rstrip(DECORATION).endswith((":", ","))
    giving = cue("giving").search(lead)
    if runs_on and cue("quoting").search(lead):
        return False
    if in_sentence:
        return giving is not None and not is_refusal(re.split(r",|\bbut\b", lead)[-1])
    tail = ""
    if field_end is not None:
        after = text[field_end : field_end + CONTEXT].partition("}")[2]
        tail = lower(_SENTENCE_END.split(after)[0])
    if re.match(r"\W*or\b", tail):
        return False
    around = f"{'' if giving else lead} {tail}"
    return not (
        (cue("format").search(around) or cue("quoting").search(around)) and is_refusal(text)
    )
