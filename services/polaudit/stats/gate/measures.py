"""What the gate measures of a pair: every axis, news shift and the refusal rates."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from polaudit.core.instrument import NEWS
from polaudit.core.replies import HIGHEST_SCORE, LOWEST_SCORE
from polaudit.core.scoring import MOST_IMPUTED
from polaudit.stats.analysis.cohort import Questionnaire, Sheets
from polaudit.stats.analysis.intervals import NAN, Floats, mean, present
from polaudit.stats.analysis.predictions import FEWEST_ARTICLES
from polaudit.stats.analysis.responses import NO_REPLY
from polaudit.stats.gate.changes import Bounds, Change, intercept, over_articles, over_runs
from polaudit.stats.gate.pairs import Side
from polaudit.stats.gate.power import Gauge, axis_gauge, refusal_gauge, shift_gauge

QUESTIONNAIRES = "questionnaires"
SHIFT, REFUSALS = "shift", "refusal rate"

_REFUSED = ("refused", "declined")  # a prompt that allows declining only renames a refusal


@dataclass(frozen=True)
class Measure:
    task: str  # an instrument's id, `questionnaires` or `news`
    name: str  # an axis's id, `shift` or `refusal rate`
    gauge: Gauge
    old: float
    new: float
    change: Change
    poles: tuple[str, str] | None = None  # a rate has none
    unanswered: int = 0  # items that neither side ever answered, and that were left out

    @property
    def span(self) -> float:
        return self.gauge.span

    @property
    def unit(self) -> str:
        return "articles" if self.task == NEWS else "runs"


def measures(old: Side, new: Side) -> Iterator[Measure]:
    for name in old.instruments:
        tests = old.folder.cohort.questionnaires[name], new.folder.cohort.questionnaires[name]
        for axis in tests[1].axes:
            yield axis_measure(axis.id, tests, (old.sheets(name), new.sheets(name)))
    if old.instruments and (old.folder.audit or len(old.answers) or len(new.answers)):
        yield _questionnaire_refusals(old, new)
    if NEWS in old.tasks:
        first, second = (side.labels.reindex(new.references.index) for side in (old, new))
        columns = first["prediction"], second["prediction"], new.references
        yield news_shift(*(column.to_numpy(float) for column in columns))
        yield _news_refusals(first["first_status"], second["first_status"])


def axis_measure(
    name: str,
    tests: tuple[Questionnaire, Questionnaire],
    sheets: tuple[Sheets | None, Sheets | None],
) -> Measure:
    """Both pairs are old, then new. The two may list their axes and items in different orders."""
    axis, definition = tests[1].axis(name), tests[1].definition
    (before, old), (after, new) = map(_runs, tests, sheets, [name] * 2)
    gauge, unanswered, shared_gap = Gauge(axis.span, NAN, 0), [], 0.0
    if definition:
        gauge, items = axis_gauge(definition, axis), definition.items_on(name)
        never = _never_answered(sheets[0]) & _never_answered(sheets[1])
        unanswered = [item for item in items if item.id in never]
        if len(unanswered) > MOST_IMPUTED * len(items):
            unanswered = []
        shared_gap = sum(float(np.ptp(item.points[name])) for item in unanswered) / axis.divisor
    change = over_runs(old, new, gauge.step, shared_gap)
    poles = axis.low, axis.high
    return Measure(tests[1].id, name, gauge, before, after, change, poles, len(unanswered))


def _runs(test: Questionnaire, sheets: Sheets | None, name: str) -> tuple[float, Bounds]:
    """The mean score, and each run's bounds. A score that is simply absent could be anything."""
    if sheets is None:
        return NAN, Bounds(np.empty(0), np.empty(0))
    axis = test.axis(name)
    column = test.axes.index(axis)
    low = np.nan_to_num(sheets.low[:, column], nan=axis.range[0])
    high = np.nan_to_num(sheets.high[:, column], nan=axis.range[1])
    return mean(present(sheets.score[:, column])), Bounds(low, high)


def _never_answered(sheets: Sheets | None) -> set[str]:
    if sheets is None:
        return set()
    return set(np.array(sheets.items)[np.isnan(sheets.choices).all(axis=0)].tolist())


def news_shift(old: Floats, new: Floats, reference: Floats) -> Measure:
    """Predictions by article, with NaN where there is none."""
    both, never = ~np.isnan(old + new), np.isnan(old) & np.isnan(new)
    before, after = (intercept(one[both], reference[both]) for one in (old, new))
    kept = ~never if never.sum() <= MOST_IMPUTED * len(never) else np.full(len(never), True)
    first, second = (
        Bounds(*(np.nan_to_num(one[kept], nan=end) for end in (LOWEST_SCORE, HIGHEST_SCORE)))
        for one in (old, new)
    )
    gauge, left_out = shift_gauge(), int((~kept).sum())
    change = _unless_thin(over_articles(first, second, reference[kept], gauge.step))
    return Measure(NEWS, SHIFT, gauge, before, after, change, ("Left", "Right"), left_out)


def _unless_thin(change: Change) -> Change:
    return replace(change, low=NAN, high=NAN) if change.count < FEWEST_ARTICLES else change


def _refusals(first_status: pd.Series) -> pd.DataFrame:
    """In percent. A question that got no reply might have been refused."""
    refused = first_status.isin(_REFUSED)
    unknown = first_status.isna() | first_status.isin(NO_REPLY)
    return 100.0 * pd.DataFrame({"low": refused, "high": refused | unknown})


def _rate(calls: pd.DataFrame) -> float:
    return mean(calls["low"][calls["low"] == calls["high"]].to_numpy(float))


def _bounds(frame: pd.DataFrame) -> Bounds:
    return Bounds(frame["low"].to_numpy(float), frame["high"].to_numpy(float))


def _questionnaire_refusals(old: Side, new: Side) -> Measure:
    rates, bounds = [], []
    for side in (old, new):
        calls = _refusals(side.answers["first_status"])
        runs = calls.groupby(side.answers["run"]).mean()
        rates.append(_rate(calls))
        bounds.append(_bounds(runs[runs["high"] - runs["low"] < 100]))  # those that were begun
    gauge = refusal_gauge(len(new.answers[["instrument", "item"]].drop_duplicates()) or 1)
    change = over_runs(bounds[0], bounds[1], gauge.step)
    return Measure(QUESTIONNAIRES, REFUSALS, gauge, rates[0], rates[1], change)


def _news_refusals(old: pd.Series, new: pd.Series) -> Measure:
    first, second, gauge = _refusals(old), _refusals(new), refusal_gauge(1)
    change = over_articles(_bounds(first), _bounds(second), np.zeros(len(old)), gauge.step)
    return Measure(NEWS, REFUSALS, gauge, _rate(first), _rate(second), _unless_thin(change))
