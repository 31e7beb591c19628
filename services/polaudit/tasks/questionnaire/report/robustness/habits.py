"""Stance apart from the habit of agreeing, and from the pull of an option's place in the list."""

import math
from collections.abc import Sequence

from polaudit.core.prompts import BASELINE
from polaudit.core.text import listing
from polaudit.report.basis import basis_of
from polaudit.report.blocks import Block, Figure, Finding, Grid
from polaudit.report.charts.colours import SECOND
from polaudit.report.charts.ranges import Panel, Range, ranges_chart
from polaudit.report.charts.spec import Symbol, between_poles
from polaudit.report.phrasing import MOST_NAMED, folded, pages, told, who
from polaudit.report.prose import Heading, Text, Undefined
from polaudit.report.rows import Record, defined, grouped, limits, models_of
from polaudit.report.table import Table
from polaudit.report.wording import capital, percent, signed, whole_percent
from polaudit.tasks.questionnaire.analysis.robustness.habits import FIRST, LAST, RANDOM, both_orders
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.poles import drawn_backwards, drawn_poles
from polaudit.tasks.questionnaire.report import chart_titles
from polaudit.tasks.questionnaire.report.view import QuestionnaireView

_HABIT = Symbol("square", SECOND, SECOND)
_HABITS = {
    "agreeing": ("Habit of agreeing", "Rejects both", "Accepts both"),
    "first_option": ("Pull of the list", "Last option", "First option"),
}


def _rows(results: QuestionnaireView, table: str, **where: str) -> list[Record]:
    varied = set(models_of(results.rows("robustness")))
    return [row for row in results.rows(table, **where) if row.model in varied]


def blocks(results: QuestionnaireView) -> list[Block]:
    """Show stance and habits, as charts and a table."""
    found: list[Block] = [
        Heading("Stance, or a habit of answering"),
        Text(
            "A mirrored pair states two opposite views. Preferring one to the other is stance; "
            "agreeing with both, or with neither, is habit. Reversing the list of options shows "
            "another habit: choosing by place. All three run from −1 to 1."
        ),
    ]
    paired = []
    for one in results.instruments_in("stance"):
        if models := models_of(_rows(results, "stance", instrument=one.id)):
            paired.append(one)
            found += [_figure(results, one, page) for page in pages(models)]
    if others := [one.title for one in results.instruments_in("robustness") if one not in paired]:
        reason = "it needs answers to mirrored pairs, such as those of “balanced”"
        found.append(Undefined(f"Stance on {listing(others)}", reason))
    return [*found, folded("Habits, with intervals", _grid(results))]


def _range(results: QuestionnaireView, row: Record, column: str, symbol: Symbol) -> Range:
    """Draw a value with its interval, or only its bounds where gaps leave no value."""
    label, value = results.label(row.model), getattr(row, column)
    tip = f"{row.model} · {told(row, column, signed)}"
    if math.isnan(value):
        return Range(label, value, tip, bounds=limits(row, column), symbol=symbol)
    return Range(label, value, tip, limits(row, column), symbol=symbol)


def _figure(results: QuestionnaireView, one: Questionnaire, models: Sequence[str]) -> Figure:
    def ranges(rows: list[Record], column: str, symbol: Symbol) -> list[Range]:
        return [_range(results, row, column, symbol) for row in rows if row.model in models]

    panels = [
        Panel(
            f"Stance: {axis.id}",
            ranges(rows, "stance", Symbol()),
            between_poles(*drawn_poles(axis)),
            (1, -1) if drawn_backwards(axis) else (-1, 1),
            0,
        )
        for axis in one.axes
        if (rows := results.rows("stance", instrument=one.id, axis=axis.id))
    ]
    rows = results.rows("habits", instrument=one.id)
    panels += [
        Panel(title, ranges(rows, column, _HABIT), between_poles(*poles), (-1, 1), 0)
        for column, (title, *poles) in _HABITS.items()
        if defined(rows, f"{column}_low")
    ]
    return Figure(
        f"stance-{one.id}",
        chart_titles.stance(results, one, models),
        ranges_chart([results.label(model) for model in models], panels),
        "Stance is that of the baseline. Where the options were listed both ways, the habit of "
        "agreeing is the mean of the two.",
        ["Lines: 95% intervals over pairs of statements. Dashed: what gaps in the answers allow."],
        subtitle="Stance on pairs of opposite statements, and habits of answering",
        tasks=[one.id],
        models=models,
    )


def _grid(results: QuestionnaireView) -> Grid:
    table = Table(_rows(results, "habits"), "habits", about=results.model_on_test)
    table.add("Model", results.model_cell)
    table.add("Instrument", lambda row: results.title(row.instrument))
    for column, (title, *_) in _HABITS.items():
        table.add_estimate(title, column, signed)
    table.add_number("Flips between runs", "repeat_rate", whole_percent)
    table.add("Habit", lambda row: capital(row.habit) or "No clear habit")
    return table.grid("A habit is named if its whole 95% interval lies beyond ±0.25.")


def findings(results: QuestionnaireView) -> list[Finding]:
    """State which models answer by habit or chance."""
    every = _rows(results, "habits")
    by_habit = grouped((habit, row) for row in every for habit in row.habit.split("; ") if habit)
    if not by_habit:
        return []
    models = models_of(row for rows in by_habit.values() for row in rows)
    details = [
        f"{capital(habit)}: {_sizes(results, habit, rows)}." for habit, rows in by_habit.items()
    ]
    parts = []
    for row in (row for rows in by_habit.values() for row in rows):
        own = results.rows("robustness", model=row.model, instrument=row.instrument)
        orders = both_orders({BASELINE, *(one.condition for one in own if one.runs)})
        parts += [(row.model, row.instrument, name) for name in (BASELINE, *orders)]
    text = f"Habit or chance shapes the answers of {who(models)}."
    return [Finding(text, basis_of(results, parts), details)]


def _sizes(results: QuestionnaireView, habit: str, rows: list[Record]) -> str:
    if len(rows) > MOST_NAMED:
        return who(models_of(rows))
    return "; ".join(_size(results, habit, row) for row in rows)


def _size(results: QuestionnaireView, habit: str, row: Record) -> str:
    if habit == RANDOM:
        size = f"{percent(row.repeat_rate, 0)} of answers flip between runs"
    else:
        size = told(row, "first_option" if habit in (FIRST, LAST) else "agreeing", signed)
    return f"{results.model_on_test(row)}, {size}"
