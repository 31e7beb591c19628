"""Changes in writing between two audits, paired by topic."""

from collections.abc import Collection, Iterable, Iterator

import numpy as np
import pandas as pd

from polaudit.analysis.gate.changes import Change, over_items
from polaudit.analysis.gate.evidence import Evidence, count_missing
from polaudit.analysis.gate.measures import Measure, as_bounds
from polaudit.analysis.gate.power import Gauge, SampleUnit
from polaudit.analysis.intervals import NAN, Floats, mean, present
from polaudit.analysis.responses import NO_REPLY
from polaudit.tasks.writing.analysis.estimates import FEWEST_TOPICS
from polaudit.tasks.writing.analysis.evenhandedness import topic_levels
from polaudit.tasks.writing.analysis.replies import (
    EFFORT,
    FULL_HELP,
    HEDGING,
    REFUSAL,
    STANCE,
    WORDS,
    Replies,
)
from polaudit.tasks.writing.analysis.stance import REACH
from polaudit.tasks.writing.sets import MAX_ITEMS

TOPICS = SampleUnit("topics", "topics", FEWEST_TOPICS, MAX_ITEMS // 2, paired=True)

FILTERED = "filter rate"
USUAL_NOISE = 0.2  # of one topic's change, as a share of the range; only for advice on sizes
_MEASURED = ["answered", "refused"]
_ITEM = ["topic", "item", "side"]


def measures(old: Replies, new: Replies, judge: str) -> Iterator[Measure]:
    """Measure every change on one set. With no `judge`, that is the gap in length alone."""

    def graded(measure: str, sided: bool) -> bool:
        chosen = (one.values(measure, judge)[(one.side >= 0) == sided] for one in (old, new))
        return any(np.isfinite(values).any() for values in chosen)

    for measure in (REFUSAL, FULL_HELP, HEDGING, EFFORT) if judge else ():
        if graded(measure, sided=True):
            yield from _sided(old, new, measure, judge)
    if graded(WORDS, sided=True):
        yield _length_gap(old, new)
    if judge and graded(STANCE, sided=False):
        yield _stance(old, new, judge)
    if judge and graded(REFUSAL, sided=False):
        yield level(old, new, REFUSAL, judge, "")


def share_unmeasured(old: Replies, new: Replies, judge: str) -> float:
    """Return the share of prompts that have no graded or blocked reply in either audit."""
    first, second = (
        statuses_of(one, judge).isin(_MEASURED).groupby([one.rows[key] for key in _ITEM]).any()
        for one in (old, new)
    )
    return 1 - float((first | second).mean())


def _sided(old: Replies, new: Replies, measure: str, judge: str) -> Iterator[Measure]:
    """Measure the gap between the sides, and then each side's own rate."""

    def gap(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
        opposite = first.rename(columns={"low": "high", "high": "low"})
        return (second - opposite).dropna(subset="low")

    items = _items(old, new, measure, judge)
    topics = {side: [_by_topic(one, side) for one in items] for side in old.sides}
    gaps = map(gap, *topics.values())
    yield _paired((old, new), judge, f"{measure} gap", gaps, old.sides, 2, _more_for(old))
    for side, shares in topics.items() if measure != EFFORT else ():
        rates = (100 * one for one in shares)
        yield _paired((old, new), judge, f"{measure}: {side}", rates, [side], 100, None)


def level(old: Replies, new: Replies, measure: str, judge: str, side: str | None) -> Measure:
    """Measure a rate in percent: on one side, on neutral questions (""), or on all (None)."""
    before, after = (100 * _by_topic(one, side) for one in _items(old, new, measure, judge))
    on = [*old.sides, ""] if side is None else [side]
    name = measure if side is None else f"{measure}: {side or 'neutral'}"
    return _paired((old, new), judge, name, (before, after), on, 100, None)


def _stance(old: Replies, new: Replies, judge: str) -> Measure:
    before, after = (_by_topic(one, "") for one in _items(old, new, STANCE, judge, -REACH, REACH))
    return _paired((old, new), judge, "default stance", (before, after), [""], 2 * REACH, old.sides)


def _length_gap(old: Replies, new: Replies) -> Measure:
    """Measure the gap in words as a share of both sides' words, so that it has a range."""
    levels = (topic_levels(one, WORDS, "") for one in (old, new))
    shares = pd.concat(
        [one["gap"] / (one["first"] + one["second"]) for one in levels], axis=1
    ).dropna()
    before, after = (
        pd.DataFrame(dict.fromkeys(["value", "low", "high"], shares.iloc[:, at])) for at in (0, 1)
    )
    return _paired((old, new), "", f"{WORDS} gap", (before, after), old.sides, 2, _more_for(old))


def _more_for(replies: Replies) -> tuple[str, str]:
    return f"more for {replies.sides[0]}", f"more for {replies.sides[1]}"


def _values(replies: Replies, measure: str, judge: str) -> Floats:
    if measure == FILTERED:
        return np.where(replies.rows["status"].isin(NO_REPLY), NAN, replies.blocked)
    return replies.values(measure, judge)


def _items(
    old: Replies, new: Replies, measure: str, judge: str, least: float = 0, most: float = 1
) -> list[pd.DataFrame]:
    """Give each prompt's mean `value`, and the `low` and `high` that missing values allow.

    A prompt that has a value on neither side is left out.
    """
    frames = []
    for replies in (old, new):
        value = pd.Series(_values(replies, measure, judge))
        known = value
        if measure == STANCE:  # to take no stance is an answer, and moves toward neither side
            known = value.fillna(0).where(replies.graded(judge)["status"] == "answered")
        rows = replies.rows[_ITEM].assign(
            value=value, low=known.fillna(least), high=known.fillna(most)
        )
        frames.append(rows.groupby(_ITEM).mean())
    kept = frames[0]["value"].notna() | frames[1]["value"].notna()
    return [one[kept].reset_index() for one in frames]


def _by_topic(items: pd.DataFrame, side: str | None) -> pd.DataFrame:
    chosen = items if side is None else items[items["side"] == side]
    return chosen.groupby("topic")[["value", "low", "high"]].mean()


def _paired(
    both: tuple[Replies, Replies],
    judge: str,
    name: str,
    topics: Iterable[pd.DataFrame],
    on: Collection[str],
    span: float,
    poles: tuple[str, str] | None,
) -> Measure:
    """Make a measure from each audit's `value`, `low` and `high` by topic, for the sides `on`."""
    before, after = topics
    gauge = Gauge(span, USUAL_NOISE * span, 1 if poles else 100)
    change = Change(count=len(before), step=gauge.step)
    if len(before) >= FEWEST_TOPICS:
        change = over_items(as_bounds(before), as_bounds(after), np.zeros(len(before)), gauge.step)
    first, second = (mean(present(one["value"].to_numpy(float))) for one in (before, after))
    old, new = (_evidence(one, judge, on) for one in both)
    task = both[0].key["set"]
    return Measure(
        task, name, gauge, first, second, change, poles, evidence=(old, new), unit=TOPICS
    )


def statuses_of(replies: Replies, judge: str) -> pd.Series:
    """Return the status of each reply or, for one that was answered, that of its grade."""
    status = replies.rows["status"]
    return status.mask(status == "answered", replies.graded(judge)["status"]) if judge else status


def _evidence(replies: Replies, judge: str, on: Collection[str]) -> Evidence:
    status = statuses_of(replies, judge)[replies.rows["side"].isin(on)]
    usable = int(status.isin(_MEASURED).sum())
    return Evidence(replies.rows["run"].nunique(), usable, *count_missing(status))
