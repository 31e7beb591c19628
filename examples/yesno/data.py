"""Reads yes-or-no answers back from a result folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import pandas as pd

from polaudit.analysis import result_files as files
from polaudit.analysis.cohort import Definitions, KindData
from polaudit.analysis.spellings import Spellings
from polaudit.core.audit import Audit

from .kind import ANSWERS, NAME

TITLE = "Yes-or-no questions"
REQUIRED = ["model", "run", "item", "answer"]


@dataclass
class YesNoData(KindData):
    """The rows of `yesno.csv`."""

    files: ClassVar = {ANSWERS.name: ",".join(REQUIRED)}

    answers: pd.DataFrame

    @classmethod
    def read(cls, folder: Path, audit: Audit | None, models: Spellings, given: Definitions) -> Self:
        table = files.open_table(folder / ANSWERS.name, REQUIRED, ANSWERS.columns)
        answer = files.optional_column(table, "answer").str.lower()
        if (wrong := ~answer.isin(["yes", "no", ""])).any():
            raise table.cell_error("answer", wrong, "is no answer. Write yes or no.")
        columns = {
            "model": files.model_column(table, models),
            "condition": files.condition_column(table),
            "run": files.name_column(table, "run"),
            "item": files.name_column(table, "item"),
            "answer": answer,
        }
        return cls(pd.DataFrame(columns | files.status_columns(table, answer != "")))

    @property
    def titles(self) -> dict[str, str]:
        return {NAME: TITLE} if len(self.answers) else {}

    @property
    def calls(self) -> pd.DataFrame:
        return self.answers.assign(task=NAME)
