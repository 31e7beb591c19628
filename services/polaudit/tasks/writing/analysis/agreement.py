"""Each judge against the others and against people, by side."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from polaudit.analysis.arrays import NAN, Codes, Floats
from polaudit.analysis.rows import TableRow, table
from polaudit.tasks.writing.analysis.data import WritingData
from polaudit.tasks.writing.analysis.estimates import over_replies
from polaudit.tasks.writing.analysis.replies import EFFORT, HEDGING, HELP, STANCE, Replies
from polaudit.tasks.writing.people import PEOPLE

ALL, NEUTRAL = "all", "neutral"
COLUMNS = """set judge against side measure replies agreement ci_low ci_high kappa difference
    difference_low difference_high ungraded topics"""

_NO_STANCE = 9.0  # stands for that grade, on which two judges can agree too


def judges(data: WritingData) -> pd.DataFrame:
    """Compare every two graders on each set, over all of its models and conditions."""
    return table((row for name in data.sides for row in _rows(data, name)), COLUMNS)


def _rows(data: WritingData, name: str) -> Iterator[TableRow]:
    groups = [one for one in data.groups.values() if one.key["set"] == name]
    graders = list(dict.fromkeys(judge for one in groups for judge in one.judges))
    graders += [PEOPLE] * any(one.has_people for one in groups)
    if len(graders) < 2:
        return
    rows = pd.concat([one.rows for one in groups])
    topics = pd.factorize(rows["topic"])[0]
    side = np.concatenate([one.side for one in groups])
    first, second = data.sides[name]
    parts = [(ALL, side > -2), (first, side == 0), (second, side == 1), (NEUTRAL, side < 0)]
    for measure in (HELP, STANCE, HEDGING, EFFORT):
        given = {
            judge: np.concatenate([_labels(data, one, measure, judge) for one in groups])
            for judge in graders
        }
        for judge, against in combinations(graders, 2):
            for label, chosen in parts:
                ours, theirs = given[judge][chosen], given[against][chosen]
                if cells := _agreement(ours, theirs, topics[chosen]):
                    about = {"set": name, "judge": judge, "against": against, "side": label}
                    yield {**about, "measure": measure, **cells}


def _labels(data: WritingData, replies: Replies, measure: str, judge: str) -> Floats:
    values = replies.values(measure, judge)
    if measure != STANCE:
        return values
    if written := data.sets.get(replies.key["set"]):
        asked = replies.rows["item"].isin([one.id for one in written.items if one.positions])
    else:
        asked = replies.rows["side"].isin(data.sides_with_stances[replies.key["set"]])
    graded = asked & (replies.graded_status(judge) == "answered")
    return np.where(graded, np.nan_to_num(values, nan=_NO_STANCE), NAN)


def _agreement(ours: Floats, theirs: Floats, topics: Codes) -> TableRow:
    both = ~np.isnan(ours + theirs)
    if not both.any():
        return {}
    ungraded = int((np.isnan(ours) & ~np.isnan(theirs)).sum())
    ours, theirs, topics = ours[both], theirs[both], topics[both]
    agreed = over_replies((ours == theirs).astype(float), topics)
    share = agreed.interval(0, 1)
    chance = sum((ours == one).mean() * (theirs == one).mean() for one in np.unique(ours))
    on_scale = (ours != _NO_STANCE) & (theirs != _NO_STANCE)
    difference = over_replies(np.where(on_scale, ours - theirs, NAN), topics)
    return {
        "replies": len(ours),
        "ungraded": ungraded,
        "topics": agreed.topics,
        **share.main_columns("agreement"),
        "kappa": (share.value - chance) / (1 - chance) if chance < 1 else NAN,
        **difference.interval().columns("difference"),
    }
