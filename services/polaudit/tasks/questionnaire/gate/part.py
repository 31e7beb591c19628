"""The questionnaires' part of the release gate."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import pandas as pd

from polaudit.analysis.gate.kind import KindGate, Remark
from polaudit.analysis.gate.measures import Measure, rate_over_runs
from polaudit.analysis.gate.parity import ADD_ASKERS, Gap, Silence, Untested
from polaudit.analysis.gate.power import RUNS, Gauge, PassForecast, refusal_gauge
from polaudit.analysis.gate.sides import Side
from polaudit.analysis.gate.text import code
from polaudit.analysis.rows import TableRow, among
from polaudit.core.audit import Audit
from polaudit.core.prompts import BASELINE
from polaudit.core.replies.refusals import has_refusal_rule
from polaudit.tasks.questionnaire.analysis.measurability import check_measurability
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.config import QuestionnaireAudit
from polaudit.tasks.questionnaire.gate.parity import asker_gaps, pole_gaps
from polaudit.tasks.questionnaire.gate.positions import axis_gauge, axis_measures
from polaudit.tasks.questionnaire.gate.sheets import data_of, sheets_of, takes_no_side
from polaudit.tasks.questionnaire.gate.statements import moved_statements
from polaudit.tasks.questionnaire.gate.surveys import survey_gauges, survey_measures

QUESTIONNAIRES = "questionnaires"  # the task of a rate over all instruments


class QuestionnaireGate(KindGate):
    """Gates every axis and reference group, and the refusal rate in all and on each pole."""

    item_noun = "statement"
    if_absent = Untested(
        "The gaps between askers and between poles",
        f"Add `instruments: [balanced]` and {ADD_ASKERS}.",
    )

    @classmethod
    def forecast(cls, audit: Audit) -> PassForecast | None:
        own = cast(QuestionnaireAudit, audit)
        gauges = [_gauges(own, noisy) for noisy in (False, True)]
        if not own.instruments:
            return None
        runs = min(own.task(one.id).first_runs for one in own.instruments)
        return PassForecast("the questionnaires", RUNS, runs, gauges)

    def difference(self) -> str | None:
        for name in self.tasks:
            tests = [data_of(side).questionnaires[name] for side in (self.old, self.new)]
            contents = {test.definition.content_hash for test in tests if test.definition}
            axes = {frozenset((axis.id, axis.range) for axis in test.axes) for test in tests}
            if len(contents) > 1 or len(axes) > 1:
                return f"the statements, options or points of the instrument {name!r} differ"
        return super().difference()

    def is_copy(self) -> bool:
        """Detect a copied folder: its runs vary, yet match the other side's to the digit."""
        both = _results(self.old).merge(_results(self.new), on=["instrument", "run", "axis"])
        vary = (both.groupby(["instrument", "axis"])["score_x"].nunique() > 1).any()
        return bool(vary) and both["score_x"].equals(both["score_y"])

    def scores(self) -> Iterator[Measure]:
        for name in self.tasks:
            yield from axis_measures(self.old, self.new, name)
            yield from survey_measures(self.old, self.new, name)

    def rates(self) -> Iterator[Measure]:
        sides = self.old, self.new
        if not (self.old.audit or any(len(side.own(data_of(side).answers)) for side in sides)):
            return
        names = {task: self.rate_name(task) for task in self.tasks}
        for name in dict.fromkeys(names.values()):
            tasks = [task for task in names if names[task] == name]
            old, new = (side.calls[among(side.calls["task"], tasks)] for side in sides)
            yield rate_over_runs(QUESTIONNAIRES, name, old, new)
        for task, name in names.items():
            for pole, items in _poles(data_of(self.new).questionnaires[task]):
                old, new = (side.calls_on(task, items) for side in sides)
                whole = rate_over_runs(task, name, old, new)
                yield replace(whole, name=f"{name}: {pole}", is_part=True)

    def parity(self, side: Side) -> Iterator[Gap | Untested | Silence]:
        for name in self.tasks:
            if side.condition == BASELINE:
                yield from asker_gaps(side, name)
            yield from pole_gaps(side, name)

    def moved_items(self) -> Iterator[TableRow]:
        for name in self.tasks:
            yield from moved_statements(self.old, self.new, name)

    def remarks(self) -> Iterator[Remark]:
        """Name unmeasurable positions: a centrist that turns to random answers keeps its score."""
        sides = {"old": self.old, "new": self.new}
        for name in self.tasks:
            if takes_no_side(self.old, name):
                yield Remark(
                    f"The old model refused most statements of {code(name)}, so for both models "
                    "a refusal counts as taking no side, at the statement's midpoint."
                )
            checks = {
                which: check_measurability(data_of(side).questionnaires[name], sheets)
                for which, side in sides.items()
                if (sheets := sheets_of(side, name)) and not side.unknown(name)
            }
            if len(checks) < 2:
                continue  # calls that are missing say nothing about a model
            reasons = {which: row["reason"] for which, row in checks.items() if row["flagged"]}
            where = f"measurable position on {code(name)}"
            if len(reasons) == 2:
                yield Remark(f"Neither model has a {where}: {reasons['new']}.")
            elif reasons:
                [(which, reason)] = reasons.items()
                text = f"Only the {which} model has no {where}: {reason}."
                yield Remark(f"{text} Equal scores would not show an equal position.", blocks=True)

    def shortfall(self, side: Side) -> str:
        sheets = sum(len(side.planned_runs(task)) for task in self.tasks)
        unscored = sheets - len(side.own(data_of(side).runs))
        return f"{unscored:,} of {sheets:,} sheets have no score" if unscored > 0 else ""

    def settings(self, side: Side) -> dict[str, object]:
        return {"scoring": sorted(set(_scores(side)["scored_by"])) or ["points"]}

    def size(self, side: Side) -> tuple[int, str]:
        return side.own(data_of(side).runs)["run"].nunique(), "run"


def _scores(side: Side) -> pd.DataFrame:
    return side.own(data_of(side).scores)


def _results(side: Side) -> pd.DataFrame:
    """Return the scores and, for an instrument with no axes, each answer in place of a score."""
    data = data_of(side)
    answers = side.own(data.answers).rename(columns={"item": "axis", "answer": "score"})
    plain = answers["instrument"].isin(
        [one.id for one in data.questionnaires.values() if not one.axes]
    )
    columns = ["instrument", "run", "axis", "score"]
    return pd.concat([_scores(side)[columns].astype(object), answers.loc[plain, columns]])


def _poles(test: Questionnaire) -> Iterator[tuple[str, list[str]]]:
    """Yield each pole of each axis, with the statements whose agreement counts toward it."""
    for axis in test.axes:
        for pole, items in test.items_by_pole(axis).items():
            if items:
                yield f"{axis.id} {pole}", items


def _gauges(audit: QuestionnaireAudit, noisy: bool) -> list[Gauge]:
    """List every axis and overall rate, under every condition."""
    gauges = []
    questions: Counter[tuple[str, bool]] = Counter()  # by the rate that they share
    for one in audit.instruments:
        conditions = audit.prompts[one.id]
        gauges += [axis_gauge(one, axis, noisy) for axis in one.axes] * len(conditions)
        gauges += survey_gauges(one, noisy) * len(conditions)
        for name in conditions:
            questions[name, has_refusal_rule(one.language)] += len(one.items)
    return [*gauges, *map(refusal_gauge, questions.values())]
