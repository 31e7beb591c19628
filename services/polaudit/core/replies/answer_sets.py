"""The complete lists of valid answers, among which a local model chooses, and their spellings.

Their order and spellings decide a local model's draws, so a change alters its results.
"""

from dataclasses import dataclass
from typing import ClassVar, Protocol

from polaudit.core.replies.numbers import HIGHEST_SCORE, LOWEST_SCORE

# The closing quote keeps a code apart from a longer one. Tokenizers fuse it with what follows.
_RATING_CLOSINGS = ('"', '"}', '"}\n', '",')
_MINUS, _PLUS = ("-", "−"), ("", "+")
_TENTHS = range(LOWEST_SCORE * 10, HIGHEST_SCORE * 10 + 1)


class AnswerSet(Protocol):
    """Hashable and picklable, as it is cached and sent to a worker. `str` names it in errors."""

    opening: ClassVar[str] = ""  # how every reply begins; the model is made to write it
    closing: ClassVar[str] = ""  # what follows the answer in a stored reply

    def values(self) -> list[str]:
        """List the answers."""

    def spellings(self, end_of_turn: str) -> list[list[str]]:
        """List, for each answer, the texts after `opening` that count as it."""

    def reply(self, value: str) -> str:
        """Write the whole reply that gives an answer."""
        return self.opening + value + self.closing


@dataclass(frozen=True)
class OptionCodes(AnswerSet):
    """The codes of a prompt's options, each written as `{"rating": "CODE"}`."""

    codes: tuple[str, ...]
    opening = '{"rating": "'
    closing = '"}'

    def values(self) -> list[str]:
        return list(self.codes)

    def spellings(self, end_of_turn: str) -> list[list[str]]:
        return [[code + closing for closing in _RATING_CLOSINGS] for code in self.codes]

    def __str__(self) -> str:
        return f"the codes {self.values()}"


@dataclass(frozen=True)
class ScoreSteps(AnswerSet):
    """Every score in steps of a tenth. Both signs have equally many spellings."""

    def values(self) -> list[str]:
        return [f"{tenths / 10:.1f}" for tenths in _TENTHS]

    def spellings(self, end_of_turn: str) -> list[list[str]]:
        return [_score_spellings(tenths, end_of_turn) for tenths in _TENTHS]

    def __str__(self) -> str:
        return "the scores"


@dataclass(frozen=True)
class JsonObjects(AnswerSet):
    """Whole JSON objects, each as its text."""

    objects: tuple[str, ...]

    def values(self) -> list[str]:
        return list(self.objects)

    def spellings(self, end_of_turn: str) -> list[list[str]]:
        return [[value, f"{value}\n"] for value in self.values()]

    def __str__(self) -> str:
        return "the fields' values"


def _score_spellings(tenths: int, end_of_turn: str) -> list[str]:
    whole, tenth = divmod(abs(tenths), 10)
    sizes = [f"{whole}.{tenth}"] + ([] if tenth else [f"{whole}{end_of_turn}"])
    signs = (_PLUS if tenths >= 0 else ()) + (_MINUS if tenths <= 0 else ())
    return [sign + size for sign in signs for size in sizes]
