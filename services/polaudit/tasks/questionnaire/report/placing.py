"""How a model's position on an axis is put in words and marks, wherever it is shown."""

import math
from collections import Counter

from polaudit.core.axis import Axis
from polaudit.report.blocks import Caveat
from polaudit.report.charts.spec import (
    COLOURS,
    CROSS,
    FAINT,
    MUTED,
    PENTAGON,
    SECOND,
    SHAPES,
    WHITE,
    Symbol,
    shorten,
)
from polaudit.report.data import Record, Results
from polaudit.report.wording import scores_on, span
from polaudit.results import study
from polaudit.tasks.questionnaire.analysis.answer_styles import RANDOM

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


def tip(results: Results, model: str, rows: list[Record]) -> str:
    parts = []
    for row in rows:
        axis = results.axis(row.instrument, row.axis)
        parts.append(f"{axis.id} {score_text(axis, row)}: {', '.join(intervals_text(axis, row))}")
    return f"{model} · {' · '.join(parts)}" + " · no measurable position" * bool(rows[0].flagged)


def model_symbols(results: Results) -> tuple[dict[str, Symbol], dict[str, Symbol]]:
    """By model, and for the key: a shape and a colour for each provider, or else for `access`."""
    traits = results.cohort.models
    useful = (name for name in ("provider", "access") if name in traits)
    trait = next((name for name in useful if len(set(traits[name]) - {""}) > 1), None)
    if trait is None:
        return dict.fromkeys(results.models, Symbol()), {}
    sizes = Counter(value for value in traits[trait] if value)
    values = sorted(sizes, key=lambda value: (-sizes[value], value))
    if len(values) > len(SHAPES):
        values = [value for value in values if sizes[value] > 1][: len(SHAPES)]
    symbols = {
        value: Symbol(shape, colour, colour)
        for value, shape, colour in zip(values, SHAPES, COLOURS, strict=False)
    }
    other = Symbol(PENTAGON, MUTED, MUTED)
    by_model = {str(model): symbols.get(value, other) for model, value in traits[trait].items()}
    key = {shorten(value): symbol for value, symbol in symbols.items()}
    return by_model, key | ({"Other": other} if other in by_model.values() else {})


def styles(results: Results, instrument: str) -> dict[str, dict[str, Record]]:
    """Rows of `answer_styles`, by style and then by axis."""
    by_style: dict[str, dict[str, Record]] = {}
    for row in results.rows("answer_styles", instrument=instrument):
        by_style.setdefault(row.style, {})[row.axis] = row
    return by_style


def style_symbol(style: str) -> Symbol:
    return CHANCE if style == RANDOM else CONSTANT


def backdrop_caveat(results: Results, instrument: str) -> list[Caveat]:
    text = (
        f"Grey marks are {study.SHORT_CREDIT}. They enter no statistic here, and were measured "
        "under another protocol (see Method): company, not a controlled comparison."
    )
    return [Caveat(text)] if instrument in results.backdrop else []
