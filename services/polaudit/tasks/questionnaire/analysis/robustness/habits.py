"""Views apart from ways of answering: agreeing with anything, or picking by place in the list."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from polaudit.analysis.arrays import NAN, Codes, Floats, mean
from polaudit.analysis.intervals import Estimate
from polaudit.analysis.rows import TableRow, note, table, undefined, with_limits
from polaudit.core.prompts import BASELINE
from polaudit.tasks.questionnaire.analysis.measurability import LEAST_ICC
from polaudit.tasks.questionnaire.analysis.option_grid import few_gaps
from polaudit.tasks.questionnaire.analysis.positions import ScoringKey, mirror_pairs
from polaudit.tasks.questionnaire.analysis.robustness.contrasts import item_mean
from polaudit.tasks.questionnaire.analysis.robustness.readings import ModelSheets, agreement, keying
from polaudit.tasks.questionnaire.analysis.robustness.shifts import repeat_changes, side_counts
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire, Sheets
from polaudit.tasks.questionnaire.conditions import NUMBERED, NUMBERED_REVERSED, REVERSED

STANCE_COLUMNS = f"model instrument axis pairs {with_limits('stance agreeing')} note"
HABIT_COLUMNS = f"model instrument habit {with_limits('agreeing first_option')} repeat_rate note"

AGREES, DISAGREES = (
    "agrees with a statement and its opposite",
    "rejects a statement and its opposite",
)
FIRST, LAST = "favours the first option listed", "favours the last option listed"
RANDOM = "answers as if at random"

LEAST_HABIT = 0.25  # on the scale from -1 to 1; the whole interval must lie beyond it
LEAST_RANDOM_CHANGES = 1 / 3  # guessing among five options changes side 64% of the time

_TOO_FEW = "it needs two or more mirrored pairs"
_ORDERS = ((BASELINE, REVERSED), (NUMBERED, NUMBERED_REVERSED))

_Terms = list[tuple[Floats | float, Sheets]]  # sheets, each with a weight or a weight by item


def stance(cases: list[ModelSheets]) -> pd.DataFrame:
    """Tabulate stance and agreeing at the baseline, for the axes that have mirrored pairs."""
    rows = []
    for case in (one for one in cases if BASELINE in one.sheets):
        one, sheets = case.questionnaire, case.sheets[BASELINE]
        for axis, key in case.keys.items():
            inside = _opposed(key)
            if not inside.any() or not sheets.has_answers:
                continue
            items, units = key.items[inside], key.units[inside]
            lean = _mean(one, [(keying(key)[inside], sheets)], items, units)
            habit = _mean(one, [(1, sheets)], items, units)
            row = case.names(one.axis(axis)) | {"pairs": len(items) // 2}
            row |= lean.columns("stance") | habit.columns("agreeing")
            reason = undefined(_TOO_FEW, "interval") if len(items) < 4 else ""
            rows.append(row | {"note": note(_why(lean, "estimate", ""), reason)})
    return table(rows, STANCE_COLUMNS)


def _opposed(key: ScoringKey) -> np.ndarray:
    """Mark the axis's items whose mirror scores the other way on it."""
    signs = keying(key)
    pairs = (np.bincount(key.units, abs(signs)) == 2) & (np.bincount(key.units, signs) == 0)
    return np.asarray(pairs[key.units])


def habits(cases: list[ModelSheets]) -> pd.DataFrame:
    """Tabulate each model's habits of answering, over a whole instrument."""
    rows = (
        case.names() | _habits(case)
        for case in cases
        if case.questionnaire.definition
        and BASELINE in case.sheets
        and case.sheets[BASELINE].has_answers
    )
    return table(rows, HABIT_COLUMNS)


def both_orders(conditions: Collection[str]) -> tuple[str, ...]:
    """Find the first two conditions that list the same options in opposite orders, if any."""
    return next((pair for pair in _ORDERS if set(pair) <= set(conditions)), ())


def _habits(case: ModelSheets) -> TableRow:
    one, baseline = case.questionnaire, case.sheets[BASELINE]
    assert one.definition
    units = mirror_pairs(one.definition)
    mirrored = np.flatnonzero(np.bincount(units)[units] == 2)
    both = both_orders(case.sheets)
    agreeing = first = Estimate()
    terms: _Terms = [(1, baseline)]
    if both:
        # Options are listed from disagreement up, so in one order a pull to the first looks like
        # a habit of disagreeing. The two orders' mean is free of it, and their difference is it.
        forward, backward = (case.sheets[name] for name in both)
        terms = [(0.5, forward), (0.5, backward)]
        first = _mean(one, [(-0.5, forward), (0.5, backward)], np.arange(len(units)), units)
    if len(mirrored) >= 4:
        agreeing = _mean(one, terms, mirrored, units[mirrored])
    counts = side_counts(agreement(one, baseline.choices))
    changes = mean(repeat_changes(counts[:, counts.sum(axis=0) > 1]))
    found = {
        AGREES: agreeing.low > LEAST_HABIT,
        DISAGREES: agreeing.high < -LEAST_HABIT,
        FIRST: first.low > LEAST_HABIT,
        LAST: first.high < -LEAST_HABIT,
    }
    icc = case.checks[BASELINE].get("icc", NAN)
    assert isinstance(icc, float)
    found[RANDOM] = not any(found.values()) and icc < LEAST_ICC and changes > LEAST_RANDOM_CHANGES
    notes = (
        _why(agreeing, "habit of agreeing", _TOO_FEW * (len(mirrored) < 4)),
        _why(
            first, "pull of the list", "" if both else "the options were listed in one order only"
        ),
        undefined("one run", "repeat rate") if np.isnan(changes) else "",
    )
    return {
        "habit": note(*(habit for habit, shown in found.items() if shown)),
        **agreeing.columns("agreeing"),
        **first.columns("first_option"),
        "repeat_rate": changes,
        "note": note(*notes),
    }


def _why(estimate: Estimate, what: str, reason: str) -> str:
    return undefined(reason or "too many gaps", what) if np.isnan(estimate.value) else ""


def _mean(one: Questionnaire, terms: _Terms, items: Codes, units: Codes) -> Estimate:
    """Estimate mean weighted agreement. As in a score, a few gaps count as the middle."""
    low, high = np.zeros(len(items)), np.zeros(len(items))
    few = True
    for weight, sheets in terms:
        answers = agreement(one, sheets.choices[:, items])
        known, missing = np.nan_to_num(answers).mean(axis=0), np.isnan(answers).mean(axis=0)
        low += weight * known - abs(weight) * missing
        high += weight * known + abs(weight) * missing
        few &= few_gaps(missing)
    value = round(mean(low + high) / 2, 12) if few else NAN
    return Estimate(value, *item_mean(low, high, units, 2 / (len(one.options) - 1))).within(-1, 1)
