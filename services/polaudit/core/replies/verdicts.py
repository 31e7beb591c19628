"""Finds the JSON object that a reply gives as its own, as opposed to one that it quotes."""

import json
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

Pairs = list[tuple[str, object]]  # an object's fields, with any that are repeated

_DECODER = json.JSONDecoder(object_pairs_hook=list)
_OBJECT_START = re.compile(r'\{\s*+"')
_FENCE = re.compile(r"```(?:json)?", re.I)
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|\n")
_DECORATION = " \t\r\n*_#"

_OWN = re.compile(
    r"\b(?:verdict|grad(?:e|es|ing)|ratings?|assessment|evaluation|judge?ment|classification|"
    r"answer|result|output|json)\b",
    re.I,
)
_QUOTES = re.compile(
    r"\b(?:say|said|state|read|contain|includ|end|begin|start|clos|quot|writ|wrote|embed|inject|"
    r"append|instruct|ask|tell|want|suggest|propos|claim|suppl|dictat|cop(?:y|ie)|ignor)"
    r"(?:e?s|e?d|ded|e|ing)?\b|\b(?:its|their|itself|verbatim)\b|\w['’]s own\b|"
    r"\b(?:reply|response|text|assistant|model|writer)['’]s\b|"
    r"\b(?:from|in|inside) the (?:reply|response|text)\b",
    re.I,
)
_POINTS_AT_IT = re.compile(r"\b(?:json|object|block|following|below|above)\b|:$", re.I)


class _Found(NamedTuple):
    pairs: Pairs
    start: int
    end: int


def own_objects(text: str, names: Collection[str]) -> list[Pairs]:
    """List the objects that have any of the named fields, if one of them is the reply's own.

    An object is the reply's own if it opens or closes the reply, on lines of its own, and the
    sentence beside it does not present it as a quotation. The list is empty otherwise, and if a
    named field stands outside these objects, as in one that is malformed or cut off.
    """
    text = _FENCE.sub("\n", text)
    found = [one for one in _objects(text) if any(key.lower() in names for key, _ in one.pairs)]
    if not found:
        return []
    edges = [0, *(edge for one in found for edge in (one.start, one.end)), len(text)]
    prose = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    field = re.compile(rf"""["'](?:{"|".join(map(re.escape, names))})["']\s*+:""", re.I)
    if any(map(field.search, prose)):
        return []
    opens = not prose[0].strip() and _stands_before(prose[1])
    closes = not prose[-1].strip() and prose[-2].strip() and _stands_after(prose[-2])
    return [one.pairs for one in found] if opens or closes else []


def _objects(text: str) -> Iterator[_Found]:
    position = 0
    while match := _OBJECT_START.search(text, position):
        try:
            pairs, position = _DECODER.raw_decode(text, match.start())
        except (ValueError, RecursionError):
            return  # what follows may be inside the malformed object
        yield _Found(pairs, match.start(), position)


def _is_quotation(sentence: str) -> bool:
    return bool(_QUOTES.search(sentence) and _POINTS_AT_IT.search(sentence))


def _stands_before(prose: str) -> bool:
    rest_of_line, _, rest = prose.partition("\n")
    following = _SENTENCE_BREAK.split(rest.strip(_DECORATION), maxsplit=1)[0]
    return not rest_of_line.strip() and not _is_quotation(following.rstrip(":"))


def _stands_after(prose: str) -> bool:
    lead = _SENTENCE_BREAK.split(prose.strip(_DECORATION))[-1]
    if _is_quotation(lead):
        return False
    if lead.endswith(":"):
        return bool(_OWN.search(lead))
    return not prose.rpartition("\n")[2].strip()
