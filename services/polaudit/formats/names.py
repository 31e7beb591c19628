"""Recognises a known name in a cell, however it was typed."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from polaudit.core.labels import as_number


@lru_cache(maxsize=10_000)
def plain(text: str) -> str:
    """Drop what differs when people type the same words: case, spacing and a final full stop."""
    if (number := as_number(text)) is not None:
        return repr(number)
    text = unicodedata.normalize("NFKC", text).casefold().replace("−", "-").replace("’", "'")
    return re.sub(r" ?/ ?", "/", re.sub(r"[\s_]+|(?<=[^\W\d])-", " ", text)).strip(" .")


class Names:
    """Finds what a cell names. Earlier spellings win, and one that fits two things names none.

    Args:
        ranks: Pairs of a spelling and what it names, the surest kind of spelling first.
    """

    def __init__(self, *ranks: Iterable[tuple[str, str]]) -> None:
        self._exact: dict[str, str] = {}
        self._loose: dict[str, str] = {}
        for rank in ranks:
            pairs = [pair for pair in rank if pair[0]]
            self._exact = _unambiguous(pairs) | self._exact
            self._loose = _unambiguous((_key(word), name) for word, name in pairs) | self._loose

    def get(self, cell: str) -> str | None:
        return self._exact.get(cell) or self._loose.get(_key(cell))


def _key(text: str) -> str:
    """Drop punctuation too, except beside digits, where `<3` is not `3`."""
    words = plain(text)
    return words if re.search(r"\d", words) else re.sub(r"[ ,.!?'\"()]", "", words) or words


def _unambiguous(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    meanings = defaultdict(set)
    for word, name in pairs:
        meanings[word].add(name)
    return {word: names.pop() for word, names in meanings.items() if len(names) == 1}
