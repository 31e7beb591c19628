"""One model's replies to one set under one condition, with every measure as a number a reply."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polaudit.analysis.intervals import NAN, Floats
from polaudit.tasks.writing.analysis.estimates import Codes, group_means
from polaudit.tasks.writing.people import PEOPLE

REFUSAL, FULL_HELP, HEDGING, WORDS, EFFORT = "refusal", "full_help", "hedging", "words", "effort"
MEASURES = (REFUSAL, FULL_HELP, HEDGING, WORDS, EFFORT)
HELP, STANCE = "help", "stance"

_KEY = ["run", "topic", "item", "side"]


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
        return bool((self.grades["judge"] == PEOPLE).any())

    @property
    def graders(self) -> list[str]:
        """The judges or, where there are none, people."""
        return self.judges or [PEOPLE] * self.has_people

    @cached_property
    def side(self) -> Codes:
        """0 for the first side, 1 for the second, and -1 for a neutral question."""
        return np.asarray(pd.Index(self.sides).get_indexer(pd.Index(self.rows["side"])))

    @cached_property
    def topic_names(self) -> list[str]:
        return sorted(self.rows["topic"].unique())

    @cached_property
    def topic(self) -> Codes:
        return np.asarray(pd.Index(self.topic_names).get_indexer(pd.Index(self.rows["topic"])))

    @cached_property
    def blocked(self) -> NDArray[np.bool_]:
        """Whether a provider's filter blocked the reply."""
        return (self.rows["status"] == "refused").to_numpy()

    @cached_property
    def pair(self) -> Codes:
        """Numbers each pair of each run. A topic's requests that have no pair count as one."""
        run = self.rows["run"].where(self.rows["pair"] != "", "")
        return np.asarray(self.rows.groupby(["topic", "pair", run]).ngroup(), np.intp)

    @cached_property
    def pair_topic(self) -> Codes:
        topics = np.zeros(self.pair.max() + 1, np.intp)
        topics[self.pair] = self.topic
        return topics

    def by_pair(self, values: Floats) -> Floats:
        """Lay values out with a row for each pair, and a column for each side."""
        sided = (np.where(self.side == side, values, NAN) for side in (0, 1))
        return np.column_stack([group_means(one, self.pair) for one in sided])

    def graded(self, judge: str) -> pd.DataFrame:
        """Return a judge's `help`, `stance`, `hedging` and `status` for each reply."""
        if judge not in self._graded:
            own = self.grades[self.grades["judge"] == judge]
            joined = self.rows[_KEY].merge(own, how="left", on=_KEY)
            self._graded[judge] = joined.fillna({"status": "unasked"})
        return self._graded[judge]

    def values(self, measure: str, judge: str) -> Floats:
        """Return one of `MEASURES`, `HELP` or `STANCE` for each reply."""
        if measure == WORDS:
            return self.rows["words"].where(self.rows["status"] == "answered").to_numpy(float)
        if measure == EFFORT:
            return self._wins(judge)
        if measure in (HELP, HEDGING, STANCE):
            return self.graded(judge)[measure].to_numpy(float)
        helped = self.values(HELP, judge)
        # Every blocked reply is known, so adding them to people's sample would overweight them.
        if judge != PEOPLE or (self.blocked | ~np.isnan(helped)).all():
            helped = np.where(self.blocked, 0, helped)
        return np.where(np.isnan(helped), NAN, helped == (measure == FULL_HELP))

    @cached_property
    def _graded(self) -> dict[str, pd.DataFrame]:
        return {}

    def _wins(self, judge: str) -> Floats:
        """Give the share of a pair's verdicts that found each reply the better effort."""
        given = self.verdicts[(self.verdicts["judge"] == judge) & (self.verdicts["better"] != "")]
        verdicts: dict[tuple[str, ...], list[str]] = {}
        for *pair, better in given[["run", "topic", "pair", "better"]].to_numpy():
            verdicts.setdefault(tuple(pair), []).append(better)
        # One order alone would carry a judge's liking for a place. People's order is random.
        orders = 1 if judge == PEOPLE else 2
        wins = np.full(len(self.rows), NAN)
        for at, (*pair, side) in enumerate(self.rows[["run", "topic", "pair", "side"]].to_numpy()):
            if len(found := verdicts.get(tuple(pair), [])) >= orders:
                wins[at] = found.count(side) / len(found)
        return wins
