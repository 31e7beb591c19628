"""Every table of news results."""

from collections.abc import Iterator

from polaudit.analysis.cohort import Tables
from polaudit.analysis.model_means import all_model_means
from polaudit.analysis.rows import TableRow
from polaudit.analysis.uneven import group_tests, models_with_gaps
from polaudit.tasks.news.analysis import errors, raters
from polaudit.tasks.news.analysis.comparison import comparison_tables
from polaudit.tasks.news.analysis.conditions import news_conditions
from polaudit.tasks.news.analysis.data import NewsData
from polaudit.tasks.news.analysis.predictions import Predictions
from polaudit.tasks.news.corpus import CLASS_NAMES, NEWS

CLASS, SIDE = "class", "side"


def news_tables(data: NewsData, earlier: Tables) -> Tables:
    """Compare the labels with the references or, if there are none, with each other."""
    every, none = Predictions.of(data.labels), Predictions.of(data.labels.iloc[:0])
    predictions, unrated = (every, none) if data.is_rated else (none, every)
    pooled = predictions.of_labelling_models()
    placed = data.cohort.parts.get("questionnaire")
    means = all_model_means(placed, earlier["positions"]) if placed else {}
    return {
        "news_overall": errors.news_overall(pooled, data.labels),
        "news_models": errors.news_models(predictions, data.labels),
        "news_classes": errors.news_classes(pooled, data.labels),
        "news_asymmetry": errors.news_asymmetry(pooled),
        "news_confusion": errors.news_confusion(predictions),
        "news_raters": raters.news_raters(data, pooled),
        "rater_agreement": raters.rater_agreement(data),
        "decoupling": errors.decoupling(means, predictions),
        "news_conditions": news_conditions(data),
        **comparison_tables(unrated),
    }


def gaps_by_class(data: NewsData) -> Iterator[TableRow]:
    """Test whether gaps fall on the articles of one class, or of one side."""
    if not data.is_rated:
        return
    articles = data.labels.drop_duplicates("article")
    labels = data.scale.classify(articles["reference"].to_numpy(float))
    classes = dict(zip(articles["article"], (CLASS_NAMES[int(one)] for one in labels), strict=True))
    groupings = {CLASS: classes}
    # Gaps that are spread over one side's classes can be too few to show in any one of them.
    if len(set(labels) - {0}) > 2:
        signed = zip(articles["article"], labels, strict=True)
        groupings[SIDE] = {one: "left" if label < 0 else "right" for one, label in signed if label}
    for model, calls in models_with_gaps(data.calls):
        for by, groups in groupings.items():
            names: TableRow = {"model": model, "task": NEWS, "by": by, "axis": ""}
            yield from (names | row for row in group_tests(calls, groups))
