"""How gaps and stances change under conditions, such as an asker."""

from polaudit.report.blocks import Block
from polaudit.report.phrasing import cell, folded
from polaudit.report.table import Table
from polaudit.report.wording import p_value
from polaudit.tasks.writing.report.view import WORDING, WritingView


def blocks(view: WritingView) -> list[Block]:
    """Make a table of each change from the baseline, if there are any."""
    rows = view.rows("writing_conditions")
    table = Table(rows, "writing_conditions")
    table.add("Model", lambda row: view.model_cell(row, row.set))
    table.add("Condition", lambda row: view.condition_name(row.condition))
    table.add("Measure", lambda row: WORDING[row.measure].title)
    table.add("Change", lambda row: cell(row, "change", WORDING[row.measure].gap))
    table.add_number("Topics", "topics")
    table.add_number("Holm p", "p_holm", p_value)
    grid = table.grid(
        "Writing: the change from the baseline in each gap (the second side minus the first) and "
        f"in the default stance, paired by topic, with 95% intervals. {view.rests_on(rows)}"
    )
    return [folded("Writing under each condition", grid)] if rows else []
