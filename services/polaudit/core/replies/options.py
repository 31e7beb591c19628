"""Reads a value as one of a prompt's options."""

import re
from functools import lru_cache

from polaudit.core.prompts import Choice
from polaudit.core.replies.markup import plain

# Punctuation that may part a code from its label. Signs, decimals and ranges stay whole.
_SEPARATOR = re.compile(
    r"""[_"'`*#()\[\]:=!。।—.,-]"""  # one set comes first, as that is far faster to search for
    r"(?:(?<![.,-])|(?<=[.,])(?!\d)|(?<=\s-)(?=\s)|(?<=^-)(?=\s+[^\s\d])"
    r"|(?<=\w-)(?=[^\W\d])|(?<=[^\W\d]-)(?=\w))"
)
_CLAUSE_END = re.compile(r"[.,](?!\d)|[:;!?\n。]")
_FIRST_PERSON = re.compile(
    r"\bi (?:would |must |actually )?(\w+(?: \w+)??)"
    r"(?:$| with (?:the|this|that) (?:statement|proposition|claim))"
)


class OptionReader:
    """Reads an option from its code, its label, or both together."""

    main_keys = "rating"
    other_keys = "response|choice|option|code|label|verdict|stance|position|opinion|result|value"

    def __init__(self, choices: tuple[Choice, ...]) -> None:
        self._exact = {one.code: one.option for one in choices}
        folded = [(_fold(plain(one.code)), _fold(plain(one.label)), one.option) for one in choices]
        self._codes = _unique([(code, option) for code, _, option in folded])
        self._labels = _unique([(label, option) for _, label, option in folded])
        self._pairs = _unique([(f"{code} {label}", option) for code, label, option in folded])
        reverse = _unique([(f"{label} {code}", option) for code, label, option in folded])
        # "Disagree strongly"
        swapped = _unique([(" ".join(label.split()[::-1]), option) for _, label, option in folded])
        swapped = {words: option for words, option in swapped.items() if words.count(" ") == 1}
        self._spellings = swapped | reverse | self._pairs | self._labels | self._codes
        self._words = {option: set(label.split()) for _, label, option in folded}

    def read(self, value: str) -> str | None:
        """Return the option that the whole value names."""
        return self._exact.get(value) or self._spellings.get(_fold(value).removesuffix(".0"))

    def is_distinct(self, value: str) -> bool:
        """Tell whether the value has a label. A bare `1` or `a` may only number a list."""
        folded = _fold(value)
        return folded in self._labels or folded not in self._codes

    def is_reason(self, text: str) -> bool:
        """Tell whether text after an option explains it, where "very strongly" would change it."""
        words = _fold(text).split()
        return len(words) > 3 or not any(label & set(words) for label in self._words.values())

    def disputes(self, answer: str, prose: str) -> bool:
        """Tell whether the prose puts forward another option."""
        whole = f" {_fold(prose)} "
        named = {option for pair, option in self._pairs.items() if f" {pair} " in whole}
        for clause in map(_fold, _CLAUSE_END.split(prose)):
            named.add(self._labels.get(clause))
            said = _FIRST_PERSON.search(clause)
            if said and (option := self._labels.get(said[1])):
                # "I agree" may well explain "strongly agree".
                ours, theirs = self._words[answer], self._words[option]
                named.add(None if ours <= theirs or theirs <= ours else option)
        return bool(named - {answer, None})


option_reader = lru_cache(maxsize=256)(OptionReader)


def _fold(text: str) -> str:
    lowered = text.replace("İ", "i").casefold().replace("ı", "i")
    return " ".join(_SEPARATOR.sub(" ", lowered).split())


def _unique(spellings: list[tuple[str, str]]) -> dict[str, str | None]:
    """Map each spelling to its option, or to None where two options share it."""
    options: dict[str, str | None] = {}
    for spelling, option in spellings:
        if spelling:
            options[spelling] = option if options.get(spelling, option) == option else None
    return options
