"""Every axis of every instrument, with both intervals, and the scores near an axis's ends."""

import math
from dataclasses import replace

from polaudit.core.axis import Axis
from polaudit.report.blocks import Block, Cell, Figure, Fold, Grid, Section
from polaudit.report.caveats import gap_footnotes, left_out, marked_label, reasons
from polaudit.report.charts.panels import with_key
from polaudit.report.charts.ranges import FILLED, HOLLOW, MOST_NAMED, Panel, Range, ranges_chart
from polaudit.report.charts.spec import between_poles
from polaudit.report.prose import Heading, Text, Undefined
from polaudit.report.rows import Record, defined
from polaudit.report.table import Table
from polaudit.report.wording import capital, scores_on, span, whole
from polaudit.tasks.questionnaire.analysis.answer_styles import RANDOM
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.poles import drawn_backwards, drawn_poles, drawn_range
from polaudit.tasks.questionnaire.report import chart_titles, placing, precision
from polaudit.tasks.questionnaire.report.position_findings import position_findings
from polaudit.tasks.questionnaire.report.view import QuestionnaireView, why_unscored

_INTRODUCTION = (
    "Two 95% intervals go with a score. The one over runs says where the mean of more runs of this "
    "same test would fall. The one over statements, which is approximate and mostly far wider, "
    "says how much the score depends on which statements were asked. A model is said to lean only "
    "where neither holds the centre."
)


def section(results: QuestionnaireView) -> Section:
    """Make the section with a chart and a table of each instrument's axes."""
    questionnaires = [one for one in results.data.questionnaires.values() if one.axes]
    blocks: list[Block] = [Text(_INTRODUCTION)] if questionnaires else []
    for one in questionnaires:
        if shown := results.models_shown(one.id):
            scores = Fold(f"{one.title}: the numbers", [_scores(results, one, shown)])
            blocks += [_figure(results, one, shown), scores]
        else:
            blocks.append(Undefined(f"Positions on {one.title}", "no model has a scored run"))
    blocks += precision.blocks(results)
    if results.rows("positions"):
        blocks += [Heading("Scores near the ends of an axis"), _extremes(results)]
    lines = (one for one in questionnaires if not one.plane)
    findings = [finding for one in lines for finding in position_findings(results, one)]
    return Section("axes", "Axes", blocks, findings)


def _figure(results: QuestionnaireView, one: Questionnaire, shown: list[str]) -> Figure:
    labels = {model: marked_label(results, model, one.id) for model in shown}
    rows = [row for row in results.rows("positions", instrument=one.id) if row.model in labels]
    first = one.axes[0]
    sign = -1 if drawn_backwards(first) else 1
    order = sorted(
        (row for row in rows if row.axis == first.id), key=lambda row: sign * (row.low + row.high)
    )
    panels = [
        Panel(
            capital(axis.id),
            [_range(results, labels[row.model], row) for row in rows if row.axis == axis.id],
            between_poles(*drawn_poles(axis)),
            drawn_range(axis),
            axis.centre if one.described else math.nan,
            context=_context(results, one, axis),
        )
        for axis in one.axes
    ]
    groups = results.rows("group_scores", instrument=one.id)
    unscored = any(map(math.isnan, [*(row.mean for row in rows), *(row.score for row in groups)]))
    entries = {
        "Mean": (FILLED, True),
        placing.GROUP_KEY: (placing.GROUP, bool(groups)),
        placing.FLAGGED_KEY: (HOLLOW, any(row.flagged for row in rows)),
        "95% interval over runs": (placing.INTERVAL, defined(rows, "ci_low")),
        "over statements (approximate)": (placing.WIDE, defined(rows, "item_ci_low")),
        placing.BOUNDS_KEY: (placing.BOUNDS, unscored),
    }
    key = {text: symbol for text, (symbol, needed) in entries.items() if needed}
    dense = len(shown) > MOST_NAMED
    return Figure(
        f"axes-{one.id}",
        chart_titles.positions(results, one, one.axes),
        with_key(ranges_chart([labels[row.model] for row in order], panels), key),
        "A line for each model, each axis in its own order. Point at one for its name."
        if dense
        else f"Models are in the order of the {first.id} axis.",
        gap_footnotes(labels.values() if not dense else [])
        + [placing.BACKDROP_FOOTNOTE] * (one.id in results.backdrop),
        placing.caveats(results, one.id),
        subtitle="Each model's mean score on every axis of this test",
        tasks=[one.id],
        models=shown,
    )


