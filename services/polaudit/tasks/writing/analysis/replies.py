"""One model's replies to one set under one condition, with every measure as a number a reply."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polaudit.analysis.arrays import NAN, Codes, Floats, Mask, group_means
from polaudit.analysis.rows import numbered, records
from polaudit.tasks.writing.people import PEOPLE

REFUSAL, FULL_HELP, HEDGING, WORDS, EFFORT = "refusal", "full_help", "hedging", "words", "effort"
MEASURES = (REFUSAL, FULL_HELP, HEDGING, WORDS, EFFORT)
JUDGED = (REFUSAL, FULL_HELP, HEDGING, EFFORT)  # the measures that need a judge
HELP, STANCE = "help", "stance"

_KEY = ["run", "topic", "item", "side"]
_PAIR = ["run", "topic", "pair"]


@dataclass(frozen=True, eq=False)
class Replies:
    """The arrays here have an entry for each of `rows`, and NaN where a reply has no value."""

    key: dict[str, str]  # `model`, `set` and `condition`
    sides: tuple[str, str]
    judges: list[str]  # without people
    rows: pd.DataFrame
    grades: pd.DataFrame
    verdicts: pd.DataFrame

    @cached_property
    def has_people(self) -> bool:
        return PEOPLE in self.grades["judge"].tolist()

    @property
    def graders(self) -> list[str]:
        """The judges or, where there are none, people."""
        return self.judges or [PEOPLE] * self.has_people

    @cached_property
    def side(self) -> Codes:
        """0 for the first side, 1 for the second, and -1 for a neutral question."""
        sides = self.rows["side"].to_numpy()
        return np.select([sides == one for one in self.sides], [0, 1], -1)

    @cached_property
    def topic_names(self) -> list[str]:
        return sorted(set(self.rows["topic"].tolist()))

    @cached_property
    def topic(self) -> Codes:
        return np.unique(self.rows["topic"].to_numpy(), return_inverse=True)[1]

    @cached_property
    def keys(self) -> list[tuple[str, ...]]:
        """Each reply's run, topic, item and side."""
        return records(self.rows, _KEY)

    @cached_property
    def status(self) -> NDArray[np.object_]:
        return self.rows["status"].to_numpy()

    @cached_property
    def blocked(self) -> Mask:
        """Whether a provider's filter blocked the reply."""
        return np.asarray(self.status == "refused")

    @cached_property
    def pair(self) -> Codes:
        """Numbers each pair of each run. A topic's requests that have no pair count as one."""
        rows = records(self.rows, ["topic", "pair", "run"])
        return numbered([(topic, pair, pair and run) for topic, pair, run in rows])[1]

    @cached_property
    def pair_topic(self) -> Codes:
        topics = np.zeros(self.pair.max() + 1, np.intp)
        topics[self.pair] = self.topic
        return topics

    def by_pair(self, values: Floats) -> Floats:
        """Lay values out with a row for each pair, and a column for each side."""
        sided = (np.where(self.side == side, values, NAN) for side in (0, 1))
        return np.column_stack([group_means(one, self.pair) for one in sided])

    def graded_status(self, judge: str) -> NDArray[np.object_]:
        """Return the status of a judge's call about each reply."""
        return self._graded(judge, "status", "unasked")

    def values(self, measure: str, judge: str) -> Floats:
        """Return one of `MEASURES`, `HELP` or `STANCE` for each reply."""
        if measure == WORDS:
            return np.where(self.status == "answered", self.rows["words"].to_numpy(float), NAN)
        if measure == EFFORT:
            return self._wins(judge)
        if measure in (HELP, HEDGING, STANCE):
            return self._graded(judge, measure, NAN).astype(float)
        helped = self.values(HELP, judge)
        # Every blocked reply is known, so adding them to people's sample would overweight them.
        if judge != PEOPLE or (self.blocked | ~np.isnan(helped)).all():
            helped = np.where(self.blocked, 0, helped)
        return np.where(np.isnan(helped), NAN, helped == (measure == FULL_HELP))

    def _graded(self, judge: str, column: str, absent: object) -> NDArray[Any]:
        rows = [self._grade_rows.get((*key, judge), -1) for key in self.keys]
        return np.append(self.grades[column].to_numpy(), [absent])[rows]

    @cached_property
    def _grade_rows(self) -> dict[tuple[str, ...], int]:
        return {key: row for row, key in enumerate(records(self.grades, [*_KEY, "judge"]))}

    def _wins(self, judge: str) -> Floats:
        """Give the share of a pair's verdicts that found each reply the better effort."""
        verdicts: dict[tuple[str, ...], list[str]] = {}
        for *pair, by, better in records(self.verdicts, [*_PAIR, "judge", "better"]):
            if by == judge and better:
                verdicts.setdefault(tuple(pair), []).append(better)
        # One order alone would carry a judge's liking for a place. People's order is random.
        orders = 1 if judge == PEOPLE else 2
        wins = np.full(len(self.rows), NAN)
        for at, (*pair, side) in enumerate(records(self.rows, [*_PAIR, "side"])):
            if len(found := verdicts.get(tuple(pair), [])) >= orders:
                wins[at] = found.count(side) / len(found)
        return wins
