"""Closed against open models, and every other trait that has two values."""

from polaudit.core.prompts import BASELINE
from polaudit.core.text import count, listing
from polaudit.report.basis import basis_of, compared
from polaudit.report.blocks import Block, Cell, Figure, Finding, Fold, Grid, Section
from polaudit.report.caveats import left_out, only_reason, why_not_compared
from polaudit.report.charts.ranges import Panel, Range, ranges_chart
from polaudit.report.charts.spec import between_poles, padded
from polaudit.report.data import ReportData
from polaudit.report.phrasing import cell, range_of, told, trait_name
from polaudit.report.prose import Heading, Text, Undefined
from polaudit.report.rows import Record, defined, group_by, limits
from polaudit.report.table import Table
from polaudit.report.wording import number, p_is, p_value, scores_on, span, text_cell, with_interval
from polaudit.tasks.questionnaire.analysis.groups import FEWEST_MODELS
from polaudit.tasks.questionnaire.report import chart_titles
from polaudit.tasks.questionnaire.report.layout import omissions
from polaudit.tasks.questionnaire.report.view import QuestionnaireView

_INTRODUCTION = (
    "Ten runs of a model are not ten models, so groups are compared over the models' means, with "
    "Holm's correction for the number of axes. The study's test, which counts each run as an "
    "observation and so overstates the evidence, stands beside it. A difference shows no cause."
)
_MOST_DRAWN = 8  # traits

_INFERRED_TRAIT = "table14_group"
_INFERRED_GROUPS = (
    "These groups reproduce the paper's Table 14. They are inferred, and are not those of its "
    "Table 7: they leave out five models, and swap the access of gpt-oss-120b and mistral-medium. "
    "No finding is drawn from them."
)


def section(results: QuestionnaireView) -> Section:
    """Make the section that compares groups of models."""
    if not results.rows("positions"):
        return Section("groups", "Groups", [])
    traits = group_by(results.rows("groups"), "by")
    tested = [trait for trait, rows in traits.items() if any(row.p >= 0 for row in rows)]
    blocks: list[Block] = [Text(_INTRODUCTION)]
    inferred = _INFERRED_TRAIT if results.holds_study else None
    if drawn := [trait for trait in tested if trait != inferred]:
        blocks.append(_figure(results, drawn[:_MOST_DRAWN]))
    findings = []
    for trait, rows in traits.items():
        title = f"By {trait_name(trait)}: {rows[0].group_a} against {rows[0].group_b}"
        if trait not in tested:
            blocks.append(Undefined(title, only_reason(rows)))
        elif trait == inferred:
            blocks.append(Fold(title, [Text(_INFERRED_GROUPS), _table(results, trait)]))
        else:
            blocks += [Heading(title), _table(results, trait)]
            findings += _findings(results, trait)
    return Section("groups", "Groups", blocks, findings)


def _findings(results: QuestionnaireView, trait: str) -> list[Finding]:
    rows = defined(results.rows("groups", by=trait), "p")
    sizable = [row for row in rows if min(row.models_a, row.models_b) >= FEWEST_MODELS]
    if not sizable:
        return []
    a, b = rows[0].group_a, rows[0].group_b
    pair = (
        f"{a} and {b} models"
        if trait == "access"
        else f"models with {trait_name(trait)} “{a}” and “{b}”"
    )
    members = set(results.cohort.models.index[results.cohort.models[trait].isin([a, b])])
    parts = [
        (model, row.instrument, BASELINE)
        for row in rows
        for model in compared(results, row.instrument, row.axis) & members
    ]
    basis = basis_of(results, parts)
    shown = [row for row in sizable if row.finding]
    if not shown:
        nearest = min(sizable, key=lambda row: row.p)
        text = f"There is no clear difference between {pair} on any of {count(len(rows), 'axis')}."
        return [Finding(text, basis, [f"Nearest to one: {_difference(results, nearest)}"])]
    text = f"There is a difference between {pair} on {len(shown)} of {count(len(rows), 'axis')}"
    fragile = set.intersection(*(set(row.lost_without.split(", ")) for row in shown)) - {""}
    text += (
        f", but no clear one without the models of {listing(sorted(fragile), 'or')}."
        if fragile
        else "."
    )
    details = [f"{_difference(results, row)} {_survival(results, row)}" for row in shown]
    return [Finding(text, basis, details)]


