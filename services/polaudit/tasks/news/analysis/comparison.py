"""Compares the models' labels with each other, for articles that have no reference label."""

import math
from heapq import nlargest, nsmallest
from itertools import chain, combinations

import numpy as np
import pandas as pd

from polaudit.analysis.cohort import Tables
from polaudit.analysis.intervals import holm
from polaudit.analysis.rows import TableRow, table, undefined, with_limits
from polaudit.tasks.news.analysis.predictions import Predictions

MOST_PAIRED = 100  # models; 1,000 would make half a million pairs

_SHARE = (0, 1)
_SIDES = {"share_left": -1, "share_center": 0, "share_right": 1}


def comparison_tables(news: Predictions) -> Tables:
    """Tabulate each model's labels, each pair of models, and each article."""
    models = news.by_model()
    return {
        "news_means": _means(models),
        "news_pairs": _pairs({name: one for name, one in models.items() if one.answered.any()}),
        "news_articles": _articles(news),
    }


def _means(models: dict[str, Predictions]) -> pd.DataFrame:
    rows = []
    for model, one in models.items():
        mean, sides = one.mean(one.prediction, (-3, 3)), np.sign(one.scale.classify(one.prediction))
        row: TableRow = {"model": model, "articles": one.articles, "thin": one.thin}
        row |= {"unanswered": int((~one.answered).sum()), "left_out_by": " and ".join(one.units)}
        for name, side in _SIDES.items():
            row[name] = one.mean(one.if_answered(1.0 * (sides == side))).value
        if not one.articles:
            row["note"] = undefined("no usable label")
        elif np.isnan(mean.low):
            row["note"] = undefined(f"no variation from one {one.units[0]} to another", "interval")
        rows.append(row | mean.columns("mean"))
    columns = f"model articles {with_limits('mean')} {' '.join(_SIDES)} unanswered left_out_by"
    return table(rows, f"{columns} thin note")


def _pairs(models: dict[str, Predictions]) -> pd.DataFrame:
    paired = _furthest_each_way(models)
    rows = (
        {"first": first, "second": second} | _pair(models[first], models[second])
        for first, second in combinations(paired, 2)
    )
    estimates = with_limits("difference same_side same_label rank_r")
    frame = table(rows, f"first second articles {estimates} p p_holm thin note")
    frame["p"] = frame["p"].where(~frame["thin"].astype(bool))  # a thin pair is not tested
    # The pairs were chosen by their results, so those left out still count in the correction.
    left_out = np.ones(math.comb(len(models), 2) - len(frame))
    return frame.assign(p_holm=holm(np.append(frame["p"].astype(float), left_out))[: len(frame)])


def _furthest_each_way(models: dict[str, Predictions]) -> list[str]:
    """Name up to `MOST_PAIRED` models: half with the lowest mean labels, half with the highest."""
    means = {name: round(np.nanmean(one.prediction), 9) for name, one in models.items()}
    ends = (pick(MOST_PAIRED // 2, means, key=means.__getitem__) for pick in (nsmallest, nlargest))
    kept = set(chain(*ends))
    return [name for name in models if name in kept or len(models) <= MOST_PAIRED]


def _pair(first: Predictions, second: Predictions) -> TableRow:
    """Compare two models on the articles that both labelled. A difference is first minus second."""
    beside = Predictions(first.frame.assign(reference=first.labels_in(second)), first.scale)
    both = beside.where(~np.isnan(beside.prediction + beside.reference))
    if not both.articles:
        return {"articles": 0, "thin": True, "note": undefined("no article has a label from both")}
    difference, p = both.test(lambda value: value, [both.prediction - both.reference])
    ours, theirs = (np.sign(both.scale.classify(one)) for one in (both.prediction, both.reference))
    row: TableRow = {"articles": both.articles, "thin": both.thin, "p": p}
    row |= difference.columns("difference") | both.rank_correlation().columns("rank_r")
    row |= both.mean(1.0 * (ours == theirs), _SHARE).columns("same_side")
    row |= both.mean(both.hit, _SHARE).columns("same_label")
    if np.isnan(difference.low):
        row["note"] = undefined(f"no variation from one {both.units[0]} to another", "interval")
    return row


def _articles(news: Predictions) -> pd.DataFrame:
    """List the labelled articles, those with the widest `spread` between models first."""
    given = news.frame[news.answered].groupby("article", sort=False)["prediction"]
    frame = given.agg(models="size", mean="mean", lowest="min", highest="max").reset_index()
    frame["spread"] = (frame["highest"] - frame["lowest"]).round(9).where(frame["models"] > 1)
    return frame.sort_values("spread", ascending=False, kind="stable", ignore_index=True)
