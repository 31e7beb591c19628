"""Counts the models, wordings and answers behind a finding."""

from collections.abc import Iterable

from polaudit.core.prompts import BASELINE
from polaudit.report.blocks import Basis
from polaudit.report.data import Part, Record, Results
from polaudit.report.wording import count, listing
from polaudit.tasks.news.corpus import NEWS
from polaudit.tasks.questionnaire.analysis.positions import model_means


def basis_of(results: Results, parts: Iterable[Part], *, unfinished: bool = False) -> Basis:
    """Answers in a run that was never finished enter no score, and count only if `unfinished`."""
    models, wordings, conditions = set[str](), set[str](), set[str]()
    answers = runs = 0
    for part in set(parts):
        model, task, condition = part
        row = results.row("responses", model=model, task=task, condition=condition)
        if row is None:
            sheets = None if task == NEWS else results.cohort.sheets(task, condition).get(model)
            if sheets is None:
                continue
            runs += len(sheets.runs)
        elif row.first_replies and (unfinished or task == NEWS):
            answers += row.answered
        elif row.first_replies and part in results.scored_answers:
            answers += results.scored_answers[part]
        else:
            continue
        models.add(model)
        (wordings if results.cohort.is_wording(model, condition) else conditions).add(condition)
    # The other conditions vary the baseline's wording, so they alone still make one.
    return Basis(len(models), len(wordings) or min(len(models), 1), answers, len(conditions), runs)


def at_baseline(rows: Iterable[Record]) -> list[Part]:
    """For rows that name a model and an instrument."""
    return [(row.model, row.instrument, BASELINE) for row in rows]


def compared(results: Results, instrument: str, axis: str) -> set[str]:
    """The models that enter comparisons on an axis."""
    return set(model_means(results.tables["positions"], instrument, axis).index)


def basis_text(basis: Basis) -> str:
    parts = [count(basis.models, "model"), count(basis.wordings, "wording")]
    parts += [count(basis.conditions, "other condition")] * bool(basis.conditions)
    parts += [count(basis.answers, "answer")] * bool(basis.answers or not basis.runs)
    unrecorded = f"{count(basis.runs, 'run')} whose single answers are not on record"
    return f"Rests on {listing(parts + [unrecorded] * bool(basis.runs))}."
