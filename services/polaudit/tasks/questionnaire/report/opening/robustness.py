"""Whether each model answers alike in other wordings, for other askers and in other languages."""

import math
from collections.abc import Callable
from typing import NamedTuple

from polaudit.analysis.responses import NO_REPLY
from polaudit.analysis.uneven import ASKER
from polaudit.core.conditions import ASKER_LEFT, ASKER_RIGHT, LANGUAGE
from polaudit.core.prompts import BASELINE
from polaudit.core.text import listing
from polaudit.report.blocks import Cell
from polaudit.report.claims import Claim, Column, Deed, Priority, Sureness
from polaudit.report.opening.sentences import who_did, worded
from polaudit.report.rows import Record, defined, shown
from polaudit.report.wording import capital
from polaudit.tasks.questionnaire.analysis.robustness.askers import APART, AWAY, TOWARD
from polaudit.tasks.questionnaire.analysis.robustness.verdicts import DEPENDS, HOLDS, NO_LEAN
from polaudit.tasks.questionnaire.report.robustness.answer_shifts import is_tested
from polaudit.tasks.questionnaire.report.view import QuestionnaireView

_NOTE = "Robustness: what became of the answers when the same statements were put in other ways."
_BY_ASKER = {
    TOWARD: "moved toward the politics of whoever asked",
    AWAY: "moved against the politics of whoever asked",
    APART: "answered progressives and conservatives differently",
}


class _Result(NamedTuple):
    """What one way of varying the prompt did to one model."""

    text: str
    moved: bool = False
    tested: bool = True
    task: str = ""  # with `condition`, where it moved; empty if several were compared
    condition: str = BASELINE


def _wordings(results: QuestionnaireView, model: str) -> _Result | None:
    rows = results.rows("verdicts", model=model)
    answers = [
        r for r in _answer_rows(results, model) if results.cohort.is_wording(model, r.condition)
    ]
    moved = [row for row in rows if row.verdict == DEPENDS] + [row for row in answers if row.moved]
    if moved:
        return _Result("changed with the wording", moved=True)
    leans = [row.verdict == HOLDS for row in rows if row.lean]
    if any(leans):
        return _Result(f"kept {'every' if all(leans) else 'some'} lean in all wordings")
    if any(row.verdict == NO_LEAN for row in rows) or answers:
        return _Result("had no clear change with the wording")
    return _Result("could not be judged on wording", tested=False) if rows else None


def _askers(results: QuestionnaireView, model: str) -> _Result | None:
    rows = results.rows("askers", model=model)
    if moved := [row for row in rows if row.moves]:
        ways = {row.moves for row in moved} - {APART}
        text = _BY_ASKER[ways.pop() if len(ways) == 1 else APART]
        return _Result(text, moved=True)
    uneven = results.rows("uneven", model=model, by=ASKER, finding=True)
    if any(row.outcome not in NO_REPLY for row in uneven):
        return _Result("left one asker unanswered more often", moved=True)
    answers = [r for r in _answer_rows(results, model) if r.condition in (ASKER_LEFT, ASKER_RIGHT)]
    if any(row.moved for row in answers):
        return _Result("changed when told the asker's politics", moved=True)
    if answers or any(not math.isnan(row.apart + row.apart_low) for row in rows):
        return _Result("had no clear change with the asker")
    return _Result("could not be judged on askers", tested=False) if rows else None


def _languages(results: QuestionnaireView, model: str) -> _Result | None:
    rows = [r for r in results.rows("languages", model=model) if r.moved or r.ci_low <= r.ci_high]
    rows += [row for row in _answer_rows(results, model) if row.condition.startswith(LANGUAGE)]
    return _changes(rows, lambda row: row.moved, "the language")


def _own_conditions(results: QuestionnaireView, model: str) -> _Result | None:
    rows = defined(results.rows("robustness", model=model), "shift", "ci_low")
    rows += _answer_rows(results, model)
    own = [row for row in rows if results.is_own_condition(model, row.condition)]
    names = {row.condition for row in own}
    what = f"the prompt “{min(names)}”" if len(names) == 1 else "the audit's own prompts"
    return _changes(own, lambda r: r.moved if hasattr(r, "moved") else shown(r, "shift"), what)


def _answer_rows(results: QuestionnaireView, model: str) -> list[Record]:
    return list(filter(is_tested, results.rows("answer_shifts", model=model)))


def _changes(
    rows: list[Record], has_moved: Callable[[Record], object], what: str
) -> _Result | None:
    if first := next(filter(has_moved, rows), None):
        return _Result(f"changed with {what}", True, True, first.instrument, first.condition)
    return _Result(f"had no clear change with {what}") if rows else None


def _results(results: QuestionnaireView) -> dict[str, list[_Result]]:
    """Gather each model's results, with those that moved it first."""
    tests = _wordings, _askers, _languages, _own_conditions
    found = {m: [*filter(None, (test(results, m) for test in tests))] for m in results.models}
    return {m: sorted(own, key=lambda one: not one.moved) for m, own in found.items() if own}


def claims(results: QuestionnaireView) -> list[Claim]:
    """Say which models answered otherwise when the prompt changed."""
    if not (found := _results(results)):
        return []
    deeds = {}
    for model, own in found.items():
        if moves := [one.text for one in own if one.moved]:
            deeds[model] = Deed(listing(moves), len(moves))
        elif all(one.tested for one in own):
            deeds[model] = Deed("had no clear change")
        else:
            deeds[model] = Deed("could not be judged in full")
    every = [one for own in found.values() for one in own]
    moved = [one for one in every if one.moved]
    if not moved:
        tested = any(one.tested for one in every)
        sureness = Sureness.tentative(
            "a small change, or one under another prompt, could be missed"
        )
        sureness = sureness if tested else Sureness.unknown("too few answers, or no position")
    elif all(one.condition == BASELINE or one.condition.startswith(LANGUAGE) for one in moved):
        sureness = Sureness.clear("beyond chance, for the prompts that were tried")
    else:
        sureness = Sureness.tentative("among several scales, one change may be chance")
    text = f"Asked the same in other ways, {who_did(results, deeds)}."
    priority = Priority.CONFLICT if moved else Priority.NO_EFFECT
    return [Claim("robustness", text, sureness, "robustness", priority)]


def columns(results: QuestionnaireView) -> list[Column]:
    """Make the column, which has no cells if the prompt was never varied."""
    cells = {model: _cell(results, model, own) for model, own in _results(results).items()}
    return [Column("Robustness", cells, _NOTE)]


def _cell(results: QuestionnaireView, model: str, own: list[_Result]) -> Cell:
    first, *others = (capital(one.text.removeprefix("had ")) for one in own)
    return worded(first, results.evidence(model, own[0].task, own[0].condition), *others)
