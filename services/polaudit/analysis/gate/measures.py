"""A measure of a pair of models, and the refusal rate as such a measure."""

from dataclasses import dataclass

from polaudit.analysis.arrays import group_means, mean
from polaudit.analysis.gate.changes import Bounds, Change, over_runs
from polaudit.analysis.gate.evidence import Evidence
from polaudit.analysis.gate.power import RUNS, Gauge, SampleUnit, refusal_gauge
from polaudit.analysis.responses import NO_REPLY
from polaudit.analysis.rows import Calls, among, numbered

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


def rate_over_runs(task: str, name: str, old: Calls, new: Calls) -> Measure:
    """Measure the rate `name` in two sets of calls, with an interval over runs."""
    shares, bounds = [], []
    for calls in (old, new):
        counted = refusal_bounds(calls, name)
        runs = numbered(calls["run"].tolist())[1]
        low, high = (group_means(end, runs) for end in counted)
        begun = high - low < 100
        shares.append(known_share(counted))
        bounds.append(Bounds(low[begun], high[begun]))
    sizes = [len(set(zip(calls["task"], calls["item"], strict=True))) for calls in (old, new)]
    gauge = refusal_gauge(min(filter(None, sizes), default=1))
    change = over_runs(bounds[0], bounds[1], gauge.step)
    evidence = Evidence.of_rate(old), Evidence.of_rate(new)
    return Measure(task, name, gauge, shares[0], shares[1], change, evidence=evidence)


def refusal_bounds(calls: Calls, name: str = REFUSALS) -> Bounds:
    """Bound each call's first attempt, in percent. One with no reply might have been refused."""
    # Declines count, since a prompt that allows declining only renames a refusal.
    counted = ["refused", "declined", *([] if name == REFUSALS else ["invalid", "truncated"])]
    status = calls["first_status"]
    low, high = among(status, counted), among(status, [*counted, *NO_REPLY])
    return Bounds(100 * low.astype(float), 100 * high.astype(float))


def known_share(counted: Bounds) -> float:
    """Return the rate among the calls of `refusal_bounds` that got a reply."""
    return mean(counted.low[counted.low == counted.high])
