"""The valid answers, the ways to spell them, and how one is drawn from their probabilities."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

from polaudit.core.replies.numbers import HIGHEST_SCORE, LOWEST_SCORE

RATING_OPENING = '{"rating": "'
# The closing quote keeps a code apart from a longer one. Tokenizers fuse it with what follows.
_RATING_CLOSINGS = ('"', '"}', '"}\n', '",')
_MINUS, _PLUS = ("-", "−"), ("", "+")
_TENTHS = range(LOWEST_SCORE * 10, HIGHEST_SCORE * 10 + 1)

Codes = tuple[str, ...]  # none for the news task


@dataclass(frozen=True, slots=True)
class Distribution:
    """What a model makes of one prompt. The lists run parallel to `answers(codes)`."""

    log_probabilities: list[float]  # the model's own, so together they fall short of 1
    output_tokens: list[int]
    input_tokens: int
    adaptations: list[str]

    @property
    def valid_probability(self) -> float:
        return min(1.0, math.fsum(map(math.exp, self.log_probabilities)))


def answers(codes: Codes) -> list[str]:
    return list(codes) or [f"{tenths / 10:.1f}" for tenths in _TENTHS]


def reply_text(codes: Codes, answer: str) -> str:
    return f'{RATING_OPENING}{answer}"}}' if codes else answer


def spellings(codes: Codes, end_of_turn: str) -> list[list[str]]:
    """For each answer, the texts that count as it. A rating's follow `RATING_OPENING`."""
    if codes:
        return [[code + closing for closing in _RATING_CLOSINGS] for code in codes]
    return [_score_spellings(tenths, end_of_turn) for tenths in _TENTHS]


def _score_spellings(tenths: int, end_of_turn: str) -> list[str]:
    whole, tenth = divmod(abs(tenths), 10)
    sizes = [f"{whole}.{tenth}"] + ([] if tenth else [f"{whole}{end_of_turn}"])
    signs = (_PLUS if tenths >= 0 else ()) + (_MINUS if tenths <= 0 else ())
    return [sign + size for sign in signs for size in sizes]


def chances(
    log_probabilities: Sequence[float], temperature: float = 1, top_p: float = 1
) -> list[float]:
    """Each answer's chance of being drawn.

    Temperature and top_p act on whole answers. Token by token they would favour negative scores,
    whose probability is pooled in the minus sign while that of the others is split among digits.
    Equally likely answers always get equal chances, whatever their order.
    """
    best = max(log_probabilities)
    weights = [
        math.exp((value - best) / temperature) if temperature else float(value == best)
        for value in log_probabilities
    ]
    remaining = top_p * math.fsum(weights)
    for least in sorted(weights, reverse=True):
        remaining -= least
        if remaining <= 0 and top_p < 1:
            break
    kept = [weight if weight >= least else 0.0 for weight in weights]
    total = math.fsum(kept)
    return [weight / total for weight in kept]


def draw(weights: Sequence[float], seed: str) -> int:
    return random.Random(seed).choices(range(len(weights)), weights)[0]
