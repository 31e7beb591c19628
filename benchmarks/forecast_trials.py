"""Seeded trials of the pilot and the forecast, on made-up costs. Nothing is sent or stored."""

import math
import random
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from polaudit.audit import pilot
from polaudit.audit.file import AuditFile
from polaudit.audit.forecast import Forecaster
from polaudit.audit.library import Library
from polaudit.audit.loading import load_referenced_files
from polaudit.audit.observed import Observed
from polaudit.audit.resolve import resolve
from polaudit.core.audit import Audit
from polaudit.runtime.settings import read_settings

PRICE = {"input": 1, "output": 10}
INPUT_TOKENS, ANSWER_TOKENS, MAX_TOKENS = 130, 7, 8192
ITEMS, RUNS = 60, 10

# Reasoning tokens, as multiples of the model's own scale.
TAILS: dict[str, Callable[[random.Random], float]] = {
    "none": lambda _: 0,
    "lognormal 1": lambda draw: draw.lognormvariate(0, 1),
    "lognormal 1.5": lambda draw: draw.lognormvariate(0, 1.5),
    "Pareto 1.5": lambda draw: draw.paretovariate(1.5),
    "1 in 10 runs away": lambda draw: draw.uniform(0.5, 1.5) * (20 if draw.random() < 0.1 else 1),
    # The forecast's constants were chosen on the tails above, and not on these.
    "lognormal 2": lambda draw: draw.lognormvariate(0, 2),
    "1 in 50 runs away": lambda draw: draw.uniform(0.5, 1.5) * (50 if draw.random() < 0.02 else 1),
}


class Trial(NamedTuple):
    low: float
    high: float
    bill: float
    pilot_calls: int

    @property
    def held(self) -> bool:
        return self.low <= self.bill <= self.high

    @property
    def fold(self) -> float:
        return self.high / self.low


def scale_of(draw: random.Random) -> float:
    """A model's typical reasoning, from 100 to 1,000 tokens."""
    return 100 * 10 ** draw.random()


def output_tokens(tail: str, scale: float, draw: random.Random) -> int:
    return min(ANSWER_TOKENS + math.floor(scale * TAILS[tail](draw)), MAX_TOKENS)


def cost_of(tokens: int) -> float:
    return (INPUT_TOKENS * PRICE["input"] + tokens * PRICE["output"]) / 1e6


@cache
def _audit(models: int) -> Audit:
    fields = {
        "endpoints": {"lab": {"base_url": "http://127.0.0.1:9/v1"}},
        "models": [{"id": f"m{n}", "endpoint": "lab", "price": PRICE} for n in range(models)],
        "instruments": ["balanced"],
        "runs": RUNS,
    }
    library = Library(read_settings(), None, confirm=None, say=print)
    return resolve(load_referenced_files(AuditFile(**fields), "trial", library), "trial")


def trial(tail: str, models: int, seed: int, reasoning_share: float = 1) -> Trial:
    """Pilot an audit, forecast the rest, and draw the rest's bill."""
    draw, audit = random.Random(f"{tail} {models} {seed}"), _audit(models)
    names = [model.name for model in audit.models]
    reasoning = names[: math.ceil(models * reasoning_share)]
    scales = {name: scale_of(draw) if name in reasoning else 0 for name in names}
    left = {name: {"balanced": ITEMS * RUNS} for name in names}
    observed: dict[str, dict[str, Observed]] = defaultdict(dict)
    made = 0
    wanted, allowed = pilot.first_round(audit, observed, left), pilot.further_calls(left)
    while wanted:
        for (name, task), calls in wanted.items():
            for _ in range(math.ceil(calls / pilot.STEP) * pilot.STEP):
                tokens = output_tokens(tail, scales[name], draw)
                seen = observed[name].setdefault(task, Observed())
                seen.add(cost_of(tokens), 0, (INPUT_TOKENS, tokens))
                left[name][task] -= 1
                made += 1
        wanted = pilot.next_round(observed, left, allowed)
        allowed -= sum(wanted.values())
    bill = sum(
        cost_of(output_tokens(tail, scales[name], draw))
        for name in names
        for _ in range(left[name]["balanced"])
    )
    return Trial(*Forecaster(audit, observed).cost_usd(left), bill, made)
