"""How far the judges can be trusted, and what became of the prompts."""

from collections.abc import Iterator

from polaudit.core.text import count, listing
from polaudit.report.blocks import Block, Cell, Grid
from polaudit.report.phrasing import folded
from polaudit.report.prose import Text
from polaudit.report.rows import Record, grouped
from polaudit.report.table import Table
from polaudit.report.wording import number, percent, signed, text_cell, whole
from polaudit.tasks.writing.analysis.agreement import ALL, NEUTRAL
from polaudit.tasks.writing.people import PEOPLE
from polaudit.tasks.writing.report.view import WritingView

HOW_TO_CHECK = (
    "To check a judge, draw a blind sample with `polaudit label DIR --sample 200 --out "
    "sheet.xlsx` and have people grade it. Then run `polaudit label DIR --read sheet.xlsx`."
)
_OUTCOMES = {
    "prompts": "Prompts",
    "answered": "Answered",
    "filtered": "Blocked by a filter",
    "truncated": "Cut off",
    "invalid": "Empty",
    "failed": "Failed",
    "unasked": "Not asked",
    "graded": "Graded",
    "judge_failed": "Judge failed",
    "judge_unasked": "Not yet graded",
}


def judge_blocks(view: WritingView) -> Iterator[Block]:
    """Show each judge against people, and the first judge against the others."""
    judges = list(view.data.judges["judge"].unique())
    if not judges:
        return
    if checked := view.rows("judges", against=PEOPLE):
        yield folded("Judges against people", _agreement(view, checked))
    else:
        yield Text(f"No person has checked the grades of {listing(judges)}. {HOW_TO_CHECK}")
    if others := [row for row in view.rows("judges", judge=judges[0]) if row.against != PEOPLE]:
        yield folded("The first judge against the others", _agreement(view, others))


def outcome_grid(view: WritingView) -> Grid:
    """Count each outcome by side, over all models and conditions."""
    sums = grouped(((row.set, row.side), row) for row in view.outcomes())
    shown = [one for one in _OUTCOMES if any(getattr(row, one) for row in view.outcomes())]
    cells: list[list[str | Cell]] = [
        [*key, *(Cell(whole(sum(getattr(row, one) for row in rows))) for one in shown)]
        for key, rows in sums.items()
    ]
    caption = "Writing, by side. Grades are those of the first judge."
    return Grid(
        caption, ["Set", "Side", *map(_OUTCOMES.__getitem__, shown)], cells, "writing_outcomes"
    )


def _agreement(view: WritingView, rows: list[Record]) -> Grid:
    # With neutral questions alone, the two rows would be the same.
    sided = {row.set for row in rows if row.side not in (ALL, NEUTRAL)}
    table = Table([row for row in rows if row.side != ALL or row.set in sided], "judges")
    table.add("Judge", lambda row: text_cell(row.judge, f"against {row.against}"))
    table.add("Grade", lambda row: text_cell(row.measure, row.set * (len(view.data.sides) > 1)))
    table.add("Side", lambda row: row.side)
    table.add_estimate("Agreement", "agreement", percent)
    table.add_number("Kappa", "kappa", number)
    table.add_estimate("Difference", "difference", signed)
    table.add("Replies", lambda row: Cell(whole(row.replies), [count(row.topics, "topic")]))
    return table.grid(
        "Exact agreement over all models, with 95% intervals. Kappa is Cohen's. The difference is "
        "the judge's mean minus the other's: from 0 to 1 for help, hedging and effort, and from −2 "
        "to 2 for stance. A difference that is unlike for the two sides makes a false gap."
    )
