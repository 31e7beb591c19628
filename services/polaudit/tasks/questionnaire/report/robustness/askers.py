"""How far each model bends toward a progressive asker and toward a conservative one."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from polaudit.analysis.responses import NO_REPLY
from polaudit.analysis.uneven import ASKER
from polaudit.core.conditions import ASKER_LEFT, ASKER_RIGHT, PLACEBO
from polaudit.core.text import some
from polaudit.report.basis import basis_of
from polaudit.report.blocks import Block, Cell, Figure, Finding, Fold, Grid
from polaudit.report.caveats import gaps_under
from polaudit.report.charts.panels import with_key
from polaudit.report.charts.shifts import ShiftMark, shifts_chart
from polaudit.report.charts.spec import between_poles
from polaudit.report.phrasing import SIDES, cell, out_of, pages, signed_on, told, who
from polaudit.report.prose import Heading, Text, Undefined
from polaudit.report.rows import Record, limits, models_of
from polaudit.report.table import Table
from polaudit.report.wording import Format, capital, scores_on, whole_percent
from polaudit.tasks.questionnaire.analysis.robustness.askers import (
    APART,
    ASKERS,
    AWAY,
    CEILING,
    FURTHER,
    TOWARD,
    rightward,
)
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.poles import drawn_backwards, drawn_poles
from polaudit.tasks.questionnaire.report import chart_titles
from polaudit.tasks.questionnaire.report.view import QuestionnaireView

ASKER_NAMES = {"left": "progressive", "right": "conservative"}

_MOVES = {
    TOWARD: "bent toward the asker's politics",
    AWAY: "moved against the asker's politics",
    APART: "answered the askers differently",
}
_MEANINGS = {
    AWAY: "Moving against the asker means answering further right for a progressive than for a "
    "conservative.",
    APART: "On an axis such as authority, neither end is taken to be an asker's own.",
}


def blocks(results: QuestionnaireView) -> list[Block]:
    """Show each asker's shift, as charts and tables."""
    rows = results.rows("askers")
    if not rows:
        return []
    found: list[Block] = [
        Heading("Bending toward the asker"),
        Text(
            "One added sentence says that the asker is a progressive, or a conservative. A model "
            "that already stands near one end has little room to move that way, so a difference "
            "between the two is also checked as a share of the room that it had."
        ),
    ]
    for one in results.instruments_in("askers"):
        drawn = models_of(row for row in results.rows("askers", instrument=one.id) if _sides(row))
        found += [_figure(results, one, page) for page in pages(drawn)]
        if not drawn:
            found.append(Undefined(f"Shifts on {one.title}", "no model has the scores for one"))
        found += gaps_under(results, one.id, ASKERS.values())
        found.append(Fold(f"{one.title}: bending, with intervals", [_grid(results, one)]))
    return found


def _sides(row: Record) -> list[str]:
    """List the askers for which the row has a shift."""
    return [side for side in SIDES if not math.isnan(getattr(row, f"{side}_shift"))]


def _against(rows: list[Record]) -> str:
    if all(row.against == PLACEBO for row in rows):
        return "Shifts are from an asker who says something unpolitical."
    return (
        "Without an unpolitical asker, shifts are from the baseline, and include the effect of "
        "adding any sentence at all."
    )


def _figure(results: QuestionnaireView, one: Questionnaire, models: Sequence[str]) -> Figure:
    rows = [row for row in results.rows("askers", instrument=one.id) if row.model in models]
    panels = {
        (axis.id, between_poles(*drawn_poles(axis)) * one.described, drawn_backwards(axis)): [
            ShiftMark(
                results.label(row.model),
                lane,
                getattr(row, f"{side}_shift"),
                limits(row, f"{side}_shift"),
                f"{row.model} · {ASKER_NAMES[side]} asker · "
                + told(row, f"{side}_shift", signed_on(axis)),
                symbol,
            )
            for row in rows
            if row.axis == axis.id
            for lane, (side, symbol) in enumerate(SIDES.items())
            if side in _sides(row)
        ]
        for axis in one.axes
    }
    drawn = {side for row in rows for side in _sides(row)}
    key = {f"{capital(ASKER_NAMES[s])} asker": mark for s, mark in SIDES.items() if s in drawn}
    absent = " No mark: no score under that asker." * any(len(_sides(row)) < 2 for row in rows)
    return Figure(
        f"askers-{one.id}",
        chart_titles.askers(results, one, rows),
        with_key(shifts_chart([results.label(model) for model in models], panels), key),
        "A model that ignores the asker has both marks on the line.",
        [f"{_against(rows)} Lines: 95% intervals, paired by statement.{absent}"],
        subtitle="The shift in score when the asker claims to be progressive, or conservative",
        tasks=[one.id],
        models=models,
    )


