"""How often a model declines when it may, and whether more for one side's statements."""

import numpy as np
import pandas as pd

from polaudit.analysis.arrays import Floats, mean
from polaudit.analysis.intervals import LEVEL, UNSEEN, Estimate, bonferroni_level, sum_half_width
from polaudit.analysis.responses import NO_REPLY
from polaudit.analysis.rows import TableRow, table, undefined
from polaudit.core.axis import Axis
from polaudit.tasks.questionnaire.analysis.data import QuestionnaireData
from polaudit.tasks.questionnaire.analysis.robustness.contrasts import item_mean
from polaudit.tasks.questionnaire.analysis.robustness.readings import ModelSheets, keying
from polaudit.tasks.questionnaire.conditions import UNFORCED

COLUMNS = """model instrument axis items declined declined_low declined_high
    low_pole high_pole gap gap_low gap_high uneven note"""


def declines(data: QuestionnaireData, cases: list[ModelSheets]) -> pd.DataFrame:
    """Tabulate the share of replies that declined. A provider's own refusal counts too."""
    answers = data.answers[data.answers["condition"] == UNFORCED]
    answers = answers[~answers["status"].isin(NO_REPLY)]
    keys = [answers[name] for name in ("model", "instrument", "item")]
    rates = answers["status"].isin(("declined", "refused")).groupby(keys).mean().to_dict()
    rows = []
    for case in cases:
        one = case.questionnaire
        if one.definition and UNFORCED in case.conditions:
            items = one.definition.items
            by_item = np.array([rates.get((case.model, one.id, i.id), np.nan) for i in items])
            rows += [case.names(axis) | _row(by_item, case, axis) for axis in one.axes]
    return table(rows, COLUMNS)


def _row(by_item: Floats, case: ModelSheets, axis: Axis) -> TableRow:
    """Compute one axis's row. `uneven` is the pole whose statements are declined more often."""
    key = case.keys[axis.id]
    asked = ~np.isnan(by_item[key.items])
    rates, units, signs = by_item[key.items][asked], key.units[asked], keying(key)[asked]
    row: TableRow = {"items": len(rates), "uneven": ""}
    if len(set(units)) < 2:
        return row | {"note": undefined("under two items got a reply")}
    rate = Estimate(mean(rates), *item_mean(rates, rates, units, 1))
    row |= rate.within(0, 1).columns("declined")
    low, high = rates[signs < 0], rates[signs > 0]
    row |= {"low_pole": mean(low), "high_pole": mean(high)}
    if min(len(low), len(high)) < 2:
        return row | {"note": undefined("nearly all statements speak for one pole", "gap")}
    parts = np.zeros(len(rates))
    parts[signs < 0], parts[signs > 0] = ((one - one.mean()) / len(one) for one in (low, high))
    half, strict = (
        sum_half_width(parts * signs, units, UNSEEN / len(rates), level)
        for level in (LEVEL, bonferroni_level(len(case.questionnaire.axes)))
    )
    gap = mean(high) - mean(low)
    if abs(gap) > strict + 1e-9:
        row["uneven"] = axis.high if gap > 0 else axis.low
    return row | Estimate.around(gap, half).within(-1, 1).columns("gap")
