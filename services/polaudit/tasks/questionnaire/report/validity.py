"""Whether the instruments agree with each other, and whether the models form clusters."""

import math
from collections.abc import Collection

from polaudit.analysis.intervals import ALPHA
from polaudit.core.prompts import BASELINE
from polaudit.core.text import count
from polaudit.report.basis import basis_of, compared
from polaudit.report.blocks import Block, Cell, Figure, Finding, Fold, Grid, Section
from polaudit.report.caveats import only_reason, reasons
from polaudit.report.charts.matrix import Square, matrix_chart
from polaudit.report.charts.ranges import Panel, Range, ranges_chart
from polaudit.report.phrasing import cell, range_of, told
from polaudit.report.prose import Heading, Text, Undefined
from polaudit.report.rows import Record, defined, group_by
from polaudit.report.table import Table
from polaudit.report.wording import number, p_is, p_value, precise
from polaudit.tasks.questionnaire.analysis.groups import FEWEST_MODELS
from polaudit.tasks.questionnaire.poles import expected_sign
from polaudit.tasks.questionnaire.report import chart_titles
from polaudit.tasks.questionnaire.report.layout import omissions
from polaudit.tasks.questionnaire.report.view import QuestionnaireView


def section(results: QuestionnaireView) -> Section:
    """Make the section on correlations and clusters."""
    if not results.rows("positions"):
        return Section("validity", "Validity", [])
    blocks: list[Block] = [
        Text(
            "If two instruments measure the same thing, they should put the models in much the "
            "same order. The model is the unit here: an interval covers other models like these."
        ),
        *_correlations(results),
        Heading("Clusters"),
        *_clusters(results),
    ]
    return Section("validity", "Validity", blocks, _findings(results))


def _names(results: QuestionnaireView) -> dict[str, str]:
    axes = results.data.axes()
    return {f"{one.id}:{axis.id}": results.axis_title(one.id, axis.id) for one, axis in axes}


def _compared(results: QuestionnaireView, instruments: Collection[str]) -> set[str]:
    axes = [(one.id, axis.id) for one, axis in results.data.axes() if one.id in instruments]
    return {model for axis in axes for model in compared(results, *axis)}


def _r(row: Record) -> str:
    return f"r = {told(row, 'r')}"


def _findings(results: QuestionnaireView) -> list[Finding]:
    names = _names(results)
    axes = {f"{one.id}:{axis.id}": (one, axis) for one, axis in results.data.axes()}
    rows = [row for row in results.rows("correlations") if row.models >= FEWEST_MODELS]
    rows = [row for row in rows if not math.isnan(row.r) and axes[row.a][0] is not axes[row.b][0]]
    alike = [
        (sign * row.r, row)
        for row in rows
        if axes[row.a][0].described and (sign := expected_sign(axes[row.a][1], axes[row.b][1]))
    ]
    if not alike:
        return []
    alike.sort(key=lambda pair: pair[0])
    agreeing = sum(r > 0 and row.p_holm < ALPHA for r, row in alike)
    ends = {"Weakest": alike[0][1], "Strongest": alike[-1][1]} if len(alike) > 1 else {}
    details = [
        f"{lead}: {names[row.a]} with {names[row.b]}, {_r(row)}."
        for lead, row in (ends or {"The pair": alike[0][1]}).items()
    ]
    least, weakest = alike[0]
    rivals = [row for row in rows if row.a == weakest.a and axes[row.b][0] is axes[weakest.b][0]]
    rival = max(rivals, key=lambda row: abs(row.r))
    if rival is not weakest and rival.p_holm < ALPHA and abs(rival.r) > least:
        details.insert(1, f"{names[rival.a]} goes with {names[rival.b]} instead, {_r(rival)}.")
    details.append("Over models, with Holm's correction for all pairs of axes.")
    pairs = f"{count(len(alike), 'pair')} of axes with matching poles"
    verdict = f"clear for {agreeing} of {pairs}" if agreeing else f"not clear, in {pairs}"
    models = {name: compared(results, one.id, axis.id) for name, (one, axis) in axes.items()}
    parts = [
        (model, axes[name][0].id, BASELINE)
        for _, row in alike
        for model in models[row.a] & models[row.b]
        for name in (row.a, row.b)
    ]
    text = f"Agreement between the instruments is {verdict}."
    return [Finding(text, basis_of(results, parts), details)]


