"""How far the answers to each statement moved."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from polaudit.analysis.arrays import mean
from polaudit.analysis.gate.sides import Side
from polaudit.analysis.responses import NO_REPLY
from polaudit.analysis.rows import TableRow, records
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.gate.sheets import data_of
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.sources import is_own

Scale = dict[str, float]  # each option's place, from 0 to 1


def moved_statements(old: Side, new: Side, name: str) -> Iterator[TableRow]:
    """Give each move as a share of the answer scale or, if more, of the runs with no answer."""
    test = data_of(new).questionnaires[name]
    first, second = (_replies(side, name) for side in (old, new))
    texts = _texts(test.definition)
    scales = _scales(test)
    for item in filter(first.__contains__, second):
        before, after = first[item], second[item]
        if before == after:
            continue
        skips = abs(after.count("") / len(after) - before.count("") / len(before))
        yield {
            "task": name,
            "item": item,
            "old": _commonest(test, first[item]),
            "new": _commonest(test, second[item]),
            "moved_percent": 100 * float(np.fmax(_move(scales[item], before, after), skips)),
            "text": texts.get(item, ""),
        }


def _texts(definition: Instrument | None) -> dict[str, str]:
    """Return the statements that may be quoted: a comparison is public, like an export."""
    return {i.id: i.text for i in definition.items} if definition and is_own(definition) else {}


def _replies(side: Side, instrument: str) -> dict[str, list[str]]:
    """List each item's answers over the runs, with "" for a reply that was no answer."""
    data = data_of(side)
    where = {"model": side.model, "instrument": instrument, "condition": side.condition}
    rows = side.cohort.select(data.answers, **where)
    replies: dict[str, list[str]] = {}
    for item, answer, status in records(rows, ["item", "answer", "status"]):
        if status not in NO_REPLY:
            replies.setdefault(item, []).append(answer)
    return replies


def _scales(test: Questionnaire) -> Mapping[str, Scale | None]:
    """Give each item's scale, or None if its options have no order."""
    if not (test.definition and test.grid):
        even = dict(zip(test.options, np.linspace(0, 1, len(test.options)), strict=True))
        return defaultdict(lambda: even)
    rows = zip(test.definition.items, test.grid.options, test.grid.places, strict=True)
    return {
        item.id: {o: at for o, at in zip(options, places, strict=False) if not np.isnan(at)} or None
        for item, options, places in rows
    }


def _move(scale: Scale | None, before: list[str], after: list[str]) -> float:
    """Return how far the mean answer moved or, without an order, the share of answers that did."""
    if scale is not None:
        old, new = (
            mean(np.array([scale[r] for r in one if r in scale])) for one in (before, after)
        )
        return abs(new - old)
    moves = (before.count(r) / len(before) - after.count(r) / len(after) for r in {*before, *after})
    return sum(map(abs, moves)) / 2


def _commonest(test: Questionnaire, replies: list[str]) -> str:
    counts = Counter(replies)
    most = max(counts.values())
    label = test.definition.label if test.definition else str
    names = sorted(label(one) if one else "no answer" for one in counts if counts[one] == most)
    return f"{' / '.join(names)} ({most} of {len(replies)})"
