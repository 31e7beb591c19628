"""Every table of the analysis. The same files always give the same tables."""

import pandas as pd

from polaudit.analysis.cohort import Cohort
from polaudit.analysis.responses import responses
from polaudit.analysis.timeline import timeline
from polaudit.analysis.uneven import uneven
from polaudit.tasks.news.analysis import errors as news
from polaudit.tasks.news.analysis import raters
from polaudit.tasks.news.analysis.predictions import Predictions
from polaudit.tasks.questionnaire.analysis import spread, stability, validity
from polaudit.tasks.questionnaire.analysis.answer_styles import answer_styles
from polaudit.tasks.questionnaire.analysis.groups import groups
from polaudit.tasks.questionnaire.analysis.measurability import measurability
from polaudit.tasks.questionnaire.analysis.positions import all_model_means, positions
from polaudit.tasks.questionnaire.analysis.robustness import robustness_tables

Tables = dict[str, pd.DataFrame]


def compute_tables(cohort: Cohort) -> Tables:
    """A table that the data cannot fill is still there, with its columns and no rows."""
    flags = measurability(cohort)
    placed = positions(cohort, flags)
    means = all_model_means(cohort, placed)
    predictions = Predictions.of(cohort.labels)
    pooled = predictions.of_labelling_models()
    return {
        "positions": placed,
        "measurability": flags,
        "answer_styles": answer_styles(cohort),
        "responses": responses(cohort),
        "uneven": uneven(cohort),
        "quadrants": spread.quadrants(cohort, placed),
        "extremes": spread.extremes(cohort),
        "volatility": stability.volatility(cohort),
        "anova": stability.anova(cohort),
        "correlations": validity.correlations(means),
        "clusters": validity.clusters(cohort, means),
        "groups": groups(cohort, means),
        "news_overall": news.news_overall(pooled, cohort.labels),
        "news_models": news.news_models(predictions, cohort.labels),
        "news_classes": news.news_classes(pooled, cohort.labels),
        "news_asymmetry": news.news_asymmetry(pooled),
        "news_confusion": news.news_confusion(predictions),
        "news_raters": raters.news_raters(cohort, pooled),
        "rater_agreement": raters.rater_agreement(cohort),
        "decoupling": news.decoupling(means, predictions),
        **robustness_tables(cohort),
        "timeline": timeline(cohort),
    }
