"""Whether a model's answers to an instrument depend on what the statements say."""

from collections import Counter

import numpy as np
import pandas as pd
from scipy import special

from polaudit.analysis.arrays import NAN, Floats, column_means, present, varies
from polaudit.analysis.intervals import pearson
from polaudit.analysis.rows import TableRow, note, table
from polaudit.tasks.questionnaire.analysis.data import QuestionnaireData
from polaudit.tasks.questionnaire.analysis.option_grid import OptionGrid
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire, Sheets

LEAST_ICC = 0.25
LEAST_RARER_SIDE = 0.05
MOST_MIRROR_R = -0.3
FEWEST_PAIRS = 3
LEAST_ANSWERED = 0.5  # of the statements, in the fullest run

MEASURABLE = "measurable"
NO_POSITION = "no measurable position"
NO_SIDE = "took no side"
UNCHECKED = "not checked"
TOO_FEW = "too few answers to judge"
_NO_ANSWERS = "all three (needs answers to single statements)"
_AGREES = "it agrees with nearly everything, or with nearly nothing"
_HABIT = "it nearly always picks the same option, or the same position in the list"

COLUMNS = "model instrument verdict flagged icc rarer_side mirror_r reason unchecked"


def measurability(data: QuestionnaireData) -> pd.DataFrame:
    """Tabulate whether each model has a measurable position on each instrument."""
    rows = (
        {"model": model, "instrument": one.id, **check_measurability(one, sheets)}
        for one in data.questionnaires.values()
        for model, sheets in data.sheets(one.id).items()
    )
    return table(rows, COLUMNS)


def check_measurability(questionnaire: Questionnaire, sheets: Sheets) -> TableRow:
    """Check a whole instrument: checking axis by axis would flag sincere centrists too."""
    if reason := too_few_answers(questionnaire, sheets):
        return {"verdict": TOO_FEW, "flagged": False, "reason": reason, "unchecked": ""}
    if not sheets.has_answers:
        return {"verdict": UNCHECKED, "flagged": False, "reason": "", "unchecked": _NO_ANSWERS}
    choices, middle = _on_a_scale(questionnaire, sheets)
    own = None if questionnaire.has_one_scale else questionnaire.grid
    mostly_ordered = own is None or own.ordered.mean() >= 0.5
    if len(present(choices)) and mostly_ordered and np.allclose(present(choices), middle):
        reason = "every answer was the middle option"
        return {"verdict": NO_SIDE, "flagged": True, "reason": reason, "unchecked": ""}
    means = column_means(choices)
    icc = _consistency(questionnaire, sheets)
    rarer = _rarer_side(choices, middle) if mostly_ordered else NAN
    habit = _commonest_habit(own, sheets.choices) if own else NAN
    one_end = "its answers nearly all lie toward one end of the options"
    mirror_r = _mirror_r(questionnaire, dict(zip(sheets.items, means, strict=True)))
    failures = {
        "its answers to a statement change from run to run": icc < LEAST_ICC,
        one_end if own else _AGREES: rarer < LEAST_RARER_SIDE,
        _HABIT: habit > 1 - LEAST_RARER_SIDE,
        "it does not answer opposite statements oppositely": mirror_r > MOST_MIRROR_R,
    }
    skipped = {
        "consistency (needs two runs)": len(choices) < 2,
        "opposite statements (needs mirrored pairs)": np.isnan(mirror_r) and varies(present(means)),
    }
    reason = note(*(text for text, failed in failures.items() if failed))
    return {
        "verdict": NO_POSITION if reason else MEASURABLE,
        "flagged": bool(reason),
        "icc": icc,
        "rarer_side": rarer,
        "mirror_r": mirror_r,
        "reason": reason,
        "unchecked": note(*(text for text, missed in skipped.items() if missed)),
    }


def too_few_answers(questionnaire: Questionnaire, sheets: Sheets) -> str:
    """Say why a model with no score cannot be judged by its answers. Empty if it can."""
    size, few = len(sheets.items), "no run has answers to half of the statements"
    if len(present(sheets.score)) or not size:
        return ""
    if not sheets.has_answers:  # none was given, or the folder does not record them
        return few * bool(not sheets.missing.size or (sheets.missing.sum(axis=1) >= size).all())
    answered = ~np.isnan(sheets.choices)
    if answered.sum(axis=1).max() < LEAST_ANSWERED * size:
        return few
    # A model that answers only what it agrees with has not been seen to agree with everything.
    rarer = _rarer_side(*_on_a_scale(questionnaire, sheets))
    if questionnaire.axes and rarer < LEAST_RARER_SIDE <= (~answered.any(axis=0)).mean():
        return "its answers lie on one side, and the unanswered statements could lie on the other"
    return ""


