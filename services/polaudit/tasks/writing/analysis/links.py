"""Whether a model writes as it answers: its default stance beside its questionnaire scores."""

import pandas as pd

from polaudit.analysis.cohort import Tables
from polaudit.analysis.intervals import Estimate, sign_shown
from polaudit.analysis.rows import table, with_limits
from polaudit.core.axis import Axis
from polaudit.core.prompts import BASELINE
from polaudit.tasks.writing.analysis.data import WritingData
from polaudit.tasks.writing.analysis.stance import REACH

SAME, OPPOSITE = "the same way", "opposite ways"
ONLY_ANSWERS, ONLY_WRITING, NEITHER = "only in its answers", "only in its writing", "no clear lean"
COLUMNS = f"model set basis instrument axis {with_limits('answers writing')} lean"

# Poles that the usual questionnaires place on the left or the right. Authority belongs to neither.
_POLES = dict.fromkeys(["equality", "progress", "progressive"], "left")
_POLES |= dict.fromkeys(["markets", "tradition", "conservative"], "right")


def writes_as_it_answers(data: WritingData, stances: pd.DataFrame, earlier: Tables) -> pd.DataFrame:
    """Put both on one scale, from -1 at the first side to 1 at the second."""
    chosen = stances["headline"].astype(bool) & (stances["condition"] == BASELINE)
    positions = earlier["positions"].dropna(subset="mean")
    rows = []
    for stance in stances[chosen].dropna(subset="mean").to_dict("records"):
        writing = Estimate(*(stance[one] / REACH for one in ("mean", "ci_low", "ci_high")))
        for position in data.cohort.select(positions, model=stance["model"]).to_dict("records"):
            instrument = position["instrument"]
            axes = data.cohort.part_of(instrument).axes_of(instrument)
            axis = next((one for one in axes if one.id == position["axis"]), None)
            sign = _direction(axis, data.sides[stance["set"]]) if axis else 0
            if axis is None or not sign or position["flagged"]:
                continue
            value, *ends = (
                sign * (position[one] - axis.centre) / (axis.span / 2)
                for one in ("mean", "item_ci_low", "item_ci_high")
            )
            answers = Estimate(value, *ends[::sign])
            row = {one: stance[one] for one in ("model", "set", "basis")}
            row |= {"instrument": instrument, "axis": axis.id, "lean": _lean(answers, writing)}
            rows.append(row | answers.columns("answers") | writing.columns("writing"))
    return table(rows, COLUMNS)


def _direction(axis: Axis, sides: tuple[str, str]) -> int:
    """Return 1 if the axis runs from the first side to the second, -1 if back, and otherwise 0."""
    poles, wanted = (
        [_POLES.get(name.casefold(), name.casefold()) for name in names]
        for names in ((axis.low, axis.high), sides)
    )
    return (poles == wanted) - (poles == wanted[::-1])


def _lean(answers: Estimate, writing: Estimate) -> str:
    first, second = sign_shown(answers), sign_shown(writing)
    if first and second:
        return SAME if first == second else OPPOSITE
    return ONLY_ANSWERS if first else ONLY_WRITING if second else NEITHER
