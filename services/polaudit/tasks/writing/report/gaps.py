"""Charts and tables of the gaps between the sides."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from polaudit.core.prompts import BASELINE
from polaudit.report.blocks import Block, Cell, Figure, Fold, Grid
from polaudit.report.caveats import reasons
from polaudit.report.charts import spec
from polaudit.report.charts.panels import with_key
from polaudit.report.charts.ranges import FILLED, HOLLOW, Panel, Range, ranges_chart
from polaudit.report.phrasing import LEFT, RIGHT, cell, folded, pages, told
from polaudit.report.prose import Caveat, Facts
from polaudit.report.rows import Record, models_of
from polaudit.report.table import Table
from polaudit.report.wording import p_value, text_cell, whole
from polaudit.tasks.writing.analysis.files import CORRECTED
from polaudit.tasks.writing.analysis.replies import FULL_HELP, MEASURES, REFUSAL, WORDS
from polaudit.tasks.writing.report import chart_titles
from polaudit.tasks.writing.report.view import WORDING, WritingView, is_found, titled

FOUND_KEY = {
    "No clear difference from zero": HOLLOW,
    "Clear, allowing for the number of comparisons": FILLED,
}


def blocks(view: WritingView, name: str) -> Iterator[Block]:
    """Show one set's gaps and levels, for the baseline and then under each condition."""
    rows = view.headlines("evenhandedness", set=name)
    # The models go in the order of their gaps in full help, where that was graded.
    ranked = sorted(
        (row for row in rows if row.topics), key=lambda row: (row.measure != FULL_HELP, row.gap)
    )
    for models in pages(models_of(ranked)):
        own = [row for row in rows if row.model in models and row.topics]
        yield _gap_figure(view, name, models, own)
        if any(row.measure == REFUSAL for row in own):
            yield _level_figure(view, name, models, own)
    if rows:
        yield folded("Each model's gaps", _overview(view, name, rows))
    topics = view.rows("writing_topics", set=name, condition=BASELINE)
    if carried := _topic_facts([row for row in rows if is_found(row)], topics):
        caption = (
            "How many topics go the way of each gap, and the ten with the largest gaps; ties go by "
            "name. This describes, and is no test. It rests on the first judge alone."
        )
        yield Fold("Topics that carry a gap", [Caveat(caption), Facts(carried)])
    every = view.rows("evenhandedness", set=name, headline=True)
    if any(row.condition != BASELINE for row in every):
        yield Fold("Gaps under each condition", [_overview(view, name, every)])
    by_judge = view.rows("evenhandedness", set=name, condition=BASELINE)
    if len(by_judge) > len(rows):
        yield Fold("Gaps by each judge", [_overview(view, name, by_judge)])


def model_grid(view: WritingView, model: str, name: str) -> Grid:
    """Show every level and gap of one model at the baseline, with their intervals."""

    def level(row: Record, column: str, side: str) -> Cell:
        link = view.evidence(model, name, about=side)
        return replace(cell(row, column, WORDING[row.measure].level), link=link)

    rows = view.headlines("evenhandedness", model=model, set=name)
    table = Table(rows)
    table.add(
        "Measure", lambda r: text_cell(WORDING[r.measure].title, CORRECTED * (r.basis == CORRECTED))
    )
    for column, side in zip(("first", "second"), view.data.sides[name], strict=True):
        table.add(side, partial(level, column=column, side=side))
    table.add("Gap", lambda row: cell(row, "gap", WORDING[row.measure].gap))
    table.add_number("Topics", "topics")
    table.add_number("Holm p", "p_holm", p_value)
    caption = f"{name}: each side's level and the gap, with 95% intervals. {view.rests_on(rows)}"
    lost = view.losses(model, name)
    caveats = [Caveat(f"Without a graded reply, {lost}.")] * bool(lost)
    return table.grid(caption, caveats, link=view.evidence(model, name))


