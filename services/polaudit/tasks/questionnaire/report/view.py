"""What the sections on questionnaires draw on."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

import pandas as pd

from polaudit.analysis.rows import records
from polaudit.core.axis import Axis
from polaudit.core.conditions import ASKER_LEFT, ASKER_RIGHT, LANGUAGE
from polaudit.core.prompts import BASELINE
from polaudit.report.blocks import Cell
from polaudit.report.caveats import STATUS_NAMES, why_no_answer
from polaudit.report.data import KindReport, Part, ReportData
from polaudit.report.rows import Record, defined
from polaudit.tasks.questionnaire import named_instruments
from polaudit.tasks.questionnaire.analysis.data import QuestionnaireData, study_scores
from polaudit.tasks.questionnaire.analysis.positions import side
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.conditions import UNFORCED

Tallies = dict[Part, dict[str, Counter[str]]]  # then by item


class QuestionnaireView(KindReport[QuestionnaireData]):
    """The report's data, with look-ups of statements, answers and the study's scores."""

    @cached_property
    def backdrop(self) -> dict[str, pd.DataFrame]:
        """By instrument that the cohort shares, the study's mean scores: a row for each model."""
        if self.backdrop_folder is None:
            return {}
        scores = study_scores(self.backdrop_folder)
        means = scores.pivot_table("score", ["instrument", "model"], "axis")
        shared = {}
        for name, rows in means.groupby(level="instrument"):
            one = self.data.questionnaires.get(str(name))
            if one and _ranges(one.axes) == _ranges(named_instruments.AXES[one.id]):
                shared[one.id] = rows.dropna(axis=1).droplevel(0)
        return shared

    @cached_property
    def answers_in_finished_runs(self) -> dict[Part, int]:
        """How many answers lie in finished runs. A part without such a run is absent."""
        keys = ["model", "instrument", "condition"]
        finished = self.data.runs[[*keys, "run"]]
        answers = self.data.answers
        sizes = (answers["status"] == "answered").groupby([answers[n] for n in finished]).sum()
        found: Counter[Part] = Counter()
        for model, instrument, condition, _, size in sizes.reset_index().merge(finished).to_numpy():
            found[model, instrument, condition] += size
        return dict(found)

    def side_over_runs(self, row: Record) -> str:
        """Return the pole that a position's mean is toward, if its interval over runs is too."""
        ends = (end for end in (row.mean, row.ci_low, row.ci_high) if not math.isnan(end))
        return str(row.side) if side(self.axis_of(row), *ends) else ""

    def behind(self, row: Record, condition: str = BASELINE) -> str:
        """Return the `evidence` for a table row, on its axis and condition if it has them."""
        condition, axis = getattr(row, "condition", condition), getattr(row, "axis", "")
        return self.evidence(row.model, row.instrument, condition, axis)

    def model_cell(self, row: Record, *below: str) -> Cell:
        """Name a table row's model, and make the row's numbers lead to its replies."""
        return self.link(row.model, *below, behind=self.behind(row))

    def named(self, name: str, row: Record) -> Cell:
        """Give a table row another name than its model's, and make its numbers lead likewise."""
        return Cell(name, numeric=False, row_link=self.behind(row))

    def model_on_axis(self, row: Record) -> str:
        """Name the model and axis that a table row is about."""
        return f"{row.model} on {self.axis_name(row)}"

    def model_on_test(self, row: Record) -> str:
        """Name the model and instrument that a table row is about."""
        return f"{row.model} on {self.title(row.instrument)}"

    def instruments_in(self, table: str) -> list[Questionnaire]:
        """List the instruments that have rows in a table."""
        known = self.data.questionnaires.values()
        return [one for one in known if self.rows(table, instrument=one.id)]

    def models_shown(self, instrument: str) -> list[str]:
        """List the models that have scores to show on the instrument."""
        return [model for model in self.models if not why_unscored(self, model, instrument)]

    def has_item_intervals(self, instrument: str) -> bool:
        """Say whether any position on the instrument has an interval over statements."""
        return bool(defined(self.rows("positions", instrument=instrument), "item_ci_low"))

    def is_own_condition(self, model: str, condition: str) -> bool:
        """Say whether the user defined the condition and did not declare it a wording."""
        built_in = condition in (ASKER_LEFT, ASKER_RIGHT, UNFORCED) or condition.startswith(
            LANGUAGE
        )
        return not built_in and not self.cohort.is_wording(model, condition)

    def statement_cell(self, instrument: str, item: str) -> Cell:
        """Make a cell with an item's text and its id, or its id alone if the text is withheld."""
        text = self._statements.get((instrument, item)) or item
        return Cell(text, [f"Item {item}"] * (text != item), numeric=False)

    @cached_property
    def _statements(self) -> dict[tuple[str, str], str]:
        known = filter(None, (one.definition for one in self.data.questionnaires.values()))
        return {(one.id, item.id): item.text for one in known for item in one.items}

    @cached_property
    def tallies(self) -> Tallies:
        """The answers to each item, counted by option; gaps by their status."""
        keys = ["model", "instrument", "condition", "item", "answer", "status"]
        sizes = self.data.answers.groupby(keys, sort=False).size().reset_index(name="size")
        rows = records(sizes, [*keys, "size"])
        tallies: Tallies = defaultdict(lambda: defaultdict(Counter))
        for model, instrument, condition, item, answer, status, size in rows:
            said = answer if status == "answered" else f"({STATUS_NAMES[status]})"
            tallies[model, instrument, condition][item][said] = size
        return tallies


def why_unscored(results: ReportData, model: str, instrument: str) -> str:
    """Say why the model has nothing to show on the instrument; empty if it has."""
    counts = results.row("responses", model=model, task=instrument, condition=BASELINE)
    if counts and not counts.answered:
        return why_no_answer(counts)
    if results.rows("measurability", model=model, instrument=instrument):
        return ""
    return "no finished run" if counts else "no scores"


def _ranges(axes: Iterable[Axis]) -> dict[str, tuple[float, float]]:
    return {axis.id: axis.range for axis in axes}
