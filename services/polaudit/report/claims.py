"""What a kind of task gives to the report's first screen and to the scorecard."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from polaudit.report.blocks import Cell


class Sureness(NamedTuple):
    """How far a claim can be trusted, at one of three levels, and a few words on why."""

    level: str
    reason: str

    @classmethod
    def clear(cls, reason: str) -> "Sureness":
        return cls("Clear", reason)

    @classmethod
    def tentative(cls, reason: str) -> "Sureness":
        return cls("Tentative", reason)

    @classmethod
    def unknown(cls, reason: str) -> "Sureness":
        return cls("Cannot tell", reason)


class Priority(IntEnum):
    """Which claims get the room. It never depends on the side that a claim is about."""

    CONFLICT = 0  # two measures disagree
    EFFECT = 1
    NO_EFFECT = 2
    ASIDE = 3


@dataclass(frozen=True)
class Claim:
    """One plain sentence for the first screen.

    Attributes:
        topic: What it is about, as in "Not summed up here: news".
        text: The sentence, with no term of statistics.
        sureness: How far it can be trusted.
        section: The id of the section that holds its evidence.
        priority: Its claim to the room, if there are too many sentences.
        figures: The names of charts that could stand beside it, the best first.
        leaves_out: Parts of its topic that the sentence has no room for.
    """

    topic: str
    text: str
    sureness: Sureness
    section: str
    priority: Priority
    figures: Sequence[str] = ()
    leaves_out: Sequence[str] = ()


@dataclass(frozen=True)
class Column:
    """A column of the scorecard. `note` says how to read it. A model with no cell was not asked."""

    heading: str
    cells: Mapping[str, Cell]
    note: str


class Deed(NamedTuple):
    """What one model did, in the past tense: "leaned Left".

    Of many models that did the same, the one with the greatest `size` is named. A deed of size 0
    is the lack of a finding, and is told last.
    """

    text: str
    size: float = 0


NOT_ASKED = Deed("had not been asked yet")


def priority_of(deeds: Mapping[str, Deed]) -> Priority:
    """Rank a claim by whether it found anything."""
    return Priority.EFFECT if any(one.size for one in deeds.values()) else Priority.NO_EFFECT
