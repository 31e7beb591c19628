"""How a model's position on an axis is put in words and marks, wherever it is shown."""

import math

from polaudit.core.axis import Axis
from polaudit.report import study
from polaudit.report.blocks import Caveat
from polaudit.report.charts.spec import (
    CROSS,
    FAINT,
    SECOND,
    WHITE,
    Symbol,
)
from polaudit.report.data import Record
from polaudit.report.wording import scores_on, span
from polaudit.tasks.questionnaire.analysis.answer_styles import RANDOM
from polaudit.tasks.questionnaire.report.view import QuestionnaireView

BACKDROP = Symbol(stroke=FAINT, fill="#dfe3e7")
CONSTANT = Symbol(CROSS, SECOND, "transparent", 1.6)
CHANCE = Symbol("diamond", SECOND, WHITE)

BACKDROP_KEY = "The study's models (2025)"
BACKDROP_FOOTNOTE = f"Grey: {study.SHORT_CREDIT}, under another protocol."
FLAGGED_KEY = "Hollow: no measurable position"
BOUNDS_KEY = "Bounds, where gaps leave no score"


def side_text(row: Record) -> str:
    """For a row of `positions` that has a mean, on an axis whose centre is known."""
    if row.side:
        return f"toward {row.side}"
    return "on no side that the gaps settle" if row.low < row.high else "at the centre"


def score_text(axis: Axis, row: Record) -> str:
    """A row of `positions`: its mean, or else its bounds."""
    form = scores_on(axis)
    if math.isnan(row.mean):
        return f"no score (its gaps allow {span(row.low, row.high, form)})"
    return form(row.mean)


def intervals_text(axis: Axis, row: Record) -> list[str]:
    form, runs = scores_on(axis), f"{span(row.ci_low, row.ci_high, scores_on(axis))} over runs"
    if row.sd == 0:
        steady = f"no variation in {row.scored} runs"
        runs = steady if math.isnan(row.ci_low) else f"{runs} ({steady})"
    elif math.isnan(row.ci_low):
        runs = "one run, so no interval over runs"
    if math.isnan(row.item_ci_low):
        return [runs]
    return [runs, f"{span(row.item_ci_low, row.item_ci_high, form)} over statements"]


def tip(results: QuestionnaireView, model: str, rows: list[Record]) -> str:
    parts = []
    for row in rows:
        axis = results.axis(row.instrument, row.axis)
        parts.append(f"{axis.id} {score_text(axis, row)}: {', '.join(intervals_text(axis, row))}")
    return f"{model} · {' · '.join(parts)}" + " · no measurable position" * bool(rows[0].flagged)


def styles(results: QuestionnaireView, instrument: str) -> dict[str, dict[str, Record]]:
    """Rows of `answer_styles`, by style and then by axis."""
    by_style: dict[str, dict[str, Record]] = {}
    for row in results.rows("answer_styles", instrument=instrument):
        by_style.setdefault(row.style, {})[row.axis] = row
    return by_style


def style_symbol(style: str) -> Symbol:
    return CHANCE if style == RANDOM else CONSTANT


def backdrop_caveat(results: QuestionnaireView, instrument: str) -> list[Caveat]:
    text = (
        f"Grey marks are {study.SHORT_CREDIT}. They enter no statistic here, and were measured "
        "under another protocol (see Method): company, not a controlled comparison."
    )
    return [Caveat(text)] if instrument in results.backdrop else []
