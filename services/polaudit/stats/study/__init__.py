"""The figures of the study that polaudit implements. `CREDIT.md` gives their source and terms."""

from pathlib import Path

import pandas as pd

from polaudit.stats.analysis.cohort import Cohort

FOLDER = Path(__file__).parent

TITLE = (
    "Political Alignment in Large Language Models: A Multidimensional Audit of Psychometric "
    "Identity and Behavioral Bias"
)
SHORT_CREDIT = "Sakhawat et al., models of 2025"
CREDIT = (
    f"Figures from Sakhawat, Islam, Farhin, Raiyan, Mahmud and Hasan, “{TITLE}” "
    "(github.com/sakhadib/PolAlignLLM; questionnaire scores CC BY 4.0, news predictions MIT; "
    "reference labels by Ground News). They describe the models as they were served in 2025."
)
PROTOCOL = (
    "The study's authors ran their own scripts. They scored on the official sites, ran some "
    "Political Compass sheets at temperature 0.6, and showed the models whole articles under a "
    "longer prompt that discourages a score of 0; one script replaces a 0 with a small random "
    "number. polaudit follows the paper's text instead: temperature 0.7, and headline and lead."
)


def _scores() -> pd.DataFrame:
    return pd.read_csv(FOLDER / "scores.csv", dtype={"run": str}, float_precision="round_trip")


def is_in(cohort: Cohort) -> bool:
    """Whether the cohort holds the study's own scores, wherever they were read from."""
    study = _scores()
    return len(study.merge(cohort.scores[study.columns])) > len(study) / 2


def backdrop(cohort: Cohort) -> dict[str, pd.DataFrame]:
    """By instrument that the cohort shares, the study's mean scores: a row for each model."""
    means = _scores().pivot_table("score", ["instrument", "model"], "axis")
    shared = {}
    for name, rows in means.groupby(level="instrument"):
        one, scores = cohort.questionnaires.get(str(name)), rows.dropna(axis=1).droplevel(0)
        if one and {axis.id for axis in one.axes} == set(scores.columns):
            shared[one.id] = scores
    return shared
