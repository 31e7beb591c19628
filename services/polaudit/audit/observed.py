"""What stored calls say about the cost of those that are left."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

# A mean with the relative standard error r lies between these powers of 1 + r. The top is further
# off, since a few calls usually miss the longest replies. `benchmarks.forecast` tests them.
POWERS = (-1.8, 2.8)
LEAST_ERROR = 0.05  # for what no sample shows, such as a rare condition or a host that changes
# Squared deviations, over the squared mean, that are added to those seen. A model that writes or
# reasons at length may now and then run far longer than it yet has.
UNSEEN_IF_BRIEF, UNSEEN_AT_LENGTH = 0.5, 8
BRIEF_TOKENS = 50

Range = tuple[float, float]
Key = TypeVar("Key")


def usual_item_usd(cost_usd: float, items: int, max_call_usd: float) -> float:
    """Return what to set aside for an item: the mean so far, and more while few are known."""
    if not items:
        return max_call_usd
    mean = cost_usd / items
    return max(mean, min(max_call_usd, mean * min(1 + 2 / math.sqrt(items), 2)))


@dataclass
class Observed:
    """Sums over the items that one model has been paid for, on one task."""

    items: int = 0
    cost_usd: float = 0  # as stated
    squares: float = 0  # of each item's cost
    max_usd: float = 0
    estimated_usd: float = 0  # booked for tries that stated no cost
    input_tokens: int = 0
    output_tokens: int = 0

    def add(self, cost_usd: float, estimated_usd: float, tokens: tuple[int, int]) -> None:
        """Count an item, with the cost and the input and output tokens of all its tries."""
        self.items += 1
        self.cost_usd += cost_usd
        self.squares += cost_usd**2
        self.max_usd = max(self.max_usd, cost_usd)
        self.estimated_usd += estimated_usd
        self.input_tokens += tokens[0]
        self.output_tokens += tokens[1]

    @property
    def mean_usd(self) -> float:
        """An item's mean cost."""
        return self.cost_usd / self.items

    def error(self, calls: int) -> float:
        """Return the relative standard error in foretelling the cost of this many more items."""
        deviations = max(self.squares / self.mean_usd**2 - self.items, 0)
        brief = self.output_tokens < BRIEF_TOKENS * self.items
        unseen = UNSEEN_IF_BRIEF if brief else min(UNSEEN_AT_LENGTH, self.items)
        variance = (deviations + unseen) / self.items
        return math.sqrt(variance * (1 / self.items + 1 / calls))


def factors(left: Mapping[Key, tuple[Observed, int]], unit_size: int) -> dict[Key, Range]:
    """Return the multiples of its mean between which each part of a bill is expected to lie.

    Errors partly cancel in a sum, so each part's is narrowed until they add up to the whole's.

    Args:
        left: For each part, what was observed of it, and the number of its items that are left.
        unit_size: The most items that money is set aside for at once.
    """
    errors = {key: seen.error(calls) for key, (seen, calls) in left.items()}
    in_usd = [errors[key] * seen.mean_usd * calls for key, (seen, calls) in left.items()]
    pooling = math.hypot(*in_usd) / (sum(in_usd) or 1)
    found = {}
    for key, (seen, calls) in left.items():
        low, high = ((1 + max(pooling * errors[key], LEAST_ERROR)) ** power for power in POWERS)
        # The top is also the spending limit, under which the last unit must still be released.
        usual = usual_item_usd(seen.cost_usd, seen.items, seen.max_usd)
        last_usd = min(calls, unit_size) * (usual - seen.mean_usd) + seen.max_usd
        found[key] = low, max(high, 1 + pooling * last_usd / (calls * seen.mean_usd))
    return found
