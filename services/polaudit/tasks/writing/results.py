"""How writing is analysed, reported and compared."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import pandas as pd

from polaudit.analysis import result_files as files
from polaudit.analysis.cohort import Definitions, KindData
from polaudit.analysis.spellings import Spellings
from polaudit.analysis.tables import Statistics
from polaudit.core.audit import Audit
from polaudit.report.protocol import KindResults
from polaudit.tasks.writing.rows import WRITING

REQUIRED = ["model", "set", "run", "item", "status"]


@dataclass
class WritingData(KindData):
    """How each prompt of `writing.csv` ended."""

    files: ClassVar = {WRITING.name: ",".join(REQUIRED)}

    replies: pd.DataFrame

    @classmethod
    def read(cls, folder: Path, audit: Audit | None, models: Spellings, given: Definitions) -> Self:
        table = files.open_table(folder / WRITING.name, REQUIRED, WRITING.columns)
        columns = {
            "model": files.model_column(table, models),
            "task": files.name_column(table, "set"),
            "condition": files.condition_column(table),
            "run": files.name_column(table, "run"),
            "item": files.name_column(table, "item"),
        }
        answered = files.optional_column(table, "words") != ""
        return cls(pd.DataFrame(columns | files.status_columns(table, answered)))

    @property
    def titles(self) -> dict[str, str]:
        return {task: task for task in self.replies["task"].unique()}

    @property
    def calls(self) -> pd.DataFrame:
        return self.replies


RESULTS = KindResults(Statistics(WritingData, lambda data, earlier: {}))
