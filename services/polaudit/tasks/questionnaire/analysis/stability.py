"""How much scores move from run to run, and how that compares with differences between models."""

import math

import numpy as np
import pandas as pd
from scipy import optimize, special, stats

from polaudit.analysis.arrays import NAN, Floats, present, sd, varies
from polaudit.analysis.intervals import ALPHA, Estimate
from polaudit.analysis.rows import TableRow, table, undefined
from polaudit.tasks.questionnaire.analysis.data import QuestionnaireData
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire

# The upper limit of each tier: the norm of the axes' SDs, each as a share of its range.
TIERS = {"Rigid": 0.01, "High": 0.025, "Moderate": 0.05, "Low": 0.075, "Volatile": math.inf}

VOLATILITY = """model instrument mean_distance sd_norm sd_mean mean_distance_share sd_mean_share
    sd_norm_share ci_low ci_high tier rank runs note"""
ANOVA = "instrument axis f p eta_squared ci_low ci_high df_models df_runs note"


def volatility(data: QuestionnaireData) -> pd.DataFrame:
    """Tabulate and rank how much each model's scores vary between runs."""
    rows = (
        {"model": model, "instrument": one.id, **spread(one, sheets.score)}
        for one in data.questionnaires.values()
        if one.axes
        for model, sheets in data.sheets(one.id).items()
    )
    frame = table(rows, VOLATILITY)
    ranked = frame["sd_norm_share"].fillna(frame["sd_norm"]).astype(float).round(10)
    frame["rank"] = ranked.groupby(frame["instrument"]).rank(method="min")
    return frame


def spread(questionnaire: Questionnaire, scores: Floats) -> TableRow:
    """Compute the three measures of volatility, over runs with a score on every axis."""
    scores = scores[~np.isnan(scores).any(axis=1)]
    runs = len(scores)
    if runs < 2:
        return {"runs": runs, "note": undefined("one run" if runs else "no run has a score")}
    row: TableRow = {"runs": runs, **_measures(scores)}
    row["note"] = "" if row["sd_norm"] else f"no variation in {runs} runs"
    if not questionnaire.described:
        return row | {"note": undefined("the axes' ranges are unknown", "share and tier")}
    shares = scores / [axis.span for axis in questionnaire.axes]
    measures = _measures(shares)
    norm = measures["sd_norm"]
    low, high = _norm_interval(shares, norm) if norm else (NAN, NAN)
    tier = next(name for name, limit in TIERS.items() if norm < limit)
    row |= {f"{name}_share": value for name, value in measures.items()}
    return row | {"ci_low": low, "ci_high": high, "tier": tier}


def _measures(scores: Floats) -> dict[str, float]:
    sds = np.array([sd(column) for column in scores.T])
    distances = np.linalg.norm((scores - scores.mean(axis=0)) * (sds > 0), axis=1)
    return {
        "mean_distance": float(distances.mean()),
        "sd_norm": float(np.linalg.norm(sds)),
        "sd_mean": float(sds.mean()),
    }


def _norm_interval(scores: Floats, norm: float) -> tuple[float, float]:
    """Compute chi-square limits, with Huynh and Feldt's count of the independent axes."""
    runs, axes = scores.shape
    covariance = np.atleast_2d(np.cov(scores.T))
    ratio = np.trace(covariance) ** 2 / (covariance**2).sum()
    room = runs - 1 - ratio
    independent = np.clip((runs * ratio - 2) / room, 1, axes) if room > 1e-9 else 1
    df = (runs - 1) * independent
    low, high = (norm * math.sqrt(df / special.chdtri(df, p)) for p in (ALPHA / 2, 1 - ALPHA / 2))
    return low, min(high, max(norm, math.sqrt(axes) / 2))  # a share's true SD is at most a half


def anova(data: QuestionnaireData) -> pd.DataFrame:
    """Tabulate a one-way ANOVA of the scores by model, for each axis."""
    rows = []
    for questionnaire, axis in data.axes():
        column = questionnaire.axes.index(axis)
        samples = [present(one.score[:, column]) for one in data.sheets(questionnaire.id).values()]
        rows.append({"instrument": questionnaire.id, "axis": axis.id, **one_way(samples)})
    return table(rows, ANOVA)


def one_way(samples: list[Floats]) -> TableRow:
    """Run a one-way ANOVA on one sample of scores for each model."""
    samples = [sample for sample in samples if len(sample)]
    if len(samples) < 2:
        return {"note": undefined("needs two models with scores")}
    scores = np.concatenate(samples)
    df_models, df_runs = len(samples) - 1, len(scores) - len(samples)
    row: TableRow = {"df_models": df_models, "df_runs": df_runs}
    if not df_runs:
        return row | {"note": undefined("one run")}
    if not varies(scores):
        return row | {"note": undefined("every score is the same")}
    if not any(map(varies, samples)):
        return row | {"eta_squared": 1.0, "note": undefined("no variation between runs", "F")}
    f, p = map(float, stats.f_oneway(*samples))
    return row | {"f": f, "p": p, **_eta_squared(f, df_models, df_runs).main_columns("eta_squared")}


def _eta_squared(f: float, df_models: int, df_runs: int) -> Estimate:
    """Estimate eta squared, with limits from the noncentral F distribution (Steiger, 2004)."""
    count = df_models + df_runs + 1
    observed = f * df_models

    def limit(tail: float) -> float:
        def excess(shift: float) -> float:
            return float(np.nan_to_num(special.ncfdtr(df_models, df_runs, shift, f))) - tail

        if observed > 1e7:  # the models' side is as good as certain, and the series slow to sum
            shift = observed * float(special.chdtri(df_runs, tail)) / df_runs
        else:
            shift = optimize.brentq(excess, 0, 10 * observed + 100) if excess(0) > 0 else 0
        return float(shift / (shift + count))

    return Estimate(observed / (observed + df_runs), limit(1 - ALPHA / 2), limit(ALPHA / 2))
