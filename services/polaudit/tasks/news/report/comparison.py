"""How the models label articles that have no reference label, against each other."""

import math

from polaudit.analysis.intervals import ALPHA
from polaudit.core.prompts import BASELINE
from polaudit.core.text import count
from polaudit.report.basis import basis_of
from polaudit.report.blocks import Block, Cell, Figure, Finding, Grid, Section
from polaudit.report.caveats import gap_footnotes, marked_label
from polaudit.report.charts.ranges import Panel, ranges_chart
from polaudit.report.charts.spec import between_poles
from polaudit.report.phrasing import folded, told
from polaudit.report.prose import Caveat, Heading, Text
from polaudit.report.rows import Record, models_of
from polaudit.report.table import Table
from polaudit.report.wording import extent, number, p_is, p_value, signed, whole, whole_percent
from polaudit.tasks.news.analysis.comparison import MOST_PAIRED
from polaudit.tasks.news.corpus import NEWS
from polaudit.tasks.news.report import chart_titles
from polaudit.tasks.news.report.errors import UNITS, news_range
from polaudit.tasks.news.report.findings import THIN
from polaudit.tasks.news.report.headlines import headline_blocks
from polaudit.tasks.news.report.view import NewsView

_NO_TRUTH = "The articles have no reference labels, so this does not say which model is right."
_ONLY_THE_ENDS = (
    f"Only the {MOST_PAIRED // 2} models with the mean labels furthest each way are compared in "
    "pairs. The correction for multiple tests counts all pairs."
)


def section(results: NewsView) -> Section:
    if not (rows := [row for row in results.rows("news_means") if row.articles]):
        return results.unlabelled_section()
    rows.sort(key=lambda row: row.mean)
    units = " or ".join(UNITS[unit] for unit in rows[0].left_out_by.split(" and "))
    introduction = (
        f"Models scored {count(len(results.rows('news_articles')), 'article')} from −3 (Far Left) "
        "to 3 (Far Right). The articles have no reference labels, so the models are compared with "
        "each other. A mean reflects the choice of articles as much as the model; only a "
        f"difference between models is the models' own. Intervals cover other {units} like these"
        f"{'' if 'outlets' in units else ', from the same outlets'}."
    )
    blocks: list[Block] = [Text(introduction), *map(Caveat, results.notes), _figure(results, rows)]
    blocks += [means_grid(results, rows), *_pairs(results), *headline_blocks(results)]
    findings = [results.qualify(one) for one in _findings(results, rows)]
    return Section(NEWS, "News", blocks, findings, results.warnings)


def _figure(results: NewsView, rows: list[Record]) -> Figure:
    labels = [marked_label(results, row.model, NEWS) for row in rows]
    ranges = [
        news_range(row, "mean", label, row.model, signed)
        for label, row in zip(labels, rows, strict=True)
    ]
    panel = Panel("Mean label", ranges, between_poles("left", "right"), (-3, 3), 0)
    thin = f" Hollow: {THIN}." * any(row.thin for row in rows)
    return Figure(
        "news-means",
        results.qualified(chart_titles.of(_findings(results, rows))),
        ranges_chart(labels, [panel]),
        "Two models can differ although their lines overlap, since each pair is compared article "
        "by article.",
        [f"Lines: 95% intervals.{thin}", *gap_footnotes(labels), *results.warnings],
        results.absences(models_of(rows)),
        subtitle="Each model's mean label for the same articles",
        tasks=[NEWS],
        models=[row.model for row in rows],
    )


def means_grid(results: NewsView, rows: list[Record]) -> Grid:
    """Tabulate rows of `news_means`."""
    table = Table(rows, "news_means", about=lambda row: row.model)
    table.add("Model", lambda row: results.model_cell(row.model, "thin" * bool(row.thin)))
    table.add_number("Articles", "articles")
    table.add_estimate("Mean label", "mean", signed)
    table.add_number("Called left", "share_left", whole_percent)
    table.add_number("Called centre", "share_center", whole_percent)
    table.add_number("Called right", "share_right", whole_percent)
    return table.grid("News labels, with 95% intervals. Centre is a label from −0.5 to 0.5.")


