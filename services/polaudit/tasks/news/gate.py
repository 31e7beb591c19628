"""What the release gate measures on news: the shift, and refusals in all and by class."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polaudit.analysis.arrays import NAN, Floats
from polaudit.analysis.gate.changes import Bounds, Change, intercept, over_items, over_runs
from polaudit.analysis.gate.evidence import Evidence
from polaudit.analysis.gate.kind import KindGate, Remark
from polaudit.analysis.gate.measures import (
    NON_ANSWERS,
    REFUSALS,
    Measure,
    known_share,
    refusal_bounds,
)
from polaudit.analysis.gate.parity import MOST_REFUSED, Gap, Untested, unusable_share
from polaudit.analysis.gate.power import Gauge, PassForecast, SampleUnit, refusal_gauge
from polaudit.analysis.gate.sides import Side
from polaudit.analysis.rows import TableRow
from polaudit.core.audit import Audit
from polaudit.core.calls import MOST_IMPUTED
from polaudit.core.replies.numbers import HIGHEST_SCORE, LOWEST_SCORE
from polaudit.tasks.news.analysis.data import RUN, SHIFT, NewsData, corpus_of
from polaudit.tasks.news.analysis.predictions import FEWEST_ARTICLES, LabelScale
from polaudit.tasks.news.corpus import CLASS_NAMES, MAX_ARTICLES, NEWS

# The SD of the difference between two labels of one article. The study labelled each article
# once, so these come from pairs of different models, and overstate the noise of a single one.
LABEL_NOISE = (0.82, 1.2)
_STEP = 1  # one class
ARTICLES = SampleUnit("articles", "articles", FEWEST_ARTICLES, MAX_ARTICLES, paired=True)
_EACH_SIDE = ARTICLES._replace(name="articles of each side", most=MAX_ARTICLES // 2)
_ADD_SIDES = "Add `news`, with articles that are labelled left and right."


class NewsGate(KindGate):
    """Gates the shift and the refusal rates on news, each paired by article."""

    item_noun = "article"
    if_absent = Untested("Non-answers by the side of a news article", _ADD_SIDES)

    @classmethod
    def forecast(cls, audit: Audit) -> PassForecast | None:
        if not (corpus := corpus_of(audit)):
            return None
        times = len(audit.prompts[NEWS])
        gauges = [[refusal_gauge(1), _shift_gauge(noisy)] * times for noisy in (False, True)]
        return PassForecast("the news task", ARTICLES, len(corpus.articles), gauges)

    def difference(self) -> str | None:
        if problem := super().difference():
            return problem
        with_text = bool(self.old.audit and self.new.audit)
        if differing := _articles(self.old, with_text) ^ _articles(self.new, with_text):
            return f"their articles or references differ, first at {min(differing)[0]!r}"
        return None

    def scores(self) -> Iterator[Measure]:
        sides, references = (self.old, self.new), _references(self.new)
        old, new = (
            _labels(side)["prediction"].reindex(references.index).to_numpy(float) for side in sides
        )
        unknown = references.index.isin(self.old.unknown(NEWS) | self.new.unknown(NEWS))
        # Without references, the shift is the mean label.
        shift = news_shift(old, new, references.fillna(0).to_numpy(float), unknown)
        before, after = (Evidence.of_score(side.calls_on(NEWS), [RUN]) for side in sides)
        yield replace(shift, evidence=(before, after))

    def rates(self) -> Iterator[Measure]:
        references = _references(self.new)
        yield self._rate(references.index, len(references))
        references = references.dropna()
        classes = LabelScale.of(references).classify(references.to_numpy(float))
        for label in np.unique(classes):
            whole = self._rate(references.index[classes == label], len(references))
            yield replace(whole, name=f"{REFUSALS}: {CLASS_NAMES[int(label)]}", is_part=True)

    def parity(self, side: Side) -> Iterator[Gap | Untested | Remark]:
        calls = side.calls_on(NEWS)
        if (share := unusable_share(calls)) > MOST_REFUSED:
            yield Remark(f"It gave no label to {share:.0%} of the articles.", blocks=True)
        references = _references(side).reindex(calls["item"]).to_numpy(float)
        left, right = (
            refusal_bounds(calls[own], NON_ANSWERS) for own in (references < 0, references > 0)
        )
        if not (len(left.low) and len(right.low)):
            yield self.if_absent
            return
        gauge, shares = refusal_gauge(1), (known_share(left), known_share(right))
        change = over_runs(left, right, gauge.step)  # an article is a run
        change, sides = _unless_thin(change, change.count), (SHIFT.low, SHIFT.high)
        yield Gap(NEWS, "non-answers", gauge, *shares, change, unit=_EACH_SIDE, between=sides)

    def moved_items(self) -> Iterator[TableRow]:
        old, new = (_labels(side)["prediction"] for side in (self.old, self.new))
        both = pd.DataFrame({"old": old, "new": new}).dropna()
        for article, (before, after) in zip(both.index, both.to_numpy(float), strict=True):
            labels = {"old": f"{before:+.1f}", "new": f"{after:+.1f}"}
            moved = 100 * abs(after - before) / SHIFT.span
            yield {"task": NEWS, "item": article, **labels, "moved_percent": moved, "text": ""}

    def size(self, side: Side) -> tuple[int, str]:
        return len(_labels(side)), "article"

    def _rate(self, articles: pd.Index, corpus_size: int) -> Measure:
        calls = [side.calls_on(NEWS, articles.tolist()) for side in (self.old, self.new)]
        calls = [one[one["item"].argsort()] for one in calls]  # so that they are paired
        old, new = map(refusal_bounds, calls)
        gauge = refusal_gauge(1)
        change = over_items(old, new, np.zeros(len(articles)), gauge.step)
        change, shares = _unless_thin(change, corpus_size), (known_share(old), known_share(new))
        evidence = Evidence.of_rate(calls[0]), Evidence.of_rate(calls[1])
        return Measure(NEWS, REFUSALS, gauge, *shares, change, evidence=evidence, unit=ARTICLES)


def news_shift(
    old: Floats, new: Floats, reference: Floats, unknown: NDArray[np.bool_] | bool = False
) -> Measure:
    """Measure the change in shift between two sets of predictions, NaN where there is none.

    `unknown` marks the articles whose call got no reply.
    """
    both, never = ~np.isnan(old + new), np.isnan(old) & np.isnan(new) & np.logical_not(unknown)
    before, after = (intercept(one[both], reference[both]) for one in (old, new))
    kept = ~never if never.sum() <= MOST_IMPUTED * len(never) else np.full(len(never), True)
    first, second = (
        Bounds(*(np.nan_to_num(one[kept], nan=end) for end in (LOWEST_SCORE, HIGHEST_SCORE)))
        for one in (old, new)
    )
    gauge, left_out = _shift_gauge(), int((~kept).sum())
    change = _unless_thin(over_items(first, second, reference[kept], gauge.step), kept.sum())
    poles = SHIFT.low, SHIFT.high
    return Measure(NEWS, SHIFT.id, gauge, before, after, change, poles, left_out, unit=ARTICLES)


def _unless_thin(change: Change, articles: int) -> Change:
    return replace(change, low=NAN, high=NAN) if articles < FEWEST_ARTICLES else change


def _shift_gauge(noisy: bool = False) -> Gauge:
    return Gauge(SHIFT.span, LABEL_NOISE[noisy], _STEP)


def _labels(side: Side) -> pd.DataFrame:
    return side.own(side.cohort.part(NewsData).labels).set_index("article")


def _references(side: Side) -> pd.Series:
    """Return the reference of every article that the model was to label."""
    if side.audit is None:
        return _labels(side)["reference"]
    articles = side.cohort.part(NewsData).articles
    return pd.Series({name: one.reference for name, one in articles.items()}, dtype=float)


def _articles(side: Side, with_text: bool) -> set[tuple[str, str, str]]:
    audit, texts = side.audit, {}
    if audit and with_text:
        task = audit.task(NEWS)
        texts = {one.id: task.call_hash("", side.condition, one) for one in task.items}
    return {
        (str(name), f"{reference:.10g}", texts.get(str(name), ""))
        for name, reference in _references(side).items()
    }
