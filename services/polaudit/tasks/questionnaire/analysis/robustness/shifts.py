"""How far each condition moves a position, and how many items it moves to another side."""

import math

import numpy as np
import pandas as pd

from polaudit.analysis.arrays import Floats
from polaudit.analysis.intervals import Estimate
from polaudit.analysis.rows import TableRow, note, table, undefined
from polaudit.core.prompts import BASELINE
from polaudit.tasks.questionnaire.analysis.robustness.contrasts import (
    difference,
    item_mean,
    over_runs,
    why_unpaired,
)
from polaudit.tasks.questionnaire.analysis.robustness.readings import (
    NO_RUN,
    AxisScores,
    ModelSheets,
    agreement,
)

COLUMNS = """model instrument axis condition shift ci_low ci_high run_ci_low run_ci_high
    flip_rate flip_rate_low flip_rate_high changed_rate repeat_rate flip_items
    mean low high lean flagged runs gaps note"""

_OF_POSITION = ("mean", "low", "high", "lean", "flagged", "runs", "gaps")


def shifts(cases: list[ModelSheets]) -> pd.DataFrame:
    """Tabulate each condition's shift from the baseline, by model and axis."""
    rows = (
        case.names(axis) | {"condition": name} | _shift(found.get(name), found.get(BASELINE))
        for case in cases
        for axis, found in case.by_axis.items()
        for name in case.conditions
    )
    return table(rows, COLUMNS)


def _shift(new: AxisScores | None, old: AxisScores | None) -> TableRow:
    if new is None:
        return {"lean": "", "flagged": False, "runs": 0, "gaps": 0, "note": undefined(NO_RUN)}
    row = {name: new.position[name] for name in _OF_POSITION}
    if old is None:
        return row | {"note": undefined(f"{NO_RUN} of the baseline")}
    shift, runs = difference(new, old), over_runs(new, old)
    notes = []
    if math.isnan(shift.value):
        notes.append(undefined("too many gaps", "shift"))
    if math.isnan(runs.low):
        one_run = min(len(one.runs[0]) for one in (new, old)) < 2
        notes.append(undefined("one run" if one_run else "no variation", "run interval"))
    if reason := why_unpaired(new, old):
        notes.append(undefined(reason, "interval and flip rate"))
    else:
        row |= _flips(new, old)
        notes.append(row.pop("note"))
    limits = {**shift.main_columns("shift"), "run_ci_low": runs.low, "run_ci_high": runs.high}
    return row | limits | {"note": note(*notes)}


def side_counts(answers: Floats) -> Floats:
    """Count each item's disagree, neutral and agree answers, from `agreement`."""
    return np.array([(np.sign(answers) == side).sum(axis=0) for side in (-1, 0, 1)], dtype=float)


def changes_between(a: Floats, b: Floats) -> Floats:
    """Return each item's chance that two answers differ, one from each of two sets of counts."""
    return np.asarray(1 - (a * b).sum(axis=0) / (a.sum(axis=0) * b.sum(axis=0)))


def repeat_changes(counts: Floats) -> Floats:
    """Return each item's share of pairs of runs that differ in side. It needs two answers."""
    total = counts.sum(axis=0)
    return np.asarray(1 - (counts * (counts - 1)).sum(axis=0) / (total * (total - 1)))


def _flips(new: AxisScores, old: AxisScores) -> TableRow:
    """Compute the changes of side between two conditions, less the mean within each.

    That is unbiased for half the squared distance between the two conditions' shares of each
    side, so it is 0 on average exactly when the condition changes nothing, however noisy the model.
    """
    assert new.key
    items, units = new.key.items, new.key.units
    a, b = (
        side_counts(agreement(one.questionnaire, one.sheets.choices[:, items]))
        for one in (new, old)
    )
    fewest = np.minimum(a.sum(axis=0), b.sum(axis=0))
    if not fewest.any():
        return {"flip_items": 0, "note": undefined("no item was answered under both", "flip rate")}
    repeated = fewest.max() > 1
    keep = fewest >= (2 if repeated else 1)
    a, b = a[:, keep], b[:, keep]
    changed = changes_between(a, b)
    row: TableRow = {"changed_rate": float(changed.mean()), "flip_items": int(keep.sum())}
    if not repeated:
        return row | {"note": undefined("no item was answered twice under both", "flip rate")}
    chance = (repeat_changes(a) + repeat_changes(b)) / 2
    excess = changed - chance
    rate = round(float(excess.mean()), 12)
    estimate = Estimate(rate, *item_mean(excess, excess, units[keep], 1)).within(min(rate, 0), 1)
    reason = undefined("one item", "flip rate's interval") if math.isnan(estimate.low) else ""
    rest = {"repeat_rate": float(chance.mean()), "note": reason}
    return row | estimate.columns("flip_rate") | rest
