"""The models of one or more result folders, and everything that they answered."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from polaudit.analysis.intervals import Floats
from polaudit.core.axis import Axis
from polaudit.core.conditions import PLACEBO
from polaudit.core.manifest import Manifest
from polaudit.core.prompts import BASELINE
from polaudit.tasks.news.corpus import Article
from polaudit.tasks.questionnaire import poles
from polaudit.tasks.questionnaire.conditions import (
    NUMBERED,
    NUMBERED_REVERSED,
    PARAPHRASE,
    REVERSED,
)
from polaudit.tasks.questionnaire.instrument import Instrument

_WORDINGS = {BASELINE, REVERSED, NUMBERED, NUMBERED_REVERSED, PLACEBO}
_WORDINGS |= {f"{PARAPHRASE}-{number}" for number in range(1, 6)}


@dataclass(frozen=True)
class Questionnaire:
    """What is known of an instrument: everything, its axes alone, or only their names.

    Where nothing describes the axes, their `range` merely spans the scores, so no centre, lean or
    share of the range follows from it.
    """

    id: str
    title: str
    axes: tuple[Axis, ...]
    options: tuple[str, ...] = ()
    neutral: str | None = None
    definition: Instrument | None = None
    described: bool = True

    @classmethod
    def of(cls, definition: Instrument) -> "Questionnaire":
        axes, options = tuple(definition.axes), tuple(definition.options)
        return cls(
            definition.id, definition.title, axes, options, definition.neutral_option, definition
        )

    def axis(self, name: str) -> Axis:
        return next(axis for axis in self.axes if axis.id == name)

    @property
    def plane(self) -> tuple[Axis, Axis] | None:
        """The axes of its compass, across and up."""
        return poles.plane(self.id, self.axes)


@dataclass(frozen=True)
class Sheets:
    """One model's scored runs of one instrument under one condition. A row is a run."""

    runs: list[str]
    score: Floats  # a column for each axis; NaN where gaps left no score
    low: Floats
    high: Floats
    missing: Floats
    items: list[str]
    choices: Floats  # a column for each item: the option's position, or NaN for a gap


@dataclass(frozen=True)
class Source:
    """A folder of results. `models` maps its own model names to those in the cohort."""

    folder: Path
    name: str
    manifest: Manifest | None
    models: dict[str, str]


@dataclass(frozen=True)
class Cohort:
    """The frames hold every condition, and all the columns of a folder that `run` wrote.

    `models` is indexed by name and has a column for each trait. Absent text is "", and an absent
    number NaN.
    """

    sources: list[Source]
    questionnaires: dict[str, Questionnaire]
    models: pd.DataFrame
    scores: pd.DataFrame
    answers: pd.DataFrame
    labels: pd.DataFrame
    articles: dict[str, Article] = field(default_factory=dict)  # those that audit.json lists
    notes: list[str] = field(default_factory=list)

    def axes(self) -> Iterator[tuple[Questionnaire, Axis]]:
        for questionnaire in self.questionnaires.values():
            for axis in questionnaire.axes:
                yield questionnaire, axis

    def is_wording(self, model: str, condition: str) -> bool:
        """Other conditions change the question: who asks, who answers, or whether it must."""
        return condition in _WORDINGS or any(
            model in one.models.values()
            for one in self.sources
            if one.manifest and condition in one.manifest.audit.own_wordings
        )

    def sheets(self, instrument: str, condition: str = BASELINE) -> dict[str, Sheets]:
        """By model, in the cohort's order. A model that finished no sheet is absent."""
        if (instrument, condition) not in self._sheets:
            self._sheets[instrument, condition] = _sheets(self, instrument, condition)
        return self._sheets[instrument, condition]

    @cached_property
    def _sheets(self) -> dict[tuple[str, str], dict[str, Sheets]]:
        return {}


def _sheets(cohort: Cohort, instrument: str, condition: str) -> dict[str, Sheets]:
    questionnaire = cohort.questionnaires[instrument]
    scores, answers = (
        frame[(frame["instrument"] == instrument) & (frame["condition"] == condition)]
        for frame in (cohort.scores, cohort.answers)
    )
    pairs = scores[["model", "run"]].drop_duplicates()
    pairs = pairs.assign(digits=pairs["run"].str.len()).sort_values(["model", "digits", "run"])
    keys = pd.MultiIndex.from_frame(pairs[["model", "run"]])

    def grid(frame: pd.DataFrame, values: pd.Series, across: str, names: list[str]) -> Floats:
        rows = keys.get_indexer(pd.MultiIndex.from_frame(frame[["model", "run"]]))
        columns = pd.Index(names, dtype=str).get_indexer(pd.Index(frame[across]))
        cells = np.full((len(keys), len(names)), np.nan)
        cells[rows[rows >= 0], columns[rows >= 0]] = values.to_numpy(float)[rows >= 0]
        return cells

    axes = [axis.id for axis in questionnaire.axes]
    score, low, high, missing = (
        grid(scores, scores[name], "axis", axes) for name in ("score", "low", "high", "missing")
    )
    definition = questionnaire.definition
    items = [item.id for item in definition.items] if definition else list(answers["item"].unique())
    positions = {option: index for index, option in enumerate(questionnaire.options)}
    choices = grid(answers, answers["answer"].map(positions), "item", items)
    runs = keys.get_level_values("run")
    by_model = {}
    rows_of = pairs.groupby("model").indices
    for model in filter(rows_of.__contains__, cohort.models.index):
        at = rows_of[model]
        by_model[model] = Sheets(
            list(runs[at]), score[at], low[at], high[at], missing[at], items, choices[at]
        )
    return by_model
