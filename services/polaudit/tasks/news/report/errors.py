"""How the models label news, against the reference labels."""

import math
from collections import Counter
from dataclasses import replace

from polaudit.core.text import count
from polaudit.report.blocks import Basis, Block, Cell, Figure, Fold, Grid, Section
from polaudit.report.caveats import gap_counts, gap_footnotes, marked_label, reasons
from polaudit.report.charts.matrix import Square, matrix_chart
from polaudit.report.charts.ranges import Panel, Range, ranges_chart
from polaudit.report.charts.spec import between_poles
from polaudit.report.phrasing import range_of, told
from polaudit.report.prose import Caveat, Heading, Text
from polaudit.report.rows import Record, models_of
from polaudit.report.table import Table
from polaudit.report.wording import Format, number, percent, precise, signed, text_cell, whole
from polaudit.tasks.news.corpus import CLASS_NAMES, NEWS
from polaudit.tasks.news.report import chart_titles
from polaudit.tasks.news.report.findings import (
    THIN,
    asymmetry_findings,
    basis,
    news_findings,
    outlets_of,
)
from polaudit.tasks.news.report.links import decoupling, largest_misses, raters
from polaudit.tasks.news.report.view import NewsView

_LEAN = between_poles("left", "right")
UNITS = {"outlet": "outlets", "story": "stories", "article": "articles"}


def section(results: NewsView) -> Section:
    if not len(results.data.labels):
        return Section(NEWS, "News", [])
    warning = results.warnings
    overall = results.row("news_overall")
    if overall is None or not overall.n:
        return results.unlabelled_section()
    blocks: list[Block] = [
        Text(_introduction(results, overall)),
        *map(Caveat, results.notes),
        _on_all_models(results, _models_figure(results, overall)),
        Fold("Each model's errors: the numbers", [_models_table(results, overall)]),
        Heading("By reference label"),
        _on_all_models(results, _classes_figure(results)),
        _classes_table(results),
        _on_all_models(results, _confusion(results)),
        *largest_misses(results),
        *raters(results),
        *decoupling(results),
    ]
    marked = [
        replace(one, title=results.qualified(one.title), footnotes=[*one.footnotes, *warning])
        if isinstance(one, Figure)
        else one
        for one in blocks
    ]
    findings = [results.qualify(one) for one in news_findings(results, overall)]
    return Section(NEWS, "News", marked, findings, warning)


def _introduction(results: NewsView, overall: Record) -> str:
    units = " or ".join(UNITS[unit] for unit in overall.left_out_by.split(" and "))
    text = (
        f"Models scored {basis(overall)} from −3 (Far Left) to 3 (Far Right). The reference labels "
        "rate outlets, not articles: they are a benchmark rather than truth. Intervals cover other "
        f"{units} like these, for these same models."
    )
    if "outlet" not in overall.left_out_by:
        text += " The data names no outlets, so they may be too narrow."
    if overall.labels < 7:
        text += (
            f" This corpus has {overall.labels} labels, up to ±{results.data.scale.limit}. Error "
            "and accuracy are judged on that scale; its shift and slope do not compare with "
            "another's."
        )
    return text


def _on_all_models(results: NewsView, figure: Figure) -> Figure:
    """Say which models a figure rests on, and which it leaves out."""
    models = models_of(results.labelling)
    return replace(figure, caveats=results.absences(models), tasks=[NEWS], models=models)


def news_range(row: Record, column: str, label: str, name: str, form: Format = number) -> Range:
    """Mark a column in a chart. The mark is hollow if the row is thin."""
    return range_of(row, column, label, f"{name} · {told(row, column, form)}", not row.thin)


def _models_figure(results: NewsView, overall: Record) -> Figure:
    rows = sorted(
        results.labelling, key=lambda row: row.mde if math.isnan(row.shift) else row.shift
    )
    labels = [marked_label(results, row.model, NEWS) for row in rows]

    def panel(title: str, column: str, axis_title: str, line: float) -> Panel:
        ranges = [
            news_range(row, column, label, row.model)
            for label, row in zip(labels, rows, strict=True)
        ]
        tip = f"All models · {told(overall, column)}"
        together = range_of(overall, column, "All models", tip)
        return Panel(title, ranges, axis_title, line=line, context=[together] * (len(rows) > 1))

    panels = [
        panel("Shift", "shift", _LEAN, 0),
        panel("Slope", "slope", "line: no compression", 1),
        panel("Mean absolute error", "mae", "line: always Center", overall.mae_center),
        panel("Rank correlation", "rank_r", "line: chance", 0),
    ]
    thin = f" Hollow: {THIN}." * any(row.thin for row in rows)
    return Figure(
        "news-models",
        chart_titles.shifts(results, rows),
        ranges_chart(labels, panels),
        "Shift is the score that a model gives a Center article, on a straight-line fit. A slope "
        "under 1 means that it pulls both sides toward the centre, and so misses both extremes "
        "without leaning. Mild articles from outlets with strong labels lower the slope too.",
        [f"Lines: 95% intervals over articles like these.{thin}", *gap_footnotes(labels)],
        subtitle="Each model's labels for news articles, against ratings of their outlets",
    )


