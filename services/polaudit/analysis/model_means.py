"""Compares models by their mean scores, as the `positions` table gives them."""

import numpy as np
import pandas as pd

from polaudit.analysis.cohort import KindData
from polaudit.analysis.intervals import pearson
from polaudit.analysis.rows import TableRow, undefined

Means = dict[tuple[str, str], pd.Series]


def model_means(positions: pd.DataFrame, instrument: str, axis: str) -> pd.Series:
    """Return the mean score of each model that can be compared: scored, and not flagged."""
    own = (positions["instrument"] == instrument) & (positions["axis"] == axis)
    means = positions["mean"].to_numpy(float)
    usable = own.to_numpy() & ~positions["flagged"].to_numpy(bool) & ~np.isnan(means)
    return pd.Series(means[usable], pd.Index(positions["model"])[usable], name="mean").sort_index()


def all_model_means(part: KindData, positions: pd.DataFrame) -> Means:
    """Return `model_means` for each of a kind's tasks and axes."""
    keys = [(task, axis.id) for task in part.titles for axis in part.axes_of(task)]
    return {key: model_means(positions, *key) for key in keys}


def correlate(first: pd.Series, second: pd.Series) -> TableRow:
    """Compute Pearson's r over the models that both series hold."""
    x, y = (one.to_numpy(float) for one in first.align(second, join="inner"))
    r, p = pearson(x, y)
    note = ""
    if np.isnan(r.value):
        few = "needs three models with a measurable position"
        note = undefined(few if len(x) < 3 else "the models do not differ")
    elif np.isnan(r.low):
        note = undefined("needs four models" if len(x) < 4 else "a perfect fit", "interval")
    return {**r.main_columns("r"), "p": p, "models": len(x), "note": note}