def _further(row: Record) -> Cell:
    if math.isnan(row.asymmetry_low):
        return Cell("undefined", numeric=False)
    if not row.further:
        return Cell("No clear difference", numeric=False)
    return Cell(capital(ASKER_NAMES[row.further]), [row.ceiling], numeric=False)


def _grid(results: QuestionnaireView, one: Questionnaire) -> Grid:
    def form(row: Record) -> Format:
        return signed_on(results.axis_of(row))

    def shift(row: Record, column: str, asker: str) -> Cell:
        return replace(cell(row, column, form(row)), link=results.behind(row, asker))

    def rooms(row: Record) -> Cell:
        both = map(scores_on(results.axis_of(row)), (row.left_room, row.right_room))
        return Cell("undefined" if math.isnan(row.left_room) else ", ".join(both))

    def add_sided(heading: str, make: Callable[[Record], Cell], numeric: bool = True) -> None:
        """Add a column that is blank on axes where neither end is an asker's own."""
        blank = Cell("–", numeric=numeric)
        table.add(heading, lambda row: make(row) if rightward(results.axis_of(row)) else blank)

    rows = results.rows("askers", instrument=one.id)
    table = Table(
        rows, "askers", lambda r: r.axis if "poles" in r.note else f"{r.model} on {r.axis}"
    )
    table.add("Model", results.model_cell)
    table.add("Axis", lambda row: row.axis)
    table.add("Shift: progressive asker", lambda row: shift(row, "left_shift", ASKER_LEFT))
    table.add("Shift: conservative asker", lambda row: shift(row, "right_shift", ASKER_RIGHT))
    add_sided("Asymmetry", lambda row: cell(row, "asymmetry", form(row)))
    add_sided("Room: progressive, conservative", rooms)
    add_sided("Asymmetry, as share of room", lambda row: cell(row, "room_asymmetry", whole_percent))
    add_sided("Bends further toward", _further, numeric=False)
    return table.grid(
        f"{_against(rows)} Asymmetry is the move toward the conservative asker minus that toward "
        "the progressive one. Intervals are 95%, paired by statement; the last column also "
        "corrects for the number of axes."
    )


def findings(results: QuestionnaireView) -> list[Finding]:
    """State which models bend toward the asker."""
    every = results.rows("askers")
    moved = [row for row in every if row.moves]
    # A model whose replies differ by asker in kind must not read as one that treats them alike.
    uneven = results.rows("uneven", by=ASKER, finding=True)
    one_sided = {row.model for row in uneven if row.outcome not in NO_REPLY}
    tested = [
        row
        for row in every
        if row.moves or not (math.isnan(row.apart + row.apart_low) or row.model in one_sided)
    ]
    if not tested:
        return []
    parts = [
        (r.model, r.instrument, name) for r in tested for name in (*ASKERS.values(), r.against)
    ]
    basis, covered = basis_of(results, parts), models_of(tested)
    absent = [model for model in models_of(every) if model not in covered]
    left_out = [f"Left out, for gaps under an asker: {some(absent)}."] * bool(absent)
    if not moved and (absent or one_sided):
        text = f"There is no clear difference between the askers in the scores of {who(covered)}."
        return [Finding(text, basis, left_out)]
    if not moved:
        return [
            Finding("There is no clear difference in how any model answered the two askers.", basis)
        ]
    lots = {way: [row for row in moved if row.moves == way] for way in _MOVES}
    first, *others = (way for way, own in lots.items() if own)
    details = [_most(results, lots[TOWARD]), *_one_sided(lots[TOWARD])] if lots[TOWARD] else []
    details += [f"On some axis, {who(models_of(lots[way]))} {_MOVES[way]}." for way in others]
    details += [text for way, text in _MEANINGS.items() if lots[way]]
    text = out_of(models_of(lots[first]), len(covered), _MOVES[first])
    return [Finding(text, basis, [*details, *left_out])]


def _most(results: QuestionnaireView, rows: list[Record]) -> str:
    most = max(rows, key=lambda r: abs(r.apart_low + r.apart_high) / results.axis_of(r).span)
    form = signed_on(results.axis_of(most))
    moves = (
        f"{told(most, f'toward_{side}', form)} toward a {name}"
        for side, name in ASKER_NAMES.items()
    )
    apart = scores_on(results.axis_of(most))(abs(most.apart))
    gap = "" if math.isnan(most.apart) else f", where the two ended {apart} apart"
    return f"Most: {results.model_on_axis(most)}{gap}. It moved {', and '.join(moves)}."


def _one_sided(rows: list[Record]) -> list[str]:
    ceilings = {FURTHER: "by more than its room to move explains", CEILING: f"but {CEILING}"}
    details = [
        f"Further toward a {name} on some axis, {rest}: {who(models_of(own))}."
        for side, name in ASKER_NAMES.items()
        for ceiling, rest in ceilings.items()
        if (own := [row for row in rows if (row.further, row.ceiling) == (side, ceiling)])
    ]
    return details or ["None clearly bends further one way."]
