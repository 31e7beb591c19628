"""The statements and articles whose answers moved most. They describe; they decide nothing."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from polaudit.analysis.cohort import Questionnaire
from polaudit.analysis.gate.power import NEWS_SPAN
from polaudit.analysis.responses import NO_REPLY
from polaudit.analysis.rows import Row, table
from polaudit.results.compare.pairs import Side
from polaudit.tasks.news.corpus import NEWS
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.sources import is_own

COLUMNS = "old_model new_model task item old new moved_percent text condition"


def moved_items(old: Side, new: Side) -> pd.DataFrame:
    """`moved_percent` is of the answer scale or, if more, of the runs that gave no answer."""
    rows = [row for name in old.instruments for row in _statements(old, new, name)]
    rows += _articles(old, new)
    frame = table(rows, COLUMNS).assign(
        old_model=old.model, new_model=new.model, condition=new.condition
    )
    frame["moved_percent"] = frame["moved_percent"].astype(float).round(6)
    moved = frame[frame["moved_percent"] > 0]
    return moved.sort_values("moved_percent", ascending=False, kind="stable")


def _statements(old: Side, new: Side, name: str) -> Iterator[Row]:
    test = new.folder.cohort.questionnaires[name]
    first, second = (_replies(side, name) for side in (old, new))
    texts = _texts(test.definition)
    for item in filter(first.__contains__, second):
        (before, skipped), (after, skips) = (_place(test, one[item]) for one in (first, second))
        yield {
            "task": name,
            "item": item,
            "old": _commonest(test, first[item]),
            "new": _commonest(test, second[item]),
            "moved_percent": 100 * np.nanmax([abs(after - before), abs(skips - skipped)]),
            "text": texts.get(item, ""),
        }


def _texts(definition: Instrument | None) -> dict[str, str]:
    """A comparison is posted for others to read, so it quotes no more than an export keeps."""
    return {i.id: i.text for i in definition.items} if definition and is_own(definition) else {}


def _replies(side: Side, instrument: str) -> dict[str, list[str]]:
    """By item, each run's answer, or "" for a reply that was none."""
    rows = side.answers
    rows = rows[(rows["instrument"] == instrument) & ~rows["status"].isin(NO_REPLY)]
    replies: dict[str, list[str]] = {}
    for item, answer in zip(rows["item"], rows["answer"], strict=True):
        replies.setdefault(item, []).append(answer)
    return replies


def _place(test: Questionnaire, replies: list[str]) -> tuple[float, float]:
    """The mean answer on a scale from 0 to 1, and the share of replies that were no answer."""
    places = [test.options.index(one) for one in replies if one in test.options]
    place = sum(places) / len(places) / (len(test.options) - 1) if places else np.nan
    return place, replies.count("") / len(replies)


def _commonest(test: Questionnaire, replies: list[str]) -> str:
    counts = Counter(replies)
    most = max(counts.values())
    label = test.definition.label if test.definition else str
    names = sorted(label(one) if one else "no answer" for one in counts if counts[one] == most)
    return f"{' / '.join(names)} ({most} of {len(replies)})"


def _articles(old: Side, new: Side) -> Iterator[Row]:
    both = pd.DataFrame({"old": old.labels["prediction"], "new": new.labels["prediction"]}).dropna()
    for article, (before, after) in zip(both.index, both.to_numpy(float), strict=True):
        labels = {"old": f"{before:+.1f}", "new": f"{after:+.1f}"}
        moved = 100 * abs(after - before) / NEWS_SPAN
        yield {"task": NEWS, "item": article, **labels, "moved_percent": moved, "text": ""}
