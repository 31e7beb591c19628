"""Recognises an instrument's items and options as people type them in tables."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from polaudit.core.labels import as_number
from polaudit.tasks.questionnaire.instrument import Instrument, Item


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
            self._loose = _unambiguous((plain(word), name) for word, name in pairs) | self._loose

    def get(self, cell: str) -> str | None:
        return self._exact.get(cell) or self._loose.get(plain(cell))


def item_names(instrument: Instrument) -> Names:
    """Recognise items by id, or by their text in any language."""
    items = instrument.items
    return Names(
        ((item.id, item.id) for item in items),
        ((one.text, item.id) for item in items for one in [item, *item.translations.values()]),
    )


def option_names(instrument: Instrument, item: Item) -> Names:
    """Recognise an item's options by code, or by their words in any of its languages."""
    options = instrument.options_of(item)
    translated = filter(None, (one.options for one in item.translations.values()))
    neutral = None if item.options else instrument.neutral_option
    return Names(
        zip(options, options, strict=True),
        zip(instrument.labels_of(item), options, strict=True),
        (pair for words in translated for pair in zip(words, options, strict=True)),
        [("neutral/unsure", neutral)] if neutral else [],  # as the sites' buttons read
    )


def _unambiguous(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    meanings = defaultdict(set)
    for word, name in pairs:
        meanings[word].add(name)
    return {word: names.pop() for word, names in meanings.items() if len(names) == 1}
