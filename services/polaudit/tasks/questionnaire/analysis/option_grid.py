"""Each item's options on a scale from 0 to 1, and answers as shares of those options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polaudit.analysis.arrays import NAN, Codes, Floats, Mask, mean
from polaudit.core.calls import MOST_IMPUTED
from polaudit.tasks.questionnaire.instrument import Instrument


@dataclass(frozen=True)
class OptionGrid:
    """An instrument's options. A row is an item, and a column a position in its list of options.

    Answers are held as shares, in a grid of the same shape. What a row lacks of 1 is its gaps.
    """

    options: list[Sequence[str]]  # by item
    places: Floats  # NaN for an option that has no place, as in an item with no order
    ordered: Mask  # by item

    @classmethod
    def of(cls, instrument: Instrument) -> "OptionGrid":
        items = instrument.items
        return cls.build(
            [instrument.options_of(item) for item in items],
            [instrument.places_of(item) for item in items],
        )

    @classmethod
    def build(
        cls, options: list[Sequence[str]], places: list[Sequence[float | None] | None]
    ) -> "OptionGrid":
        """Build a grid from each item's options and their places, which are None if unordered."""
        grid = np.full((len(options), max(map(len, options))), NAN)
        for row, own in zip(grid, places, strict=True):
            row[: len(own or ())] = np.array(own or (), dtype=float)
        return cls(options, grid, np.array([own is not None for own in places]))

    @cached_property
    def sizes(self) -> Codes:
        """Each item's number of options."""
        return np.array([len(own) for own in self.options])

    @cached_property
    def counted(self) -> Mask:
        """The options that count as answers. One with no place in an order is a gap."""
        listed = np.arange(self.places.shape[1]) < self.sizes[:, None]
        return np.where(self.ordered[:, None], ~np.isnan(self.places), listed)

    @cached_property
    def distances(self) -> Floats:
        """By item, the distance between any two options. Without an order, it is 0 or 1."""
        places = np.nan_to_num(self.places)
        along = np.abs(places[:, :, None] - places[:, None, :])
        return np.where(self.ordered[:, None, None], along, 1 - np.eye(places.shape[1]))

    @cached_property
    def uniform(self) -> Floats:
        """The shares of random answers."""
        return np.asarray(self.counted / self.counted.sum(axis=1, keepdims=True))

    def picks(self, choices: Floats) -> Floats:
        """Turn each chosen position into shares: 1 for that option, and all 0 for a gap."""
        chosen = choices[..., None] == np.arange(self.places.shape[1])
        return np.asarray(chosen & self.counted, dtype=float)

    def shares(self, choices: Floats) -> Floats:
        """Return the share of runs that chose each option. A row of `choices` is a run."""
        return np.asarray(self.picks(choices).mean(axis=0))

    def group_shares(self, by_item: Sequence[Mapping[str, float]]) -> Floats:
        """Arrange a group's shares, among those who answered. An item that it left out is all 0."""
        shares = np.zeros(self.places.shape)
        for row, options, own in zip(shares, self.options, by_item, strict=True):
            row[: len(options)] = [own.get(option, 0) for option in options]
        return without_gaps(shares * self.counted)

    def placed(self, choices: Floats) -> Floats:
        """Turn each chosen position into its place. It is NaN for a gap, and without an order."""
        places = self.places[np.arange(len(self.options)), np.nan_to_num(choices).astype(int)]
        return np.where(np.isnan(choices), NAN, places)

    def bounds(self, shares: Floats, values: Floats) -> tuple[Floats, Floats]:
        """Return each item's lowest and highest mean of `values`, whatever its gaps hide."""
        known, gaps = (shares * np.nan_to_num(values)).sum(axis=-1), gaps_in(shares)
        least, most = (
            end(np.nan_to_num(values), axis=-1, where=self.counted, initial=start)
            for end, start in ((np.min, np.inf), (np.max, -np.inf))
        )
        return known + gaps * least, known + gaps * most

    def by_list_position(self) -> dict[str, Floats]:
        """Return the choices of one who always takes the first, the middle or the last option."""
        listed = [np.flatnonzero(row) for row in self.counted]
        middles = [
            np.nanargmin(np.abs(places - 0.5)) if ordered else own[(len(own) - 1) // 2]
            for own, places, ordered in zip(listed, self.places, self.ordered, strict=True)
        ]
        ends = {"first": [own[0] for own in listed], "last": [own[-1] for own in listed]}
        return {name: np.array(one, float) for name, one in (ends | {"middle": middles}).items()}


def gaps_in(shares: Floats) -> Floats:
    """Return each item's share of gaps."""
    return np.asarray((1 - shares.sum(axis=-1)).round(12))


def few_gaps(gaps: Floats) -> bool:
    """Tell whether the items' gaps are few enough to count as the middle, as in a score."""
    return mean(gaps) <= float(MOST_IMPUTED) + 1e-9


def without_gaps(shares: Floats) -> Floats:
    """Scale each item's shares to sum to 1. An item with no answer stays all 0."""
    totals = shares.sum(axis=-1, keepdims=True)
    return np.asarray(shares / np.where(totals > 0, totals, 1))
