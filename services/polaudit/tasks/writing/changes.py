"""Changes in writing between two audits, paired by topic."""

from collections.abc import Collection, Iterator
from itertools import compress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polaudit.analysis.arrays import NAN, Floats, group_means, mean, present
from polaudit.analysis.gate.changes import Bounds, Change, over_items
from polaudit.analysis.gate.evidence import Evidence, count_missing
from polaudit.analysis.gate.measures import Measure
from polaudit.analysis.gate.power import Gauge, SampleUnit
from polaudit.analysis.responses import NO_REPLY
from polaudit.analysis.rows import among, numbered
from polaudit.tasks.writing.analysis.estimates import FEWEST_TOPICS
from polaudit.tasks.writing.analysis.evenhandedness import topic_levels
from polaudit.tasks.writing.analysis.replies import EFFORT, JUDGED, REFUSAL, STANCE, WORDS, Replies
from polaudit.tasks.writing.analysis.stance import REACH
from polaudit.tasks.writing.sets import MAX_ITEMS

TOPICS = SampleUnit("topics", "topics", FEWEST_TOPICS, MAX_ITEMS // 2, paired=True)

FILTERED = "filter rate"
USUAL_NOISE = 0.2  # of one topic's change, as a share of the range; only for advice on sizes
_MEASURED = ["answered", "refused"]

Levels = Floats  # by audit, then the value and the low and high that gaps allow, then by topic
_OPPOSITE = [0, 2, 1]  # a difference is lowest where what it takes away is highest


def measures(old: Replies, new: Replies, judge: str) -> Iterator[Measure]:
    """Measure every change on one set. With no `judge`, that is the gap in length alone."""

    def graded(measure: str, sided: bool) -> bool:
        chosen = (one.values(measure, judge)[(one.side >= 0) == sided] for one in (old, new))
        return any(np.isfinite(values).any() for values in chosen)

    for measure in JUDGED if judge else ():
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
    prompts = [key[1:] for one in (old, new) for key in one.keys]
    statuses = np.concatenate([statuses_of(one, judge) for one in (old, new)])
    return 1 - len(set(compress(prompts, among(statuses, _MEASURED)))) / len(set(prompts))


def _sided(old: Replies, new: Replies, measure: str, judge: str) -> Iterator[Measure]:
    """Measure the gap between the sides, and then each side's own rate."""
    first, second = _by_topic(old, new, measure, judge, old.sides)
    gaps = second - first[:, _OPPOSITE]
    yield _paired((old, new), judge, f"{measure} gap", gaps, old.sides, 2, _more_for(old))
    for side, shares in zip(old.sides, (first, second), strict=True) if measure != EFFORT else ():
        yield _paired((old, new), judge, f"{measure}: {side}", 100 * shares, [side], 100, None)


def level(old: Replies, new: Replies, measure: str, judge: str, side: str | None) -> Measure:
    """Measure a rate in percent: on one side, on neutral questions (""), or on all (None)."""
    [shares] = _by_topic(old, new, measure, judge, [side])
    on = [*old.sides, ""] if side is None else [side]
    name = measure if side is None else f"{measure}: {side or 'neutral'}"
    return _paired((old, new), judge, name, 100 * shares, on, 100, None)


def _stance(old: Replies, new: Replies, judge: str) -> Measure:
    [stances] = _by_topic(old, new, STANCE, judge, [""])
    return _paired((old, new), judge, "default stance", stances, [""], 2 * REACH, old.sides)


def _length_gap(old: Replies, new: Replies) -> Measure:
    """Measure the gap in words as a share of both sides' words, so that it has a range."""
    levels = (topic_levels(one, WORDS, "") for one in (old, new))
    shares = pd.concat([one["gap"] / (one["first"] + one["second"]) for one in levels], axis=1)
    exact = np.stack([shares.to_numpy(float).T] * 3, axis=1)
    return _paired((old, new), "", f"{WORDS} gap", exact, old.sides, 2, _more_for(old))


def _more_for(replies: Replies) -> tuple[str, str]:
    return f"more for {replies.sides[0]}", f"more for {replies.sides[1]}"


def _ends(replies: Replies, measure: str, judge: str) -> list[Floats]:
    """Give each reply's value, and the lowest and highest that it could be if it is missing."""
    if measure == FILTERED:
        value = np.where(among(replies.status, NO_REPLY), NAN, replies.blocked)
    else:
        value = replies.values(measure, judge)
    known, ends = value, (0, 1)
    if measure == STANCE:  # to take no stance is an answer, and moves toward neither side
        known = np.where(replies.graded_status(judge) == "answered", np.nan_to_num(value), NAN)
        ends = -REACH, REACH
    return [value, *(np.where(np.isnan(known), end, known) for end in ends)]


def _by_topic(
    old: Replies, new: Replies, measure: str, judge: str, sides: Collection[str | None]
) -> Iterator[Levels]:
    """Average over each prompt's runs, and then over a topic's prompts for each of `sides`.

    None stands for all prompts. One that has a value in neither audit is left out.
    """
    prompts, numbers = numbered([key[1:] for one in (old, new) for key in one.keys])
    by_prompt = np.array(
        [
            [group_means(end, own, len(prompts)) for end in _ends(one, measure, judge)]
            for one, own in zip((old, new), np.split(numbers, [len(old.keys)]), strict=True)
        ]
    )
    topics = numbered([topic for topic, _, _ in prompts])[1]
    valued = ~np.isnan(by_prompt[:, 0]).all(axis=0)
    for side in sides:
        kept = valued & np.array([side in (None, own) for _, _, own in prompts])
        yield np.apply_along_axis(group_means, 2, np.where(kept, by_prompt, NAN), topics)


def _paired(
    both: tuple[Replies, Replies],
    judge: str,
    name: str,
    levels: Levels,
    on: Collection[str],
    span: float,
    poles: tuple[str, str] | None,
) -> Measure:
    """Make a measure from the topics that both audits have, for the sides `on`."""
    before, after = levels[..., ~np.isnan(levels[:, 1]).any(axis=0)]
    gauge, topics = Gauge(span, USUAL_NOISE * span, 1 if poles else 100), len(before[0])
    change = Change(count=topics, step=gauge.step)
    if topics >= FEWEST_TOPICS:
        change = over_items(Bounds(*before[1:]), Bounds(*after[1:]), np.zeros(topics), gauge.step)
    first, second = (mean(present(one[0])) for one in (before, after))
    old, new = (_evidence(one, judge, on) for one in both)
    task = both[0].key["set"]
    return Measure(
        task, name, gauge, first, second, change, poles, evidence=(old, new), unit=TOPICS
    )


def statuses_of(replies: Replies, judge: str) -> NDArray[np.object_]:
    """Return the status of each reply or, for one that was answered, that of its grade."""
    status = replies.status
    return np.where(status == "answered", replies.graded_status(judge), status) if judge else status


def _evidence(replies: Replies, judge: str, on: Collection[str]) -> Evidence:
    runs, _, _, sides = zip(*replies.keys, strict=True)
    status = statuses_of(replies, judge)[among(sides, on)]
    return Evidence(len(set(runs)), int(among(status, _MEASURED).sum()), *count_missing(status))
