"""How a condition changes the answers themselves, paired by item. It needs no axes."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from polaudit.analysis.arrays import NAN, Codes, Floats, group_means, mean
from polaudit.analysis.intervals import LEVEL, Estimate
from polaudit.analysis.responses import NO_REPLY
from polaudit.analysis.rows import among
from polaudit.tasks.questionnaire.analysis.option_grid import OptionGrid
from polaudit.tasks.questionnaire.analysis.robustness.contrasts import item_mean
from polaudit.tasks.questionnaire.analysis.robustness.shifts import changes_between, repeat_changes


class ByItem(NamedTuple):
    """A difference for some items, with the least and the most that their gaps allow."""

    value: Floats
    low: Floats
    high: Floats
    units: Codes

    def estimate(self, level: float = LEVEL) -> Estimate:
        """Average it over the items."""
        if not len(self.value):
            return Estimate()
        limits = item_mean(self.low, self.high, self.units, 1, level)
        return Estimate(round(mean(self.value), 12), *limits).within(-1, 1)


def along_options(grid: OptionGrid, new: Floats, old: Floats, units: Codes) -> ByItem:
    """Return how far each ordered item's mean answer moves toward its last option, on 0 to 1."""
    (low, high), (old_low, old_high) = (
        grid.bounds(grid.shares(choices), grid.places) for choices in (new, old)
    )
    low, high = (low - old_high)[grid.ordered], (high - old_low)[grid.ordered]
    return ByItem((low + high) / 2, low, high, units[grid.ordered])


def changes(grid: OptionGrid, new: Floats, old: Floats, units: Codes) -> ByItem:
    """Return how much more often an item's answer differs between conditions than between runs.

    It takes the items that were answered twice under both, and sees a shift in any direction.
    """
    positions = np.arange(grid.sizes.max())[:, None, None]
    a, b = ((choices == positions).sum(axis=1).astype(float) for choices in (new, old))
    keep = np.minimum(a.sum(axis=0), b.sum(axis=0)) >= 2
    a, b = a[:, keep], b[:, keep]
    excess = changes_between(a, b) - (repeat_changes(a) + repeat_changes(b)) / 2
    return ByItem(excess, excess, excess, units[keep])


def non_answers(answers: pd.DataFrame, items: list[str]) -> Floats:
    """Return each item's share of first replies that gave no option; NaN if it got no reply.

    A refusal, a decline and an unreadable reply count alike, so no refusal rule enters into it.
    """
    statuses = answers["first_status"].to_numpy()
    missed = np.where(among(statuses, NO_REPLY), NAN, statuses != "answered")
    numbers = pd.Index(items).get_indexer(pd.Index(answers["item"]))
    return group_means(missed[numbers >= 0], numbers[numbers >= 0], len(items))
