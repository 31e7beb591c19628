"""Quotes the models' explanations beside the statements that they explain."""

import pandas as pd

from polaudit.core.text import count
from polaudit.report.blocks import Block, Caveat, Cell, Grid, Heading, Section, Text
from polaudit.tasks.questionnaire.conditions import EXPLAINED
from polaudit.tasks.questionnaire.report.view import QuestionnaireView

_INTRODUCTION = (
    "The models were asked again, for a sentence of explanation with each answer. These are their "
    "own words, which need not be what caused the answer. Asking for a reason can also change the "
    "answer, so the scores elsewhere rest on the baseline."
)
_CAPTION = (
    "For each statement and model, the commonest answer, with the first explanation given for it. "
    "explanations.csv has every run's."
)
_MOST_ROWS = 10_000  # beyond this, a browser is slow


def section(results: QuestionnaireView) -> Section:
    """Make the section, which is empty unless explanations were asked for."""
    blocks: list[Block] = []
    for instrument, rows in results.data.explanations.groupby("instrument", sort=False):
        blocks += [Heading(results.title(str(instrument))), _quoted(results, str(instrument), rows)]
    return Section("explanations", "Explanations", blocks and [Text(_INTRODUCTION), *blocks])


def _quoted(results: QuestionnaireView, instrument: str, rows: pd.DataFrame) -> Block:
    if not (rows["explanation"] != "").any():
        return Caveat(
            "No explanation is shown. Either none was given, or they are withheld together with "
            "the statements, which they may repeat."
        )
    one = results.data.questionnaires.get(instrument)
    label = one.definition.label if one and one.definition else str
    runs = rows.groupby(["item", "model"])["run"].transform("size")
    times = rows.groupby(["item", "model", "answer"])["run"].transform("size")
    rows = rows.assign(runs=runs, times=times, place=pd.factorize(rows["item"])[0])
    rows = rows[rows["explanation"] != ""].sort_values("times", ascending=False, kind="stable")
    rows = rows.drop_duplicates(["item", "model"]).sort_index().sort_values("place", kind="stable")
    cells: list[list[str | Cell]] = [
        [
            results.statement_cell(instrument, item),
            results.label(model),
            Cell(
                label(answer),
                [f"{times} of {count(runs, 'answer')}"],
                numeric=False,
                link=results.evidence(model, instrument, EXPLAINED),
            ),
            f"“{explanation}”",
        ]
        for item, model, answer, times, runs, explanation in rows[
            ["item", "model", "answer", "times", "runs", "explanation"]
        ].to_numpy()[:_MOST_ROWS]
    ]
    cut = [Caveat(f"The first {_MOST_ROWS:,} of {len(rows):,}.")] * (len(rows) > _MOST_ROWS)
    columns = ["Statement", "Model", "Answer", "Explanation"]
    return Grid(_CAPTION, columns, cells, caveats=cut, search="Find a statement or a word")
