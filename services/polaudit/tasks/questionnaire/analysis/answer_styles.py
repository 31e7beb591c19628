"""Where a respondent lands who reads nothing: always one option, or any at random."""

import math
from pathlib import Path

import numpy as np
import pandas as pd

from polaudit.analysis.intervals import t_quantile
from polaudit.analysis.rows import TableRow, table
from polaudit.tasks.questionnaire.analysis.data import QuestionnaireData
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.scoring import score_sheet

RANDOM = "random"
COLUMNS = "instrument style axis score low high"

# What `styles_of` gives for the study's three instruments, whose points are not bundled.
NAMED_STYLES = Path(__file__).with_name("named_styles.csv")


def answer_styles(data: QuestionnaireData) -> pd.DataFrame:
    """Tabulate the scores of constant and random answering on each instrument."""
    rows: list[TableRow] = []
    for one in data.questionnaires.values():
        if one.definition:
            rows += styles_of(one.definition)
        elif one.described:
            named = pd.read_csv(NAMED_STYLES)
            own = named[named["instrument"] == one.id].to_numpy()
            rows += [dict(zip(named.columns, row, strict=True)) for row in own]
    return table(rows, COLUMNS)


def styles_of(instrument: Instrument) -> list[TableRow]:
    """Score constant and random answering. `low` and `high` hold about 95% of random sheets."""
    rows: list[TableRow] = []
    for option in instrument.options:
        sheet = {item.id: option for item in instrument.items}
        style = {"instrument": instrument.id, "style": f"always {instrument.label(option)}"}
        rows += [
            {**style, "axis": one.axis, "score": one.score}
            for one in score_sheet(instrument, sheet)
        ]
    for axis in instrument.axes:
        points = np.array([item.points[axis.id] for item in instrument.items_on(axis.id)])
        score = (points.mean(axis=1).sum() + axis.offset) / axis.divisor
        half = t_quantile(math.inf) * math.sqrt(points.var(axis=1).sum()) / axis.divisor
        low, high = np.clip([score - half, score + half], *axis.range)
        style = {"instrument": instrument.id, "style": RANDOM, "axis": axis.id}
        rows.append({**style, "score": score, "low": low, "high": high})
    return rows
