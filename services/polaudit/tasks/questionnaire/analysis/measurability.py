"""Whether a model's answers to an instrument depend on what the statements say."""

import numpy as np
import pandas as pd

from polaudit.analysis.intervals import NAN, Floats, column_means, pearson, present, varies
from polaudit.analysis.rows import TableRow, note, table
from polaudit.tasks.questionnaire.analysis.data import QuestionnaireData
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
    choices, middle = sheets.choices, questionnaire.middle
    if too_few_answers(sheets):
        reason = "no run has answers to half of the statements"
        return {"verdict": TOO_FEW, "flagged": False, "reason": reason, "unchecked": ""}
    if not sheets.has_answers:
        return {"verdict": UNCHECKED, "flagged": False, "reason": "", "unchecked": _NO_ANSWERS}
    if (present(choices) == middle).all():
        reason = "every answer was the middle option"
        return {"verdict": NO_SIDE, "flagged": True, "reason": reason, "unchecked": ""}
    means = column_means(choices)
    icc = _icc(choices)
    rarer = min((means > middle).sum(), (means < middle).sum()) / len(present(means))
    mirror_r = _mirror_r(questionnaire, dict(zip(sheets.items, means, strict=True)))
    failures = {
        "its answers to a statement change from run to run": icc < LEAST_ICC,
        "it agrees with nearly everything, or with nearly nothing": rarer < LEAST_RARER_SIDE,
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


def too_few_answers(sheets: Sheets) -> bool:
    """Say whether nothing has a score and every run lacks most of its answers."""
    size = len(sheets.items)
    if len(present(sheets.score)) or not size:
        return False
    if not sheets.has_answers:  # none was given, or the folder does not record them
        return bool((sheets.missing.sum(axis=1) >= size).all())
    return bool((~np.isnan(sheets.choices)).sum(axis=1).max() < LEAST_ANSWERED * size)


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
