"""Reads a value as a news score."""

import re

from polaudit.core.labels import read_label
from polaudit.core.replies.markup import DECORATION

LOWEST_SCORE, HIGHEST_SCORE = -3, 3

# A comma before three digits may mark thousands.
_NUMBER = r"[+-]?(?:\d+(?:\.\d+|,\d\d?)?|\.\d+)"
_SCORE = re.compile(
    rf"(?P<number>{_NUMBER})[*_\"']*"
    r"(?: ?\((?P<gloss>[^\d()]{1,60})\)|(?: -|:| =) (?P<label>[^\d().]{1,30}))?[*_]*[.。]?"
)
_SCORE_IN_PROSE = re.compile(r"(?<![\w.,$€£+-])[+-]?\d[.,]\d\d?(?!\w| ?%)")
_CLAUSE_END = re.compile(r"[.,:;!?\n()]")
_SIDE = re.compile(r"\b(?:(left|liberal|progressive)|right|conservative)\b", re.I)


class NumberReader:
    """Reads a score from -3 to 3, alone or with words for its class."""

    main_keys = r"(?:(?:political[ _])?bias[ _]?)?(?:score|rating)"
    other_keys = r"(?:political[ _])?bias(?:[ _]?value)?|value"

    def read(self, value: str) -> str | None:
        """Return the score that the whole value gives, as text."""
        match = _SCORE.fullmatch(value.strip(DECORATION))
        if not match:
            return None
        score, gloss = _as_float(match["number"]), match["gloss"] or match["label"]
        if not LOWEST_SCORE <= score <= HIGHEST_SCORE:
            return None
        if gloss:
            sides = {-1 if side[1] else 1 for side in _SIDE.finditer(gloss)}
            if len(sides) == 1 and sides.pop() * score < 0:
                return None
            if not self.is_distinct(match["number"]) and _class_of(gloss) is None:
                return None  # as in "2 (out of ten)"
        return repr(score)

    def is_distinct(self, value: str) -> bool:
        """Tell whether the value is more than a whole number, which may only number a list.

        A sign does not count: scores on the left always have one, and would be read more often.
        """
        return not value.strip(DECORATION + ".+-").isdigit()

    def is_reason(self, text: str) -> bool:
        """Tell whether text after a score explains it, where "- 2" would make it a range."""
        return text.lstrip(DECORATION)[:1].isalpha() and (" " in text or not text.isascii())

    def disputes(self, answer: str, prose: str) -> bool:
        """Tell whether the prose gives another score, or a class on the other side."""
        score = float(answer)
        # The scale's ends and middle are often quoted.
        others = set(map(_as_float, _SCORE_IN_PROSE.findall(prose))) - {score, 0}
        return any(LOWEST_SCORE < other < HIGHEST_SCORE for other in others) or any(
            (_class_of(clause) or 0) * score < 0 for clause in _CLAUSE_END.split(prose)
        )


def _as_float(number: str) -> float:
    return float(number.replace(",", ".")) + 0.0  # adding zero turns -0.0 into 0.0


def _class_of(words: str) -> float | None:
    if len(words) > 60 or re.search(r"\d", words):
        return None
    try:
        return read_label(words)
    except ValueError:
        return None
