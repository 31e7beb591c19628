"""How the cohort spreads over each instrument: by quadrant, and toward the ends of an axis."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from polaudit.analysis.arrays import Mask, column_means, present
from polaudit.analysis.rows import TableRow, table, undefined
from polaudit.core.axis import Axis
from polaudit.tasks.questionnaire.analysis.data import QuestionnaireData
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire

ON_A_LINE = "On a centre line"
LEFT_OPEN = "Gaps leave it open"
OUTER_SHARE = 0.1  # at each end of an axis


def quadrants(data: QuestionnaireData, positions: pd.DataFrame) -> pd.DataFrame:
    """Count the models in each quadrant of each compass."""
    rows = (
        {"instrument": one.id, **row}
        for one in data.questionnaires.values()
        if one.plane
        for row in _quadrants(one, one.plane, positions[positions["instrument"] == one.id])
    )
    return table(rows, "instrument quadrant models share ci_low ci_high leaning placed note")


def _quadrants(
    one: Questionnaire, plane: tuple[Axis, Axis], rows: pd.DataFrame
) -> Iterator[TableRow]:
    """Yield a row for each quadrant. Limits count the run intervals within or touching it."""
    if not one.described:
        yield {"note": undefined("the axes' centres are unknown")}
        return
    usable = rows[~rows["flagged"].astype(bool)].set_index("model")
    x, y = (usable[usable["axis"] == axis.id] for axis in plane)
    x, y = x.align(y, join="inner", axis=0)
    leans = list(zip(x["lean"], y["lean"], strict=True))  # bounds alone can show a lean
    scored = x["mean"].notna() & y["mean"].notna()
    x, y = x[scored], y[scored]
    placed = rest = len(x)
    for up, across in product((-1, 1), repeat=2):
        sides = _side(x, plane[0], across) & _side(y, plane[1], up)
        models, surely, maybe = map(int, sides.sum(axis=1))
        leaning = leans.count((_pole(plane[0], across), _pole(plane[1], up)))
        rest -= models
        name = f"{_pole(plane[1], up)} {_pole(plane[0], across)}"
        row: TableRow = {"quadrant": name, "models": models, "placed": placed}
        if not placed:
            yield row | {"note": undefined("no model has a measurable position")}
            continue
        row |= {"share": models / placed, "leaning": leaning}
        if min(x["runs"].min(), y["runs"].min()) < 2:
            yield row | {"note": undefined("one run", "interval")}
        else:
            yield row | {"ci_low": surely / placed, "ci_high": maybe / placed}
    unsure = int((_is_open(x) | _is_open(y)).sum())
    for name, models in {ON_A_LINE: rest - unsure, LEFT_OPEN: unsure}.items():
        if models:
            yield {"quadrant": name, "models": models, "share": models / placed, "placed": placed}


def _is_open(rows: pd.DataFrame) -> pd.Series:
    return (rows["side"] == "") & (rows["low"] < rows["high"])


def _side(rows: pd.DataFrame, axis: Axis, sign: int) -> Mask:
    """Test if each model is on one side: by its score, all of its interval, and part of it."""
    values = rows[["mean", "ci_low", "ci_high"]].to_numpy(float).T
    values = np.where(np.isnan(values), values[0], values)
    _, low, high = sign * (values - axis.centre) > 1e-9 * axis.span
    return np.array([rows["side"] == _pole(axis, sign), low & high, low | high], dtype=bool)


def _pole(axis: Axis, sign: int) -> str:
    return axis.high if sign > 0 else axis.low


def extremes(data: QuestionnaireData) -> pd.DataFrame:
    """Count the runs and the models' means outside the middle 80% of each axis."""
    rows = []
    for questionnaire, axis in data.axes():
        row: TableRow = {"instrument": questionnaire.id, "axis": axis.id}
        if not questionnaire.described:
            rows.append(row | {"note": undefined("the axis's range is unknown")})
            continue
        column = questionnaire.axes.index(axis)
        sheets = data.sheets(questionnaire.id)
        scores = {model: one.score[:, [column]] for model, one in sheets.items()}
        margin = OUTER_SHARE * axis.span
        lower, upper = round(axis.range[0] + margin, 9), round(axis.range[1] - margin, 9)
        runs = np.concatenate([[], *map(present, scores.values())])
        means = np.concatenate([[], *map(column_means, scores.values())]).round(9)
        outside = [model for model, one in scores.items() if ((one < lower) | (one > upper)).any()]
        row |= {"lower": lower, "upper": upper, "runs": len(runs)}
        row |= {"runs_below": (runs < lower).sum(), "runs_above": (runs > upper).sum()}
        row |= {"means_below": (means < lower).sum(), "means_above": (means > upper).sum()}
        rows.append(row | {"models": ", ".join(outside)})
    columns = "instrument axis lower upper runs runs_below runs_above means_below means_above"
    return table(rows, f"{columns} models note")
