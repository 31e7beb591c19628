"""How far the organisations that rate outlets agree, and the models' error under each."""

from itertools import combinations

import numpy as np
import pandas as pd

from polaudit.analysis.arrays import mean
from polaudit.analysis.intervals import Estimate, pearson, t_half_width, wilson
from polaudit.analysis.rows import TableRow, table, undefined, with_limits
from polaudit.tasks.news.analysis.data import NewsData
from polaudit.tasks.news.analysis.errors import summary
from polaudit.tasks.news.analysis.predictions import LabelScale, Predictions


def _ratings(data: NewsData) -> pd.DataFrame:
    """Tabulate the ratings, with a row for each article and a column for each rater."""
    rated = {name: one.ratings for name, one in data.articles.items() if one.ratings}
    return pd.DataFrame.from_dict(rated, orient="index", dtype=float).sort_index(axis=1)


def rater_agreement(data: NewsData) -> pd.DataFrame:
    """Compare each pair of raters over outlets, since an outlet's articles share its ratings."""
    ratings = _ratings(data)
    outlets = np.array([data.articles[name].outlet or name for name in ratings.index])
    by_outlet = ratings.groupby(outlets).mean()
    rows = []
    for first, second in combinations(ratings.columns, 2):
        a, b = by_outlet[[first, second]].dropna().to_numpy(float).T
        gap, half = mean(a - b), t_half_width(a - b) or np.nan
        r = pearson(a, b).r
        row: TableRow = {"a": first, "b": second, "outlets": len(a)}
        row |= wilson(int((a.round() == b.round()).sum()), len(a)).columns("same_label")
        row |= wilson(int((np.sign(a) == np.sign(b)).sum()), len(a)).columns("same_side")
        row |= Estimate.around(gap, half).columns("difference") | r.columns("r")
        few = undefined("too few outlets in common, or no variation among them")
        rows.append(row | {"note": few if np.isnan([r.low, half]).any() else ""})
    estimates = with_limits("same_label same_side difference r")
    return table(rows, f"a b outlets {estimates} note")


def news_raters(data: NewsData, news: Predictions) -> pd.DataFrame:
    """Tabulate all models' errors against each rater alone, on the articles that it rates."""
    rows = []
    for rater, ratings in _ratings(data).items():
        rated = ratings.dropna()
        frame = news.frame.assign(reference=news.frame["article"].map(rated))
        one = Predictions(frame.dropna(subset="reference"), LabelScale.of(rated))
        if len(one.frame):
            rows.append({"rater": rater, "labels": one.scale.labels} | summary(one.models_equal()))
    estimates = with_limits("mde mae accuracy shift slope")
    return table(rows, f"rater labels articles outlets n {estimates} mae_center thin note")
