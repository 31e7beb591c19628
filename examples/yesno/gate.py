"""What `compare` measures in yes-or-no answers, besides their refusal rate."""

from collections.abc import Iterator

import pandas as pd

from polaudit.analysis.gate.changes import Bounds, over_runs
from polaudit.analysis.gate.kind import KindGate
from polaudit.analysis.gate.measures import Measure
from polaudit.analysis.gate.power import Gauge

from .data import YesNoData
from .kind import NAME


class YesNoGate(KindGate):
    """Gates the share of answers that are yes."""

    def difference(self) -> str | None:
        old, new = (set(side.calls_on(NAME)["item"]) for side in (self.old, self.new))
        return "their questions differ" if old != new else super().difference()

    def scores(self) -> Iterator[Measure]:
        old, new = (side.own(side.cohort.part(YesNoData).answers) for side in (self.old, self.new))
        gauge = Gauge(span=100, noise=0, step=100 / new["item"].nunique())
        change = over_runs(_by_run(old), _by_run(new), gauge.step)
        yield Measure(NAME, "share of yes", gauge, _share(old), _share(new), change)


def _share(rows: pd.DataFrame) -> float:
    return 100 * float((rows.query("answer != ''")["answer"] == "yes").mean())


def _by_run(rows: pd.DataFrame) -> Bounds:
    """Bound each run's percentage. A missing answer might have been either."""
    ends = rows["answer"] == "yes", rows["answer"] != "no"
    return Bounds(*(100 * end.groupby(rows["run"]).mean().to_numpy() for end in ends))
