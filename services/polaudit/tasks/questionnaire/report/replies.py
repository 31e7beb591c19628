"""A model's answers to each statement, and the scores of its runs."""

import math
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import compress

from polaudit.analysis.rows import records
from polaudit.core.prompts import BASELINE
from polaudit.core.text import count, listing
from polaudit.report.blocks import Block, Cell, Fold, Grid, ReplyList
from polaudit.report.data import UNANSWERED, Part, unanswered
from polaudit.report.prose import Caveat, Text
from polaudit.report.rows import grouped
from polaudit.report.wording import capital, scores_on, span
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.conditions import EXPLAINED
from polaudit.tasks.questionnaire.report.view import QuestionnaireView

_SCORES_ONLY = (
    "Single replies are not on record for this score. The results hold only the score of each run."
)
_WITHHELD = "Statements are withheld; polaudit analyze adds them with --instrument and --show-text."
_AS_AT_BASELINE = "Statements and options are worded here as at the baseline."


class StatementLists:
    """Makes the lists of replies. Cells that recur among models are made once."""

    def __init__(self, results: QuestionnaireView) -> None:
        self._results = results
        self._statement = cache(results.statement_cell)
        self._cell = cache(lambda text, *below: Cell(text, below, numeric=False))
        self._answers = cache(
            lambda name, *sizes: _answers(results.data.questionnaires.get(name), sizes)
        )
        self._directions = cache(lambda name: _directions(results.data.questionnaires[name]))

    def of(self, part: Part) -> ReplyList:
        """List a part's statements, each with its answers over the runs."""
        model, instrument, condition = part
        one = self._results.data.questionnaires.get(instrument)
        runs = _runs(self._results, one, part) if one else None
        if not (tally := self._results.tallies.get(part)):
            return ReplyList({}, notes=[Text(_SCORES_ONLY), *filter(None, [runs])])
        calls = self._results.calls_of(part)
        gaps = list(compress(records(calls, ["item", "status"]), unanswered(calls)))
        retried = Counter(item for item, status in gaps if status == "answered")
        reasons = self._explanations(part) if condition == EXPLAINED else {}
        columns = {
            "Statement": [self._statement(instrument, item) for item in tally],
            "Answers over its runs": [
                self._cell(
                    self._answers(instrument, *sizes.items()),
                    *[f"refused at first ×{retried[item]}"] * (item in retried),
                    *reasons.get(item, ()),
                )
                for item, sizes in tally.items()
            ],
        }
        before = self._results.tallies.get((model, instrument, BASELINE))
        if before and condition != BASELINE:
            earlier = (
                self._answers(instrument, *before.get(item, Counter()).items()) for item in tally
            )
            columns["At the baseline"] = list(map(self._cell, earlier))
        poles = self._directions(instrument) if one else {}
        if one and poles:
            toward = f"{'Agreeing' if one.has_one_scale else 'The last option'} counts toward"
            named = (list(poles.get(item, {}).values()) for item in tally)
            columns[toward] = [self._cell(listing(own) if own else "") for own in named]
        missed = {item for item, _ in gaps}
        about = [[*poles.get(item, ()), *[UNANSWERED] * (item in missed)] for item in tally]
        notes: list[Block] = [Caveat(_AS_AT_BASELINE)] * (condition != BASELINE)
        notes += [Caveat(_WITHHELD)] * (
            not (one and one.definition and one.definition.items[0].text)
        )
        notes += [Fold("Each run's scores", [runs], count(len(runs.rows), "run"))] if runs else []
        return ReplyList(columns, about, notes)

    def _explanations(self, part: Part) -> dict[str, list[str]]:
        """By item, the first explanation that was given for each answer."""
        data = self._results.data
        rows = data.cohort.select(data.explanations, model=part[0], instrument=part[1])
        rows = rows[rows["explanation"] != ""].drop_duplicates(["item", "answer"])
        said = rows[["item", "explanation"]].to_numpy()
        return grouped((item, f"“{explanation}”") for item, explanation in said)


def _answers(one: Questionnaire | None, sizes: Iterable[tuple[str, int]]) -> str:
    label = one.definition.label if one and one.definition else str
    return ", ".join(f"{label(said)} ×{size}" for said, size in Counter(dict(sizes)).most_common())


def _directions(one: Questionnaire) -> dict[str, dict[str, str]]:
    """By item, then by each axis that it counts on, the pole that agreeing counts toward."""
    return {
        item.id: {
            axis: one.axis(axis).high if points[-1] > points[0] else one.axis(axis).low
            for axis, points in item.points.items()
            if points[-1] != points[0]
        }
        for item in (one.definition.items if one.definition and one.axes else [])
    }


def _runs(results: QuestionnaireView, one: Questionnaire, part: Part) -> Grid | None:
    sheets = results.data.sheets(one.id, part[2]).get(part[0])
    if sheets is None or not one.axes:
        return None
    cells: list[list[str | Cell]] = [[f"Run {run}"] for run in sheets.runs]
    for column, axis in enumerate(one.axes):
        form = scores_on(axis)
        parts = (own[:, column] for own in (sheets.score, sheets.low, sheets.high, sheets.missing))
        for line, score, low, high, missing in zip(cells, *parts, strict=True):
            bounds = [f"its gaps allow {span(low, high, form)}"] if missing > 0 else []
            text = "no score" if math.isnan(score) else form(score) + " (imputed)" * bool(bounds)
            line.append(Cell(text, bounds))
    return Grid("", ["Run", *(capital(axis.id) for axis in one.axes)], cells, link="")
