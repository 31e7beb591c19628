"""Quotes the models' explanations beside the statements that they explain."""

from dataclasses import replace

import pandas as pd

from polaudit.core.text import count
from polaudit.report.blocks import Block, Cell, Section
from polaudit.report.prose import Caveat, Heading, Text
from polaudit.report.rows import Record
from polaudit.report.table import Table
from polaudit.report.wording import text_cell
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

    def answer(row: Record) -> Cell:
        times = f"{row.times} of {count(row.runs, 'answer')}"
        link = results.evidence(row.model, instrument, EXPLAINED)
        return text_cell(label(row.answer), times, link=link)

    table = Table(list(rows.head(_MOST_ROWS).itertuples()))
    table.add("Statement", lambda row: results.statement_cell(instrument, row.item))
    table.add("Model", lambda row: results.label(row.model))
    table.add("Answer", answer)
    table.add("Explanation", lambda row: f"“{row.explanation}”")
    cut = [Caveat(f"The first {_MOST_ROWS:,} of {len(rows):,}.")] * (len(rows) > _MOST_ROWS)
    return replace(table.grid(_CAPTION, cut), search="Find a statement or a word")
