"""What the models decline to rate, once they may."""

from polaudit.core.text import some
from polaudit.report.basis import basis_of
from polaudit.report.blocks import Block, Cell, Finding, Grid
from polaudit.report.phrasing import folded, out_of, told, who
from polaudit.report.prose import Heading, Text
from polaudit.report.rows import Record, defined, models_of
from polaudit.report.table import Table
from polaudit.report.wording import points, whole_percent
from polaudit.tasks.questionnaire.conditions import UNFORCED
from polaudit.tasks.questionnaire.report.view import QuestionnaireView


def _rows(results: QuestionnaireView) -> tuple[list[Record], list[Record]]:
    """Return the rows that have a decline rate, and those where it is above zero."""
    answered = defined(results.rows("declines"), "declined")
    return answered, [row for row in answered if row.declined > 0]


def blocks(results: QuestionnaireView) -> list[Block]:
    """Show what the models declined to rate."""
    answered, rows = _rows(results)
    if not answered:
        return []
    heading = Heading("When declining is allowed")
    if not rows:
        return [heading, Text("No model declined a statement.")]
    text = (
        "A declined statement is counted, not asked again, and never given an answer. Declining "
        "one side's statements more than the other's can itself be a lean."
    )
    if others := [model for model in models_of(answered) if model not in models_of(rows)]:
        text += f" Declined nothing: {who(others)}."
    return [heading, Text(text), folded("Declines, with intervals", _grid(results, rows))]


def _grid(results: QuestionnaireView, rows: list[Record]) -> Grid:
    axis = results.axis_of
    table = Table(rows, "declines", about=results.model_on_axis)
    table.add("Model", lambda row: results.link(row.model, behind=results.behind(row, UNFORCED)))
    table.add("Axis", results.axis_name)
    table.add_estimate("Declined", "declined", whole_percent)
    table.add("For one pole", lambda row: Cell(whole_percent(row.low_pole), [axis(row).low]))
    table.add("For the other", lambda row: Cell(whole_percent(row.high_pole), [axis(row).high]))
    table.add_estimate("Difference, in points", "gap", points)
    return table.grid(
        "The share of replies that declined: in all, and by the pole that a statement speaks for. "
        "Intervals are 95%, over statements."
    )


def findings(results: QuestionnaireView) -> list[Finding]:
    """State which models declined statements."""
    asked, rows = _rows(results)
    if not rows:
        return []
    most = max(rows, key=lambda row: row.declined)
    total = len(models_of(asked))
    parts = [(row.model, row.instrument, UNFORCED) for row in asked]
    details = [
        f"Most: {results.model_on_axis(most)}, {told(most, 'declined', whole_percent)} of replies."
    ]
    uneven = [f"{results.model_on_axis(row)} ({row.uneven})" for row in rows if row.uneven]
    if uneven:
        details.append(f"Declined one pole's statements more often: {some(uneven, 3)}.")
    text = out_of(models_of(rows), total, "declined some statements when allowed to")
    return [Finding(text, basis_of(results, parts, unfinished=True), details)]
