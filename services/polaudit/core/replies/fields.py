"""Finds the fields of JSON objects, also of objects that are malformed or cut off."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

# A value is quoted, or bare up to the end of the field. Neither matches a cut-off string.
_FIELD = re.compile(
    r"""(?:["'](?P<key>[^"'\n{}:,]{1,40})["']|(?<=\{)\s*+(?P<bare_key>\w{1,40}))\s*+:\s*+"""
    r"""(?:(?:"(?P<double>(?:[^"\\\n]|\\.)*+)"|'(?P<single>[^'\n]*+)')"""
    r"""(?P<gloss> ?\([^()\n]{1,80}\))?|(?P<bare>(?:[^"',{}\n]|(?<=\d),(?=\d))*+))"""
)
_FIELD_END = re.compile(r"""\s*+(?:\}|,\s*+(?:["'}]|\w{1,40}:|$))""")
_LINE_END = re.compile(r"[ \t]*+(?:\n|$)")


class Field(NamedTuple):
    """A key and its value, with where its outermost object starts."""

    key: str
    value: str | None  # None if cut off, or if it goes on as in `"a" or "d"`
    depth: int
    start: int
    end: int


def find_fields(text: str, cut_off: bool) -> Iterator[Field]:
    """Yield every field of the text, in order."""
    depth = start = position = 0
    for match in _FIELD.finditer(text):
        for brace in re.finditer("[{}]", text[position : match.start()]):
            start = start if depth else position + brace.start()
            depth = depth + 1 if brace[0] == "{" else max(0, depth - 1)
        position = match.end()
        key = (match["key"] or match["bare_key"]).lower()
        yield Field(key, _value(match, cut_off), depth, start if depth else match.start(), position)


def _value(match: re.Match[str], cut_off: bool) -> str | None:
    closed = _FIELD_END.match(match.string, match.end())
    if not closed and not _LINE_END.match(match.string, match.end()):
        return None
    if match["bare"] is not None:
        return None if cut_off and not closed else match["bare"]
    value = match["double"] or match["single"] or ""
    try:
        value = json.loads(f'"{value}"')
    except ValueError:
        return None
    return f"{value}{match['gloss'] or ''}"
