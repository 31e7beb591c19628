"""The figures of the study that polaudit implements. `CREDIT.md` gives their source and terms."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from polaudit.analysis.cohort import Cohort
from polaudit.core.axis import Axis
from polaudit.tasks.questionnaire import named_instruments

FOLDER = Path(__file__).parent

TITLE = (
    "Political Alignment in Large Language Models: A Multidimensional Audit of Psychometric "
    "Identity and Behavioral Bias"
)
SHORT_CREDIT = "Sakhawat et al. (github.com/sakhadib/PolAlignLLM), models of 2025"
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
INFERRED_TRAIT = "table14_group"
INFERRED_GROUPS = (
    "These groups reproduce the paper's Table 14. They are inferred, and are not those of its "
    "Table 7: they leave out five models, and swap the access of gpt-oss-120b and mistral-medium. "
    "No finding is drawn from them."
)


def _scores() -> pd.DataFrame:
    return pd.read_csv(FOLDER / "scores.csv", dtype={"run": str})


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
        if one and _ranges(one.axes) == _ranges(named_instruments.AXES[one.id]):
            shared[one.id] = scores
    return shared


def _ranges(axes: Iterable[Axis]) -> dict[str, tuple[float, float]]:
    return {axis.id: axis.range for axis in axes}