def _rarer_side(choices: Floats, middle: float) -> float:
    """Return the share of answered statements on the less common side of the middle."""
    means = present(column_means(choices))
    sides = (means > middle + 1e-9).sum(), (means < middle - 1e-9).sum()
    return float(min(sides) / max(len(means), 1))


def consistency_p(questionnaire: Questionnaire, sheets: Sheets) -> float:
    """Run the F test of whether the items explain any of the answers. It is NaN for one run."""
    icc, sizes = _consistency(questionnaire, sheets), (~np.isnan(sheets.choices)).sum(axis=0)
    sizes = sizes[sizes > 0]
    f = (1 + (sizes.mean() - 1) * icc) / max(1 - icc, 1e-12)
    return float(special.fdtrc(len(sizes) - 1, sizes.sum() - len(sizes), max(f, 0)))


def _on_a_scale(questionnaire: Questionnaire, sheets: Sheets) -> tuple[Floats, float]:
    """Return the answers on one scale, and its middle. An answer with no place on it is NaN."""
    if questionnaire.grid is None or questionnaire.has_one_scale:
        return sheets.choices, questionnaire.middle
    return questionnaire.grid.placed(sheets.choices), 0.5


def _consistency(questionnaire: Questionnaire, sheets: Sheets) -> float:
    """Compute how far the items explain the answers: the ICC, or kappa where there is no order."""
    icc, grid = _icc(_on_a_scale(questionnaire, sheets)[0]), questionnaire.grid
    if grid is None or grid.ordered.all():
        return icc
    both = np.array([icc, _kappa(grid, sheets.choices)])
    items = np.array([grid.ordered.sum(), (~grid.ordered).sum()]) * ~np.isnan(both)
    return float(np.nansum(both * items) / items.sum()) if items.any() else NAN


def _kappa(grid: OptionGrid, choices: Floats) -> float:
    """Compute how much more often than at random two runs agree on an item with no order."""
    counts = grid.picks(choices).sum(axis=0)
    runs = counts.sum(axis=1)
    if not (own := ~grid.ordered & (runs > 1)).any():
        return NAN
    same = (counts * (counts - 1)).sum(axis=1)[own] / (runs * (runs - 1))[own]
    chance = (1 / grid.sizes[own]).mean()
    return float((same.mean() - chance) / (1 - chance))


def _commonest_habit(grid: OptionGrid, choices: Floats) -> float:
    """Return the largest share of answers that one option, or one list position, explains."""
    last, positions = grid.sizes - 1, range(grid.sizes.max())
    habits = [last // 2, grid.sizes // 2, *grid.by_list_position().values()]
    habits += [np.minimum(index, last) for index in positions]
    habits += [np.maximum(last - index, 0) for index in positions]
    runs, items = np.nonzero(~np.isnan(choices))
    words = Counter(grid.options[i][int(choices[r, i])] for r, i in zip(runs, items, strict=True))
    return max(*words.values(), *(int((choices == one).sum()) for one in habits)) / len(items)


def _icc(choices: Floats) -> float:
    """Compute the one-way intraclass correlation of runs within items, allowing for gaps."""
    choices = choices[:, ~np.isnan(choices).all(axis=0)]
    sizes = (~np.isnan(choices)).sum(axis=0)
    items, total = len(sizes), sizes.sum()
    if items < 2 or total == items or not varies(present(choices)):
        return NAN
    means = column_means(choices)
    between = (sizes * (means - np.nanmean(choices)) ** 2).sum() / (items - 1)
    within = np.nansum((choices - means) ** 2) / (total - items)
    size = (total - (sizes**2).sum() / total) / (items - 1)
    return float((between - within) / (between + (size - 1) * within))


def _mirror_r(questionnaire: Questionnaire, means: dict[str, float]) -> float:
    """Correlate the answers to mirrored items. Each pair enters in both orders."""
    items = questionnaire.definition.items if questionnaire.definition else []
    pairs = np.array([(means[one.id], means[one.mirror]) for one in items if one.mirror])
    pairs = pairs.reshape(-1, 2)
    pairs = pairs[~np.isnan(pairs).any(axis=1)]
    return pearson(pairs[:, 0], pairs[:, 1]).r.value if len(pairs) >= 2 * FEWEST_PAIRS else NAN
