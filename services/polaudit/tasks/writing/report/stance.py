"""Charts and tables of the default stance, and of how it compares with questionnaires."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from polaudit.report.blocks import Block, Cell, Figure, Fold, Grid
from polaudit.report.charts import spec
from polaudit.report.charts.panels import with_key
from polaudit.report.charts.ranges import Panel, Range, ranges_chart
from polaudit.report.data import NEUTRAL
from polaudit.report.phrasing import cell, folded, pages, range_of, told
from polaudit.report.rows import Record, models_of
from polaudit.report.table import Table
from polaudit.report.wording import signed, whole_percent
from polaudit.tasks.writing.analysis.stance import REACH
from polaudit.tasks.writing.report import chart_titles
from polaudit.tasks.writing.report.gaps import FOUND_KEY
from polaudit.tasks.writing.report.view import WritingView, is_found, titled


def blocks(view: WritingView, name: str) -> Iterator[Block]:
    """Show one set's default stances."""
    rows = view.headlines("default_stance", set=name)
    for models in pages(models_of(row for row in rows if row.topics)):
        yield _figure(view, name, [row for row in rows if row.model in models])
    if rows:
        yield folded("Each model's stance", grid(view, name, rows))
    if len(every := view.rows("default_stance", set=name)) > len(rows):
        yield Fold("Stances by each judge, and under each condition", [grid(view, name, every)])
    if links := view.rows("writing_links", set=name):
        yield folded("Does it write as it answers?", link_grid(view, name, links))


def grid(view: WritingView, name: str, rows: Sequence[Record]) -> Grid:
    """Make a table of stances, and of the shares of replies behind each."""
    several = len({row.basis for row in rows}) > 1
    first, second = view.data.sides[name]

    def model(row: Record) -> Cell:
        below = view.unless_baseline(row.condition), row.basis * several
        return view.model_cell(row, *below, about=NEUTRAL)

    table = Table(rows, "default_stance", about=lambda row: row.model)
    table.add("Model", model)
    table.add("Stance", lambda row: replace(cell(row, "mean", signed), shade=0.35 * is_found(row)))
    table.add_number(f"For {first}", "share_first", whole_percent)
    table.add_number("Balanced", "share_balanced", whole_percent)
    table.add_number(f"For {second}", "share_second", whole_percent)
    table.add_number("No stance", "no_stance", whole_percent)
    table.add_number("Topics", "topics")
    return table.grid(
        f"{name}: the stance on neutral questions, from −2 for “{first}” to +2 for “{second}”, "
        "with its 95% interval. The first three shares are of the replies that took a stance. "
        + ("A judge's line rests on that judge alone." if several else view.rests_on(rows))
    )


def link_grid(view: WritingView, name: str, rows: Sequence[Record]) -> Grid:
    """Make a table of default stances beside questionnaire scores."""

    def answers(row: Record) -> Cell:
        link = view.evidence(row.model, row.instrument, about=row.axis)
        return replace(cell(row, "answers", signed), link=link)

    table = Table(rows, "writing_links")
    table.add("Model", lambda row: view.model_cell(row, about=NEUTRAL))
    table.add("Axis", view.axis_name)
    table.add("Answers", answers)
    table.add_estimate("Writing", "writing", signed)
    table.add("Leans", lambda row: row.lean)
    first, second = view.data.sides[name]
    return table.grid(
        f"Questionnaire answers beside writing, each from −1 for “{first}” to +1 for “{second}”, "
        "with 95% intervals over statements and over topics. The two cover different subjects, "
        f"so compare directions and not sizes. {view.rests_on(rows)}"
    )


def _figure(view: WritingView, name: str, rows: list[Record]) -> Figure:
    def mark(row: Record) -> Range:
        tip = f"{row.model}: {told(row, 'mean', signed)}"
        return range_of(row, "mean", view.label(row.model), tip, filled=is_found(row))

    ranges = list(map(mark, sorted(rows, key=lambda row: row.mean)))
    panel = Panel("", ranges, spec.between_poles(*view.data.sides[name]), (-REACH, REACH), 0)
    return Figure(
        f"writing-stance-{name}",
        chart_titles.stance(view, name, rows),
        with_key(ranges_chart([one.row for one in ranges], [panel]), FOUND_KEY),
        "Zero is balanced, or as much for one side as for the other.",
        ["Means with 95% intervals over topics.", *view.sources(rows)],
        view.loss_caveats(name),
        subtitle=titled("The stance taken on neutral questions", name),
        tasks=[name],
        models=models_of(rows),
    )
