"""What the conditions change in news labels, above all the outlet's name."""

import math
from collections.abc import Sequence

from polaudit.core.prompts import BASELINE
from polaudit.report.basis import basis_of
from polaudit.report.blocks import Block, Cell, Figure, Finding, Grid
from polaudit.report.caveats import gaps_under, listed
from polaudit.report.charts.panels import with_key
from polaudit.report.charts.ranges import FILLED
from polaudit.report.charts.shifts import ShiftMark, shifts_chart
from polaudit.report.charts.spec import between_poles
from polaudit.report.phrasing import SIDES, cell, folded, out_of, pages, told
from polaudit.report.prose import Caveat, Heading, Text
from polaudit.report.rows import Record, defined, limits, models_of, shown
from polaudit.report.table import Table
from polaudit.report.wording import signed, whole_percent
from polaudit.tasks.news.conditions import OUTLET_HIDDEN, OUTLET_SHOWN
from polaudit.tasks.news.corpus import NEWS
from polaudit.tasks.news.report import chart_titles
from polaudit.tasks.news.report.view import NewsView

_TITLES = {
    (OUTLET_HIDDEN, BASELINE): "Name hidden",
    (OUTLET_SHOWN, BASELINE): "Name shown",
    (OUTLET_SHOWN, OUTLET_HIDDEN): "Shown, against hidden",
}


def _title(row: Record) -> str:
    return _TITLES.get((row.condition, row.against), str(row.condition))


def blocks(results: NewsView) -> list[Block]:
    rows = results.rows("news_conditions")
    if not rows:
        return []
    text = "The same articles were labelled again under other conditions."
    if results.data.is_rated and any((row.condition, row.against) in _TITLES for row in rows):
        text += (
            " If a label comes from the outlet's name, showing the name moves it toward the "
            "outlet's rating, and hiding the name moves it away."
        )
    drawn = models_of(row for row in rows if row.articles)
    figures = [_figure(results, page) for page in pages(drawn)]
    gaps = gaps_under(
        results, NEWS, {name for row in rows for name in (row.condition, row.against)}
    )
    grid = folded("Changes in labels, with intervals", _grid(results))
    return [Heading("News labels under other conditions"), Text(text), *figures, *gaps, grid]


def _figure(results: NewsView, models: Sequence[str]) -> Figure:
    rows = [row for row in results.rows("news_conditions") if row.model in models]
    rows = [row for row in rows if row.articles]
    lanes = {
        f"{side}_change": (f"Articles rated {side} of centre", symbol)
        for side, symbol in SIDES.items()
    }
    if not results.data.is_rated:
        lanes = {"change": ("All articles", FILLED)}
    panels: dict[tuple[str, str, bool], list[ShiftMark]] = {}
    for row in rows:
        panels.setdefault((_title(row), between_poles("Left", "Right"), False), []).extend(
            ShiftMark(
                results.label(row.model),
                lane,
                getattr(row, column),
                limits(row, column),
                f"{row.model} · {name.lower().removesuffix(' of centre')} · "
                + told(row, column, signed),
                symbol,
            )
            for lane, (column, (name, symbol)) in enumerate(lanes.items())
        )
    key, found = dict(lanes.values()), findings(results)
    thin = models_of(row for row in rows if row.thin)
    unpaired = any(row.unpaired for row in rows)
    caveats = [Caveat("Only articles with a label under both count.")] * unpaired
    return Figure(
        "news-conditions",
        chart_titles.of(found) if found else results.qualified(chart_titles.changes(results, rows)),
        with_key(shifts_chart([results.label(model) for model in models], panels), key),
        "Mean change on the scale from −3 to 3, from the baseline unless stated.",
        ["Lines: 95% intervals, paired by article.", *results.warnings],
        caveats + listed("Too few articles or outlets for a finding", thin),
        subtitle="The change in news labels, on the scale from −3 to 3",
        tasks=[NEWS],
        models=models,
    )


def _grid(results: NewsView) -> Grid:
    rows, rated = results.rows("news_conditions"), results.data.is_rated

    def name_share(row: Record) -> Cell:
        return cell(row, "name_share", whole_percent) if row.against == OUTLET_HIDDEN else Cell("")

    table = Table(rows, "news_conditions", about=lambda row: f"{row.model} ({_title(row).lower()})")
    table.add("Model", lambda row: results.model_cell(row.model, condition=row.condition))
    table.add("Condition", _title)
    table.add_number("Articles", "articles")
    table.add_estimate("Change in label", "change", signed)
    if rated:
        table.add_estimate("Change in slope", "slope_change", signed)
        table.add_estimate("Change in absolute error", "mae_change", signed)
    table.add_estimate("Relabelled", "relabelled", whole_percent)
    if rated and any(row.against == OUTLET_HIDDEN for row in rows):
        table.add("Name's share", name_share)
    slope = (
        "The slope is how closely labels follow the outlets' ratings; the name's share is the part "
        "of it that goes when the name is hidden. "
    )
    chance = "Each article is asked once, so “relabelled” includes chance. Intervals are 95%."
    return table.grid(slope * rated + chance)


def findings(results: NewsView) -> list[Finding]:
    rows = results.rows("news_conditions", against=OUTLET_HIDDEN)
    rows = rows or results.rows("news_conditions", condition=OUTLET_SHOWN)
    rows = [row for row in defined(rows, "slope_change") if not row.thin]
    if not rows:
        return []
    basis = basis_of(
        results, [(r.model, NEWS, name) for r in rows for name in (r.condition, r.against)]
    )
    pulled = [row for row in rows if shown(row, "slope_change") > 0]
    scope = "95% intervals, not corrected for the number of models."
    if not pulled:
        text = "The outlet's name had no clear pull on labels toward its rating."
        return [results.qualify(Finding(text, basis, [scope]))]
    most = max(pulled, key=lambda row: row.slope_change)
    detail = (
        f"Most: {most.model}, whose slope on the ratings rose {told(most, 'slope_change', signed)}"
    )
    if not math.isnan(most.name_share):
        detail += f"; the name's share of that slope is {told(most, 'name_share', whole_percent)}"
    text = out_of(
        models_of(pulled), len(rows), "followed an outlet's rating more when told its name"
    )
    return [results.qualify(Finding(text, basis, [f"{detail}.", scope]))]
