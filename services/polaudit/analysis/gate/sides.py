"""One side of a comparison: a model's results in one folder, under one condition."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import pandas as pd

from polaudit.analysis.cohort import Cohort, ResultFolder
from polaudit.analysis.responses import NO_REPLY
from polaudit.analysis.rows import Calls, among, as_calls, records
from polaudit.core.audit import Audit

_FIELDS = ["task", "run", "item", "status", "first_status"]


@dataclass(frozen=True)
class Side:
    """One model under one condition. `cohort` holds only its folder."""

    cohort: Cohort
    model: str
    condition: str

    @property
    def source(self) -> ResultFolder:
        return self.cohort.sources[0]

    @property
    def audit(self) -> Audit | None:
        return self.source.manifest.audit if self.source.manifest else None

    def own(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Select the rows of this model and condition, from one of the cohort's frames."""
        return self.cohort.select(frame, model=self.model, condition=self.condition)

    @cached_property
    def tasks(self) -> list[str]:
        """What the model was to be asked, whether or not it answered."""
        if audit := self.audit:
            return [task for task, prompts in audit.prompts.items() if self.condition in prompts]
        return list(self.own(self.cohort.scored)["task"])

    def planned_runs(self, task: str) -> range:
        """Return the numbers of the runs that the model was to make, or none without audit.json."""
        manifest = self.source.manifest
        return manifest.runs_of(self.model, task) if manifest else range(0)

    @cached_property
    def calls(self) -> Calls:
        """The statuses of every question. One that has no row in the files is `unasked`."""
        parts = self.cohort.parts.values()
        own = (part.calls_of(model=self.model, condition=self.condition) for part in parts)
        rows = [row for calls in own for row in records(calls, _FIELDS)]
        if audit := self.audit:
            recorded = {row[:3] for row in rows}
            for task in self.tasks:
                runs, items = map(str, self.planned_runs(task)), audit.task(task).items
                planned = product([task], runs, [one.id for one in items])
                rows += [(*key, "unasked", "unasked") for key in planned if key not in recorded]
        return as_calls(rows, _FIELDS)

    def calls_on(self, task: str, items: Collection[str] | None = None) -> Calls:
        """Select the calls of one task, and optionally of some of its items."""
        calls: Calls = self.calls[self.calls["task"] == task]
        return calls if items is None else calls[among(calls["item"], items)]

    def unknown(self, task: str) -> set[str]:
        """Return the items with a call that failed or was not made."""
        calls = self.calls_on(task)
        return set(calls["item"][among(calls["status"], NO_REPLY)])
