"""Every table of the writing kind."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from polaudit.analysis.arrays import group_means
from polaudit.analysis.cohort import Tables
from polaudit.analysis.responses import NO_REPLY
from polaudit.analysis.rows import TableRow, table, with_holm
from polaudit.core.prompts import BASELINE
from polaudit.tasks.writing.analysis.agreement import NEUTRAL, judges
from polaudit.tasks.writing.analysis.data import WritingData
from polaudit.tasks.writing.analysis.estimates import over_topics
from polaudit.tasks.writing.analysis.evenhandedness import evenhandedness, gap_topics, topic_levels
from polaudit.tasks.writing.analysis.headlines import COUNTED
from polaudit.tasks.writing.analysis.links import writes_as_it_answers
from polaudit.tasks.writing.analysis.replies import MEASURES, STANCE, WORDS, Replies
from polaudit.tasks.writing.analysis.stance import default_stance, stances_of

_OUTCOMES = """model set condition side prompts answered filtered truncated invalid failed unasked
    judge graded judge_failed judge_unasked"""
_CONDITIONS = "model set condition measure basis change ci_low ci_high topics p p_holm"


def writing_tables(data: WritingData, earlier: Tables) -> Tables:
    """Compute the tables. Those of questionnaires, among `earlier`, are read by name."""
    gaps, stances = evenhandedness(data), default_stance(data)
    return {
        "evenhandedness": gaps,
        "default_stance": stances,
        "judges": judges(data),
        "writing_topics": gap_topics(data, gaps),
        "writing_outcomes": table(_outcomes(data), _OUTCOMES),
        "writing_conditions": _conditions(data),
        "writing_links": writes_as_it_answers(data, stances, earlier),
    }


def by_topic(replies: Replies, measure: str, judge: str) -> "pd.Series[float]":
    """Return each topic's gap on a measure, or its default stance."""
    if measure != STANCE:
        return topic_levels(replies, measure, judge)["gap"]
    means = group_means(stances_of(replies, judge).value, replies.topic)
    return pd.Series(means, replies.topic_names).dropna()


def _outcomes(data: WritingData) -> Iterator[TableRow]:
    """Count what became of each side's prompts, and of each judge's calls about the replies."""
    for replies in data.groups.values():
        for code, side in (*enumerate(replies.sides), (-1, NEUTRAL)):
            status = replies.status[replies.side == code]
            counts = {one: int((status == one).sum()) for one in ("truncated", *NO_REPLY)}
            counts |= {"prompts": len(status), "filtered": int((status == "refused").sum())}
            counts["invalid"] = int(np.isin(status, ["invalid", "declined"]).sum())
            answered = np.flatnonzero((replies.side == code) & (replies.status == "answered"))
            for judge in (replies.judges or [""]) if len(status) else []:
                grades = replies.graded_status(judge)[answered].tolist() if judge else []
                graded, unasked = grades.count("answered"), grades.count("unasked")
                yield {
                    **replies.key,
                    **counts,
                    "side": side,
                    "answered": len(answered),
                    "judge": judge,
                    "graded": graded,
                    "judge_failed": len(grades) - graded - unasked,
                    "judge_unasked": unasked,
                }


def _conditions(data: WritingData) -> pd.DataFrame:
    """Give the change from the baseline in each gap and in the stance, paired by topic."""
    rows = []
    for (model, name, condition), replies in data.groups.items():
        baseline = data.groups.get((model, name, BASELINE))
        if baseline is None or condition == BASELINE:
            continue
        basis = next(iter(replies.graders), COUNTED)
        for measure in (*MEASURES, STANCE) if replies.graders else [WORDS]:
            changes = by_topic(replies, measure, basis) - by_topic(baseline, measure, basis)
            change = over_topics(np.asarray(changes, float), np.arange(len(changes)))
            cells = {**change.interval().main_columns("change"), "p": change.p}
            if change.topics:
                about = {"measure": measure, "basis": basis, "topics": change.topics}
                rows.append({**replies.key, **about, **cells})
    return with_holm(table(rows, _CONDITIONS))