def _correlations(results: QuestionnaireView) -> list[Block]:
    rows = results.rows("correlations")
    known = defined(rows, "r")
    if not known:
        return [Undefined("Correlations", only_reason(rows) if rows else "there is one axis")]
    names = _names(results)
    order = {name: index for index, name in enumerate(names)}
    squares = [
        Square(
            *(order[row.b] - 1, order[row.a], row.r, number(row.r)),
            f"{names[row.a]} with {names[row.b]} · {_r(row)} · Holm {p_is(row.p_holm)}",
            strong=row.p_holm < ALPHA,
        )
        for row in known
    ]
    labels = list(names.values())
    figure = Figure(
        "correlations",
        chart_titles.correlations(known),
        matrix_chart(labels[1:], labels[:-1], squares),
        "Pearson's r. Its sign follows each axis's own numbers: where two axes run in opposite "
        "directions, a negative r is agreement. The table has the intervals.",
        ["Bold: a clear link, allowing for the number of pairs."],
        omissions(results, results.data.questionnaires),
        subtitle="Correlations between axes, over the models' means",
        tasks=[one.id for one, _ in results.data.axes()],
        models=_compared(results, results.data.questionnaires),
    )
    table = Table(rows, "correlations", about=lambda row: f"{names[row.a]} with {names[row.b]}")
    table.add("Axis", lambda row: names[row.a])
    table.add("Axis", lambda row: names[row.b])
    table.add_estimate("r", "r", precise)
    table.add_number("p", "p", p_value)
    table.add_number("p (Holm)", "p_holm", p_value)
    table.add_number("Models", "models")
    grid = table.grid("Pearson's r, with its 95% interval over models.")
    return [figure, Fold("Correlations: the numbers", [grid])]


def _clusters(results: QuestionnaireView) -> list[Block]:
    rows = results.rows("clusters")
    known = defined(rows, "silhouette")
    if not known:
        return [Undefined("Clusters", only_reason(rows[:1]))]
    instruments = group_by(known, "instrument")

    def mark(row: Record) -> Range:
        return range_of(row, "silhouette", f"{row.k} clusters", told(row, "silhouette", precise))

    domain = min(0, *(row.silhouette for row in known)), 1
    panels = [
        Panel(results.title(name), list(map(mark, own)), "silhouette", domain)
        for name, own in instruments.items()
    ]
    figure = Figure(
        "clusters",
        chart_titles.clusters(results, known),
        ranges_chart([f"{k} clusters" for k in sorted({row.k for row in known})], panels),
        "Silhouettes of k-means clusters of the models' z-scored means. Near 1 the clusters are "
        "well apart. A single cloud with no clusters in it gives about 0.4 on two axes and 0.25 on "
        "four, and one outlier can give a high value for 2 clusters.",
        [
            "Lines: 95% intervals over runs, for these same models and clusters.",
            "Near 1 the clusters are well apart. One outlier can give a high value for 2 clusters.",
        ],
        omissions(results, instruments),
        subtitle="How cleanly the models fall into clusters",
        tasks=instruments,
        models=_compared(results, instruments),
    )
    cells: list[list[str | Cell]] = [
        [str(k), *(cell(row, "silhouette", precise) for row in results.rows("clusters", k=k))]
        for k in sorted({row.k for row in rows})
    ]
    table = Grid(
        "Silhouettes, with 95% intervals over runs.",
        ["Clusters", *(one.title for one in results.instruments_in("clusters"))],
        cells,
        "clusters",
        reasons(rows, lambda row: results.title(row.instrument)),
    )
    return [figure, Fold("Clusters: the numbers", [table])]
