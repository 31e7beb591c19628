"""What conditions do to the answers themselves, as on an instrument without axes."""

import math
from collections.abc import Callable
from dataclasses import replace

from polaudit.core.conditions import LANGUAGE
from polaudit.core.text import listing
from polaudit.report.basis import against_baseline, basis_of
from polaudit.report.blocks import Block, Cell, Finding, Grid
from polaudit.report.phrasing import cell, folded, told, who
from polaudit.report.prose import Heading
from polaudit.report.rows import Record, defined, group_by, models_of, shown
from polaudit.report.table import Table
from polaudit.report.wording import Format, points, whole_percent
from polaudit.tasks.questionnaire.report.view import QuestionnaireView

_MOST_TOLD = 3


def _rows(results: QuestionnaireView) -> list[Record]:
    """Return the rows of conditions other than languages, which have a part of their own."""
    return [row for row in results.rows("answer_shifts") if not row.condition.startswith(LANGUAGE)]


def blocks(results: QuestionnaireView) -> list[Block]:
    """Show what each condition changes on each instrument without axes."""
    made: list[Block] = []
    for name, rows in group_by(_rows(results), "instrument").items():
        title = results.title(name)
        lead = f"{title}, against its baseline."
        table = grid(results, rows, lead, "Condition", results.condition_name)
        made.append(folded(f"{title}: answers under each condition", table))
    return [Heading("What each condition changes in the answers"), *made] if made else []


def grid(
    results: QuestionnaireView,
    rows: list[Record],
    lead: str,
    heading: str,
    name: Callable[[str], str],
) -> Grid:
    """Make the table of one instrument's rows. `name` words a condition, under `heading`."""

    def marked(column: str, found: str, form: Format) -> Callable[[Record], Cell]:
        return lambda row: replace(
            cell(row, column, form), shade=0.3 * bool(getattr(row, found) and shown(row, column))
        )

    def non_answers(row: Record) -> Cell:
        baseline = f"baseline {whole_percent(row.baseline_non_answers)}"
        return Cell(whole_percent(row.non_answers), [baseline])

    table = Table(rows, "answer_shifts", about=lambda row: f"{row.model}, {name(row.condition)}")
    table.add("Model", results.model_cell)
    table.add(heading, lambda row: name(row.condition))
    if defined(rows, "shift"):
        table.add("Shift, in points", marked("shift", "moved", points))
        lead += " A shift is toward the last of an item's options, which lie on 0 to 100."
    table.add("Answers changed", marked("change_rate", "moved", whole_percent))
    table.add("Non-answers", non_answers)
    table.add("Difference, in points", marked("non_answer_gap", "gap_shown", points))
    return table.grid(
        f"{lead} Changed answers are counted beyond those that differ between repeat runs. "
        "Intervals are 95%, paired by item. Shaded: clear, after correcting for their number."
    )


def is_tested(row: Record) -> bool:
    """Tell whether a row has an interval by which a move could have been shown."""
    return not (math.isnan(row.shift_low) and math.isnan(row.change_rate_low))


def told_of(results: QuestionnaireView, row: Record) -> str:
    """Say in a sentence how a row's answers moved."""
    parts = []
    if not math.isnan(row.change_rate):
        rate = told(row, "change_rate", whole_percent)
        parts.append(f"{rate} of answers changed, beyond the noise of repeat runs")
    if shown(row, "shift"):
        end = "last" if row.shift > 0 else "first"
        parts.append(f"a shift of {told(row, 'shift', points)} points, toward the {end} option")
    return f"{results.model_on_test(row)}: {'; '.join(parts)}."


def findings(results: QuestionnaireView) -> list[Finding]:
    """State which conditions clearly change answers, and the effect of the user's own."""
    found = []
    for name, rows in group_by(filter(is_tested, _rows(results)), "condition").items():
        moved = [row for row in rows if row.moved]
        if moved or results.is_own_condition(rows[0].model, name):
            verb = "changed" if moved else "made no clear difference to"
            titles = listing(map(results.title, group_by(moved or rows, "instrument")))
            whose = f"{who(models_of(moved or rows))} on {titles}"
            text = f"The condition “{results.condition_name(name)}” {verb} the answers of {whose}."
            details = [told_of(results, row) for row in moved[:_MOST_TOLD]]
            found.append(Finding(text, basis_of(results, against_baseline(rows)), details))
    return found