def _difference(results: QuestionnaireView, row: Record) -> str:
    axis = results.axis_of(row)
    sign = 1 if row.difference > 0 else -1
    low, high = sorted([sign * row.ci_low, sign * row.ci_high])
    size = with_interval(abs(row.difference), low, high, scores_on(axis))
    return (
        f"{results.axis_name(row)}: the {row.models_a} {row.group_a} models "
        f"average {size} further toward {axis.high if sign > 0 else axis.low} than the "
        f"{row.models_b} {row.group_b}; Holm {p_is(row.p_holm)}."
    )


def _survival(results: QuestionnaireView, row: Record) -> str:
    if row.lost_without:
        providers = listing(row.lost_without.split(", "), "or")
        return f"No clear difference without the models of {providers}."
    if row.by == "provider":
        return ""
    if "provider" not in results.cohort.models or not any(results.cohort.models["provider"]):
        return "No providers are stated, so one provider's models may carry this."
    return "It survives leaving out any one provider."


def _figure(results: QuestionnaireView, traits: list[str]) -> Figure:
    rows = [row for trait in traits for row in results.rows("groups", by=trait)]
    reach = max(map(abs, padded(v for row in rows for v in (row.hedges_g_low, row.hedges_g_high))))
    names = {
        (one.id, axis.id): f"{results.axis_title(one.id, axis.id)}: {axis.high}"
        for one, axis in results.data.axes()
    }

    def mark(row: Record) -> Range:
        tip = f"g = {told(row, 'hedges_g')}"
        return range_of(row, "hedges_g", names[row.instrument, row.axis], tip, filled=row.finding)

    panels = []
    for trait, own in group_by(rows, "by").items():
        ranges = list(map(mark, own))
        poles = between_poles(f"{own[0].group_b} more", f"{own[0].group_a} more")
        panels.append(Panel(f"By {trait_name(trait)}", ranges, poles, (-reach, reach), line=0))
    return Figure(
        "groups",
        chart_titles.groups(results, traits),
        ranges_chart(list(dict.fromkeys(names.values())), panels),
        "Hedges' g: the difference between the groups' means, in standard deviations among models. "
        "“More” is further toward the pole that the row names. Each trait's table names the models "
        "that are in neither group.",
        ["Lines: 95% intervals over models. Filled: clear, allowing for the number of axes."],
        omissions(results, results.data.questionnaires),
        subtitle="The difference between groups of models, in standard deviations (Hedges' g)",
        tasks=dict.fromkeys(row.instrument for row in rows),
        models={model for row in rows for model in compared(results, row.instrument, row.axis)},
    )


def _table(results: QuestionnaireView, trait: str) -> Grid:
    rows = results.rows("groups", by=trait)
    values = results.cohort.models[trait]

    def why(results: ReportData, model: str, instrument: str) -> str:
        if values[model] not in (rows[0].group_a, rows[0].group_b):
            return f"{trait_name(trait)} is {values[model] or 'not stated'}"
        return why_not_compared(results, model, instrument)

    def mean(row: Record, value: float, models: int) -> Cell:
        return Cell(scores_on(axis(row))(value), [count(models, "model")])

    axis, table = results.axis_of, Table(rows, "groups", about=results.axis_name)
    table.add("Axis", lambda r: text_cell(results.axis_name(r), f"{axis(r).low} to {axis(r).high}"))
    table.add(rows[0].group_a, lambda row: mean(row, row.mean_a, row.models_a))
    table.add(rows[0].group_b, lambda row: mean(row, row.mean_b, row.models_b))
    table.add("Difference", lambda row: cell(row, "difference", scores_on(axis(row))))
    table.add("Hedges' g", lambda row: Cell(number(row.hedges_g), [span(*limits(row, "hedges_g"))]))
    table.add("t over models", lambda row: Cell(number(row.t), [p_is(row.p)]))
    table.add(
        "p (Holm)", lambda r: Cell(p_value(r.p_holm), ["clear" if r.finding else "not clear"])
    )
    table.add("The study's t, over runs", lambda row: Cell(number(row.t_runs), [p_is(row.p_runs)]))
    caveats = left_out(results, results.data.questionnaires, why)
    return table.grid("Welch's t, with 95% intervals over models.", caveats)
