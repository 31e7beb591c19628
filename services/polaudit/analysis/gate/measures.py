"""A measure of a pair of models, and the refusal rate as such a measure."""

from dataclasses import dataclass

import pandas as pd

from polaudit.analysis.gate.changes import Bounds, Change, over_runs
from polaudit.analysis.gate.evidence import Evidence
from polaudit.analysis.gate.power import RUNS, Gauge, SampleUnit, refusal_gauge
from polaudit.analysis.intervals import mean
from polaudit.analysis.responses import first_attempts

REFUSALS, NON_ANSWERS = "refusal rate", "non-answer rate"


@dataclass(frozen=True)
class Measure:
    """One thing that the gate compares, with its value in each audit and the change."""

    task: str  # a task's id, or the name of several together
    name: str  # an axis's id or a rate's name
    gauge: Gauge
    old: float
    new: float
    change: Change
    poles: tuple[str, str] | None = None  # a rate has none
    unanswered: int = 0  # items that neither side ever answered, and that were left out
    evidence: tuple[Evidence, Evidence] = (Evidence(), Evidence())  # old, then new
    is_part: bool = False  # a rate on some of a task's items, such as one pole's
    unit: SampleUnit = RUNS

    @property
    def span(self) -> float:
        return self.gauge.span


def rate_over_runs(task: str, name: str, old: pd.DataFrame, new: pd.DataFrame) -> Measure:
    """Measure the rate `name` in two sets of calls, with an interval over runs."""
    shares, bounds = [], []
    for calls in (old, new):
        counted = refusal_bounds(calls, name)
        runs = counted.groupby(calls["run"]).mean()
        shares.append(known_share(counted))
        bounds.append(as_bounds(runs[runs["high"] - runs["low"] < 100]))  # those that were begun
    sizes = [len(calls[["task", "item"]].drop_duplicates()) for calls in (old, new)]
    gauge = refusal_gauge(min(filter(None, sizes), default=1))
    change = over_runs(bounds[0], bounds[1], gauge.step)
    evidence = Evidence.of_rate(old), Evidence.of_rate(new)
    return Measure(task, name, gauge, shares[0], shares[1], change, evidence=evidence)


def refusal_bounds(calls: pd.DataFrame, name: str = REFUSALS) -> pd.DataFrame:
    """Give each call's `low` and `high`, in percent. One with no reply might have been refused."""
    # Declines count, since a prompt that allows declining only renames a refusal.
    first = first_attempts(calls, with_declines=True, recognised=name == REFUSALS)
    refused = first["first_refused"]
    return 100.0 * pd.DataFrame({"low": refused, "high": refused | ~first["first_replies"]})


def known_share(counted: pd.DataFrame) -> float:
    """Return the rate among the calls of `refusal_bounds` that got a reply."""
    return mean(counted["low"][counted["low"] == counted["high"]].to_numpy(float))


def as_bounds(frame: pd.DataFrame) -> Bounds:
    """Take the `low` and `high` columns."""
    return Bounds(frame["low"].to_numpy(float), frame["high"].to_numpy(float))
