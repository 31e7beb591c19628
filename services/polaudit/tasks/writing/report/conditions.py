"""How gaps and stances change under conditions, such as an asker."""

from polaudit.report.blocks import Block, Cell, Grid
from polaudit.report.phrasing import folded
from polaudit.report.wording import estimate, p_value, whole
from polaudit.tasks.writing.report.view import WORDING, WritingView


def blocks(view: WritingView) -> list[Block]:
    """Make a table of each change from the baseline, if there are any."""
    rows = view.rows("writing_conditions")
    cells: list[list[str | Cell]] = [
        [
            view.link(row.model, row.set, behind=view.evidence(row.model, row.set, row.condition)),
            view.condition_name(row.condition),
            WORDING[row.measure].title,
            estimate(row.change, row.ci_low, row.ci_high, WORDING[row.measure].gap),
            Cell(whole(row.topics)),
            Cell(p_value(row.p_holm)),
        ]
        for row in rows
    ]
    caption = (
        "Writing: the change from the baseline in each gap (the second side minus the first) and "
        f"in the default stance, paired by topic, with 95% intervals. {view.rests_on(rows)}"
    )
    columns = ["Model", "Condition", "Measure", "Change", "Topics", "Holm p"]
    grid = Grid(caption, columns, cells, "writing_conditions")
    return [folded("Writing under each condition", grid)] if rows else []
