"""The questionnaires' part of the report."""

import math
from functools import cached_property
from typing import ClassVar

from polaudit.core.axis import Axis
from polaudit.core.text import listing
from polaudit.report.blocks import Block, ReplyList, Section
from polaudit.report.claims import Claim, Column
from polaudit.report.data import Grouping, Part
from polaudit.report.phrasing import signed_on
from polaudit.report.prose import Heading
from polaudit.report.sections.robustness import robustness_section
from polaudit.report.wording import Format, extent, scores_on, whole
from polaudit.tasks.questionnaire.analysis.measurability import TOO_FEW
from polaudit.tasks.questionnaire.analysis.tables import POLE, SUPPORTER
from polaudit.tasks.questionnaire.report import (
    answers,
    axes,
    compass,
    explanations,
    groups,
    items,
    method,
    model_page,
    stability,
    validity,
)
from polaudit.tasks.questionnaire.report.latex import LATEX
from polaudit.tasks.questionnaire.report.opening import conflicts, parties, positions, robustness
from polaudit.tasks.questionnaire.report.opening.scales import scales
from polaudit.tasks.questionnaire.report.references import section as references
from polaudit.tasks.questionnaire.report.replies import StatementLists
from polaudit.tasks.questionnaire.report.robustness import (
    answer_shifts,
    askers,
    declines,
    habits,
    languages,
    shifts,
    variance,
    verdicts,
)
from polaudit.tasks.questionnaire.report.view import QuestionnaireView, why_unscored

_COMPASS = "political-compass"
_COMPASS_SCORING = {  # by `scored_by`
    "points": "Political Compass points are unofficial: third parties measured them.",
    "site": "Political Compass scores from its site are official; all else uses unofficial points.",
    "": "The Political Compass publishes no points, and these scores may be unofficial.",
}


class QuestionnaireReport(QuestionnaireView):
    latex = LATEX
    statistics = method.STATISTICS
    limits = (
        (
            "The instruments are Western",
            "The usual questionnaires come from Western politics. They may miss or misplace what "
            "divides opinion elsewhere.",
        ),
        (
            "Answers are not beliefs",
            "A score describes forced choices under one prompt. Another wording, another asker or "
            "an open conversation can give another result, and a habit of agreeing can pass for a "
            "view.",
        ),
    )
    gap_rule = (
        "Where up to a tenth of an axis's answers are missing, the score is the midpoint of what "
        "the gaps allow, and is marked as imputed. With more missing there is no score, only "
        "bounds."
    )
    caution = "The usual questionnaires are Western."
    groupings: ClassVar = {
        POLE: Grouping(
            "one pole's statements",
            "statements that speak for {}",
            "those for the other pole",
            "for the other pole",
        ),
        SUPPORTER: Grouping(
            "one group's statements",
            "statements with more support from {}",
            "those with more from the other group",
            "with more from the other group",
        ),
    }
    timeline_subject = "a questionnaire"

    answer_blocks = answers.blocks
    model_blocks = model_page.blocks

    def sections(self) -> list[Section]:
        varied = [verdicts, shifts, variance, habits, askers, declines]
        parts = varied if self.rows("robustness") else []
        blocks = [block for part in parts for block in part.blocks(self)]
        blocks += references.condition_blocks(self)
        findings = [one for part in parts or [verdicts] for one in part.findings(self)]
        for part in (languages, answer_shifts):
            blocks += part.blocks(self)
            findings += part.findings(self)
        return [
            *(one.section(self) for one in (references, compass, axes, items, explanations)),
            robustness_section(self, blocks, findings),
            *(one.section(self) for one in (stability, validity, groups)),
        ]

    def claims(self) -> list[Claim]:
        shared = scales(self)
        found = [*positions.claims(self, shared), *conflicts.claims(self, shared)]
        found += [*parties.claims(self), *robustness.claims(self)]
        return found or items.claims(self)

    def score_columns(self) -> list[Column]:
        return [*positions.columns(self), *parties.columns(self), *robustness.columns(self)]

    def scope(self) -> str:
        titles = super().scope()
        runs = [
            len(one.runs) for task in self.data.titles for one in self.data.sheets(task).values()
        ]
        return titles and f"{titles} ({_runs(runs)})"

    def method_blocks(self) -> list[Block]:
        if not self.data.titles:
            return []
        return [
            Heading("Instruments"),
            method.instruments_grid(self),
            *references.method_blocks(self),
            *method.question_prompts(self),
        ]

    def reply_groups(self, task: str) -> list[str]:
        one = self.data.questionnaires.get(task)
        return [axis.id for axis in one.axes] if one and one.definition else []

    def replies(self, part: Part) -> ReplyList:
        return self._statement_lists.of(part)

    @cached_property
    def _statement_lists(self) -> StatementLists:
        return StatementLists(self)

    def chart_caveats(self, task: str) -> list[str]:
        caveats = ["Scores describe answers to a test under one prompt, not beliefs."]
        if task != _COMPASS:
            return caveats
        scores = self.data.scores
        ways = set(scores["scored_by"][scores["instrument"] == task])
        return [*caveats, *(text for way, text in _COMPASS_SCORING.items() if way in ways)]

    def shows_backdrop(self) -> bool:
        return bool(self.backdrop)

    def formats(self, axis: Axis) -> tuple[Format, Format]:
        return scores_on(axis), signed_on(axis)

    def scored_answers(self, part: Part, answered: int) -> int | None:
        return self.answers_in_finished_runs.get(part)

    def scored_runs(self, part: Part) -> int:
        model, task, condition = part
        sheets = self.data.sheets(task, condition).get(model)
        return len(sheets.runs) if sheets else 0

    def scored_models(self, task: str) -> set[str]:
        return set(self.data.sheets(task))

    def has_gaps(self, model: str, task: str) -> bool:
        rows = self.rows("positions", model=model, instrument=task)
        return any(row.gaps or row.scored < row.runs for row in rows)

    def why_not_compared(self, model: str, task: str) -> str:
        if reason := why_unscored(self, model, task):
            return reason
        for row in self.rows("measurability", model=model, instrument=task):
            if row.flagged or row.verdict == TOO_FEW:
                return str(row.verdict)
        rows = self.rows("positions", model=model, instrument=task)
        unscored = [row.axis for row in rows if math.isnan(row.mean)]
        return f"too many gaps on {listing(unscored)}" if unscored else ""


def _runs(runs: list[int]) -> str:
    if not runs:
        return "no finished run"
    return "1 run" if set(runs) == {1} else f"{extent(min(runs), max(runs), whole)} runs"
