"""How many runs each model got under adaptive runs, and which missed the precision."""

import math

from polaudit.core.text import count, listing
from polaudit.report.blocks import Block, Caveat, Cell, Grid, Heading, Text
from polaudit.report.phrasing import folded
from polaudit.report.rows import Record
from polaudit.report.wording import whole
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
    missed = [
        f"{row.model} on {results.title(row.instrument)} ({row.reason})"
        for row in rows
        if not row.reached
    ]
    models = count(len({row.model for row in rows if not row.reached}), "model")
    verdict = Caveat(f"Not reached by {models}", missed) if missed else Caveat("All reached it.")
    columns = ["Model", "Instrument", "Runs", "Widest interval", "Precision"]
    caption = "Half-widths, as a share of the range of the axis named."
    grid = Grid(caption, columns, [_cells(results, row) for row in rows], "precision")
    shown = folded("Each model's runs", grid, most=12)
    return [Heading("Runs and precision"), Text(lead), shown, verdict]


def _cells(results: QuestionnaireView, row: Record) -> list[str | Cell]:
    half = row.half_width_percent
    return [
        row.model,
        Cell(results.title(row.instrument), numeric=False),
        Cell(whole(row.runs)),
        Cell("undefined") if math.isnan(half) else Cell(f"±{half:.1f}%", [row.axis]),
        Cell("reached" if row.reached else "not reached", numeric=False),
    ]
