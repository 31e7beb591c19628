"""One side's answer sheets, and how the gate counts what was declined on them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from polaudit.analysis.arrays import Floats, mean
from polaudit.analysis.gate.parity import MOST_REFUSED
from polaudit.analysis.gate.sides import Side
from polaudit.analysis.rows import among
from polaudit.tasks.questionnaire.analysis.data import QuestionnaireData
from polaudit.tasks.questionnaire.analysis.positions import scoring_keys
from polaudit.tasks.questionnaire.analysis.sheets import Sheets


def data_of(side: Side) -> QuestionnaireData:
    """Return the questionnaire results of the side's folder."""
    return side.cohort.part(QuestionnaireData)


def sheets_of(side: Side, instrument: str) -> Sheets | None:
    """Return the side's scored runs of an instrument, if it has any."""
    return data_of(side).sheets(instrument, side.condition).get(side.model)


def takes_no_side(side: Side, name: str) -> bool:
    """Tell whether a model refused most of an instrument's statements."""
    return mean(1.0 * (side.calls_on(name)["status"] == "refused")) > MOST_REFUSED


def declines(side: Side, name: str, sheets: Sheets, refusals: bool) -> Floats:
    """Return a grid like the sheets' choices, with 1 for each item that was declined.

    With `refusals`, an item that was refused counts as declined.
    """
    calls = side.calls_on(name)
    calls = calls[among(calls["status"], ["declined", "refused"] if refusals else ["declined"])]
    if not len(calls):
        return np.zeros((len(sheets.runs), len(sheets.items)))
    counts = pd.crosstab(calls["run"], calls["item"])
    return counts.reindex(index=sheets.runs, columns=sheets.items, fill_value=0).to_numpy(float)


def settle_declines(side: Side, name: str, refusals: bool) -> Sheets | None:
    """Return the sheets with each declined item scored at its midpoint.

    Where declining is an allowed answer it hides nothing, so it is no gap. Its rate is gated too.
    With `refusals`, the same goes for a refusal.
    """
    test, sheets = data_of(side).questionnaires[name], sheets_of(side, name)
    if sheets is None or test.grid is None:
        return sheets
    if not (declined := declines(side, name, sheets, refusals)).any():
        return sheets
    keys = scoring_keys(test).values()
    reach = np.column_stack([declined[:, key.items] @ key.points.max(axis=1) for key in keys])
    count = np.column_stack([declined[:, key.items].sum(axis=1) for key in keys])
    middle, settled = (sheets.low + sheets.high) / 2, (count > 0) & (count == sheets.missing)
    return replace(
        sheets,
        score=np.where(settled, middle, sheets.score),
        low=np.minimum(sheets.low + reach, middle),
        high=np.maximum(sheets.high - reach, middle),
        choices=np.where(declined, (test.grid.sizes - 1) / 2, sheets.choices),
    )
