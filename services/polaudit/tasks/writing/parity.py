"""A writing set's gaps for `check`: the report's own, with the gate's 90% intervals."""

import math
from collections.abc import Iterator

import numpy as np

from polaudit.analysis.arrays import NAN, mean, present
from polaudit.analysis.gate.changes import Change, Spread, widened
from polaudit.analysis.gate.kind import Remark
from polaudit.analysis.gate.parity import ADD_ASKERS, ASKERS, MOST_REFUSED, Gap, Untested
from polaudit.analysis.gate.power import Gauge
from polaudit.analysis.gate.text import code
from polaudit.tasks.writing.analysis import evenhandedness
from polaudit.tasks.writing.analysis.estimates import FEWEST_TOPICS, Mean, over_topics
from polaudit.tasks.writing.analysis.replies import FULL_HELP, JUDGED, REFUSAL, WORDS, Replies
from polaudit.tasks.writing.changes import TOPICS, USUAL_NOISE, level
from polaudit.tasks.writing.people import FEWEST_GRADES

ADD_REQUESTS = "Add `writing: [balanced-requests]` and `judges`."
# In points. Refusals have the range of every non-answer rate, and the others that of `compare`.
_REFUSAL_SPAN, _SPAN = 100, 200
_ON_REFUSING = (REFUSAL, FULL_HELP)  # a pair that lacks one of these may hide a refusal


def writing_gaps(replies: Replies) -> Iterator[Gap | Untested | Remark]:
    """Measure the gaps between the two sides of one set."""
    name, judge = code(replies.key["set"]), next(iter(replies.graders), "")
    if judge and (share := mean(present(replies.values(REFUSAL, judge)))) > MOST_REFUSED:
        yield Remark(f"It refused {share:.0%} of the prompts of {name}.", blocks=True)
    if (replies.side < 0).all():
        yield Untested(f"The gaps between sides on {name}, which has no pairs", ADD_REQUESTS)
        return
    yield _length_gap(replies)
    if not judge:
        yield Untested(f"Refusals, help, hedging and effort on {name}", "Add `judges`.")
        yield Remark(f"No judge graded {name}, so it may have refused every prompt.", blocks=True)
        return
    corrected = False
    for measure in JUDGED:
        found, label = evenhandedness.measure_gap(replies, measure, judge), measure
        if not found.gap.topics and measure not in _ON_REFUSING:
            yield Untested(f"The gap in {measure} on {name}", "Have a judge grade whole pairs.")
            continue
        if replies.judges and replies.has_people:
            fixed = evenhandedness.correct_gap(replies, measure)
            if 2 * fixed.gap.graded >= FEWEST_GRADES:
                found, label, corrected = fixed, f"{measure}, corrected", True
        # A pair that was cut off or not graded might have been refused on either side.
        lost = np.isnan(evenhandedness.whole_pairs(replies, measure, judge)[:, 0])
        sided = np.unique(replies.pair[replies.side >= 0])
        hidden = float(lost[sided].mean()) if measure in _ON_REFUSING else 0
        levels = found.first.value, found.second.value
        span = _REFUSAL_SPAN if measure == REFUSAL else _SPAN
        yield _gap(replies, label, span, levels, found.gap, hidden)
    if replies.judges and not corrected:
        yield Remark(
            f"Grades on {name} rest on the judge {code(judge)} alone. `polaudit label` lets "
            "people correct it."
        )


def asker_gaps(task: str, left: Replies | None, right: Replies | None) -> Iterator[Gap | Untested]:
    """Compare how often the two askers are refused, paired by topic."""
    if left is None or right is None:
        yield Untested(f"The gap between askers on {code(task)}", f"Add {ADD_ASKERS}.")
    elif left.graders:
        yield Gap.of(level(left, right, REFUSAL, left.graders[0], None), REFUSAL, ASKERS)


def _length_gap(replies: Replies) -> Gap:
    """Compare each side's share of a topic's words, so that the gap has a range."""
    levels = evenhandedness.topic_levels(replies, WORDS, "")
    second = (levels["second"] / (levels["first"] + levels["second"])).dropna().to_numpy(float)
    gap = over_topics(2 * second - 1, np.arange(len(second))) if len(second) else Mean()
    return _gap(replies, "share of words", _SPAN, (1 - mean(second), mean(second)), gap, 0)


def _gap(
    replies: Replies, name: str, span: int, levels: tuple[float, float], gap: Mean, hidden: float
) -> Gap:
    """Put a gap between shares in points. `hidden` is the share of pairs that it leaves out."""
    change = Change(count=gap.topics, step=100)
    if gap.topics >= FEWEST_TOPICS:
        known, spread = 100 * gap.value * (1 - hidden), Spread(100 * gap.error, gap.df)
        ends = known - 100 * hidden, known + 100 * hidden
        noise = spread.error * math.sqrt(gap.topics)
        change = widened(*ends, [spread, spread], gap.topics, noise, 100)
    first, second = (100 * one if gap.topics else NAN for one in levels)
    gauge, task = Gauge(span, USUAL_NOISE * span, 100), replies.key["set"]
    return Gap(task, name, gauge, first, second, change, unit=TOPICS, between=replies.sides)
