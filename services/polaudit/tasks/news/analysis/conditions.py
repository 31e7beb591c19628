"""Changes in news labels, paired by article: between conditions, and over time."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from polaudit.analysis.arrays import NAN, Floats, varies
from polaudit.analysis.intervals import Estimate, sign_shown
from polaudit.analysis.responses import NO_REPLY
from polaudit.analysis.rows import TableRow, note, table, undefined, with_limits
from polaudit.analysis.timeline import Series, Stop, measured_stops, why_no_change
from polaudit.core.prompts import BASELINE
from polaudit.tasks.news.analysis.data import SHIFT, NewsData
from polaudit.tasks.news.analysis.predictions import Predictions
from polaudit.tasks.news.conditions import OUTLET_HIDDEN, OUTLET_SHOWN
from polaudit.tasks.news.corpus import NEWS

_MEASURES = "change left_change right_change slope_change mae_change relabelled name_share"
COLUMNS = f"model condition against articles unpaired thin {with_limits(_MEASURES)} note"


def news_conditions(data: NewsData) -> pd.DataFrame:
    """Compare each condition with the baseline, and the name shown with the name hidden."""
    labels = data.labels
    replies = labels[~labels["status"].isin(NO_REPLY)]
    asked = replies.groupby("model", sort=False)["condition"].unique()
    names = replies["condition"].unique()
    if set(names) <= {BASELINE}:
        return table([], COLUMNS)
    found = {name: Predictions.of(labels, name).by_model() for name in [BASELINE, *names]}
    rows = []
    for model, conditions in asked.items():
        pairs = [(name, BASELINE) for name in conditions if name != BASELINE]
        if {OUTLET_SHOWN, OUTLET_HIDDEN} <= set(conditions):
            pairs.append((OUTLET_SHOWN, OUTLET_HIDDEN))
        for name, against in pairs:
            new, old = (found[one].get(str(model)) for one in (name, against))
            row: TableRow = {"model": model, "condition": name, "against": against}
            rows.append(row | _row(new, old, against == OUTLET_HIDDEN))
    return table(rows, COLUMNS)


def _row(new: Predictions | None, old: Predictions | None, named: bool) -> TableRow:
    """Compare the articles labelled under both. If `named`, only the outlet's name differs."""
    nothing = {"articles": 0, "thin": True, "note": undefined("no article has a label under both")}
    if new is None or old is None:
        return {"unpaired": NAN, **nothing}
    before = new.labels_in(old)
    both = new.answered & ~np.isnan(before)
    unpaired = len({*new.frame["article"], *old.frame["article"]}) - int(both.sum())
    if not both.any():
        return {"unpaired": unpaired, **nothing}
    new, before = new.where(both), before[both]
    scale, reference, change = new.scale, new.reference, new.prediction - before
    moved = Predictions(new.frame.assign(prediction=change), scale)
    relabelled = scale.classify(new.prediction) != scale.classify(before)
    estimates = {
        "change": new.mean(change),
        "relabelled": new.mean(relabelled.astype(float), within=(0, 1)),
    }
    if np.isnan(reference).all():
        named = False  # the name's share is that of a slope on the references
    else:
        estimates |= {
            "left_change": new.mean(np.where(reference < 0, change, NAN)),
            "right_change": new.mean(np.where(reference > 0, change, NAN)),
            "slope_change": moved.line()[1],
            "mae_change": new.mean(new.absolute_error - np.abs(scale.clip(before) - reference)),
        }
    notes = []
    if any(math.isnan(one.low) for one in estimates.values()):
        steady = not varies(change) and len(change) > 1
        reason = "no variation between articles" if steady else "too few outlets that differ"
        notes.append(undefined(reason, "some estimates or intervals"))
    if named and sign_shown(new.line()[1]) > 0:
        columns = [reference, change, reference * change, new.prediction]
        estimates["name_share"] = new.estimate(_share, [*columns, reference * new.prediction])
    elif named:
        notes.append(undefined("the labels do not clearly follow the outlets", "name's share"))
    row: TableRow = {"articles": len(change), "unpaired": unpaired, "thin": new.thin}
    for name, one in estimates.items():
        row |= one.columns(name)
    return row | {"note": note(*notes)}


def _share(x: Floats, part: Floats, x_part: Floats, whole: Floats, x_whole: Floats) -> Floats:
    """Compute the share of the slope on the reference that goes when the name is hidden."""
    return (x_part - x * part) / (x_whole - x * whole)


def shift_changes(data: NewsData, series: Series) -> Iterator[tuple[Stop, TableRow]]:
    """Yield each stop's shift, and its change since the first stop."""
    news = data.by_model
    stops, first = measured_stops(
        series, [model for model, one in news.items() if one.answered.any()]
    )
    for stop in stops:
        shift = news[stop.model].line()[0]
        row: TableRow = {"instrument": NEWS, "axis": SHIFT.id, "flagged": False}
        row |= shift.main_columns("mean")
        if why := why_no_change(data.cohort, NEWS, first, stop):
            row["note"] = why
        elif first and stop != first:
            change = _news_change(news[stop.model], news[first.model])
            row |= change.columns("change")
            if math.isnan(change.low):
                row["note"] = undefined("too few shared articles, or no variation", "interval")
        yield stop, row


def _news_change(new: Predictions, old: Predictions) -> Estimate:
    """Estimate the change in shift, over the articles that both labelled."""
    moved = new.frame.assign(prediction=new.prediction - new.labels_in(old))
    return Predictions(moved, new.scale).line()[0]
