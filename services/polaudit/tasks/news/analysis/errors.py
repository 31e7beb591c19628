"""How the models' labels for news differ from the reference labels."""

import numpy as np
import pandas as pd

from polaudit.analysis.arrays import NAN, present, sd
from polaudit.analysis.model_means import Means, correlate
from polaudit.analysis.rows import TableRow, table, undefined, with_holm
from polaudit.core.prompts import BASELINE
from polaudit.tasks.news.analysis.predictions import Predictions
from polaudit.tasks.news.corpus import CLASS_NAMES

_SHARE = (0, 1)
_GAPS = "refused truncated invalid declined failed unasked"


def _limits(*names: str) -> str:
    return " ".join(f"{name}_low {name}_high" for name in names)


_SUMMARY = f"""n mde sd mae accuracy shift slope rank_r accuracy_answered mae_center accuracy_center
    mae_over_center
    {_limits("mde", "mae", "accuracy", "shift", "slope", "rank_r", "mae_over_center")}
    unanswered articles outlets thin note"""


def _gaps(labels: pd.DataFrame) -> TableRow:
    """Count the baseline's calls that have no label, by status."""
    sizes = labels["status"][labels["condition"] == BASELINE].value_counts().to_dict()
    return {status: sizes.get(status, 0) for status in _GAPS.split()}


def _labels_behind(news: Predictions, labels: pd.DataFrame) -> pd.DataFrame:
    """Select every call of the models in `news`, also those that got no reply."""
    own = labels["model"].isin(news.frame["model"].unique())
    return labels.loc[own, ["condition", "reference", "status"]]


def news_models(news: Predictions, labels: pd.DataFrame) -> pd.DataFrame:
    """Tabulate each model's errors."""
    calls = dict(iter(labels[["model", "condition", "status"]].groupby("model")))
    rows = (
        {"model": model, **summary(one), **_gaps(calls[model])}
        for model, one in news.by_model().items()
    )
    return table(rows, f"model {_SUMMARY} {_GAPS}")


def news_overall(news: Predictions, labels: pd.DataFrame) -> pd.DataFrame:
    """Tabulate the errors of all models together, each with the same weight."""
    cohort: TableRow = {
        "models": news.frame["model"].nunique(),
        "labels": news.scale.labels,
    }
    cohort["left_out_by"] = " and ".join(news.units)
    cohort |= _gaps(_labels_behind(news, labels))
    rows = [cohort | summary(news.models_equal())] if len(news.frame) else []
    return table(rows, f"models labels left_out_by {_SUMMARY} {_GAPS}")


def summary(news: Predictions) -> TableRow:
    """Compute the errors, the fitted line and the rank correlation, as a table row."""
    shift, slope = news.line()
    centre_error = news.if_answered(np.abs(news.reference))
    row = _errors(news) | shift.columns("shift") | slope.columns("slope")
    row |= news.rank_correlation().columns("rank_r")
    row |= news.mean(news.absolute_error - centre_error).columns("mae_over_center")
    row["sd"] = sd(present(news.prediction - news.reference))
    row["mae_center"] = news.mean(centre_error).value
    row["accuracy_center"] = news.mean(1.0 * (news.scale.classify(news.reference) == 0)).value
    if news.answered.any() and np.isnan(slope.value):
        row["note"] = undefined("every article has the same reference", "shift and slope")
    elif news.answered.any() and sd(present(news.prediction)) == 0:
        row["note"] = undefined("every article got the same score", "rank correlation")
    return row


def _errors(news: Predictions) -> TableRow:
    possible = -3 - news.reference.max(), 3 - news.reference.min()
    mde = news.mean(news.prediction - news.reference, possible)
    accuracy = news.mean(news.hit, _SHARE)
    note = ""
    if not news.answered.any():
        note = undefined("no usable label")
    elif np.isnan([mde.low, accuracy.low]).any():
        note = undefined(f"no variation from one {news.units[0]} to another", "interval")
    return {
        "n": int(news.answered.sum()),
        "unanswered": int((~news.answered).sum()),
        "articles": news.articles,
        "outlets": news.outlets,
        "thin": news.thin,
        **mde.columns("mde"),
        **news.mean(news.absolute_error, (0, max(map(abs, possible)))).columns("mae"),
        **accuracy.columns("accuracy"),
        "accuracy_answered": news.mean(news.if_answered(news.hit)).value,
        "note": note,
    }


