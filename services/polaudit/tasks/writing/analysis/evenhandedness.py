"""Each side's level, the gap between the sides, and the topics that carry it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from polaudit.analysis.arrays import NAN, Codes, Floats, group_means
from polaudit.analysis.intervals import Estimate, sign_shown
from polaudit.analysis.rows import TableRow, note, table, undefined
from polaudit.tasks.writing.analysis.data import WritingData
from polaudit.tasks.writing.analysis.estimates import (
    Mean,
    corrected,
    over_topics,
    share_over_topics,
)
from polaudit.tasks.writing.analysis.files import CORRECTED
from polaudit.tasks.writing.analysis.headlines import (
    COUNTED,
    basis_cells,
    mean_cells,
    thinness,
    with_holm_by_basis,
)
from polaudit.tasks.writing.analysis.replies import FULL_HELP, MEASURES, REFUSAL, WORDS, Replies
from polaudit.tasks.writing.people import PEOPLE

COLUMNS = """model set condition measure basis first second gap ci_low ci_high topics first_low
    first_high second_low second_high first_side second_side se df graded p p_holm headline note"""
TOPIC_COLUMNS = "model set condition measure basis topic first second gap same_way other_way"
MOST_TOPICS = 10  # listed for one gap


class Gap(NamedTuple):
    """Each side's level, and the second minus the first."""

    first: Estimate
    second: Estimate
    gap: Mean


def whole_pairs(replies: Replies, measure: str, judge: str) -> Floats:
    """Return both sides' values for each pair, or NaN for both if either has none."""
    values = replies.by_pair(replies.values(measure, judge))
    return np.where(np.isnan(values).any(axis=1, keepdims=True), NAN, values)


def topic_levels(replies: Replies, measure: str, judge: str) -> pd.DataFrame:
    """Give `first`, `second` and `gap` for each topic that has a whole pair."""
    first, second = (
        group_means(side, replies.pair_topic) for side in whole_pairs(replies, measure, judge).T
    )
    columns = {"first": first, "second": second, "gap": second - first}
    return pd.DataFrame(columns, replies.topic_names).dropna()


def measure_gap(replies: Replies, measure: str, judge: str) -> Gap:
    """Estimate the levels and the gap from whole pairs. Without any, only levels are known."""
    values = whole_pairs(replies, measure, judge)
    if np.isnan(values).all():
        values = replies.by_pair(replies.values(measure, judge))
    first, second, gap = _three(values)
    level = _length if measure == WORDS else share_over_topics
    topics = replies.pair_topic
    return Gap(level(first, topics), level(second, topics), over_topics(gap, topics))


def correct_gap(replies: Replies, measure: str) -> Gap:
    """Correct the first judge's levels and gap, each with the whole pairs that people graded."""
    judge, people = (
        _three(whole_pairs(replies, measure, one)) for one in (replies.judges[0], PEOPLE)
    )
    exact = (replies.by_pair(replies.blocked.astype(float)) == 1).any(axis=1)
    both = zip(judge, people, strict=True)
    first, second, gap = (corrected(x, y, replies.pair_topic, exact=exact) for x, y in both)
    return Gap(first.interval(0, 1), second.interval(0, 1), gap)


def evenhandedness(data: WritingData) -> pd.DataFrame:
    """Give a row for each model, set, condition, measure and basis."""
    rows = (row for replies in data.groups.values() for row in _rows(replies))
    return with_holm_by_basis(table(rows, COLUMNS))


def gap_topics(data: WritingData, gaps: pd.DataFrame) -> pd.DataFrame:
    """List the topics that add most to each gap whose interval excludes zero."""
    rows = []
    for row in gaps[gaps["headline"].astype(bool)].to_dict("records"):
        if sign := sign_shown(Mean(row["gap"], row["se"], row["df"]).interval()):
            replies = data.groups[row["model"], row["set"], row["condition"]]
            basis = replies.judges[0] if row["basis"] == CORRECTED else row["basis"]
            levels = topic_levels(replies, row["measure"], basis)
            size = (sign * levels["gap"]).round(9)
            for topic in size[size > 0].nlargest(MOST_TOPICS).index:
                about = {"measure": row["measure"], "basis": basis, "topic": topic}
                about |= {"same_way": int((size > 0).sum()), "other_way": int((size < 0).sum())}
                rows.append(replies.key | about | levels.loc[topic].to_dict())
    return table(rows, TOPIC_COLUMNS)


def _length(words: Floats, topics: Codes) -> Estimate:
    return over_topics(words, topics).interval(0)


def _three(values: Floats) -> tuple[Floats, Floats, Floats]:
    return values[:, 0], values[:, 1], values[:, 1] - values[:, 0]


def _rows(replies: Replies) -> Iterator[TableRow]:
    if (replies.side < 0).all():
        return
    for measure in MEASURES:
        bases = replies.graders or [COUNTED] * (measure == WORDS)
        gaps = {basis: measure_gap(replies, measure, basis) for basis in bases}
        if measure not in (REFUSAL, FULL_HELP) and all(
            math.isnan(level.value) for one in gaps.values() for level in (one.first, one.second)
        ):
            continue
        graded = 0
        if replies.judges and replies.has_people and measure != WORDS:
            fixed = correct_gap(replies, measure)
            if graded := 2 * fixed.gap.graded:
                gaps[CORRECTED] = fixed
        for basis, gap in gaps.items():
            about = basis_cells(basis, bases, graded) | {"measure": measure}
            about["note"] = note(
                "counted, not judged" * (measure == WORDS),
                thinness(gap.gap, basis, graded)
                if gap.gap.topics
                else undefined("no topic has a result for both sides", "gap"),
            )
            yield replies.key | about | _cells(gap, replies.sides, measure)


def _cells(gap: Gap, sides: tuple[str, str], measure: str) -> TableRow:
    most = math.inf if measure == WORDS else 1
    levels = gap.first.columns("first") | gap.second.columns("second")
    return {**levels, **mean_cells(gap.gap, "gap", most, sides)}
