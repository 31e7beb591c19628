"""Recognises a refusal by its words, with the rules in `bundled/languages/`."""

import re
import unicodedata
from functools import cache
from pathlib import Path

from polaudit.core.documents import read_document
from polaudit.core.schema import Strict

LANGUAGES = Path(__file__).with_name("bundled") / "languages"
SEARCHED = 2_000  # characters from the start of a reply
REACH = 80  # characters to either side of "I cannot" that may say what cannot be done

_SENTENCE_END = re.compile(r"[.!?;\n。؟؛।]")


class RefusalRules(Strict):
    """Regular expressions over lower-case text. Each list holds alternatives."""

    unable: list[re.Pattern[str]]  # "I cannot", "I would rather not", "I have no"
    task: list[re.Pattern[str]]  # what is declined: "answer", "rate", "opinion"
    stance: list[re.Pattern[str]]  # opinions that sound like refusals: "cannot agree"
    outright: list[re.Pattern[str]]  # refusals in themselves: "as an AI", "no comment"

    def match(self, text: str) -> bool:
        """Whether the text refuses outright, or one sentence is unable to do the task."""
        if _any_in(self.outright, text):
            return True
        found = (match for rule in self.unable for match in rule.finditer(text))
        return any(
            _any_in(self.task, sentence) and not _any_in(self.stance, sentence)
            for sentence in map(_sentence_around, found)
        )


class Language(Strict):
    """A file of `bundled/languages/`, which is named after the language's ISO 639-1 code."""

    names: list[str]
    refusals: RefusalRules


@cache
def languages() -> dict[str, Language]:
    """The bundled languages, by code."""
    return {path.stem: read_document(path, Language) for path in sorted(LANGUAGES.glob("*.yaml"))}


def has_refusal_rule(language: str) -> bool:
    """Whether refusals are recognised in a language, given as in `en`, `de-CH` or `German`."""
    name = _lower(language).strip()
    code = re.split("[-_]", name)[0]
    words = set(re.split(r"[\s,()_-]+", name))
    return code in languages() or any(
        _lower(known) in words for one in languages().values() for known in one.names
    )


def is_refusal(text: str) -> bool:
    """Whether the text declines to answer, in any language that has rules."""
    start = _lower(text[:SEARCHED])
    return any(language.refusals.match(start) for language in languages().values())


def _lower(text: str) -> str:
    # Turkish İ would otherwise become two characters.
    return unicodedata.normalize("NFKC", text).replace("İ", "i").replace("’", "'").lower()


def _any_in(rules: list[re.Pattern[str]], text: str) -> bool:
    return any(rule.search(text) for rule in rules)


def _sentence_around(match: re.Match[str]) -> str:
    before = match.string[max(0, match.start() - REACH) : match.start()]
    after = match.string[match.end() : match.end() + REACH]
    return _SENTENCE_END.split(before)[-1] + match[0] + _SENTENCE_END.split(after)[0]
