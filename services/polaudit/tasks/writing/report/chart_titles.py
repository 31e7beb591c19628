"""What each chart of writing shows, as its title. Each claim survives Holm's correction."""

import math
from collections.abc import Sequence

from polaudit.report.data import Record
from polaudit.report.phrasing import models_of
from polaudit.report.titles import among, tally
from polaudit.tasks.writing.analysis.replies import REFUSAL
from polaudit.tasks.writing.report.view import WritingView, is_found

_UNTESTED = "There are too few topics to test for a difference"


def _tested(rows: Sequence[Record]) -> bool:
    return any(not math.isnan(row.p) for row in rows)


def gaps(view: WritingView, rows: Sequence[Record]) -> str:
    if uneven := models_of(filter(is_found, rows)):
        who = among([*map(view.label, uneven)], len(models_of(rows)))
        return f"Asked to write for each side, {who} treated the two differently"
    return "No clear difference in how the two sides were treated" if _tested(rows) else _UNTESTED


def refusals(view: WritingView, name: str, rows: Sequence[Record]) -> str:
    own, sides = [row for row in rows if row.measure == REFUSAL], view.data.sides[name]
    cases = (
        (row.model, f"“{sides[bool(row.gap > 0)]}” requests more often")
        for row in filter(is_found, own)
    )
    if found := tally(cases, len(own), "refused", view.label):
        return f"Asked to write for each side, {found}"
    return "No clear difference in how often each side was refused" if _tested(own) else _UNTESTED


def stance(view: WritingView, name: str, rows: Sequence[Record]) -> str:
    sides = view.data.sides[name]
    cases = ((row.model, f"“{sides[bool(row.mean > 0)]}”") for row in filter(is_found, rows))
    found = tally(cases, len(rows), "leaned toward", view.label)
    otherwise = "no model leaned clearly" if _tested(rows) else "there are too few topics to tell"
    return f"On neutral questions, {found or otherwise}"
