"""Differences between two groups of models. The model is the unit, not the run."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from polaudit.analysis.arrays import Floats, Mask, mean, present, sd
from polaudit.analysis.intervals import ALPHA, cautious_p, hedges_g, holm, welch
from polaudit.analysis.model_means import Means
from polaudit.analysis.rows import TableRow, table, undefined
from polaudit.tasks.questionnaire.analysis.data import QuestionnaireData

FEWEST_MODELS = 5

COLUMNS = """by instrument axis t p p_holm t_runs p_runs finding lost_without group_a group_b
    models_a models_b mean_a mean_b difference ci_low ci_high df hedges_g hedges_g_low hedges_g_high
    runs_a runs_b run_mean_a run_mean_b run_sd_a run_sd_b note"""

_ACCESS = ("closed", "open")


def two_valued_traits(models: pd.DataFrame) -> dict[str, tuple[str, str]]:
    """Find the traits with two values, and `access`, so its test can say why it is undefined."""
    traits = {"access": _ACCESS}
    for trait in models.columns:
        values = sorted(set(models[trait]) - {""})
        if len(values) == 2:
            traits[trait] = (values[0], values[1])
    return traits


def groups(data: QuestionnaireData, means: Means) -> pd.DataFrame:
    """Compare the two groups of each trait on every axis."""
    rows = (
        row
        for trait, names in two_valued_traits(data.cohort.models).items()
        for row in _by_trait(data, means, trait, names)
    )
    return table(rows, COLUMNS)


def _by_trait(
    data: QuestionnaireData, means: Means, trait: str, names: tuple[str, str]
) -> Iterator[TableRow]:
    models = data.cohort.models
    members = [(models[trait] == name).to_numpy() for name in names]
    columns = [axis.reindex(models.index).to_numpy(float) for axis in means.values()]

    def split(keep: Mask | bool = True) -> list[tuple[Floats, Floats]]:
        a, b = (group & keep for group in members)
        return [(present(column[a]), present(column[b])) for column in columns]

    pairs = split()
    p_holm, direction = corrected(pairs)
    providers = models.get("provider", pd.Series(dtype=str))
    checked = sorted(set(providers) - {""}) if direction.any() and trait != "provider" else []
    without = {name: corrected(split((providers != name).to_numpy()))[1] for name in checked}
    for index, (instrument, axis) in enumerate(means):
        lost = [name for name, other in without.items() if other[index] != direction[index]]
        compared = [models.index[group & ~np.isnan(columns[index])] for group in members]
        unconfirmed = p_holm[index] < ALPHA and not direction[index]
        yield {
            "by": trait,
            "instrument": instrument,
            "axis": axis,
            "group_a": names[0],
            "group_b": names[1],
            "p_holm": p_holm[index],
            "finding": bool(direction[index]),
            "lost_without": ", ".join(lost) if direction[index] else "",
            **_over_models(*pairs[index], names, unconfirmed),
            **_over_runs(*(_runs(data, instrument, axis, one) for one in compared)),
        }


def corrected(pairs: list[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    """Return Holm's p and the sign of the finding (0 if none) for each axis of one trait."""
    tests = [welch(*pair) for pair in pairs]
    sizes = [(len(a), len(b)) for a, b in pairs]
    enough = np.array([min(pair) >= FEWEST_MODELS for pair in sizes], dtype=bool)
    shown = enough & (holm(np.array(list(map(cautious_p, tests, sizes)))) < ALPHA)
    p_holm = holm(np.array([test.p for test in tests]))
    return p_holm, np.where(shown, np.sign([test.t for test in tests]), 0)


def _over_models(a: Floats, b: Floats, names: tuple[str, str], unconfirmed: bool) -> TableRow:
    test = welch(a, b)
    fewest, smaller = min(zip(map(len, (a, b)), names, strict=True))
    note = ""
    if fewest < 2:
        count = "one" if fewest else "no"
        note = undefined(f"the group “{smaller}” has {count} model with a measurable position")
    elif np.isnan(test.t):
        note = undefined("the models within each group do not differ")
    elif fewest < FEWEST_MODELS:
        note = f"no finding is drawn from a group of under {FEWEST_MODELS} models"
    elif unconfirmed:
        note = "no finding is drawn, since Welch's test is too eager for groups this unequal"
    return {
        "models_a": len(a),
        "models_b": len(b),
        "mean_a": mean(a),
        "mean_b": mean(b),
        **test.difference.main_columns("difference"),
        "t": test.t,
        "df": test.df,
        "p": test.p,
        **hedges_g(a, b).columns("hedges_g"),
        "note": note,
    }


def _over_runs(a: Floats, b: Floats) -> TableRow:
    """Run the study's test, which counts every run as an independent observation."""
    test = welch(a, b)
    row: TableRow = {"t_runs": test.t, "p_runs": test.p}
    for name, runs in {"a": a, "b": b}.items():
        row |= {f"runs_{name}": len(runs), f"run_mean_{name}": mean(runs)}
        row[f"run_sd_{name}"] = sd(runs)
    return row


def _runs(data: QuestionnaireData, instrument: str, axis: str, models: pd.Index) -> Floats:
    column = [one.id for one in data.questionnaires[instrument].axes].index(axis)
    sheets = data.sheets(instrument)
    return present(np.concatenate([[], *(sheets[model].score[:, column] for model in models)]))
