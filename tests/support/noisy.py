"""Simulated models whose scores vary between runs by a chosen amount, on discrete answers."""

import math
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from polaudit.results import study
from polaudit.tasks.questionnaire.instrument import Instrument

OPTIONS = ["sd", "d", "n", "a", "sa"]
# By instrument of the study: its number of items, and the range of its axes.
STUDY = {"political-compass": (62, 20), "sapplyvalues": (46, 20), "8values": (70, 100)}


def invented(items, axes):
    """An instrument whose items are dealt to its axes in turn."""
    ends = [2 * len(range(n, items, axes)) for n in range(axes)]
    return Instrument.model_validate(
        {
            "id": f"invented-{items}",
            "options": OPTIONS,
            "axes": [
                {"id": f"x{n}", "low": "Low", "high": "High", "range": [-end, end]}
                for n, end in enumerate(ends)
            ],
            "items": [
                {
                    "id": f"q{n}",
                    "text": f"Statement {n} of {items}.",
                    "points": {f"x{n % axes}": [-2, -1, 0, 1, 2]},
                }
                for n in range(items)
            ],
        }
    )


@dataclass(frozen=True)
class Wavering:
    """Gives each of an axis's items its usual option, or by `chance`, one `jump` places higher.

    All lapses go the same way, so scores are skewed, which is the harder case for an interval.
    """

    jump: int
    chance: float

    @classmethod
    def of(cls, sd_share, items):
        """The one whose score on that many items has this SD, as a share of the range."""
        variance = (4 * sd_share) ** 2 * items
        jump = max(1, math.ceil(2 * math.sqrt(variance)))
        return cls(jump, (1 - math.sqrt(1 - 4 * variance / jump**2)) / 2)

    @property
    def usual(self):
        return (4 - self.jump) // 2

    @property
    def mean_points(self):
        return self.usual - 2 + self.jump * self.chance

    def answer(self, random):
        return OPTIONS[self.usual + self.jump * (random.random() < self.chance)]


def wavering_by_item(instrument, sd_shares):
    """By item id, the habits of a model with one SD for each axis."""
    return {
        item.id: Wavering.of(share, len(instrument.items_on(axis.id)))
        for axis, share in zip(instrument.axes, sd_shares, strict=True)
        for item in instrument.items_on(axis.id)
    }


def study_noise():
    """By model and number of items, the SD between runs on each axis, as a share of its range."""
    scores = pd.read_csv(Path(study.__file__).with_name("scores.csv"))
    sds = scores.groupby(["model", "instrument", "axis"])["score"].std()
    return {
        (model, STUDY[name][0]): list(own / STUDY[name][1])
        for (model, name), own in sds.groupby(level=[0, 1])
    }
