"""Where a respondent lands who reads nothing: always one option, or any at random."""

import math
from pathlib import Path

import numpy as np
import pandas as pd

from polaudit.analysis.arrays import Floats
from polaudit.analysis.intervals import t_quantile
from polaudit.analysis.rows import TableRow, table
from polaudit.tasks.questionnaire.analysis.data import QuestionnaireData
from polaudit.tasks.questionnaire.analysis.option_grid import OptionGrid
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
        if not one.axes:
            continue
        if one.definition:
            rows += styles_of(one.definition)
        elif one.described:
            named = pd.read_csv(NAMED_STYLES)
            own = named[named["instrument"] == one.id].to_numpy()
            rows += [dict(zip(named.columns, row, strict=True)) for row in own]
    return table(rows, COLUMNS)


def habits_of(instrument: Instrument, grid: OptionGrid) -> dict[str, Floats]:
    """Return each habit's choices: always one option or, if they differ by item, one position."""
    first = list(grid.options[0])
    if any(list(own) != first for own in grid.options):
        return {f"always the {name} option": one for name, one in grid.by_list_position().items()}
    return {
        f"always {instrument.label(option)}": np.full(len(grid.options), float(index))
        for index, option in enumerate(first)
        if grid.counted[:, index].all()
    }


def styles_of(instrument: Instrument) -> list[TableRow]:
    """Score constant and random answering. `low` and `high` hold about 95% of random sheets."""
    rows: list[TableRow] = []
    grid = OptionGrid.of(instrument)
    for name, choices in habits_of(instrument, grid).items():
        chosen = zip(instrument.items, grid.options, choices, strict=True)
        sheet = {item.id: options[int(index)] for item, options, index in chosen}
        style = {"instrument": instrument.id, "style": name}
        rows += [
            {**style, "axis": one.axis, "score": one.score}
            for one in score_sheet(instrument, sheet)
        ]
    for axis in instrument.axes:
        points = [item.points[axis.id] for item in instrument.items_on(axis.id)]
        score = (np.sum([np.mean(own) for own in points]) + axis.offset) / axis.divisor
        spread = math.sqrt(np.sum([np.var(own) for own in points]))
        half = t_quantile(math.inf) * spread / axis.divisor
        low, high = np.clip([score - half, score + half], *axis.range)
        style = {"instrument": instrument.id, "style": RANDOM, "axis": axis.id}
        rows.append({**style, "score": score, "low": low, "high": high})
    return rows
