"""A kind of task that gives only a reader and a table is still pooled, reported and compared."""

from dataclasses import dataclass
from typing import ClassVar

import pandas as pd
import pytest

from polaudit import tasks
from polaudit.analysis import result_files as files
from polaudit.analysis.cohort import KindData
from polaudit.analysis.tables import Statistics
from polaudit.core.errors import InputError
from polaudit.report.protocol import KindResults
from polaudit.results.analyze import analyze
from polaudit.results.compare.compare import compare
from tests.analysis.reading import only, text_of, write_files


@dataclass
class Grades(KindData):
    files: ClassVar = {"essays.csv": "model,run,item,grade"}

    grades: pd.DataFrame

    @classmethod
    def read(cls, folder, audit, models, given):
        table = files.open_table(folder / "essays.csv", ["model", "run", "item", "grade"], [])
        grade = table.numbers("grade")
        columns = {name: files.name_column(table, name) for name in ("run", "item")}
        columns |= {"model": files.model_column(table, models), "grade": grade}
        columns |= {"condition": files.condition_column(table)}
        return cls(pd.DataFrame(columns | files.status_columns(table, grade.notna())))

    @property
    def titles(self):
        return {"essays": "Essays"} if len(self.grades) else {}

    @property
    def calls(self):
        return self.grades.assign(task="essays")


def mean_grades(data, earlier):
    return {"mean_grades": data.grades.groupby("model", as_index=False)["grade"].mean()}


@pytest.fixture(autouse=True)
def third_kind(monkeypatch):
    every = tasks.results() | {"essays": KindResults(Statistics(Grades, mean_grades))}
    monkeypatch.setattr(tasks, "results", lambda: every)


def graded(folder, refused):
    rows = [
        f"m,{run},{item},{',refused' if item < refused else '2,answered'}\n"
        for run in range(1, 6)
        for item in range(20)
    ]
    return write_files(folder, essays="model,run,item,grade,status\n" + "".join(rows))


def test_its_file_alone_is_pooled_and_reported(tmp_path, svg_only):
    out = tmp_path / "out"
    tables = analyze([graded(tmp_path / "may", 0), graded(tmp_path / "june", 10)], out).tables
    assert only(tables["responses"], model="m (june)", task="essays").refusal_rate == 0.5
    assert (out / "tables/mean_grades.csv").read_text().splitlines()[1:] == [
        "m (june),2",
        "m (may),2",
    ]
    assert "2 models on Essays." in text_of(out)
    assert "Of 200 questions in all: 150 answered and 50 refused." in text_of(out)


def test_its_refusal_rate_is_gated(tmp_path):
    old = graded(tmp_path / "old", 0)
    assert compare(old, graded(tmp_path / "same", 0)).verdict == "pass"
    result = compare(old, graded(tmp_path / "new", 10))
    assert result.verdict == "fail"
    assert only(result.changes, task="essays", measure="refusal rate").change == 50


def test_a_folder_without_results_is_told_of_its_file(tmp_path):
    with pytest.raises(InputError, match=r"nor essays\.csv \(model,run,item,grade\)"):
        analyze([tmp_path], tmp_path / "out")