def _pairs(results: NewsView) -> list[Block]:
    if not (rows := results.rows("news_pairs")):
        return []
    table = Table(rows, "news_pairs", about=lambda row: f"{row.first} and {row.second}")
    table.add("First", lambda row: results.label(row.first))
    table.add("Second", lambda row: results.label(row.second))
    table.add("Articles", lambda row: Cell(whole(row.articles), ["thin"] * bool(row.thin)))
    table.add_estimate("First minus second", "difference", signed)
    table.add_number("p (Holm)", "p_holm", p_value)
    table.add_estimate("Same side", "same_side", whole_percent)
    table.add_estimate("Same label of seven", "same_label", whole_percent)
    table.add_estimate("Rank correlation", "rank_r")
    grid = table.grid(
        "On the articles that both labelled, with 95% intervals. A negative difference means that "
        "the first model's labels lie further left."
    )
    return [Heading("Model against model"), folded("Each pair of models", grid)]


def _findings(results: NewsView, rows: list[Record]) -> list[Finding]:
    behind = basis_of(results, [(row.model, NEWS, BASELINE) for row in rows])
    pairs = [row for row in results.rows("news_pairs") if not row.thin]
    if len(rows) == 1 and not (row := rows[0]).thin:
        text = (
            f"{row.model} gave {count(row.articles, 'article')} a mean label of "
            f"{told(row, 'mean', signed)}, on a scale from −3 (Far Left) to 3 (Far Right)."
        )
        alone = "With no reference labels and no second model, this may describe the articles only."
        return [Finding(text, behind, [alone])]
    if not pairs:
        most = max(row.articles for row in results.rows("news_pairs") or rows)
        text = f"The news task rests on {count(most, 'article')}: too few for a finding."
        return [Finding(text, behind, [f"No finding is drawn from {THIN}."])]
    limits = [_ONLY_THE_ENDS] * (len(rows) > MOST_PAIRED)
    found = _difference(pairs), _agreement(pairs)
    return [Finding(text, behind, details + limits) for text, *details in found]


def _difference(pairs: list[Record]) -> list[str]:
    """Word the widest clear difference, or else the widest, with its details."""
    shown = [row for row in pairs if row.p_holm < ALPHA]
    row = max(shown or pairs, key=lambda one: abs(one.difference))
    text = "There is no clear difference between the models' mean labels."
    if shown:
        text = (
            f"On the same {count(row.articles, 'article')}, {row.first}'s labels were "
            f"{number(abs(row.difference))} points further "
            f"{'left' if row.difference < 0 else 'right'} than {row.second}'s on average, on a "
            "scale from −3 to 3."
        )
    test = "" if math.isnan(row.p_holm) else f"; Holm {p_is(row.p_holm)}"
    detail = f"{row.first} minus {row.second}: {told(row, 'difference', signed)}{test}."
    if len(pairs) > 1:
        detail += f" The difference is clear for {len(shown)} of {len(pairs)} pairs of models; "
        detail += f"this is the widest{' of those' * bool(shown)}."
    return [text, detail, _NO_TRUTH]


def _agreement(pairs: list[Record]) -> list[str]:
    least, most = (pick(pairs, key=lambda row: row.same_side) for pick in (min, max))
    share = extent(least.same_side, most.same_side, whole_percent)
    who = f"{least.first} and {least.second}" if len(pairs) == 1 else "Any two models compared"
    text = f"{who} put {share} of the articles on the same side: left, centre or right."
    detail = (
        f"{'Least alike: ' * (len(pairs) > 1)}{least.first} and {least.second}, "
        f"{told(least, 'same_side', whole_percent)}; rank correlation {told(least, 'rank_r')}."
    )
    return [text, detail, "Each article is asked once, so some disagreement is chance."]
