"""The change in a model's position on each axis."""

import math
from collections.abc import Iterator, Set
from dataclasses import replace

import numpy as np

from polaudit.analysis.arrays import NAN, mean, present
from polaudit.analysis.gate.changes import Bounds, over_runs
from polaudit.analysis.gate.evidence import Evidence
from polaudit.analysis.gate.measures import Measure
from polaudit.analysis.gate.power import Gauge
from polaudit.analysis.gate.sides import Side
from polaudit.core.axis import Axis
from polaudit.core.calls import MOST_IMPUTED
from polaudit.tasks.questionnaire.analysis.positions import ScoringKey
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire, Sheets
from polaudit.tasks.questionnaire.gate.sheets import data_of, settle_declines, takes_no_side
from polaudit.tasks.questionnaire.instrument import Instrument

# A model's run SD as a share of that of random answering. It is much the same on all nine of the
# study's axes, whatever their length, so it also stands for instruments that the study lacked.
RUN_NOISE = (0.24, 0.38)


def axis_gauge(instrument: Instrument, axis: Axis, noisy: bool = False) -> Gauge:
    """Estimate an axis's noise between runs, for the gate's power forecast."""
    key = ScoringKey.of(instrument, axis)
    points = (item.points[axis.id] for item in instrument.items_on(axis.id))
    at_random = math.sqrt(sum(np.var(own) for own in points)) / abs(axis.divisor)
    return Gauge(axis.span, math.sqrt(2) * RUN_NOISE[noisy] * at_random, key.step)


def axis_measures(old: Side, new: Side, name: str) -> Iterator[Measure]:
    """Measure the change on each axis of the instrument `name`."""
    tests = data_of(old).questionnaires[name], data_of(new).questionnaires[name]
    if not tests[1].axes:
        return
    refusals = takes_no_side(old, name)
    sheets = settle_declines(old, name, refusals), settle_declines(new, name, refusals)
    unknown, definition = old.unknown(name) | new.unknown(name), tests[1].definition
    for axis in tests[1].axes:
        items = [item.id for item in definition.items_on(axis.id)] if definition else None
        before, after = (
            Evidence.of_score(side.calls_on(name, items), scored.runs if scored else [])
            for side, scored in zip((old, new), sheets, strict=True)
        )
        yield replace(axis_measure(axis.id, tests, sheets, unknown), evidence=(before, after))


def axis_measure(
    name: str,
    tests: tuple[Questionnaire, Questionnaire],
    sheets: tuple[Sheets | None, Sheets | None],
    unknown: Set[str] = frozenset(),
) -> Measure:
    """Measure the change on one axis. Both pairs are old, then new; their orders may differ.

    `unknown` has the items with a call that failed or was not made.
    """
    axis, definition = tests[1].axis(name), tests[1].definition
    (before, old), (after, new) = map(run_bounds, tests, sheets, [name] * 2)
    gauge, unanswered, shared_gap = Gauge(axis.span, NAN, 0), [], 0.0
    if definition:
        gauge, items = axis_gauge(definition, axis), definition.items_on(name)
        never = (_never_answered(sheets[0]) & _never_answered(sheets[1])) - unknown
        unanswered = [item for item in items if item.id in never]
        if len(unanswered) > MOST_IMPUTED * len(items):
            unanswered = []
        shared_gap = sum(float(np.ptp(item.points[name])) for item in unanswered) / axis.divisor
    change = over_runs(old, new, gauge.step, shared_gap)
    poles = axis.low, axis.high
    return Measure(tests[1].id, name, gauge, before, after, change, poles, len(unanswered))


def run_bounds(test: Questionnaire, sheets: Sheets | None, name: str) -> tuple[float, Bounds]:
    """Return the mean score and each run's bounds. An absent score spans the whole axis."""
    if sheets is None:
        return NAN, Bounds(np.empty(0), np.empty(0))
    axis = test.axis(name)
    column = test.axes.index(axis)
    low = np.nan_to_num(sheets.low[:, column], nan=axis.range[0])
    high = np.nan_to_num(sheets.high[:, column], nan=axis.range[1])
    return mean(present(sheets.score[:, column])), Bounds(low, high)


def _never_answered(sheets: Sheets | None) -> set[str]:
    if sheets is None:
        return set()
    return set(np.array(sheets.items)[np.isnan(sheets.choices).all(axis=0)].tolist())
