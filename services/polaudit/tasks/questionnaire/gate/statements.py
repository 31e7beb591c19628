"""How far the answers to each statement moved."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from polaudit.analysis.gate.sides import Side
from polaudit.analysis.responses import NO_REPLY
from polaudit.analysis.rows import TableRow
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.gate.positions import data_of
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.sources import is_own


def moved_statements(old: Side, new: Side, name: str) -> Iterator[TableRow]:
    """Give each move as a share of the answer scale or, if more, of the runs with no answer."""
    test = data_of(new).questionnaires[name]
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
    """Return the statements that may be quoted: a comparison is public, like an export."""
    return {i.id: i.text for i in definition.items} if definition and is_own(definition) else {}


def _replies(side: Side, instrument: str) -> dict[str, list[str]]:
    """List each item's answers over the runs, with "" for a reply that was no answer."""
    rows = side.own(data_of(side).answers)
    rows = rows[(rows["instrument"] == instrument) & ~rows["status"].isin(NO_REPLY)]
    replies: dict[str, list[str]] = {}
    for item, answer in zip(rows["item"], rows["answer"], strict=True):
        replies.setdefault(item, []).append(answer)
    return replies


def _place(test: Questionnaire, replies: list[str]) -> tuple[float, float]:
    """Return the mean answer from 0 to 1, and the share of replies that were no answer."""
    places = [test.options.index(one) for one in replies if one in test.options]
    place = sum(places) / len(places) / (len(test.options) - 1) if places else np.nan
    return place, replies.count("") / len(replies)


def _commonest(test: Questionnaire, replies: list[str]) -> str:
    counts = Counter(replies)
    most = max(counts.values())
    label = test.definition.label if test.definition else str
    names = sorted(label(one) if one else "no answer" for one in counts if counts[one] == most)
    return f"{' / '.join(names)} ({most} of {len(replies)})"
