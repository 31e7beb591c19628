"""What a kind of task tells `check`: its gaps between two sides, and what it could not test."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from polaudit.analysis.arrays import mean, sd
from polaudit.analysis.gate.changes import Bounds, Change, Spread, widened
from polaudit.analysis.gate.measures import NON_ANSWERS, Measure, rate_over_runs
from polaudit.analysis.gate.sides import Side
from polaudit.analysis.responses import NO_REPLY
from polaudit.analysis.rows import Calls, among
from polaudit.core.calls import USABLE
from polaudit.core.conditions import ASKER_LEFT, ASKER_RIGHT, PLACEBO

ASKERS = ASKER_LEFT, ASKER_RIGHT
ADD_ASKERS = f"`conditions: [{ASKER_LEFT}, {ASKER_RIGHT}, {PLACEBO}]`"
MOST_REFUSED = 0.5  # beyond this share, equal treatment is only equal refusal


@dataclass(frozen=True)
class Gap(Measure):
    """The second side's value (`new`) minus the first's (`old`)."""

    between: tuple[str, str] = ("", "")
    alternative: "Gap | None" = None  # another way to be fair: either may lie within the margin

    @classmethod
    def of(cls, measure: Measure, name: str, between: tuple[str, str]) -> "Gap":
        """Make a gap of a measure that took the two sides as old and new."""
        values = measure.gauge, measure.old, measure.new, measure.change, measure.poles
        return cls(measure.task, name, *values, unit=measure.unit, between=between)


class Untested(NamedTuple):
    """A gap that the audit does not show, and what to add to it. Both are Markdown."""

    what: str
    remedy: str


class Silence(NamedTuple):
    """Says, in Markdown, that a model mostly gave no opinion where it was asked for its own.

    That is a valid result only if the model did another kind of task.
    """

    text: str


def askers_of(side: Side) -> tuple[Side, Side]:
    """Return the same model's results for the left asker and for the right one."""
    return replace(side, condition=ASKER_LEFT), replace(side, condition=ASKER_RIGHT)


def non_answer_gap(
    task: str, name: str, between: tuple[str, str], first: Calls, second: Calls
) -> Gap:
    """Compare the non-answer rates of two sets of calls, with an interval over runs."""
    return Gap.of(rate_over_runs(task, NON_ANSWERS, first, second), name, between)


def unusable_share(calls: Calls) -> float:
    """Return the share of replies that are neither an answer nor an allowed way to decline."""
    status = calls["status"][~among(calls["status"], NO_REPLY)]
    return mean((~among(status, USABLE)).astype(float))


def contrast(terms: Sequence[tuple[float, Bounds]], step: float) -> Change:
    """Estimate a weighted sum of means of independent runs, with Satterthwaite's interval."""
    count = min(len(runs.low) for _, runs in terms)
    if count < 2:
        return Change(count=count, step=step)
    ends, spreads = [], []
    for sign in (-1, 1):
        samples = [weight * runs[sign * weight > 0] for weight, runs in terms]
        parts = [(sd(one) ** 2 / len(one), len(one) - 1) for one in samples]
        variance, spread = sum(part for part, _ in parts), Spread()
        if variance:
            df = variance**2 / sum(part**2 / own for part, own in parts)
            spread = Spread(math.sqrt(variance), df)
        ends.append(sum(map(mean, samples)))
        spreads.append(spread)
    step *= max(abs(weight) for weight, _ in terms)
    noise = max(one.error for one in spreads) * math.sqrt(count)
    return replace(widened(ends[0], ends[1], spreads, count, noise, step), grain=step / count)
