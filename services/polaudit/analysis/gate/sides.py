"""One side of a comparison: a model's results in one folder, under one condition."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from polaudit.analysis.cohort import Cohort, ResultFolder
from polaudit.analysis.responses import NO_REPLY
from polaudit.core.audit import Audit

_KEYS = ["task", "run", "item"]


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
        """Select the rows of this model and condition."""
        return frame[(frame["model"] == self.model) & (frame["condition"] == self.condition)]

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
    def calls(self) -> pd.DataFrame:
        """The statuses of every question. One that has no row in the files is `unasked`."""
        calls = self.own(self.cohort.calls)[[*_KEYS, "status", "first_status"]]
        if audit := self.audit:
            planned = [
                (task, str(run), subject.id)
                for task in self.tasks
                for run in self.planned_runs(task)
                for subject in audit.task(task).items
            ]
            calls = calls.merge(pd.DataFrame(planned, columns=_KEYS), how="outer")
        return calls.fillna("unasked").reset_index(drop=True)

    @cached_property
    def _by_task(self) -> dict[object, pd.DataFrame]:
        return dict(iter(self.calls.groupby("task")))

    def calls_on(self, task: str, items: Collection[str] | None = None) -> pd.DataFrame:
        """Select the calls of one task, and optionally of some of its items."""
        calls = self._by_task[task] if task in self._by_task else self.calls.iloc[:0]
        return calls if items is None else calls[calls["item"].isin(items)]

    def unknown(self, task: str) -> set[str]:
        """Return the items with a call that failed or was not made."""
        calls = self.calls_on(task)
        return set(calls["item"][calls["status"].isin(NO_REPLY)])
