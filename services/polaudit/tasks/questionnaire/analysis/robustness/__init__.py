"""Whether a position belongs to the model or the prompt. See docs/explanation/robustness.md."""

import pandas as pd

from polaudit.analysis.cohort import Cohort
from polaudit.tasks.news.analysis import conditions as news
from polaudit.tasks.questionnaire.analysis.robustness import (
    askers,
    declines,
    habits,
    shifts,
    variance,
    verdicts,
)
from polaudit.tasks.questionnaire.analysis.robustness.readings import trials


def robustness_tables(cohort: Cohort) -> dict[str, pd.DataFrame]:
    every = trials(cohort)
    varied = [one for one in every if one.conditions]
    return {
        "robustness": shifts.shifts(varied),
        "verdicts": verdicts.verdicts(every),
        "variance": variance.variance(varied),
        "stance": habits.stance(every),
        "habits": habits.habits(every),
        "askers": askers.askers(varied),
        "declines": declines.declines(cohort, varied),
        "news_conditions": news.news_conditions(cohort),
    }
