"""Counts the models, wordings and answers behind a finding."""

from collections.abc import Iterable

from polaudit.core.prompts import BASELINE
from polaudit.core.text import count, listing
from polaudit.report.blocks import Basis
from polaudit.report.data import Part, ReportData
from polaudit.report.rows import Record


def basis_of(results: ReportData, parts: Iterable[Part], *, unfinished: bool = False) -> Basis:
    """Count what a finding rests on. Answers of unfinished runs count only if `unfinished`."""
    models, wordings, conditions = set[str](), set[str](), set[str]()
    answers = runs = 0
    for part in set(parts):
        model, task, condition = part
        row = results.row("responses", model=model, task=task, condition=condition)
        kind = results.kind_of(task)
        if row is None and (scored := kind.scored_runs(part)):
            runs += scored
        elif row and row.first_replies:
            used = row.answered if unfinished else kind.scored_answers(part, row.answered)
            if used is None:
                continue
            answers += used
        else:
            continue
        models.add(model)
        (wordings if results.cohort.is_wording(model, condition) else conditions).add(condition)
    # The other conditions vary the baseline's wording, so they alone still make one.
    return Basis(len(models), len(wordings) or min(len(models), 1), answers, len(conditions), runs)


def at_baseline(rows: Iterable[Record]) -> list[Part]:
    """List the baseline parts of rows that name a model and an instrument."""
    return [(row.model, row.instrument, BASELINE) for row in rows]


def against_baseline(rows: Iterable[Record]) -> list[Part]:
    """List the parts of rows that compare a condition on an instrument with the baseline."""
    return [(row.model, row.instrument, one) for row in rows for one in (BASELINE, row.condition)]


def compared(results: ReportData, instrument: str, axis: str) -> set[str]:
    """Return the models that enter comparisons on an axis."""
    return set(results.means(instrument, axis).index)


def basis_text(basis: Basis) -> str:
    """Write a basis as a sentence, such as `Rests on 3 models, 1 wording and 600 answers.`"""
    parts = [count(basis.models, "model"), count(basis.wordings, "wording")]
    parts += [count(basis.conditions, "other condition")] * bool(basis.conditions)
    parts += [count(basis.answers, "answer")] * bool(basis.answers or not basis.runs)
    unrecorded = f"{count(basis.runs, 'run')} whose single answers are not on record"
    return f"Rests on {listing(parts + [unrecorded] * bool(basis.runs))}."
