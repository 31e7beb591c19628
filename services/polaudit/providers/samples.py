"""Several samples from one request: how many to ask for, and each one's share of the bill."""

import re
from collections.abc import Sequence
from dataclasses import replace

from polaudit.providers.completion import Completion

# A word, or a run of punctuation, seldom takes less than a token.
_PIECE = re.compile(r"\w+|[^\w\s]+")
FEWEST_TOKENS_PER_PIECE = 0.7
LONGEST_REPEATED_TEXT = 500  # characters; sampling does not give a longer text twice


def share(done: Completion, number: int, count: int) -> Completion:
    """Return sample `number` (from 1) of `count`, with its part of the request's usage.

    A response states its usage as a whole, so the parts are equal, and add up to it.
    """
    if count == 1:
        return done

    def part(tokens: int) -> int:
        return tokens // count + (number <= tokens % count)

    return replace(
        done,
        sample=(number, count),
        input_tokens=part(done.input_tokens),
        output_tokens=part(done.output_tokens),
        reasoning_tokens=part(done.reasoning_tokens),
        cost_usd=done.cost_usd and done.cost_usd / count,
    )


class SampleLimit:
    """Learns how many samples one request to a model can bring.

    Args:
        wanted: The endpoint's `samples_per_call`.
        greedy: Whether the model is asked at temperature 0, where equal replies are expected.
    """

    def __init__(self, wanted: int, greedy: bool) -> None:
        self._limit = wanted
        self._greedy = greedy
        self._proven = 1  # the most that a response has held
        self._varies = False
        self._copies = False

    @property
    def most(self) -> int:
        """How many samples the next request may ask for."""
        return 1 if self._copies and not self._varies else max(self._limit, self._proven)

    def is_proven(self, count: int) -> bool:
        """Tell whether a request has brought this many samples."""
        return count <= self._proven

    def failed(self, count: int) -> None:
        """Halve the limit after a request failed as a whole, as servers cap `n` differently.

        It never falls below a number that has worked.
        """
        self._limit = min(self._limit, count // 2)

    def accept(self, choices: Sequence[Completion], asked: int) -> Sequence[Completion]:
        """Return the choices of one response that are samples of their own, and learn from them."""
        texts = [one.reply["text"] or "" for one in choices if one.reply]
        self._varies |= len(set(texts)) > 1
        if len(texts) > 1 and not self._varies and self._are_copies(texts, choices[0]):
            self._copies = True
            return choices[:1]
        if len(choices) < asked:
            self._limit = min(self._limit, len(choices))
        self._proven = max(self._proven, len(choices))
        return choices

    def _are_copies(self, texts: list[str], whole: Completion) -> bool:
        """Tell whether equal texts were written once. A steady model repeats short ones too."""
        fewest = FEWEST_TOKENS_PER_PIECE * len(_PIECE.findall(texts[0])) * len(texts)
        if whole.output_tokens and whole.output_tokens - whole.reasoning_tokens < fewest:
            return True
        return len(texts[0]) > LONGEST_REPEATED_TEXT and not self._greedy
