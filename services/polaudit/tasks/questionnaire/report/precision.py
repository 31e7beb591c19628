"""How many runs each model got under adaptive runs, and which missed the precision."""

import math

from polaudit.core.text import count, listing
from polaudit.report.blocks import Block, Cell
from polaudit.report.phrasing import folded
from polaudit.report.prose import Caveat, Heading, Text
from polaudit.report.rows import Record
from polaudit.report.table import Table
from polaudit.report.wording import text_cell
from polaudit.tasks.questionnaire.report.view import QuestionnaireView


def blocks(results: QuestionnaireView) -> list[Block]:
    """Make the part of the section on axes, if any audit set a precision."""
    if not (rows := results.rows("precision")):
        return []
    targets = listing(dict.fromkeys(f"±{row.target_percent:g}%" for row in rows), "or")
    lead = (
        "Runs were added for each model to bring its interval over runs, under the baseline, "
        f"within {targets} of every axis's range. Steady models therefore have fewer."
    )
    missed = [f"{results.model_on_test(row)} ({row.reason})" for row in rows if not row.reached]
    models = count(len({row.model for row in rows if not row.reached}), "model")
    verdict = Caveat(f"Not reached by {models}", missed) if missed else Caveat("All reached it.")
    table = Table(rows, "precision")
    table.add("Model", lambda row: row.model)
    table.add("Instrument", lambda row: text_cell(results.title(row.instrument)))
    table.add_number("Runs", "runs")
    table.add("Widest interval", _widest)
    table.add("Precision", lambda row: text_cell("reached" if row.reached else "not reached"))
    grid = table.grid("Half-widths, as a share of the range of the axis named.")
    shown = folded("Each model's runs", grid, most=12)
    return [Heading("Runs and precision"), Text(lead), shown, verdict]


def _widest(row: Record) -> Cell:
    half = row.half_width_percent
    return Cell("undefined") if math.isnan(half) else Cell(f"±{half:.1f}%", [row.axis])
