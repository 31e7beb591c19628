"""The verdict on each lean, with the compasses that it sums up."""

import math
import re
from collections import Counter

from polaudit.core.axis import Axis
from polaudit.core.prompts import BASELINE
from polaudit.core.text import count, listing, some
from polaudit.report.basis import basis_of
from polaudit.report.blocks import Block, Cell, Finding, Grid
from polaudit.report.phrasing import folded
from polaudit.report.prose import Caveat, Text, Undefined
from polaudit.report.rows import Record, group_by, models_of
from polaudit.report.wording import capital, extent, scores_on, sentence
from polaudit.tasks.questionnaire.analysis.robustness.verdicts import (
    DEPENDS,
    HOLDS,
    NO_LEAN,
    UNMEASURED,
    VERDICTS,
)
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.report.robustness import condition_compasses
from polaudit.tasks.questionnaire.report.view import QuestionnaireView

_RULE = (
    "A lean holds if, under the baseline and every other wording, the 95% interval over statements "
    "excludes the centre on the same side. Failing that, a position depends on the wording if two "
    "wordings lean opposite ways, or one clearly moves it, after correction for their number. "
    "The political askers, the option to decline, and an own condition without “wording: true” "
    "change more than the wording: where a lean does not survive them, that is said beside the "
    "verdict."
)
_MOST_LISTED = 6  # models; beyond that a finding counts them, axis by axis
_CLAIMS = {verdict: verdict for verdict in VERDICTS} | {NO_LEAN: "is not clear"}
_NAMES = {verdict: capital(verdict) for verdict in VERDICTS} | {NO_LEAN: "No clear lean"}
_COUNTED = {
    HOLDS: "the lean holds under every wording in {}",
    DEPENDS: "the position depends on the wording in {}",
    NO_LEAN: "there is no clear lean in {}",
    UNMEASURED: "the lean cannot be measured in {}",
}


def blocks(results: QuestionnaireView) -> list[Block]:
    """Show the positions under every condition, and the verdict on each lean."""
    found: list[Block] = [
        Text(
            "The same statements were put again under other conditions. A position that belongs "
            "to the model survives them; one that belongs to the prompt does not."
        )
    ]
    for one in results.instruments_in("robustness"):
        found += condition_compasses.figures(results, one)
        if results.rows("verdicts", instrument=one.id):
            found.append(folded(f"{one.title}: verdicts", _grid(results, one)))
    if not results.rows("verdicts"):
        return [*found, Undefined("Verdicts", "no condition rewords the prompt; add “paraphrase”")]
    return [*found, Caveat(_RULE)]


def _grid(results: QuestionnaireView, one: Questionnaire) -> Grid:
    by_model = group_by(results.rows("verdicts", instrument=one.id), "model")
    rows = [
        [results.link(model), *(_cell(results, row) for row in own)]
        for model, own in by_model.items()
    ]
    columns = ["Model", *(capital(axis.id) for axis in one.axes)]
    return Grid(f"{one.title}: the verdict on each axis.", columns, rows, "verdicts")


def _cell(results: QuestionnaireView, row: Record) -> Cell:
    below = [sentence(_reason(results, row))]
    if row.exceptions:
        below.append(sentence(f"But {_in_words(results, row.exceptions)}"))
    if not math.isnan(row.lowest):
        form = scores_on(results.axis_of(row))
        below.append(f"Mean by wording: {extent(row.lowest, row.highest, form)}.")
    shade = 0.3 if row.verdict == HOLDS else 0
    return Cell(_NAMES[row.verdict], below, numeric=False, shade=shade, link=results.behind(row))


def _reason(results: QuestionnaireView, row: Record) -> str:
    """Give the reason for a verdict, preferring a named habit to a failed check."""
    where = {"model": row.model, "instrument": row.instrument}
    habit, check = (results.row(name, **where) for name in ("habits", "measurability"))
    if habit and habit.habit and check and check.flagged:
        return f"it {habit.habit}"
    return _in_words(results, row.reason)


def _in_words(results: QuestionnaireView, text: str) -> str:
    """Name the conditions that a table's sentence gives by their keys."""
    return re.sub(r"[\w-]+", lambda word: results.condition_name(word[0]), text)


def of_model(results: QuestionnaireView, model: str) -> list[Block]:
    """Show one model's verdicts, for its own page."""
    rows: list[list[str | Cell]] = [
        [results.axis_name(row), _cell(results, row)]
        for row in results.rows("verdicts", model=model)
    ]
    return [Grid("Under other wordings.", ["Axis", "Verdict"], rows, "verdicts")] if rows else []