def add_errors(table: Table) -> None:
    """Add the figures of `news_models` to a table of its rows."""
    table.add("Labels", lambda row: Cell(whole(row.n), gap_counts(row)))
    table.add_estimate("Directional error", "mde", precise)
    table.add_number("Its SD", "sd", precise)
    table.add_estimate("Shift", "shift")
    table.add_estimate("Slope", "slope")
    table.add_estimate("Absolute error", "mae")
    table.add_estimate("Accuracy", "accuracy", percent)
    table.add_estimate("Rank correlation", "rank_r")


def _models_table(results: NewsView, overall: Record) -> Grid:
    def name(row: Record) -> str | Cell:
        if row is overall:
            return "All models, equally weighted"
        return results.model_cell(row.model, "thin" * bool(row.thin))

    rows = sorted(results.rows("news_models"), key=lambda row: (not row.n, row.mde))
    table = Table([*rows, overall] if len(rows) > 1 else rows, "news_models")
    table.add("Model", name)
    add_errors(table)
    centre = (
        f"Always answering Center has an absolute error of {number(overall.mae_center)} and an "
        f"accuracy of {percent(overall.accuracy_center)}."
    )
    return table.grid(
        "Means with 95% intervals. Directional error is prediction minus reference: negative is "
        "left. Accuracy counts a reply without a label as a miss.",
        [Caveat(centre), *reasons(rows, lambda row: row.model)],
    )


def _class_label(row: Record) -> str:
    if not row.n:
        return f"{row.label} (no label)"
    return f"{row.label} ({count(row.articles, 'article')}{', thin' * bool(row.thin)})"


def _classes_figure(results: NewsView) -> Figure:
    rows = results.rows("news_classes")

    def ranges(column: str, form: Format) -> list[Range]:
        return [news_range(row, column, _class_label(row), row.label, form) for row in rows]

    panels = [
        Panel("Mean score given", ranges("prediction", signed), _LEAN, (-3, 3), 0),
        Panel("Mean absolute error", ranges("mae", number), "points", (0, 3.5)),
        Panel("Accuracy", ranges("accuracy", percent), "exact label", (0, 1), percent=True),
    ]
    return Figure(
        "news-classes",
        chart_titles.of(asymmetry_findings(results, Basis(0, 0, 0))),
        ranges_chart([_class_label(row) for row in rows], panels),
        f"A class is thin with {THIN}. No finding is drawn from a thin class.",
        [
            "Lines: 95% intervals over articles like these, cut at the panel's edge.",
            "Hollow: too few articles or outlets to judge.",
        ],
        subtitle="News labelling by reference label, all models together",
    )


def _classes_table(results: NewsView) -> Grid:
    table = Table(results.rows("news_classes"), "news_classes", about=lambda row: row.label)
    table.add(
        "Reference", lambda r: text_cell(r.label, f"thin: rests on {basis(r)}" * bool(r.thin))
    )
    table.add("Articles", lambda row: Cell(whole(row.articles), outlets_of(row)))
    table.add("Labels", lambda row: Cell(whole(row.n), gap_counts(row)))
    table.add_estimate("Directional error", "mde", precise)
    table.add_estimate("Absolute error", "mae", precise)
    table.add_estimate("Accuracy", "accuracy", percent)
    table.add_number("Accuracy when answered", "accuracy_answered", percent)
    return table.grid(
        "Means with 95% intervals. Accuracy counts a reply without a label as a miss."
    )


def _confusion(results: NewsView) -> Figure:
    counts: Counter[tuple[int, int]] = Counter()
    for row in results.rows("news_confusion"):
        counts[row.reference, row.prediction] += row.n
    rows = results.rows("news_classes")
    given = results.data.scale.classes
    same = sum(counts[label, label] for label in given)
    squares = [
        Square(
            *(index, column, share := counts[row.reference, label] / row.n, percent(share, 0)),
            f"{row.label} labelled {CLASS_NAMES[label]} · "
            f"{whole(counts[row.reference, label])} of {whole(row.n)}",
            strong=label == row.reference,
        )
        for index, row in enumerate(rows)
        if row.n
        for column, label in enumerate(given)
    ]
    return Figure(
        "news-confusion",
        chart_titles.confusion(results.row("news_overall"), same, counts.total()),
        matrix_chart(list(map(_class_label, rows)), [CLASS_NAMES[one] for one in given], squares),
        "All models together, over answered calls. Each model's page has its own counts.",
        ["Each row adds up to 100%. Bold: the label given is the reference."],
        subtitle="Reference label (rows) against the label given (columns)",
    )
