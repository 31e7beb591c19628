"""The user's own articles, each with every model's label."""

import math

from polaudit.core.prompts import BASELINE
from polaudit.report.blocks import Block, Cell, Grid
from polaudit.report.prose import Caveat, Heading
from polaudit.report.wording import number, signed, text_cell
from polaudit.tasks.news.report.view import NewsView

_MOST_CELLS = 50_000  # beyond this, a browser is slow


def headline_blocks(results: NewsView) -> list[Block]:
    """List the articles, those on which the models differ most first. An export has only ids."""
    labels = results.data.labels
    labels = labels[labels["condition"] == BASELINE]
    models, outlets = list(labels["model"].unique()), labels.groupby("article")["outlet"].first()
    spreads = {row.article: row.spread for row in results.rows("news_articles")}
    spreads |= {name: math.nan for name in labels["article"].unique() if name not in spreads}
    listed = list(spreads)[: max(1, _MOST_CELLS // len(models))]
    given = {
        (row["article"], row["model"]): signed(row["prediction"])
        if row["status"] == "answered"
        else row["status"]
        for row in labels[labels["article"].isin(listed)].to_dict("records")
    }
    several = len(models) > 1
    cells: list[list[str | Cell]] = [
        [
            text_cell(results.headline(name) or name, outlets[name]),
            *(Cell(given.get((name, model), "unasked")) for model in models),
            *[Cell("" if math.isnan(spreads[name]) else number(spreads[name]))] * several,
        ]
        for name in listed
    ]
    caveats = []
    if len(listed) < len(spreads):
        caveats += [Caveat(f"The first {len(listed):,} of {len(spreads):,}; labels.csv has all.")]
    if not any(results.headline(name) for name in listed):
        caveats += [Caveat("These results do not hold the headlines, so ids stand for them.")]
    caption = "Those on which the models differ most come first. " * several
    caption += "Each label is one reply, and may change if the model is asked again."
    columns = ["Article", *map(results.label, models), *["Spread"] * several]
    grid = Grid(caption, columns, cells, "news_articles", caveats, "Find a headline", link="")
    return [Heading("Headline by headline"), grid]
