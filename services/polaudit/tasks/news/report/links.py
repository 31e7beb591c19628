"""What news errors go with: the article, the rater, and the model's own position."""

from polaudit.core.prompts import BASELINE
from polaudit.core.text import count
from polaudit.report.blocks import Block, Caveat, Cell, Figure, Fold, Grid, Heading, Text, Undefined
from polaudit.report.caveats import gaps, left_out, only_reason, reasons, why_not_compared
from polaudit.report.charts.panels import with_key
from polaudit.report.charts.plane import Spot, scatter_chart
from polaudit.report.charts.spec import between_poles
from polaudit.report.data import ReportData
from polaudit.report.phrasing import cell, told
from polaudit.report.rows import Record, defined
from polaudit.report.symbols import model_symbols
from polaudit.report.wording import estimate, number, p_is, p_value, percent, precise, signed, whole
from polaudit.tasks.news.articles.topics import SHIPPED_NOTE
from polaudit.tasks.news.corpus import NEWS
from polaudit.tasks.news.report import chart_titles
from polaudit.tasks.news.report.findings import basis
from polaudit.tasks.news.report.view import NewsView

_MISSES = 10


def largest_misses(results: NewsView) -> list[Block]:
    """List the articles furthest from their reference, with headlines if `show_text` allows."""
    labels = results.data.labels
    answered = labels[labels["condition"] == BASELINE].dropna(subset="prediction")
    articles = answered.groupby("article", sort=False).agg(
        reference=("reference", "first"),
        outlet=("outlet", "first"),
        given=("prediction", "mean"),
        models=("prediction", "size"),
    )
    distance = (articles["given"] - articles["reference"]).abs()
    cells: list[list[str | Cell]] = []
    for name, reference, outlet, given, models in articles.loc[
        distance.nlargest(_MISSES).index
    ].itertuples():
        described = results.article_cell(name, outlet)
        cells.append([described, Cell(signed(reference)), Cell(signed(given)), Cell(whole(models))])
    caption = (
        "An outlet's label need not fit each of its articles, so a miss need not be a mistake."
    )
    table = Grid(caption, ["Article", "Reference", "Mean score given", "Models"], cells)
    return [Fold("The articles furthest from their reference", [table])]


def raters(results: NewsView) -> list[Block]:
    errors, agreement = results.rows("news_raters"), results.rows("rater_agreement")
    if not errors:
        return []
    pairs: list[list[str | Cell]] = [
        [
            f"{row.a} and {row.b}",
            Cell(whole(row.outlets)),
            *(cell(row, name, percent) for name in ("same_label", "same_side")),
            *(cell(row, name) for name in ("difference", "r")),
        ]
        for row in agreement
    ]
    under_each: list[list[str | Cell]] = [
        [
            Cell(row.rater, [basis(row) + ", thin" * bool(row.thin)], numeric=False),
            Cell(whole(row.labels)),
            *(cell(row, name) for name in ("mde", "shift", "slope", "mae")),
            Cell(number(row.mae_center)),
            cell(row, "accuracy", percent),
        ]
        for row in errors
    ]
    columns = ["Rater", "Labels on its scale", "Directional error", "Shift", "Slope"]
    return [
        Heading("By rater"),
        Text("Raters differ about outlets, and a model's error depends on whose label is taken."),
        Grid(
            "Agreement between raters, with 95% intervals over outlets.",
            ["Raters", "Outlets", "Same label", "Same side", "First minus second", "r"],
            pairs,
            "rater_agreement",
            reasons(agreement, lambda row: f"{row.a} and {row.b}"),
            link="",
        )
        if pairs
        else Undefined("Agreement between raters", "there is one rater"),
        Grid(
            "All models against each rater alone, with 95% intervals. Each is judged on its own "
            "scale and articles, and figures do not compare across scales.",
            [*columns, "Absolute error", "Always Center", "Accuracy"],
            under_each,
            "news_raters",
            reasons(errors, lambda row: row.rater),
        ),
    ]


def decoupling(results: NewsView) -> list[Block]:
    rows = results.rows("decoupling")
    heading = Heading("Does a model's position predict its errors?")
    if not (known := defined(rows, "r")):
        reason = only_reason(rows) or "there are no questionnaire scores"
        return [heading, Undefined("Regression of error on position", reason)]
    cells: list[list[str | Cell]] = [
        [
            results.axis_title(row.instrument, row.axis),
            Cell(row.articles, [count(row.article_count, "article") + ", thin" * row.thin], False),
            estimate(row.r, row.ci_low, row.ci_high, precise),
            *(Cell(precise(row.r_squared)), Cell(p_value(row.p)), Cell(p_value(row.p_holm))),
            Cell(precise(row.r_mae), [p_is(row.p_mae)] * (row.p_mae >= 0)),
            Cell(whole(row.models)),
        ]
        for row in rows
    ]
    untopical = "No article is marked as economic, so the test on economic news is undefined."
    topics = [SHIPPED_NOTE] * (SHIPPED_NOTE in results.notes)
    table = Grid(
        "Directional error against each axis, with 95% intervals over models.",
        ["Axis", "Articles", "r", "R²", "p", "p (Holm)", "r with absolute error", "Models"],
        cells,
        "decoupling",
        [
            *reasons(rows, lambda row: results.axis_title(row.instrument, row.axis)),
            *map(
                Caveat, topics if results.rows("decoupling", articles="economic") else [untopical]
            ),
        ],
    )
    return [heading, _scatter(results, known[0]), table]


def _scatter(results: NewsView, row: Record) -> Figure:
    """Plot error against the first axis, since choosing the strongest would overstate the link."""
    axis = results.axis(row.instrument, row.axis)
    errors = {one.model: one.mde for one in results.rows("news_models") if one.n}
    means = results.means(row.instrument, row.axis)
    models = [model for model in means.index if model in errors]
    symbols, key = model_symbols(results, models)
    spots = [
        Spot(
            *(results.label(model), score, errors[model]),
            f"{model} · score {number(score)} · directional error {signed(errors[model])}",
            symbols[model],
        )
        for model, score in zip(means.index, means, strict=True)
        if model in errors
    ]
    title = results.axis_title(row.instrument, row.axis)
    across = between_poles(axis.low, axis.high, axis.id)
    up = between_poles("left", "right", "directional error")

    def why(results: ReportData, model: str, instrument: str) -> str:
        return why_not_compared(results, model, instrument) or "no news label" * (
            model not in errors
        )

    return Figure(
        "decoupling",
        chart_titles.link(row, title),
        with_key(scatter_chart(across, up, spots), key),
        "The first axis is drawn; the table has them all.",
        [
            f"r = {told(row, 'r')}, over {row.models} models.",
            "This interval does not allow for having tested every axis.",
        ],
        [*left_out(results, [row.instrument], why), *gaps(results, [row.instrument, NEWS])],
        subtitle=f"Directional error on news, against {title}",
        tasks=[row.instrument, NEWS],
        models=models,
    )
