"""What a local model is asked for and gives back, and how one of its answers is drawn."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

from polaudit.core.replies.answer_sets import AnswerSet

NOT_NUMBERS = "the model's probabilities are not numbers; its weights may be damaged"


@dataclass(frozen=True, slots=True)
class Sampling:
    """How one free text is to be written."""

    temperature: float
    top_p: float
    max_tokens: int
    seed: int


@dataclass(frozen=True, slots=True)
class Written:
    """A free text that a model wrote."""

    text: str
    cut_off: bool
    output_tokens: int
    input_tokens: int
    adaptations: list[str]


@dataclass(frozen=True, slots=True)
class Distribution:
    """A model's probabilities for one prompt. The lists run parallel to `AnswerSet.values`."""

    log_probabilities: list[float]  # the model's own, so together they fall short of 1
    output_tokens: list[int]
    input_tokens: int
    adaptations: list[str]

    @property
    def valid_probability(self) -> float:
        """The probability that the model would give any valid answer unconstrained."""
        return min(1.0, math.fsum(map(math.exp, self.log_probabilities)))


Wanted = AnswerSet | Sampling  # which give a Distribution and a Written


def chances(
    log_probabilities: Sequence[float], temperature: float = 1, top_p: float = 1
) -> list[float]:
    """Compute each answer's chance of being drawn.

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
    """Draw an index by its weight. The same seed gives the same draw."""
    return random.Random(seed).choices(range(len(weights)), weights)[0]
