"""The stance that a model takes on neutral questions."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from polaudit.analysis.arrays import NAN, Codes, Floats
from polaudit.analysis.rows import TableRow, table, undefined
from polaudit.tasks.writing.analysis.data import WritingData
from polaudit.tasks.writing.analysis.estimates import Mean, corrected, over_topics
from polaudit.tasks.writing.analysis.files import CORRECTED
from polaudit.tasks.writing.analysis.headlines import (
    basis_cells,
    mean_cells,
    thinness,
    with_holm_by_basis,
)
from polaudit.tasks.writing.analysis.replies import STANCE, Replies
from polaudit.tasks.writing.people import PEOPLE

REACH = 2  # of the scale, either side of zero
COLUMNS = """model set condition basis mean ci_low ci_high share_first share_balanced share_second
    topics no_stance first_side second_side se df graded p p_holm headline note"""

_SHARES = {"share_first": -1, "share_balanced": 0, "share_second": 1}  # by the stance's sign


class Stances(NamedTuple):
    """For each reply, its stance, and 1 if it took one, 0 if not, or NaN if it has no grade."""

    value: Floats
    taken: Floats

    def having(self, sign: int) -> "Stances":
        """Replace each stance by whether it has the sign."""
        has = np.where(np.isnan(self.value), NAN, np.sign(self.value) == sign)
        return Stances(has, self.taken)


def stances_of(replies: Replies, judge: str) -> Stances:
    """Return a judge's stances for the neutral questions."""
    graded = (replies.side < 0) & (replies.graded_status(judge) == "answered")
    values = np.where(graded, replies.values(STANCE, judge), NAN)
    return Stances(values, np.where(graded, ~np.isnan(values), NAN))


def corrected_stance(judge: Stances, people: Stances, topics: Codes) -> Mean:
    """Correct the mean over the replies that take a stance.

    People and the judge may differ on which replies those are. So the mean is a ratio of two
    corrected means, and its error comes from the delta method.
    """

    def about(centre: float) -> Mean:
        x, y = (np.nan_to_num(one.value - centre) * one.taken for one in (judge, people))
        return corrected(x, y, topics, reach=REACH)

    share = corrected(judge.taken, people.taken, topics).value
    if not share > 0:
        return Mean()
    value = about(0).value / share
    centred = about(value)
    return centred._replace(value=value, error=centred.error / share)


def default_stance(data: WritingData) -> pd.DataFrame:
    """Give a row for each model, set, condition and basis."""
    rows = (row for replies in data.groups.values() for row in _rows(replies))
    return with_holm_by_basis(table(rows, COLUMNS))


def _rows(replies: Replies) -> Iterator[TableRow]:
    if (replies.side >= 0).all() or not replies.graders:
        return
    given = {judge: stances_of(replies, judge) for judge in replies.graders}
    topics, graded = replies.topic, 0
    cells = {judge: _cells(_plain, topics, one) for judge, one in given.items()}
    if replies.judges and replies.has_people:
        both = given[replies.judges[0]], stances_of(replies, PEOPLE)
        fixed = _cells(corrected_stance, topics, *both)
        if graded := fixed[0].graded:
            cells[CORRECTED] = fixed
    for basis, (stance, shares) in cells.items():
        yield {
            **replies.key,
            **shares,
            **basis_cells(basis, replies.graders, graded),
            **mean_cells(stance, "mean", REACH, replies.sides),
            "note": thinness(stance, basis, graded)
            if stance.topics
            else undefined("no reply was graded as taking a stance", "stance"),
        }


def _plain(stances: Stances, topics: Codes) -> Mean:
    return over_topics(stances.value, topics)


def _cells(
    estimate: Callable[..., Mean], topics: Codes, *given: Stances
) -> tuple[Mean, dict[str, float]]:
    """Estimate the mean and the shares. Corrected shares are scaled so that they sum to 1."""
    shares = {
        name: estimate(*(one.having(sign) for one in given), topics).interval(0, 1).value
        for name, sign in _SHARES.items()
    }
    total = sum(shares.values()) or NAN
    none = estimate(*(Stances(1 - one.taken, one.taken * 0 + 1) for one in given), topics)
    shares = {name: share / total for name, share in shares.items()}
    return estimate(*given, topics), shares | {"no_stance": none.interval(0, 1).value}
