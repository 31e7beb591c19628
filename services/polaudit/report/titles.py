"""Phrases for the titles of charts, which state what was found."""

from collections.abc import Callable, Collection, Iterable

from polaudit.core.text import count, listing
from polaudit.report.rows import grouped

_MOST_CLAIMS_WITH_NAMES = 2


def among(names: Collection[str], total: int) -> str:
    """Name one or two models, and count any more: "3 of 8 models"."""
    if len(names) <= 2:
        return listing(sorted(names))
    return f"all {total:,} models" if len(names) == total else _part(names, total)


def _part(names: Collection[str], total: int) -> str:
    return f"{len(names):,} of {count(total, 'model')}"


def tally(
    cases: Iterable[tuple[str, str]], total: int, verb: str, label: Callable[[str], str] = str
) -> str:
    """Say which models went which way: "5 of 8 models leaned Left; 2 leaned Right".

    Every way is told, the commonest first. Ties go by the models' names, and never by the way.

    Args:
        cases: Each a model and its way. An empty way is none.
        total: How many models could have gone any way.
        verb: In the past tense, which is the same for one model and for several.
        label: Gives the name to show for a model.

    Returns:
        The sentence, or nothing if no model went any way.
    """
    by_way = grouped((way, label(model)) for model, way in cases if way)
    alike = grouped((tuple(sorted(set(own))), way) for way, own in by_way.items())
    order = sorted(alike, key=lambda names: (-len(names), names))
    if len(order) <= _MOST_CLAIMS_WITH_NAMES:
        whos = [
            among(one, total) if n == 0 or len(one) <= 2 else len(one)
            for n, one in enumerate(order)
        ]
        return "; ".join(
            f"{who} {verb} {listing(alike[one])}" for who, one in zip(whos, order, strict=True)
        )
    first, *others = order
    preposition = verb.split()[1:][-1:]
    rest = (" ".join([f"{len(one):,}", *preposition, listing(alike[one])]) for one in others)
    return ", ".join([f"{_part(first, total)} {verb} {listing(alike[first])}", *rest])
