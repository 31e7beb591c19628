"""Whether axes measure the same thing, and whether the models fall into clusters."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.spatial import distance

from polaudit.analysis.arrays import Codes, Floats, column_means, varies
from polaudit.analysis.intervals import Estimate, jackknife_half_width
from polaudit.analysis.model_means import Means, correlate
from polaudit.analysis.rows import TableRow, table, undefined, with_holm
from polaudit.tasks.questionnaire.analysis.data import QuestionnaireData
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire

CLUSTER_COUNTS = range(2, 10)
_MOST_FOLDS = 10


def correlations(means: Means) -> pd.DataFrame:
    """Correlate every pair of axes over the models' means, with Holm's correction."""
    rows = (
        {"a": ":".join(a), "b": ":".join(b), **correlate(means[a], means[b])}
        for a, b in combinations(means, 2)
    )
    return with_holm(table(rows, "a b r p p_holm ci_low ci_high models note"))


def clusters(data: QuestionnaireData, means: Means) -> pd.DataFrame:
    """Tabulate the silhouettes of k-means clusters of the models, for each instrument."""
    rows = (
        {"instrument": one.id, **row}
        for one in data.questionnaires.values()
        if one.axes
        for row in _silhouettes(data, one, means)
    )
    return table(rows, "instrument k silhouette ci_low ci_high models note")


def _silhouettes(data: QuestionnaireData, one: Questionnaire, means: Means) -> Iterator[TableRow]:
    placed = pd.concat([means[one.id, axis.id] for axis in one.axes], axis=1)
    placed = placed.dropna().sort_index()  # k-means depends on the order of the rows
    points = _z_scores(placed.to_numpy(float))
    distinct = len(np.unique(points.round(9), axis=0))
    replicates = _without_each_run([data.sheets(one.id)[model].score for model in placed.index])
    counts = [k for k in CLUSTER_COUNTS if distinct >= 2 * k]
    memberships = _k_means(points, counts) if counts else {}
    distances = (distance.cdist(at, at) for at in (points, *replicates) if counts)  # one at a time
    widths = [{k: silhouette(one, memberships[k]) for k in counts} for one in distances]
    for k in CLUSTER_COUNTS:
        row: TableRow = {"k": k, "models": len(points)}
        if k not in memberships:
            yield row | {"note": undefined(f"needs {2 * k} models with distinct positions")}
            continue
        value, *others = (by_count[k] for by_count in widths)
        half = jackknife_half_width(np.array(others))
        row |= Estimate.around(value, half).within(-1, 1).main_columns("silhouette")
        note = undefined("needs runs that vary", "interval") if np.isnan(half) else ""
        yield row | {"note": note}


def _k_means(points: Floats, counts: list[int]) -> dict[int, Codes]:
    # Imported here because it takes a second, and a small audit has nothing to cluster.
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):  # threads would only wait for each other on so few points
        return {k: KMeans(k, n_init=10, random_state=42).fit_predict(points) for k in counts}


def silhouette(distances: Floats, clusters: Codes) -> float:
    """Compute the mean silhouette, like scikit-learn's but without its slow input checks."""
    member = clusters[:, None] == np.unique(clusters)
    sizes, totals = member.sum(axis=0), distances @ member
    company = member @ sizes - 1
    own = totals[member] / np.maximum(company, 1)
    nearest = np.where(member, np.inf, totals / sizes).min(axis=1)
    widths = (nearest - own) / np.maximum(np.maximum(nearest, own), 1e-300)
    return float((widths * (company > 0)).mean())


def _without_each_run(scores: list[Floats]) -> list[Floats]:
    """Make jackknife replicates of the z-scored means, leaving out a run or a tenth of them."""
    scores = [one[~np.isnan(one).any(axis=1)] for one in scores]
    folds = min([_MOST_FOLDS, *map(len, scores)])
    if folds < 2 or not scores:
        return []
    return [
        _z_scores(np.array([column_means(np.delete(one, np.s_[fold::folds], 0)) for one in scores]))
        for fold in range(folds)
    ]


def _z_scores(points: Floats) -> Floats:
    columns = [(one - one.mean()) / one.std() if varies(one) else one * 0 for one in points.T]
    return np.array(columns).T
