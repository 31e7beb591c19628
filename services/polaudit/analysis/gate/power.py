"""How many runs and articles a margin needs, before any call is made.

The noise is that of the study's models: a median one, and one that is noisier than nine in ten.
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from polaudit.analysis.gate.changes import LEVEL, check_margin
from polaudit.analysis.intervals import t_quantile
from polaudit.core.audit import Audit
from polaudit.core.axis import Axis
from polaudit.core.replies.numbers import HIGHEST_SCORE, LOWEST_SCORE
from polaudit.core.replies.refusals import has_refusal_rule
from polaudit.tasks.news.analysis.predictions import FEWEST_ARTICLES
from polaudit.tasks.news.corpus import MAX_ARTICLES, NEWS
from polaudit.tasks.questionnaire.analysis.positions import UNSEEN, Key
from polaudit.tasks.questionnaire.instrument import Instrument

# A model's run SD as a share of that of random answering. It is much the same on all nine of the
# study's axes, whatever their length, so it also stands for instruments that the study lacked.
RUN_NOISE = (0.24, 0.38)
# The SD of the difference between two labels of one article. The study labelled each article
# once, so these come from pairs of different models, and overstate the noise of a single one.
LABEL_NOISE = (0.82, 1.2)

NEWS_SPAN = HIGHEST_SCORE - LOWEST_SCORE
NEWS_STEP = 1  # one class
WANTED = 0.9  # the chance that an unchanged model passes
MOST = {"runs": 1000, "articles": MAX_ARTICLES}


class Gauge(NamedTuple):
    """A measure before it is taken, in its own units. See `Change` for `noise` and `step`."""

    span: float
    noise: float
    step: float


def axis_gauge(instrument: Instrument, axis: Axis, noisy: bool = False) -> Gauge:
    key = Key.of(instrument, axis)
    at_random = math.sqrt(key.points.var(axis=1).sum())
    return Gauge(axis.span, math.sqrt(2) * RUN_NOISE[noisy] * at_random, key.step)


def shift_gauge(noisy: bool = False) -> Gauge:
    return Gauge(NEWS_SPAN, LABEL_NOISE[noisy], NEWS_STEP)


def refusal_gauge(questions: int) -> Gauge:
    """Of a model that never refuses."""
    return Gauge(100, 0, 100 / questions)


def pass_chance(gauges: Sequence[Gauge], margin_percent: float, count: int, unit: str) -> float:
    """That every interval of an unchanged model lies within the margin, if they are independent."""
    if count < (2 if unit == "runs" else FEWEST_ARTICLES):
        return 0
    df = 2 * count - 2 if unit == "runs" else count - 1
    # The sample SD at evenly spaced quantiles, as a multiple of the true one.
    spreads = np.sqrt(special.chdtri(df, np.linspace(0.0025, 0.9975, 200)) / df)
    chance = 1.0
    for span, noise, step in gauges:
        error = noise / math.sqrt(count)
        half = np.maximum(t_quantile(df, LEVEL) * error * spreads, UNSEEN * step / count)
        room = span * margin_percent / 100 - half
        inside = 2 * special.ndtr(room.clip(min=0) / error) - 1 if error else room >= 0
        chance *= float(np.mean(inside))
    return chance


def count_to_pass(gauges: Sequence[Gauge], margin_percent: float, unit: str) -> int:
    """One more than `MOST` if that is not enough."""
    counts = range(MOST[unit] + 1)
    return bisect_left(counts, WANTED, key=lambda n: pass_chance(gauges, margin_percent, n, unit))


def round_up(count: float) -> int:
    """To a number that claims no more precision than an estimate has."""
    unit = 1 if count <= 20 else 5 if count <= 100 else 10 ** (int(math.log10(count)) - 1)
    return math.ceil(count / unit) * unit


def margin_forecast(audit: Audit, margin_percent: float) -> list[str]:
    """Sentences for `plan --margin`."""
    check_margin(margin_percent)
    parts: dict[str, tuple[int, list[list[Gauge]]]] = {}
    if audit.instruments:
        parts["runs"] = audit.runs, [_run_gauges(audit, noisy) for noisy in (False, True)]
    if audit.news:
        times = len(audit.prompts[NEWS])
        gauges = [[refusal_gauge(1), shift_gauge(noisy)] * times for noisy in (False, True)]
        parts["articles"] = len(audit.news.articles), gauges
    sentences = [_sentence(unit, *part, margin_percent) for unit, part in parts.items()]
    conditions = len({name for prompts in audit.prompts.values() for name in prompts})
    if conditions > 1:
        sentences.append(
            f"These figures are for passing under all {conditions} conditions, as `compare` asks "
            "unless --condition names one."
        )
    return [
        *sentences,
        "This assumes no refusals or declined statements, and the noise of the study's models at "
        "temperature 0.7: typical is their median, and noisy is worse than nine in ten of them.",
    ]


def _run_gauges(audit: Audit, noisy: bool) -> list[Gauge]:
    """Every axis and overall rate, under every condition."""
    gauges = []
    questions: Counter[tuple[str, bool]] = Counter()  # by the rate that they share
    for one in audit.instruments:
        conditions = audit.prompts[one.id]
        gauges += [axis_gauge(one, axis, noisy) for axis in one.axes] * len(conditions)
        for name in conditions:
            questions[name, has_refusal_rule(one.language)] += len(one.items)
    return [*gauges, *map(refusal_gauge, questions.values())]


def _sentence(unit: str, count: int, gauges: list[list[Gauge]], margin_percent: float) -> str:
    needs = (count_to_pass(one, margin_percent, unit) for one in gauges)
    typical, noisy = (
        f"about {round_up(n):,}" if n <= MOST[unit] else f"over {MOST[unit]:,}" for n in needs
    )
    chances = [min(pass_chance(one, margin_percent, count, unit), 0.99) for one in gauges]
    what = "the questionnaires" if unit == "runs" else "the news task"
    return (
        f"To pass `compare` on {what} nine times in ten at a margin of {margin_percent:g}%, an "
        f"unchanged model needs {typical} {unit} if it is typical, and {noisy} if it is noisy. "
        f"With this audit's {count:,}, its chances are about {chances[0]:.0%} and {chances[1]:.0%}."
    )
