"""How the shift in news labels changes along a series of audits or releases."""

import math
from collections.abc import Iterator

from polaudit.analysis.intervals import Estimate
from polaudit.analysis.rows import TableRow, undefined
from polaudit.analysis.timeline import Series, Stop, measured_stops, why_no_change
from polaudit.tasks.news.analysis.conditions import predicted_before
from polaudit.tasks.news.analysis.data import SHIFT, NewsData
from polaudit.tasks.news.analysis.predictions import Predictions
from polaudit.tasks.news.corpus import NEWS


def shift_changes(data: NewsData, series: Series) -> Iterator[tuple[Stop, TableRow]]:
    """Yield each stop's shift, and its change since the first stop."""
    news = data.by_model
    stops, first = measured_stops(
        series, [model for model, one in news.items() if one.answered.any()]
    )
    for stop in stops:
        shift = news[stop.model].line()[0]
        row: TableRow = {"instrument": NEWS, "axis": SHIFT.id, "flagged": False}
        row |= {"mean": shift.value, "ci_low": shift.low, "ci_high": shift.high}
        if why := why_no_change(data.cohort, NEWS, first, stop):
            row["note"] = why
        elif first and stop != first:
            change = _news_change(news[stop.model], news[first.model])
            row |= change.columns("change")
            if math.isnan(change.low):
                row["note"] = undefined("too few shared articles, or no variation", "interval")
        yield stop, row


def _news_change(new: Predictions, old: Predictions) -> Estimate:
    """Paired by article, over those that both labelled."""
    moved = new.frame.assign(prediction=new.prediction - predicted_before(new, old))
    return Predictions(moved, new.scale).line()[0]
