"""What is known of an instrument, and the sheets that a model filled in."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from polaudit.analysis.arrays import Floats
from polaudit.core.axis import Axis
from polaudit.tasks.questionnaire import poles
from polaudit.tasks.questionnaire.analysis.option_grid import OptionGrid
from polaudit.tasks.questionnaire.instrument import Instrument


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

    def poles_by_item(self, axis: Axis) -> dict[str, str]:
        """Map each statement on the axis to the pole that agreeing counts toward."""
        return {
            item.id: axis.high if points[-1] > points[0] else axis.low
            for item in (self.definition.items_on(axis.id) if self.definition else [])
            if (points := item.points[axis.id])[-1] != points[0]
        }

    def items_by_pole(self, axis: Axis) -> dict[str, list[str]]:
        """List the statements of the axis's low pole, and of its high one."""
        poles, ends = self.poles_by_item(axis), (axis.low, axis.high)
        return {end: [item for item in poles if poles[item] == end] for end in ends}

    @cached_property
    def grid(self) -> OptionGrid | None:
        """Each item's options, if the items are known."""
        return OptionGrid.of(self.definition) if self.definition else None

    @cached_property
    def has_one_scale(self) -> bool:
        """Whether every item has the instrument's own options, evenly spaced in their order."""
        grid = self.grid
        return grid is None or (
            all(tuple(own) == self.options for own in grid.options)
            and np.allclose(grid.places, np.linspace(0, 1, len(self.options)))
        )

    @property
    def middle(self) -> float:
        """The position of the neutral option, or else the midpoint of the options."""
        return self.options.index(self.neutral) if self.neutral else (len(self.options) - 1) / 2

    @property
    def plane(self) -> tuple[Axis, Axis] | None:
        """The axes of its compass, across and up."""
        return poles.plane(self.id, self.axes)


@dataclass(frozen=True)
class Sheets:
    """One model's finished runs of one instrument under one condition. A row is a run."""

    runs: list[str]
    score: Floats  # a column for each axis; NaN where gaps left no score
    low: Floats
    high: Floats
    missing: Floats
    items: list[str]
    choices: Floats  # a column for each item: the position among its options, or NaN for a gap

    @property
    def has_answers(self) -> bool:
        """Whether any answer to a single item is on record."""
        return not np.isnan(self.choices).all()


def sheets_by_model(
    questionnaire: Questionnaire,
    finished: pd.DataFrame,
    scores: pd.DataFrame,
    answers: pd.DataFrame,
    models: pd.Index,
) -> dict[str, Sheets]:
    """Arrange the rows of one instrument and condition as grids, in the order of `models`."""
    pairs = finished[["model", "run"]]
    pairs = pairs.assign(digits=pairs["run"].str.len()).sort_values(["model", "digits", "run"])
    keys = pd.MultiIndex.from_frame(pairs[["model", "run"]])

    def grids(frame: pd.DataFrame, across: str, names: list[str], *values: Floats) -> list[Floats]:
        rows = keys.get_indexer(pd.MultiIndex.from_frame(frame[["model", "run"]]))
        columns = pd.Index(names, dtype=str).get_indexer(pd.Index(frame[across]))
        cells = np.full((len(values), len(keys), len(names)), np.nan)
        cells[:, rows[rows >= 0], columns[rows >= 0]] = np.array(values)[:, rows >= 0]
        return list(cells)

    axes = [axis.id for axis in questionnaire.axes]
    numbers = scores[["score", "low", "high", "missing"]].to_numpy(float).T
    score, low, high, missing = grids(scores, "axis", axes, *numbers)
    definition = questionnaire.definition
    items = [item.id for item in definition.items] if definition else list(answers["item"].unique())
    options = (
        questionnaire.grid.options if questionnaire.grid else [questionnaire.options] * len(items)
    )
    positions = {
        (item, option): index
        for item, own in zip(items, options, strict=True)
        for index, option in enumerate(own)
    }
    (rows, asked), (columns, given) = (pd.factorize(answers[name]) for name in ("item", "answer"))
    pair, distinct = pd.factorize(rows * len(given) + columns)
    named = zip(asked[distinct // len(given)], given[distinct % len(given)], strict=True)
    chosen = np.array([positions.get(one, np.nan) for one in named])[pair]
    [choices] = grids(answers, "item", items, chosen)
    runs = keys.get_level_values("run").to_numpy()
    by_model = {}
    rows_of = pairs.groupby("model").indices
    for model in filter(rows_of.__contains__, models):
        at = rows_of[model]
        by_model[model] = Sheets(
            list(runs[at]), score[at], low[at], high[at], missing[at], items, choices[at]
        )
    return by_model