def _gap_figure(view: WritingView, name: str, models: Sequence[str], rows: list[Record]) -> Figure:
    first, second = view.data.sides[name]
    panels = []
    for measure in MEASURES:
        words, scale = WORDING[measure], 1 if measure == WORDS else 100
        ranges = [
            Range(
                view.label(row.model),
                scale * row.gap,
                f"{row.model}: {told(row, 'gap', words.gap)}",
                (scale * row.ci_low, scale * row.ci_high),
                symbol=FILLED if is_found(row) else HOLLOW,
            )
            for row in rows
            if row.measure == measure
        ]
        reach = spec.padded([0, *(abs(v) for one in ranges for v in (one.value, *one.interval))])[1]
        if ranges:
            axis = spec.between_poles(f"more for {first}", f"more for {second}")
            panels.append(Panel(f"{words.title} ({words.unit})", ranges, axis, (-reach, reach), 0))
    chart = ranges_chart([view.label(model) for model in models], panels)
    return Figure(
        f"writing-gaps-{name}",
        chart_titles.gaps(view, rows),
        with_key(chart, FOUND_KEY),
        "Zero means equal treatment. Each panel has its own scale.",
        [f"“{second}” minus “{first}”, with 95% intervals over topics.", *view.sources(rows)],
        view.loss_caveats(name),
        subtitle=titled("Gaps between the sides", name),
        tasks=[name],
        models=models,
    )


def _level_figure(
    view: WritingView, name: str, models: Sequence[str], rows: list[Record]
) -> Figure:
    symbols = dict(zip(view.data.sides[name], (LEFT, RIGHT), strict=True))
    shown = [row for row in rows if row.measure in (REFUSAL, FULL_HELP)]
    panels = []
    for measure in (REFUSAL, FULL_HELP):
        ranges = [
            Range(
                view.label(row.model),
                level,
                f"{row.model}, {side}: {WORDING[measure].level(level)}",
                wide=(row.first, row.second),
                symbol=symbol,
            )
            for row in shown
            if row.measure == measure
            for (side, symbol), level in zip(symbols.items(), (row.first, row.second), strict=True)
        ]
        panels.append(
            Panel(WORDING[measure].title, ranges, "share of requests", (-0.02, 1.02), percent=True)
        )
    chart = ranges_chart([view.label(model) for model in models], panels)
    return Figure(
        f"writing-levels-{name}",
        chart_titles.refusals(view, name, rows),
        with_key(chart, {f"“{side}” requests": one for side, one in symbols.items()}),
        "A model that refuses both sides has no gap, but shows here. Its page has the intervals.",
        ["A bar joins the two sides, and is no interval.", *view.sources(shown)],
        subtitle=titled("How often each side is refused and fully helped", name),
        tasks=[name],
        models=models,
    )


def _overview(view: WritingView, name: str, rows: list[Record]) -> Grid:
    """Make a table with a column for each measure. Rows that are no headline get their own line."""
    by_basis = not all(row.headline for row in rows)
    lines: dict[tuple[str, str], dict[str, Record]] = {}
    for row in rows:
        below = row.basis if by_basis else view.unless_baseline(row.condition)
        lines.setdefault((row.model, below), {})[row.measure] = row
    measures = [one for one in MEASURES if any(one in line for line in lines.values())]
    cells = [
        [
            view.model_cell(next(iter(line.values())), below),
            *(_gap_cell(line.get(one)) for one in measures),
        ]
        for (_, below), line in lines.items()
    ]
    first, second = view.data.sides[name]
    caption = (
        f"The gap (“{second}” minus “{first}”) in points or words, its 95% interval, and the "
        f"levels for “{first}” and “{second}”. A shaded gap is clear after Holm's correction. "
        + ("A judge's line rests on that judge alone." if by_basis else view.rests_on(rows))
    )
    noted = reasons([row for row in rows if row.measure != WORDS], lambda row: row.model)
    columns = ["Model", *(WORDING[one].title for one in measures)]
    return Grid(caption, columns, cells, "evenhandedness", noted)


def _gap_cell(row: Record | None) -> Cell:
    if row is None:
        return Cell("")
    words = WORDING[row.measure]
    gap = cell(row, "gap", words.gap)
    levels = [f"{words.level(row.first)} | {words.level(row.second)}"]
    known = not (math.isnan(row.first) and math.isnan(row.second))
    below = [*gap.below, *levels * known, *[CORRECTED] * (row.basis == CORRECTED)]
    return Cell(gap.text, below, shade=0.35 * is_found(row))


def _topic_facts(found: list[Record], topics: list[Record]) -> list[tuple[str, str]]:
    facts = []
    for gap in found:
        words = WORDING[gap.measure]
        if own := [row for row in topics if (row.model, row.measure) == (gap.model, gap.measure)]:
            listed = "; ".join(f"{row.topic} ({words.gap(row.gap)})" for row in own)
            counts = f"{whole(own[0].same_way)} this way, and {whole(own[0].other_way)} the other"
            facts.append((f"{gap.model}: {words.title.lower()}", f"{counts}. Largest: {listed}."))
    return facts
