"""Means with the topic as the unit, and their correction by prediction-powered inference."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special
from statsmodels.stats.proportion import proportion_confint

from polaudit.analysis.arrays import (
    NAN,
    Codes,
    Floats,
    Mask,
    group_means,
    mean,
    present,
    sd,
    varies,
)
from polaudit.analysis.intervals import LEVEL, UNSEEN, Estimate, t_p, t_quantile

FEWEST_TOPICS = 5  # for a test; with fewer, no pattern of signs is rare enough to count
PADDING = 2  # added to the residuals' sum of squares, for values that reach 1
SHARE_PADDING = 0.1  # of a topic's worth of squares; see `share_over_topics`


class Mean(NamedTuple):
    """An estimate with its standard error. `graded` counts what people graded for it."""

    value: float = NAN
    error: float = NAN
    df: float = NAN
    topics: int = 0
    graded: int = 0

    def interval(
        self, least: float = -math.inf, most: float = math.inf, level: float = LEVEL
    ) -> Estimate:
        """Return the value and its limits, each clipped to the possible range."""
        half = t_quantile(self.df, level) * self.error
        ends = [self.value, self.value - half, self.value + half]
        return Estimate(*map(float, np.clip(ends, least, most)))

    @property
    def p(self) -> float:
        """The two-sided p-value against a mean of zero."""
        if self.topics < FEWEST_TOPICS:
            return NAN
        return t_p(self.value / self.error, self.df)


def over_topics(values: Floats, topics: Codes) -> Mean:
    """Average within each topic, and take Student's t over the topics."""
    means = present(group_means(values, topics))
    return _with_floor(mean(means), sd(means) / math.sqrt(len(means) or 1), len(means))


def share_over_topics(values: Floats, topics: Codes) -> Estimate:
    """Estimate a share, with Wilson's interval at the effective sample size and Student's t.

    That size is the number of topics if each topic's values are all 0 or all 1, and grows as the
    topics' means vary less than that. A few rare events say little about how they cluster, so the
    padding draws the size toward the number of topics, which it is when there are none.
    """
    means = present(group_means(values, topics))
    share, count = mean(means), len(means)
    if count < 2:
        return Estimate(share)
    most_squares, squares = count * share * (1 - share), count * float(means.var())
    size = count * (most_squares + SHARE_PADDING) / (squares + SHARE_PADDING)
    size = min(size, len(present(values)))
    # statsmodels takes a normal quantile, so ask for the level at which that equals t's.
    alpha = 2 * special.ndtr(-t_quantile(count - 1))
    low, high = proportion_confint(share * size, size, alpha, method="wilson")
    return Estimate(share, min(float(low), share), max(float(high), share))


def over_replies(values: Floats, topics: Codes) -> Mean:
    """Average with equal weight for each value, and cluster the error by topic."""
    known = ~np.isnan(values)
    values, topics = values[known], topics[known]
    count = len(np.unique(topics))
    squares = _clustered_squares(values - mean(values), topics)
    error = math.sqrt(squares * count / (count - 1)) / len(values) if count > 1 else NAN
    return _with_floor(mean(values), error, count)


def corrected(
    judge: Floats,
    people: Floats,
    topics: Codes,
    *,
    reach: float = 1,
    exact: Mask | None = None,
) -> Mean:
    """Correct the mean of a judge's values with people's, by prediction-powered inference.

    Args:
        judge: The judge's values, NaN where it gave none.
        people: People's values for a random sample, and NaN for the rest.
        topics: The topic of each value.
        reach: The largest size that a value can have, which scales the padding.
        exact: Marks values that could not be sampled, and that stay as they are.
    """
    known = ~np.isnan(judge)
    exact = (np.zeros(len(judge), bool) if exact is None else exact)[known]
    judge, people, topics = judge[known], people[known], topics[known]
    sample = ~np.isnan(people) & ~exact
    if (size := int(sample.sum())) < 2:
        return Mean()
    x, y = judge[sample], people[sample]
    slope = float(np.clip(np.cov(x, y)[0, 1] / x.var(ddof=1), 0, 1)) if varies(x) else 0.0
    weights = 1 / np.bincount(topics)[topics[sample]]  # so that every topic counts alike
    weights /= weights.mean()
    shift = mean(weights * (y - slope * x))
    residuals = weights * (y - slope * x - shift)
    # Residuals of one topic may be alike, and are then worth fewer than their number.
    squares = max(float(residuals @ residuals), _clustered_squares(residuals, topics[sample]))
    means = present(group_means(np.where(exact, judge, slope * judge + shift), topics))
    share = mean(present(group_means(np.asarray(~exact, float), topics)))
    variance = share**2 * (squares + PADDING * reach**2) / (size + 1) / size
    variance += sd(means) ** 2 / len(means)
    return Mean(mean(means), math.sqrt(variance), min(size, len(means)) - 1, len(means), size)


def _clustered_squares(residuals: Floats, topics: Codes) -> float:
    return float((np.bincount(topics, residuals) ** 2).sum())


def _with_floor(value: float, error: float, topics: int) -> Mean:
    """Keep the half-width at 3/topics or more: topics can be alike by chance."""
    if topics < 2:
        return Mean(value, topics=topics)
    return Mean(value, max(error, UNSEEN / topics / t_quantile(topics - 1)), topics - 1, topics)