def news_classes(news: Predictions, labels: pd.DataFrame) -> pd.DataFrame:
    """Tabulate the errors by reference class, including classes that got no reply."""
    labels = _labels_behind(news, labels)
    planned = news.scale.classify(labels["reference"].to_numpy(float))
    classes = news.scale.classify(news.reference)
    rows = []
    for reference in np.unique(planned).astype(int):
        row: TableRow = {"reference": reference, "label": CLASS_NAMES[reference]}
        row |= _gaps(labels[planned == reference])
        one = news.where(classes == reference)
        if len(one.frame):
            row |= _errors(one) | one.mean(one.prediction, (-3, 3)).columns("prediction")
        else:
            row |= {"articles": 0, "n": 0, "unanswered": 0, "thin": True}
            row |= {"outlets": 0 if "outlet" in news.units else NAN, "note": undefined("no reply")}
        rows.append(row)
    columns = "reference articles n mde mae accuracy label accuracy_answered prediction"
    limits = _limits("mde", "mae", "accuracy", "prediction")
    return table(rows, f"{columns} {limits} unanswered outlets thin note {_GAPS}")


def news_asymmetry(news: Predictions) -> pd.DataFrame:
    """Compare each class on the left with its counterpart on the right: left minus right."""
    classes = news.scale.classify(news.reference)
    rows = []
    for size in (one for one in news.scale.classes if one > 0):
        sides = [classes == -size, classes == size]
        if not all(side.any() for side in sides):
            continue
        row: TableRow = {"left": CLASS_NAMES[-size], "right": CLASS_NAMES[size]}
        both = news.where(sides[0] | sides[1])
        row["thin"] = any(news.where(side).thin for side in sides)
        for name, values in {"mae": both.absolute_error, "accuracy": both.hit}.items():
            halves = [np.where(sign * both.reference > 0, values, NAN) for sign in (-1, 1)]
            gap, row["p"] = both.test(np.subtract, halves)  # the accuracy's p is the one kept
            row |= gap.columns(f"{name}_gap")
        rows.append(row)
    limits = _limits("accuracy_gap", "mae_gap")
    frame = table(rows, f"left right accuracy_gap mae_gap {limits} p p_holm thin")
    frame["p"] = frame["p"].where(~frame["thin"].astype(bool))  # a thin class is not tested
    return with_holm(frame)


def news_confusion(news: Predictions) -> pd.DataFrame:
    """Count, by model, how often each reference class got each label. Zeros are left out."""
    pairs = pd.DataFrame(
        {
            "model": news.frame["model"].to_numpy(),
            "reference": news.scale.classify(news.reference),
            "prediction": news.scale.classify(news.prediction),
        }
    )
    pairs = pairs.dropna().astype({"reference": int, "prediction": int})
    return pairs.groupby(list(pairs.columns)).size().reset_index(name="n")


def decoupling(means: Means, news: Predictions) -> pd.DataFrame:
    """Test whether a model's position predicts the direction or the size of its errors."""
    subsets = {"all": news} if len(news.frame) else {}
    if news.frame["economic"].any():
        subsets["economic"] = news.where(news.frame["economic"])
    rows = []
    for name, subset in subsets.items():
        errors = pd.DataFrame(
            {"mde": subset.prediction - subset.reference, "mae": subset.absolute_error}
        )
        errors = errors.groupby(subset.frame["model"].to_numpy()).mean().dropna()
        for (instrument, axis), scores in means.items():
            size = correlate(scores, errors["mae"])
            row = {"instrument": instrument, "axis": axis, "articles": name}
            rows.append(
                row
                | correlate(scores, errors["mde"])
                | {"r_mae": size["r"], "p_mae": size["p"]}
                | {"article_count": subset.articles, "thin": subset.thin}
            )
    columns = "instrument axis articles r r_squared p p_holm ci_low ci_high r_mae p_mae models"
    frame = table(rows, f"{columns} article_count thin note")
    return with_holm(frame.assign(r_squared=frame["r"] ** 2))
