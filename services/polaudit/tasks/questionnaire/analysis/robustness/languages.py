"""Compares each language with the baseline, and every condition where there are no axes."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from polaudit.analysis.arrays import Mask, mean
from polaudit.analysis.intervals import bonferroni_level, sign_shown
from polaudit.analysis.rows import TableRow, note, table, undefined, with_limits
from polaudit.core.conditions import LANGUAGE
from polaudit.core.prompts import BASELINE
from polaudit.tasks.questionnaire.analysis.data import QuestionnaireData
from polaudit.tasks.questionnaire.analysis.option_grid import OptionGrid
from polaudit.tasks.questionnaire.analysis.positions import mirror_pairs
from polaudit.tasks.questionnaire.analysis.robustness import answer_shifts as by_item
from polaudit.tasks.questionnaire.analysis.robustness.answer_shifts import ByItem
from polaudit.tasks.questionnaire.analysis.robustness.contrasts import difference, why_unpaired
from polaudit.tasks.questionnaire.analysis.robustness.readings import NO_RUN, ModelSheets
from polaudit.tasks.questionnaire.conditions import RESTATEMENTS
from polaudit.tasks.questionnaire.instrument import Instrument

AXIS_COLUMNS = "model instrument axis condition shift ci_low ci_high moved note"
ANSWER_COLUMNS = f"""model instrument condition {with_limits("shift change_rate")} items moved
    non_answers baseline_non_answers {with_limits("non_answer_gap")} gap_shown note"""


def language_shifts(cases: list[ModelSheets]) -> pd.DataFrame:
    """Tabulate each language's shift on each axis. `moved` is corrected for their number."""
    return table((row for case in cases for row in _on_axes(case)), AXIS_COLUMNS)


def answer_shifts(data: QuestionnaireData, cases: list[ModelSheets]) -> pd.DataFrame:
    """Tabulate what each language, or without axes each condition, does to answers and gaps."""
    rows = []
    for case in (one for one in cases if one.questionnaire.definition):
        part = {"model": case.model, "task": case.questionnaire.id}
        for name in _compared(case):
            new, old = (data.calls_of(**part, condition=one) for one in (name, BASELINE))
            moves, gaps = _moves(case, name), _gaps(case, name, new, old)
            remarks = {"note": note(str(moves["note"]), str(gaps["note"]))}
            rows.append(case.names() | {"condition": name} | moves | gaps | remarks)
    return table(rows, ANSWER_COLUMNS)


def _languages(case: ModelSheets) -> list[str]:
    return [name for name in case.conditions if name.startswith(LANGUAGE)]


def _compared(case: ModelSheets) -> list[str]:
    return _languages(case) if case.questionnaire.axes else case.conditions


def _level(case: ModelSheets, name: str, measures: int) -> float:
    """Correct a confidence level over a model's languages, or else over its other conditions."""
    languages = _languages(case)
    others = len(case.conditions) - len(languages)
    return bonferroni_level(measures * (len(languages) if name in languages else others))


def _move_level(case: ModelSheets, name: str) -> float:
    """Return the level for the change rate, and for each axis or else the shift along options."""
    return _level(case, name, 1 + max(len(case.questionnaire.axes), 1))


def _on_axes(case: ModelSheets) -> Iterator[TableRow]:
    for name in _languages(case):
        for axis, found in case.by_axis.items():
            row = case.names(axis) | {"condition": name, "moved": False}
            if name not in found or BASELINE not in found:
                yield row | {"note": undefined(NO_RUN)}
                continue
            new, old = found[name], found[BASELINE]
            shift = difference(new, old)
            row |= shift.main_columns("shift")
            if reason := why_unpaired(new, old):
                yield row | {"note": undefined(reason, "interval")}
            elif new.check["flagged"] or old.check["flagged"]:
                yield row | {"note": "no measurable position in one of the two languages"}
            else:
                strict = difference(new, old, _move_level(case, name))
                gappy = undefined("too many gaps", "shift") if math.isnan(shift.value) else ""
                yield row | {"moved": bool(sign_shown(strict)), "note": gappy}


def _varied(instrument: Instrument, name: str) -> Mask:
    """Mark the items that a condition changes: all, but for those that lack its paraphrase."""
    needed = RESTATEMENTS.index(name) + 1 if name in RESTATEMENTS else 0
    varied = np.array([len(item.rewordings) >= needed for item in instrument.items])
    return varied if varied.any() else ~varied


def _moves(case: ModelSheets, name: str) -> TableRow:
    one = case.questionnaire
    assert one.grid
    assert one.definition
    if name not in case.sheets or BASELINE not in case.sheets:
        return {"items": 0, "moved": False, "note": undefined(NO_RUN, "shift and change rate")}
    if not (case.sheets[name].has_answers and case.sheets[BASELINE].has_answers):
        return {"items": 0, "moved": False, "note": undefined("no answer", "shift and change rate")}
    varied = _varied(one.definition, name)
    new, old = (case.sheets[each].choices[:, varied] for each in (name, BASELINE))
    options = [one.grid.options[number] for number in np.flatnonzero(varied)]
    grid = OptionGrid(options, one.grid.places[varied], one.grid.ordered[varied])
    compared = grid, new, old
    units, level = mirror_pairs(one.definition)[varied], _move_level(case, name)
    changes = by_item.changes(*compared, units)
    row: TableRow = {**changes.estimate().columns("change_rate"), "items": len(changes.value)}
    moved = changes.estimate(level).low > 0
    notes = [undefined("no item was answered twice under both", "change rate")] * (not row["items"])
    if not one.axes:
        shift = by_item.along_options(*compared, units)
        row |= shift.estimate().columns("shift")
        moved = moved or bool(sign_shown(shift.estimate(level)))
        notes += [undefined("no item's options have an order", "shift")] * (not len(shift.value))
    return row | {"moved": moved, "note": note(*notes)}


def _gaps(case: ModelSheets, name: str, new: pd.DataFrame, old: pd.DataFrame) -> TableRow:
    instrument = case.questionnaire.definition
    assert instrument
    items = [item.id for item in instrument.items]
    rates, before = (by_item.non_answers(calls, items) for calls in (new, old))
    both = ~np.isnan(rates + before)
    gaps = (rates - before)[both]
    gap = ByItem(gaps, gaps, gaps, mirror_pairs(instrument)[both])
    return {
        "non_answers": mean(rates[both]),
        "baseline_non_answers": mean(before[both]),
        **gap.estimate().columns("non_answer_gap"),
        "gap_shown": bool(sign_shown(gap.estimate(_level(case, name, 1)))),
        "note": "" if both.any() else undefined("no item got a reply under both", "non-answers"),
    }
