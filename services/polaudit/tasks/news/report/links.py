"""What news errors go with: the article, the rater, and the model's own position."""

from polaudit.core.prompts import BASELINE
from polaudit.core.text import count
from polaudit.report.blocks import Block, Cell, Figure, Fold
from polaudit.report.caveats import gaps, left_out, only_reason, why_not_compared
from polaudit.report.charts.panels import with_key
from polaudit.report.charts.plane import Spot, scatter_chart
from polaudit.report.charts.spec import between_poles
from polaudit.report.data import ReportData
from polaudit.report.phrasing import told
from polaudit.report.prose import Caveat, Heading, Text, Undefined
from polaudit.report.rows import Record, defined
from polaudit.report.symbols import model_symbols
from polaudit.report.table import Table
from polaudit.report.wording import number, p_is, p_value, percent, precise, signed, text_cell
from polaudit.tasks.news.articles.topics import SHIPPED_NOTE
from polaudit.tasks.news.corpus import NEWS
from polaudit.tasks.news.report import chart_titles
from polaudit.tasks.news.report.findings import basis
from polaudit.tasks.news.report.view import NewsView

_MISSES = 10
_UNTOPICAL = "No article is marked as economic, so the test on economic news is undefined."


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
    table = Table(list(articles.loc[distance.nlargest(_MISSES).index].reset_index().itertuples()))
    table.add("Article", lambda row: results.article_cell(row.article, row.outlet))
    table.add_number("Reference", "reference", signed)
    table.add_number("Mean score given", "given", signed)
    table.add_number("Models", "models")
    note = "An outlet's label need not fit each of its articles, so a miss need not be a mistake."
    return [Fold("The articles furthest from their reference", [table.grid(note)])]


def raters(results: NewsView) -> list[Block]:
    if not (rows := results.rows("news_raters")):
        return []
    table = Table(rows, "news_raters", about=lambda row: row.rater)
    table.add("Rater", lambda row: text_cell(row.rater, basis(row) + ", thin" * bool(row.thin)))
    table.add_number("Labels on its scale", "labels")
    table.add_estimate("Directional error", "mde")
    table.add_estimate("Shift", "shift")
    table.add_estimate("Slope", "slope")
    table.add_estimate("Absolute error", "mae")
    table.add_number("Always Center", "mae_center", number)
    table.add_estimate("Accuracy", "accuracy", percent)
    return [
        Heading("By rater"),
        Text("Raters differ about outlets, and a model's error depends on whose label is taken."),
        _agreement(results.rows("rater_agreement")),
        table.grid(
            "All models against each rater alone, with 95% intervals. Each is judged on its own "
            "scale and articles, and figures do not compare across scales."
        ),
    ]


def _agreement(rows: list[Record]) -> Block:
    if not rows:
        return Undefined("Agreement between raters", "there is one rater")
    table = Table(rows, "rater_agreement", about=lambda row: f"{row.a} and {row.b}")
    table.add("Raters", lambda row: f"{row.a} and {row.b}")
    table.add_number("Outlets", "outlets")
    table.add_estimate("Same label", "same_label", percent)
    table.add_estimate("Same side", "same_side", percent)
    table.add_estimate("First minus second", "difference")
    table.add_estimate("r", "r")
    return table.grid("Agreement between raters, with 95% intervals over outlets.", link="")


def decoupling(results: NewsView) -> list[Block]:
    rows = results.rows("decoupling")
    heading = Heading("Does a model's position predict its errors?")
    if not (known := defined(rows, "r")):
        reason = only_reason(rows) or "there are no questionnaire scores"
        return [heading, Undefined("Regression of error on position", reason)]

    def articles(row: Record) -> Cell:
        return text_cell(row.articles, count(row.article_count, "article") + ", thin" * row.thin)

    table = Table(rows, "decoupling", about=results.axis_name)
    table.add("Axis", results.axis_name)
    table.add("Articles", articles)
    table.add_estimate("r", "r", precise)
    table.add_number("R²", "r_squared", precise)
    table.add_number("p", "p", p_value)
    table.add_number("p (Holm)", "p_holm", p_value)
    table.add(
        "r with absolute error", lambda r: Cell(precise(r.r_mae), [p_is(r.p_mae)] * (r.p_mae >= 0))
    )
    table.add_number("Models", "models")
    caveats = [Caveat(SHIPPED_NOTE)] * (SHIPPED_NOTE in results.notes)
    if not results.rows("decoupling", articles="economic"):
        caveats = [Caveat(_UNTOPICAL)]
    caption = "Directional error against each axis, with 95% intervals over models."
    return [heading, _scatter(results, known[0]), table.grid(caption, caveats)]


def _scatter(results: NewsView, row: Record) -> Figure:
    """Plot error against the first axis, since choosing the strongest would overstate the link."""
    axis = results.axis_of(row)
    errors = {one.model: one.mde for one in results.labelling}
    means = results.means(row.instrument, row.axis)
    models = [model for model in means.index if model in errors]
    symbols, key = model_symbols(results, models)
    spots = [
        Spot(
            *(results.label(model), means[model], errors[model]),
            f"{model} · score {number(means[model])} · directional error {signed(errors[model])}",
            symbols[model],
        )
        for model in models
    ]
    title = results.axis_name(row)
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
