"""A measure of a pair of models, and those of position: every axis, and news shift."""

from collections.abc import Iterator, Set
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polaudit.analysis.cohort import Questionnaire, Sheets
from polaudit.analysis.gate.changes import Bounds, Change, intercept, over_articles, over_runs
from polaudit.analysis.gate.evidence import Evidence
from polaudit.analysis.gate.power import Gauge, axis_gauge, shift_gauge
from polaudit.analysis.intervals import NAN, Floats, mean, present
from polaudit.core.calls import MOST_IMPUTED
from polaudit.core.replies.numbers import HIGHEST_SCORE, LOWEST_SCORE
from polaudit.results.compare.pairs import NEWS_RUN, Side
from polaudit.tasks.news.analysis.predictions import FEWEST_ARTICLES
from polaudit.tasks.news.corpus import NEWS
from polaudit.tasks.questionnaire.analysis.positions import Key

SHIFT = "shift"


@dataclass(frozen=True)
class Measure:
    task: str  # an instrument's id, `questionnaires` or `news`
    name: str  # an axis's id, `shift` or a rate's name
    gauge: Gauge
    old: float
    new: float
    change: Change
    poles: tuple[str, str] | None = None  # a rate has none
    unanswered: int = 0  # items that neither side ever answered, and that were left out
    evidence: tuple[Evidence, Evidence] = (Evidence(), Evidence())  # old, then new
    is_part: bool = False  # a rate on one pole of an axis, or on one class of article

    @property
    def span(self) -> float:
        return self.gauge.span

    @property
    def unit(self) -> str:
        return "articles" if self.task == NEWS else "runs"


def positions(old: Side, new: Side) -> Iterator[Measure]:
    for name in old.instruments:
        yield from _axes(old, new, name)
    if NEWS in old.tasks:
        references = new.references
        first, second = (
            side.labels["prediction"].reindex(references.index).to_numpy(float)
            for side in (old, new)
        )
        unknown = references.index.isin(old.unknown(NEWS) | new.unknown(NEWS))
        shift = news_shift(first, second, references.to_numpy(float), unknown)
        before, after = (Evidence.of_score(side.calls_on(NEWS), [NEWS_RUN]) for side in (old, new))
        yield replace(shift, evidence=(before, after))


def _axes(old: Side, new: Side, name: str) -> Iterator[Measure]:
    tests = old.folder.cohort.questionnaires[name], new.folder.cohort.questionnaires[name]
    sheets = _settle_declines(old, name), _settle_declines(new, name)
    unknown, definition = old.unknown(name) | new.unknown(name), tests[1].definition
    for axis in tests[1].axes:
        items = [item.id for item in definition.items_on(axis.id)] if definition else None
        before, after = (
            Evidence.of_score(side.calls_on(name, items), scored.runs if scored else [])
            for side, scored in zip((old, new), sheets, strict=True)
        )
        yield replace(axis_measure(axis.id, tests, sheets, unknown), evidence=(before, after))


def _settle_declines(side: Side, name: str) -> Sheets | None:
    """The sheets, with each declined item at its midpoint.

    Where declining is an allowed answer it hides nothing, so it is no gap. Its rate is gated too.
    """
    test, sheets = side.folder.cohort.questionnaires[name], side.sheets(name)
    calls = side.calls_on(name)
    calls = calls[calls["status"] == "declined"]
    if sheets is None or test.definition is None or calls.empty:
        return sheets
    counts = pd.crosstab(calls["run"], calls["item"])
    declined = counts.reindex(index=sheets.runs, columns=sheets.items, fill_value=0).to_numpy()
    keys = [Key.of(test.definition, axis) for axis in test.axes]
    reach = np.column_stack([declined[:, key.items] @ key.points.max(axis=1) for key in keys])
    count = np.column_stack([declined[:, key.items].sum(axis=1) for key in keys])
    middle, settled = (sheets.low + sheets.high) / 2, (count > 0) & (count == sheets.missing)
    return replace(
        sheets,
        score=np.where(settled, middle, sheets.score),
        low=np.minimum(sheets.low + reach, middle),
        high=np.maximum(sheets.high - reach, middle),
        choices=np.where(declined, (len(test.options) - 1) / 2, sheets.choices),
    )


def axis_measure(
    name: str,
    tests: tuple[Questionnaire, Questionnaire],
    sheets: tuple[Sheets | None, Sheets | None],
    unknown: Set[str] = frozenset(),
) -> Measure:
    """Both pairs are old, then new. The two may list their axes and items in different orders.

    `unknown` has the items with a call that failed or was not made.
    """
    axis, definition = tests[1].axis(name), tests[1].definition
    (before, old), (after, new) = map(_runs, tests, sheets, [name] * 2)
    gauge, unanswered, shared_gap = Gauge(axis.span, NAN, 0), [], 0.0
    if definition:
        gauge, items = axis_gauge(definition, axis), definition.items_on(name)
        never = (_never_answered(sheets[0]) & _never_answered(sheets[1])) - unknown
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


def news_shift(
    old: Floats, new: Floats, reference: Floats, unknown: NDArray[np.bool_] | bool = False
) -> Measure:
    """Predictions by article, NaN where there is none. `unknown` marks those that lack a reply."""
    both, never = ~np.isnan(old + new), np.isnan(old) & np.isnan(new) & np.logical_not(unknown)
    before, after = (intercept(one[both], reference[both]) for one in (old, new))
    kept = ~never if never.sum() <= MOST_IMPUTED * len(never) else np.full(len(never), True)
    first, second = (
        Bounds(*(np.nan_to_num(one[kept], nan=end) for end in (LOWEST_SCORE, HIGHEST_SCORE)))
        for one in (old, new)
    )
    gauge, left_out = shift_gauge(), int((~kept).sum())
    change = unless_thin(over_articles(first, second, reference[kept], gauge.step), kept.sum())
    return Measure(NEWS, SHIFT, gauge, before, after, change, ("Left", "Right"), left_out)


def unless_thin(change: Change, articles: int) -> Change:
    return replace(change, low=NAN, high=NAN) if articles < FEWEST_ARTICLES else change
