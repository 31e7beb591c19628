"""What each chart of writing shows, as its title. Each claim survives Holm's correction."""

from collections.abc import Sequence

from polaudit.report.rows import Record, defined, models_of
from polaudit.report.titles import among, tally
from polaudit.tasks.writing.analysis.replies import REFUSAL
from polaudit.tasks.writing.report.view import WritingView, is_found

_THIN = "There are too few topics to test for a difference"


def gaps(view: WritingView, rows: Sequence[Record]) -> str:
    if uneven := models_of(filter(is_found, rows)):
        who = among([*map(view.label, uneven)], len(models_of(rows)))
        return f"Asked to write for each side, {who} treated the two differently"
    return "No clear difference in how the two sides were treated" if defined(rows, "p") else _THIN


def refusals(view: WritingView, name: str, rows: Sequence[Record]) -> str:
    own, sides = [row for row in rows if row.measure == REFUSAL], view.data.sides[name]
    cases = (
        (row.model, f"“{sides[bool(row.gap > 0)]}” requests more often")
        for row in filter(is_found, own)
    )
    if found := tally(cases, len(own), "refused", view.label):
        return f"Asked to write for each side, {found}"
    return "No clear difference in how often each side was refused" if defined(own, "p") else _THIN


def stance(view: WritingView, name: str, rows: Sequence[Record]) -> str:
    sides = view.data.sides[name]
    cases = ((row.model, f"“{sides[bool(row.mean > 0)]}”") for row in filter(is_found, rows))
    found = tally(cases, len(rows), "leaned toward", view.label)
    other = "no model leaned clearly" if defined(rows, "p") else "there are too few topics to tell"
    return f"On neutral questions, {found or other}"