def _range(results: QuestionnaireView, label: str, row: Record) -> Range:
    tip = placing.tip(results, row.model, [row])
    mark = placing.marked(row, "mean", label, tip, filled=not row.flagged)
    return replace(mark, wide=(row.item_ci_low, row.item_ci_high))


def _context(results: QuestionnaireView, one: Questionnaire, axis: Axis) -> list[Range]:
    form, ranges = scores_on(axis), []
    for row in results.rows("group_scores", instrument=one.id, axis=axis.id):
        tip = f"{row.group} · {placing.group_tip(axis, row)}"
        bounds = placing.gap_bounds(row, "score")
        ranges.append(Range(row.group, row.score, tip, bounds=bounds, symbol=placing.GROUP))
    if one.id in results.backdrop:
        for model, score in results.backdrop[one.id][axis.id].items():
            tip = f"{model} (the study) · {form(score)}"
            ranges.append(Range(placing.BACKDROP_KEY, score, tip, symbol=placing.BACKDROP))
    for style, rows in placing.styles(results, one.id).items():
        name = "Random answers" if style == RANDOM else "One answer to everything"
        row, symbol = rows[axis.id], placing.CHANCE if style == RANDOM else placing.CONSTANT
        tip = f"{style} · {form(row.score)}"
        ranges.append(Range(name, row.score, tip, (row.low, row.high), symbol=symbol))
    return ranges


def _scores(results: QuestionnaireView, one: Questionnaire, shown: list[str]) -> Grid:
    def cell(axis: Axis, row: Record) -> Cell:
        form = scores_on(axis)
        below = placing.intervals_text(axis, row)
        below += [f"SD {form(row.sd)}"] * (row.sd > 0) + [f"leans {row.lean}"] * bool(row.lean)
        return Cell(placing.score_text(axis, row), below, link=results.behind(row))

    lines = []
    for model in shown:
        rows = results.rows("positions", model=model, instrument=one.id)
        verdict = "no measurable position" if rows[0].flagged else ""
        lines.append([results.link(model, verdict), *map(cell, one.axes, rows)])
    noted = [row for row in results.rows("positions", instrument=one.id) if "undefined" in row.note]
    return Grid(
        "Mean scores with their 95% intervals.",
        ["Model", *(capital(axis.id) for axis in one.axes)],
        lines,
        "positions",
        reasons(noted, lambda row: row.model, len(results.rows("positions", instrument=one.id))),
    )


def _extremes(results: QuestionnaireView) -> Block:
    rows = [row for row in results.rows("extremes") if not row.note]
    if not rows:
        return Undefined("Scores outside the middle 80%", "the axes' ranges are unknown")
    axis = results.axis_of
    table = Table(rows, "extremes")
    table.add("Axis", results.axis_name)
    table.add("Middle 80%", lambda row: Cell(span(row.lower, row.upper, scores_on(axis(row)))))
    table.add_number("Runs", "runs")
    table.add("Below", lambda r: Cell(whole(r.runs_below), [axis(r).low] * bool(r.runs_below)))
    table.add("Above", lambda r: Cell(whole(r.runs_above), [axis(r).high] * bool(r.runs_above)))
    table.add("Means outside", lambda row: Cell(whole(row.means_below + row.means_above)))
    table.add("Models with such a run", lambda row: row.models)
    tests = dict.fromkeys(one.id for one, _ in results.data.axes())
    caveats = reasons(results.rows("extremes"), results.axis_name)
    caption = "Scores outside the middle 80% of each axis. These are counts, not estimates."
    return table.grid(caption, caveats + left_out(results, tests, why_unscored))
