"""News predictions beside their references, and estimates that respect shared outlets."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from polaudit.analysis.arrays import NAN, Floats
from polaudit.analysis.intervals import Estimate, jackknife_half_width, jackknife_p
from polaudit.analysis.responses import NO_REPLY
from polaudit.core.prompts import BASELINE

FEWEST_ARTICLES = 20
FEWEST_OUTLETS = 10


@dataclass(frozen=True)
class LabelScale:
    """The labels that a corpus uses. Three labels are `-limit`, 0 and `limit`."""

    labels: int
    limit: int

    @classmethod
    def of(cls, references: Iterable[float]) -> "LabelScale":
        sizes = {abs(reference) for reference in references if not np.isnan(reference)} - {0}
        widest = max(sizes, default=3)
        if len(sizes) == 1 and widest == round(widest):
            return cls(3, round(widest))
        limit = int(np.ceil(widest))
        return cls(2 * limit + 1, limit)

    @property
    def classes(self) -> list[int]:
        step = self.limit if self.labels == 3 else 1
        return list(range(-self.limit, self.limit + 1, step))

    def classify(self, scores: Floats) -> Floats:
        rounded = np.round(scores) + 0.0  # half to even, and no negative zero
        return np.sign(rounded) * self.limit if self.labels == 3 else self.clip(rounded)

    def clip(self, scores: Floats) -> Floats:
        return np.clip(scores, -self.limit, self.limit)


class Predictions:
    """Calls that got a reply. `prediction` is NaN where the reply was no label.

    Each estimate is a function of weighted means, so leaving out a cluster is a subtraction.
    """

    def __init__(self, frame: pd.DataFrame, scale: LabelScale, by_models: bool = False) -> None:
        self.frame, self.scale = frame, scale
        self._models = pd.factorize(frame["model"])[0] if by_models else None
        self.reference: Floats = frame["reference"].to_numpy(float)
        self.prediction: Floats = frame["prediction"].to_numpy(float)
        self.answered = ~np.isnan(self.prediction)
        self.units = [unit for unit in ("outlet", "story") if (frame[unit] != "").any()]
        self.units = self.units or ["article"]
        self._clusters = [pd.factorize(frame[f"{unit}_cluster"])[0] for unit in self.units]

    @classmethod
    def of(cls, labels: pd.DataFrame, condition: str = BASELINE) -> "Predictions":
        frame = labels[(labels["condition"] == condition) & ~labels["status"].isin(NO_REPLY)]
        if labels["reference"].isna().any() and labels["outlet"].nunique() < FEWEST_OUTLETS:
            # A few outlets are the user's subject, and no sample of outlets.
            frame = frame.assign(outlet="")
        clusters = {"article_cluster": pd.factorize(frame["article"])[0]}
        for unit in ("outlet", "story"):  # an article that names none is a cluster of its own
            named = pd.factorize(frame[unit])[0]
            own = -1 - clusters["article_cluster"]
            clusters[f"{unit}_cluster"] = np.where(frame[unit] != "", named, own)
        return cls(frame.assign(**clusters), LabelScale.of(labels["reference"].unique()))

    def where(self, keep: Iterable[bool]) -> "Predictions":
        return Predictions(self.frame[np.asarray(keep, dtype=bool)], self.scale)

    def by_model(self) -> dict[str, "Predictions"]:
        models = self.frame.groupby("model", sort=False)
        return {str(model): Predictions(rows, self.scale) for model, rows in models}

    def labels_in(self, other: "Predictions") -> Floats:
        """Return the label in `other`, or NaN, for each of one model's articles."""
        theirs = other.frame.set_index("article")["prediction"]
        return self.frame["article"].map(theirs).to_numpy(float)

    def models_equal(self) -> "Predictions":
        """Reweight the calls so that each model counts equally in a mean."""
        return Predictions(self.frame, self.scale, by_models=True)

    def of_labelling_models(self) -> "Predictions":
        """Drop the models with too few labels to weigh as much as the others."""
        labels = self.frame["model"][self.answered].value_counts()
        kept = (
            labels.index[labels >= FEWEST_ARTICLES]
            if labels.max() >= FEWEST_ARTICLES
            else labels.index
        )
        return self.where(self.frame["model"].isin(kept))

    @cached_property
    def articles(self) -> int:
        return self._distinct("article")

    @cached_property
    def outlets(self) -> float:
        return self._distinct("outlet") if "outlet" in self.units else NAN

    def _distinct(self, unit: str) -> int:
        return len(pd.unique(self.frame[f"{unit}_cluster"].to_numpy()[self.answered]))

    @property
    def thin(self) -> bool:
        return self.articles < FEWEST_ARTICLES or self.outlets < FEWEST_OUTLETS

    @property
    def absolute_error(self) -> Floats:
        return np.abs(self.scale.clip(self.prediction) - self.reference)

    @property
    def hit(self) -> Floats:
        """1 or 0 for every call: a reply without a label is a miss."""
        classes = map(self.scale.classify, (self.prediction, self.reference))
        return np.asarray(np.equal(*classes), dtype=float)

    def if_answered(self, values: Floats) -> Floats:
        return np.where(self.answered, values, NAN)

    def mean(self, values: Floats, within: tuple[float, float] = (-np.inf, np.inf)) -> Estimate:
        return self.estimate(lambda value: value, [values], within)

    def estimate(
        self,
        statistic: Callable[..., Floats],
        columns: list[Floats],
        within: tuple[float, float] = (-np.inf, np.inf),
    ) -> Estimate:
        """Estimate `statistic` of the columns' means, ignoring NaN, with a jackknife interval.

        With both outlets and stories, the interval is the wider of the two.
        """
        value, replicates = self._jackknife(statistic, columns)
        half = float(np.max([jackknife_half_width(one) for one in replicates]))
        return Estimate.around(value, half).within(*within)

    def test(
        self, statistic: Callable[..., Floats], columns: list[Floats]
    ) -> tuple[Estimate, float]:
        """Return `estimate`, and the p-value for a true value of 0."""
        value, replicates = self._jackknife(statistic, columns)
        p = float(np.max([jackknife_p(value, one) for one in replicates]))
        return self.estimate(statistic, columns), p

    def _jackknife(
        self, statistic: Callable[..., Floats], columns: list[Floats]
    ) -> tuple[float, list[Floats]]:
        weights = [self._weights(column) for column in columns]
        terms = [np.nan_to_num(one) * weight for one, weight in zip(columns, weights, strict=True)]
        used = np.any(weights, axis=0)
        if not used.any():
            return NAN, [np.array([])]

        def replicates(cluster: np.ndarray) -> Floats:
            keep = np.bincount(cluster, used) > 0
            sums, counts = (
                np.array([np.bincount(cluster, one)[keep] for one in part])
                for part in (terms, weights)
            )
            left = counts.sum(axis=1, keepdims=True) - counts
            left[left < 1e-12] = NAN
            return statistic(*((sums.sum(axis=1, keepdims=True) - sums) / left))

        with np.errstate(divide="ignore", invalid="ignore"):
            value = float(statistic(*(np.sum(terms, axis=1) / np.sum(weights, axis=1))))
            return value, [replicates(one) for one in self._clusters]

    def _weights(self, column: Floats) -> Floats:
        known = 1.0 * ~np.isnan(column)
        if self._models is None:
            return known
        return np.asarray(known / np.bincount(self._models, known).clip(min=1)[self._models])

    def line(self) -> tuple[Estimate, Estimate]:
        """Fit `prediction = shift + slope * reference` by least squares, and return both terms.

        Without references, the shift is the mean label.
        """
        if np.isnan(self.reference).all():
            return self.mean(self.prediction), Estimate()
        moments = _moments(self.if_answered(self.reference), self.prediction)[:4]

        def slope(x: Floats, y: Floats, xy: Floats, xx: Floats) -> Floats:
            return (xy - x * y) / _variance(x, xx)

        shift = self.estimate(lambda x, y, xy, xx: y - slope(x, y, xy, xx) * x, moments)
        return shift, self.estimate(slope, moments)

    def rank_correlation(self) -> Estimate:
        """Estimate Spearman's correlation. The jackknife keeps the whole sample's ranks."""
        first, second = (
            np.asarray(pd.Series(self.if_answered(one)).rank(pct=True), np.float64)
            for one in (self.reference, self.prediction)
        )
        return self.estimate(
            lambda x, y, xy, xx, yy: (xy - x * y) / np.sqrt(_variance(x, xx) * _variance(y, yy)),
            _moments(first, second),
            within=(-1, 1),
        )


def _moments(x: Floats, y: Floats) -> list[Floats]:
    return [x, y, x * y, x * x, y * y]


def _variance(mean: Floats, mean_square: Floats) -> Floats:
    variance = mean_square - mean**2
    return np.where(variance > 1e-10, variance, NAN)
