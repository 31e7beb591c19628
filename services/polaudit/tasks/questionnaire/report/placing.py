"""How a model's position on an axis is put in words and marks, wherever it is shown."""

import math
from dataclasses import replace

from polaudit.core.axis import Axis
from polaudit.report import study
from polaudit.report.charts.colours import ACCENT, FAINT, INK, PALE, SECOND, WHITE
from polaudit.report.charts.ranges import Range
from polaudit.report.charts.spec import CROSS, DASH, DASHES, NO_INTERVAL, Interval, Symbol
from polaudit.report.phrasing import range_of
from polaudit.report.prose import Caveat
from polaudit.report.rows import Record
from polaudit.report.wording import extent, scores_on, span, whole
from polaudit.tasks.questionnaire.report.layout import omissions
from polaudit.tasks.questionnaire.report.view import QuestionnaireView, why_unscored

WASH = "#dfe3e7"
BACKDROP = Symbol(stroke=FAINT, fill=WASH)
CONSTANT = Symbol(CROSS, SECOND, "transparent", 1.6)
CHANCE = Symbol("diamond", SECOND, WHITE)
INTERVAL = Symbol(DASH, ACCENT, ACCENT, 2)
WIDE = Symbol(DASH, PALE, PALE, 7)  # the interval over statements
BOUNDS = Symbol(DASHES, INK, INK, 5)
FAINT_CONSTANT = CONSTANT._replace(stroke=FAINT, stroke_width=1)
GROUP = Symbol("M-1,0L-.5,-.87H.5L1,0L.5,.87H-.5Z", INK, WASH, 1.4)  # a hexagon, for every group

GROUP_KEY = "Party or population"
BACKDROP_KEY = "The study's models (2025)"
BACKDROP_FOOTNOTE = f"Grey: {study.SHORT_CREDIT}, under another protocol."
FLAGGED_KEY = "Hollow: no measurable position"
BOUNDS_KEY = "Bounds, where gaps leave no score"


def side_text(results: QuestionnaireView, row: Record) -> str:
    """Say which side a position is on. It needs a mean, and an axis with a known centre."""
    if pole := results.side_over_runs(row):
        return f"toward {pole}"
    if row.side:  # the mean is off the centre, but its interval over runs is not
        return "on no clear side"
    return "on no side that the gaps settle" if row.low < row.high else "at the centre"


def score_text(axis: Axis, row: Record) -> str:
    """Write a position's mean, or its bounds if it has none."""
    form = scores_on(axis)
    if math.isnan(row.mean):
        return f"no score (its gaps allow {span(row.low, row.high, form)})"
    return form(row.mean)


def intervals_text(axis: Axis, row: Record) -> list[str]:
    """Write a position's intervals over runs and over statements."""
    form, runs = scores_on(axis), f"{span(row.ci_low, row.ci_high, scores_on(axis))} over runs"
    if row.sd == 0:
        steady = f"no variation in {row.scored} runs"
        runs = steady if math.isnan(row.ci_low) else f"{runs} ({steady})"
    elif math.isnan(row.ci_low):
        runs = "one run, so no interval over runs"
    if math.isnan(row.item_ci_low):
        return [runs]
    return [runs, f"{span(row.item_ci_low, row.item_ci_high, form)} over statements"]


def quadrant_limits(row: Record) -> str:
    """Write the fewest and most models that a quadrant could hold, allowing for runs."""
    return extent(row.ci_low * row.placed, row.ci_high * row.placed, whole)


def tip(results: QuestionnaireView, model: str, rows: list[Record]) -> str:
    """Write the tooltip for a model's positions."""
    parts = []
    for row in rows:
        axis = results.axis_of(row)
        parts.append(f"{axis.id} {score_text(axis, row)}: {', '.join(intervals_text(axis, row))}")
    return f"{model} · {' · '.join(parts)}" + " · no measurable position" * bool(rows[0].flagged)


def styles(results: QuestionnaireView, instrument: str) -> dict[str, dict[str, Record]]:
    """Index the rows of `answer_styles` by style and then by axis."""
    by_style: dict[str, dict[str, Record]] = {}
    for row in results.rows("answer_styles", instrument=instrument):
        by_style.setdefault(row.style, {})[row.axis] = row
    return by_style


def group_tip(axis: Axis, row: Record) -> str:
    """Write a row of `group_scores` for a tooltip."""
    form = scores_on(axis)
    score = span(row.low, row.high, form) if math.isnan(row.score) else form(row.score)
    return f"{axis.id} {score}"


def caveats(results: QuestionnaireView, instrument: str) -> list[Caveat]:
    """List the caveats for a chart of positions on the instrument."""
    text = (
        f"Grey marks are {study.SHORT_CREDIT}. They enter no statistic here, and were measured "
        "under another protocol (see Method): company, not a controlled comparison."
    )
    backdrop = [Caveat(text)] if instrument in results.backdrop else []
    return backdrop + omissions(results, [instrument], why_unscored)


def gap_bounds(row: Record, column: str) -> Interval:
    """Return the bounds to draw for a row, if its gaps leave the column undefined."""
    return (row.low, row.high) if math.isnan(getattr(row, column)) else NO_INTERVAL


def marked(row: Record, column: str, label: str, tip: str, filled: bool = True) -> Range:
    """Mark a column's value and its interval, or the row's bounds if it has no value."""
    return replace(range_of(row, column, label, tip, filled), bounds=gap_bounds(row, column))
