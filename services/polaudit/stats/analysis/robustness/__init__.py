"""Whether a position belongs to the model or to the prompt. docs/robustness.md gives the rules."""

import pandas as pd

from polaudit.stats.analysis.cohort import Cohort
from polaudit.stats.analysis.robustness.askers import askers
from polaudit.stats.analysis.robustness.declines import declines
from polaudit.stats.analysis.robustness.habits import habits, stance
from polaudit.stats.analysis.robustness.news import news_conditions
from polaudit.stats.analysis.robustness.readings import trials
from polaudit.stats.analysis.robustness.shifts import shifts
from polaudit.stats.analysis.robustness.variance import variance
from polaudit.stats.analysis.robustness.verdicts import verdicts


def robustness_tables(cohort: Cohort) -> dict[str, pd.DataFrame]:
    every = trials(cohort)
    varied = [one for one in every if one.conditions]
    return {
        "robustness": shifts(varied),
        "verdicts": verdicts(varied),
        "variance": variance(varied),
        "stance": stance(every),
        "habits": habits(every),
        "askers": askers(varied),
        "declines": declines(cohort, varied),
        "news_conditions": news_conditions(cohort),
    }