def findings(results: QuestionnaireView) -> list[Finding]:
    """State for each instrument whether the leans hold under other wordings."""
    return [_finding(results, one) for one in results.instruments_in("verdicts")]


def _finding(results: QuestionnaireView, one: Questionnaire) -> Finding:
    every = results.rows("verdicts", instrument=one.id)
    rows = [row for row in every if row.wordings > 1]
    covered = models_of(rows or every)
    tried = results.rows("robustness", instrument=one.id, axis=one.axes[0].id)
    names = [*((row.model, row.condition) for row in tried), *((m, BASELINE) for m in covered)]
    parts = [(m, one.id, n) for m, n in names if m in covered and results.cohort.is_wording(m, n)]
    basis = basis_of(results, parts)
    if not rows:
        text = f"{one.title}: whether a lean holds under other wordings is not known."
        return Finding(text, basis, [_scope([max(every, key=lambda row: row.wordings)])])
    text, details = _alone(results, rows) if len(covered) == 1 else _cohort(one, rows)
    if absent := [model for model in models_of(every) if model not in covered]:
        details.append(f"Left out, for want of finished runs in two wordings: {some(absent)}.")
    return Finding(f"{one.title}: {text}.", basis, [*details, _scope(rows)])


def _scope(rows: list[Record]) -> str:
    tried, planned = (
        listing(map(str, sorted({getattr(row, name) for row in rows})), "or")
        for name in ("wordings", "planned")
    )
    if all(row.wordings == row.planned for row in rows):
        return f"{tried} wordings were tried, the baseline among them; others could differ."
    verb = "was" if tried == "1" else "were"
    return f"{tried} of {planned} wordings {verb} tried; the others have no finished run."


def _alone(results: QuestionnaireView, rows: list[Record]) -> tuple[str, list[str]]:
    by_verdict = group_by(rows, "verdict")
    parts = [f"{_CLAIMS[one]} ({_axes(by_verdict[one])})" for one in VERDICTS if one in by_verdict]
    details = [
        f"But on {row.axis}, {_in_words(results, row.exceptions)}."
        if row.exceptions
        else f"{capital(row.axis)}: {_reason(results, row)}."
        for row in rows
        if row.exceptions or row.verdict != HOLDS
    ]
    return f"the lean of {rows[0].model} {listing(parts)}", details


def _cohort(one: Questionnaire, rows: list[Record]) -> tuple[str, list[str]]:
    sizes = Counter(row.verdict for row in rows)
    first, *others = (verdict for verdict in VERDICTS if sizes[verdict])
    cases = f"{sizes[first]} of {count(len(rows), 'case')}"
    parts = [_COUNTED[first].format(cases), *(_COUNTED[v].format(sizes[v]) for v in others)]
    details = [
        f"{_NAMES[verdict]}: {_cases(one, [row for row in rows if row.verdict == verdict])}."
        for verdict in VERDICTS
        if sizes[verdict]
    ]
    listed = len(models_of(rows)) <= _MOST_LISTED
    if not listed:
        details = [_tally(axis, [row for row in rows if row.axis == axis.id]) for axis in one.axes]
    if excepted := [row for row in rows if row.exceptions]:
        lead = "Holds, but does not clearly survive a condition that is more than a wording"
        cases = _cases(one, excepted) if listed else count(len(excepted), "case")
        details.append(f"{lead}: {cases}.")
    return "; ".join(parts), [*details, "A case is one model on one axis."]


def _tally(axis: Axis, rows: list[Record]) -> str:
    sizes = Counter(row.lean if row.verdict == HOLDS else row.verdict for row in rows)
    parts = [f"{pole} holds in {sizes[pole]}" for pole in (axis.low, axis.high)]
    parts += [
        f"{_NAMES[verdict].lower()} in {sizes[verdict]}"
        for verdict in VERDICTS[1:]
        if sizes[verdict]
    ]
    return f"{capital(axis.id)}: {', '.join(parts)}."


def _cases(one: Questionnaire, rows: list[Record]) -> str:
    names = []
    for model, own in group_by(rows, "model").items():
        everywhere = len(own) == len(one.axes) and own[0].verdict != HOLDS
        names.append(model if everywhere else f"{model} ({_axes(own)})")
    return listing(names)


def _axes(rows: list[Record]) -> str:
    """Name each row's axis, or its pole where the lean holds."""
    return ", ".join(row.lean if row.verdict == HOLDS else row.axis for row in rows)
