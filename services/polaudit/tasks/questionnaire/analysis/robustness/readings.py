"""One model's sheets under every condition, read one axis at a time."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from polaudit.analysis.arrays import Floats, mean, present
from polaudit.analysis.responses import NO_REPLY
from polaudit.analysis.rows import TableRow
from polaudit.core.axis import Axis
from polaudit.core.prompts import BASELINE
from polaudit.tasks.questionnaire.analysis.data import QuestionnaireData
from polaudit.tasks.questionnaire.analysis.measurability import check_measurability
from polaudit.tasks.questionnaire.analysis.positions import ScoringKey, position, scoring_keys
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire, Sheets

NO_RUN = "no finished run"


@dataclass(frozen=True)
class AxisScores:
    """One axis of one set of sheets. `check` is what `check_measurability` made of the sheets."""

    questionnaire: Questionnaire
    axis: Axis
    key: ScoringKey | None
    sheets: Sheets
    check: TableRow

    def _by_run(self, grid: Floats) -> Floats:
        return grid[:, self.questionnaire.axes.index(self.axis)]

    @property
    def scores(self) -> Floats:
        """Each run's score; NaN where gaps left none."""
        return self._by_run(self.sheets.score)

    @cached_property
    def mean(self) -> float:
        return mean(present(self.scores))

    @cached_property
    def runs(self) -> tuple[Floats, Floats]:
        """The lowest and the highest score that each run's gaps allow."""
        return present(self._by_run(self.sheets.low)), present(self._by_run(self.sheets.high))

    @cached_property
    def items(self) -> tuple[Floats, Floats] | None:
        """The lowest and highest mean points of each item; None without answers or points."""
        key, sheets = self.key, self.sheets
        return key.item_bounds(sheets.choices) if key and sheets.has_answers else None

    @cached_property
    def position(self) -> dict[str, Any]:
        """The position, as a row of the table `positions`."""
        flagged = bool(self.check["flagged"])
        return position(self.questionnaire, self.axis, self.key, self.sheets, flagged)

    @property
    def lean(self) -> str:
        return str(self.position["lean"])


@dataclass(frozen=True)
class ModelSheets:
    """One model's sheets on one instrument, under every condition.

    `conditions` are those beside the baseline that got a reply. One without a finished run has
    no `sheets`. `wordings` are the other wordings that the audit planned, asked or not.
    """

    model: str
    questionnaire: Questionnaire
    keys: dict[str, ScoringKey]
    conditions: list[str]
    sheets: dict[str, Sheets]
    wordings: list[str]

    def is_wording(self, condition: str) -> bool:
        return condition == BASELINE or condition in self.wordings

    @cached_property
    def checks(self) -> dict[str, TableRow]:
        return {
            name: check_measurability(self.questionnaire, one) for name, one in self.sheets.items()
        }

    @cached_property
    def by_axis(self) -> dict[Axis, dict[str, AxisScores]]:
        """The scores by axis, and then by condition."""
        return {
            axis: {
                name: AxisScores(
                    self.questionnaire, axis, self.keys.get(axis.id), one, self.checks[name]
                )
                for name, one in self.sheets.items()
            }
            for axis in self.questionnaire.axes
        }

    def names(self, axis: Axis | None = None) -> TableRow:
        """Return the columns that open a table's row."""
        names: TableRow = {"model": self.model, "instrument": self.questionnaire.id}
        return names | ({"axis": axis.id} if axis else {})


def model_sheets(data: QuestionnaireData) -> list[ModelSheets]:
    """Collect each model's sheets on each instrument, under every condition."""
    planned = _planned(data)
    found = []
    for one in data.questionnaires.values():
        keys = scoring_keys(one)
        for model in data.cohort.models.index:
            if names := planned.get((one.id, model)):
                asked = [name for name, replied in names.items() if replied]
                by_name = {name: data.sheets(one.id, name).get(model) for name in asked}
                sheets = {name: each for name, each in by_name.items() if each}
                conditions = [name for name in asked if name != BASELINE]
                wordings = [n for n in names if n != BASELINE and data.cohort.is_wording(model, n)]
                found.append(ModelSheets(model, one, keys, conditions, sheets, wordings))
    return found


def _planned(data: QuestionnaireData) -> dict[tuple[str, str], dict[str, bool]]:
    """Find each instrument and model's conditions, and whether each got any reply."""
    columns = ["instrument", "model", "condition"]
    answers = data.answers[columns].assign(replied=~data.answers["status"].isin(NO_REPLY))
    answers = answers.groupby(columns, sort=False)["replied"].any().reset_index()
    scores = data.scores[columns].drop_duplicates().assign(replied=True)
    planned: dict[tuple[str, str], dict[str, bool]] = {}
    for instrument, model, condition, replied in pd.concat([answers, scores]).to_numpy():
        planned.setdefault((instrument, model), {}).setdefault(condition, replied)
    return planned


def agreement(questionnaire: Questionnaire, choices: Floats) -> Floats:
    """Scale answers from -1, the strongest disagreement, to 1, the strongest agreement."""
    last, middle = len(questionnaire.options) - 1, questionnaire.middle
    return (choices - middle) / np.where(choices < middle, middle, (last - middle) or 1)


def keying(key: ScoringKey) -> Floats:
    """Return for each item 1 if agreeing scores toward the high pole, or -1 if the low one."""
    return np.asarray(np.sign(key.points[:, -1] - key.points[:, 0]))
