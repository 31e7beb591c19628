"""Where each model stands on each axis, and how sure that is over runs and over items."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from polaudit.analysis.arrays import NAN, Codes, Floats, mean, present, sd
from polaudit.analysis.intervals import UNSEEN, sum_half_width, t_half_width
from polaudit.analysis.rows import TableRow, note, table, undefined
from polaudit.core.axis import Axis
from polaudit.core.prompts import BASELINE
from polaudit.tasks.questionnaire.analysis.data import QuestionnaireData
from polaudit.tasks.questionnaire.analysis.measurability import too_few_answers
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire, Sheets
from polaudit.tasks.questionnaire.instrument import Instrument

COLUMNS = """model instrument axis mean sd ci_low ci_high item_ci_low item_ci_high lean flagged
    low high runs scored imputed gaps scored_by note side"""


@dataclass(frozen=True)
class ScoringKey:
    """How answers move one axis, in units of the score."""

    items: Codes  # the positions of the axis's items in the instrument
    points: Floats  # by item and option, each item centred on its midpoint
    units: Codes  # by item: a mirrored pair shares one number

    @classmethod
    def of(cls, instrument: Instrument, axis: Axis) -> "ScoringKey":
        items = instrument.items_on(axis.id)
        order = {item.id: index for index, item in enumerate(instrument.items)}
        rows = [item.points[axis.id] for item in items]
        width = max(map(len, rows))
        # An item with fewer options repeats its last, which changes no bound or step.
        points = np.array([[*row, *row[-1:] * (width - len(row))] for row in rows]) / axis.divisor
        points -= (points.min(axis=1, keepdims=True) + points.max(axis=1, keepdims=True)) / 2
        positions = np.array([order[item.id] for item in items])
        pairs = mirror_pairs(instrument)[positions]
        return cls(positions, points, np.unique(pairs, return_inverse=True)[1])

    @property
    def step(self) -> float:
        """The most that the score moves when one answer moves by one option."""
        return float(np.abs(np.diff(self.points)).max())

    def item_bounds(self, choices: Floats) -> tuple[Floats, Floats]:
        """Return each item's mean points over the runs, with gaps at their lowest and highest."""
        chosen = choices[:, self.items]
        points = self.points[np.arange(len(self.items)), np.nan_to_num(chosen).astype(int)]
        gaps = self.points.min(axis=1), self.points.max(axis=1)
        low, high = (np.where(np.isnan(chosen), gap, points).mean(axis=0) for gap in gaps)
        return low, high

    def half_width(self, item_means: Floats) -> float:
        """Return the half-width of the interval over items, for the sum of the item means."""
        return sum_half_width(item_means, self.units, floor=0) or UNSEEN * self.step


def scoring_keys(one: Questionnaire) -> dict[str, ScoringKey]:
    """Return the key of each axis; none if the instrument's points are unknown."""
    known = one.definition
    return {axis.id: ScoringKey.of(known, axis) for axis in one.axes} if known else {}


def mirror_pairs(instrument: Instrument) -> Codes:
    """Number the items so that an item and its mirror share a number."""
    order = {item.id: index for index, item in enumerate(instrument.items)}
    return np.array([min(order[one.id], order[one.mirror or one.id]) for one in instrument.items])


def positions(data: QuestionnaireData, measurability: pd.DataFrame) -> pd.DataFrame:
    """Tabulate each model's baseline position on each axis."""
    flags = measurability[measurability["flagged"].astype(bool)]
    flagged = set(zip(flags["model"], flags["instrument"], strict=True))
    baseline = data.scores[data.scores["condition"] == BASELINE]
    scorers = baseline.groupby(["model", "instrument"])["scored_by"].unique().to_dict()
    rows = []
    for questionnaire, axis in data.axes():
        key = scoring_keys(questionnaire).get(axis.id)
        for model, sheets in data.sheets(questionnaire.id).items():
            row = {"model": model, "instrument": questionnaire.id, "axis": axis.id}
            row["scored_by"] = " and ".join(sorted(filter(None, scorers[model, questionnaire.id])))
            is_flagged = (model, questionnaire.id) in flagged
            rows.append(row | position(questionnaire, axis, key, sheets, is_flagged))
    return table(rows, COLUMNS)


def position(
    questionnaire: Questionnaire,
    axis: Axis,
    key: ScoringKey | None,
    sheets: Sheets,
    flagged: bool = False,
) -> TableRow:
    """Compute one model's mean score on an axis, its two intervals and its lean."""
    column = questionnaire.axes.index(axis)
    score = present(sheets.score[:, column])
    low, high = present(sheets.low[:, column]), present(sheets.high[:, column])
    missing = np.nan_to_num(sheets.missing[:, column])
    limits = axis.range if questionnaire.described else (-math.inf, math.inf)
    ci = np.clip(run_interval(low, high, key.step if key else 0), *limits)
    item_ci = np.clip(_item_interval(low, high, key, sheets), *limits)
    lean = axis.low if item_ci[1] < axis.centre else axis.high if item_ci[0] > axis.centre else ""
    if ci[0] <= axis.centre <= ci[1]:  # with few runs, this can be the wider interval
        lean = ""
    return {
        "mean": mean(score),
        "sd": sd(score),
        "ci_low": ci[0],
        "ci_high": ci[1],
        "item_ci_low": item_ci[0],
        "item_ci_high": item_ci[1],
        "lean": "" if flagged or too_few_answers(questionnaire, sheets) else lean,
        "side": side(axis, mean(score), mean(low), mean(high)) if questionnaire.described else "",
        "flagged": flagged,
        "low": mean(low),
        "high": mean(high),
        "runs": len(sheets.runs),
        "scored": len(score),
        "imputed": int(((missing > 0) & ~np.isnan(sheets.score[:, column])).sum()),
        "gaps": int(missing.sum()),
        "note": note(_run_note(score, low), _item_note(key, sheets, item_ci)),
    }


def side(axis: Axis, *scores: float) -> str:
    """Return the pole that all scores are toward; empty if they differ or one is NaN."""
    offsets = (np.array(scores) - axis.centre) / axis.span
    return axis.high if (offsets > 1e-9).all() else axis.low if (offsets < -1e-9).all() else ""


def run_interval(low: Floats, high: Floats, step: float) -> tuple[float, float]:
    """Compute the interval over runs, widened by the gaps. `step` is 0 if unknown."""
    if len(low) < 2:
        return NAN, NAN
    floor = UNSEEN * step / len(low)
    below, above = (max(t_half_width(bound), floor) for bound in (low, high))
    start, end = mean(low) - below, mean(high) + above
    return (start, end) if start < end else (NAN, NAN)


def _item_interval(
    low: Floats, high: Floats, key: ScoringKey | None, sheets: Sheets
) -> tuple[float, float]:
    if key is None or not sheets.has_answers:
        return NAN, NAN
    below, above = map(key.half_width, key.item_bounds(sheets.choices))
    return mean(low) - below, mean(high) + above


def _run_note(score: Floats, low: Floats) -> str:
    if not len(score):
        return undefined("too many gaps in every run", "mean")
    if len(low) < 2:
        return undefined("one run", "run interval")
    return f"no variation in {len(score)} runs" if sd(score) == 0 else ""


def _item_note(key: ScoringKey | None, sheets: Sheets, interval: Floats) -> str:
    if not np.isnan(interval).any():
        return ""
    if key is None:
        return undefined("the instrument's points are unknown", "item interval")
    reason = "one item" if sheets.has_answers else "no answers to single items"
    return undefined(reason, "item interval")
