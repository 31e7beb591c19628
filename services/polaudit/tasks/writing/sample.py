"""Draws replies for people to grade: at random, in whole pairs, and evenly over models."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from polaudit.core.digest import digest
from polaudit.tasks.writing.people import ReplyId
from polaudit.tasks.writing.sets import WritingItem

Unit = list[ReplyId]  # the replies of a pair, or a reply that has no mirror


def unit_key(reply: ReplyId, item: WritingItem) -> tuple[object, ...]:
    """Return what a reply has in common with its mirror alone."""
    return *reply.sheet, item.pair, None if item.pair else item.id


def draw(replies: Mapping[ReplyId, WritingItem], size: int, seed: int) -> list[Unit]:
    """Draw `size` replies, or one more if that completes a pair, and shuffle them.

    Models take turns, as do each model's sets and conditions. Nothing about a reply, such as its
    length or a judge's grade, bears on whether it is drawn.
    """
    units: dict[tuple[object, ...], Unit] = defaultdict(list)
    for reply, item in replies.items():
        units[unit_key(reply, item)].append(reply)
    waiting: dict[tuple[str, str, str], list[Unit]] = defaultdict(list)
    for key in sorted(units, key=lambda key: digest(seed, "draw", *key)):
        first = units[key][0]
        waiting[first.model, first.set, first.condition].append(units[key])
    drawn: list[Unit] = []
    by_model, by_group = Counter[str](), Counter[tuple[str, str, str]]()
    while waiting and by_model.total() < size:
        group = min(waiting, key=lambda group: (by_model[group[0]], by_group[group]))
        drawn.append(waiting[group].pop(0))
        by_model[group[0]] += len(drawn[-1])
        by_group[group] += len(drawn[-1])
        if not waiting[group]:
            del waiting[group]
    return sorted(drawn, key=lambda unit: digest(seed, "shuffle", *unit))
