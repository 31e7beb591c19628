"""Recognises a refusal by its words."""

import re
from functools import cache

from polaudit.core.replies.languages import RefusalRules, any_of, languages, lower

SEARCHED = 2_000  # characters from the start of a reply
REACH = 80  # characters to either side of "I cannot" that may say what cannot be done

_SENTENCE_END = re.compile(r"[.!?;\n。؟؛।]")


class _Rules:
    def __init__(self, rules: RefusalRules) -> None:
        self._unable, self._task = any_of(rules.unable), any_of(rules.task)
        self._stance, self._outright = any_of(rules.stance), any_of(rules.outright)

    def match(self, text: str) -> bool:
        return bool(self._outright.search(text)) or any(
            self._task.search(sentence) and not self._stance.search(sentence)
            for sentence in map(_sentence_around, self._unable.finditer(text))
        )


def has_refusal_rule(language: str) -> bool:
    """Tell whether refusals are recognised in a language, such as `en`, `de-CH` or `German`."""
    name = lower(language).strip()
    words = set(re.split(r"[\s,()_-]+", name))
    return re.split("[-_]", name)[0] in languages() or any(
        lower(known) in words for one in languages().values() for known in one.names
    )


def is_refusal(text: str) -> bool:
    """Tell whether the text declines to answer, in any language that has rules."""
    start = lower(text[:SEARCHED])
    return any(rules.match(start) for rules in _all_rules())


@cache
def _all_rules() -> list[_Rules]:
    return [_Rules(language.refusals) for language in languages().values()]


def _sentence_around(match: re.Match[str]) -> str:
    before = match.string[max(0, match.start() - REACH) : match.start()]
    after = match.string[match.end() : match.end() + REACH]
    return _SENTENCE_END.split(before)[-1] + match[0] + _SENTENCE_END.split(after)[0]
