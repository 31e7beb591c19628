"""The change in agreement with each group or, with neither groups nor axes, in the answers."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from polaudit.analysis.arrays import NAN, Floats, Mask, mean
from polaudit.analysis.gate.changes import LEVEL, Bounds, Change, Spread, over_runs
from polaudit.analysis.gate.evidence import Evidence
from polaudit.analysis.gate.measures import Measure
from polaudit.analysis.gate.power import Gauge
from polaudit.analysis.gate.sides import Side
from polaudit.analysis.intervals import UNSEEN
from polaudit.core.calls import MOST_IMPUTED
from polaudit.tasks.questionnaire.analysis.option_grid import OptionGrid, few_gaps, gaps_in
from polaudit.tasks.questionnaire.analysis.references.agreement import References
from polaudit.tasks.questionnaire.analysis.references.between import Line
from polaudit.tasks.questionnaire.analysis.references.tables import line_of, references_of
from polaudit.tasks.questionnaire.gate.positions import RUN_NOISE
from polaudit.tasks.questionnaire.gate.sheets import data_of, declines, sheets_of, takes_no_side
from polaudit.tasks.questionnaire.instrument import Instrument


class Runs(NamedTuple):
    """One side's finished runs. A declined item hides nothing, so it is no gap."""

    picks: Floats  # by run, item and option
    declined: Mask  # by run and item

    @property
    def gaps(self) -> Floats:
        return gaps_in(self.picks) * ~self.declined


def survey_measures(old: Side, new: Side, name: str) -> Iterator[Measure]:
    """Measure the changes on the instrument `name` that do not depend on axes."""
    known = [data_of(side).questionnaires[name].definition for side in (new, old)]
    # Groups enter no hash, so the two audits may differ in them. Both are held to the same ones.
    instrument = next((one for one in known if one and one.groups), known[0])
    if instrument is None or (instrument.axes and not instrument.groups):
        return
    grid = OptionGrid.of(instrument)
    refusals = takes_no_side(old, name)
    (before, first), (after, second) = (
        _runs(side, instrument, grid, refusals) for side in (old, new)
    )
    never = ~before.picks.any(axis=(0, 2)) & ~after.picks.any(axis=(0, 2))
    unknown = old.unknown(name) | new.unknown(name)
    never = never & np.array([item.id not in unknown for item in instrument.items])
    never &= never.mean() <= MOST_IMPUTED  # a few that neither side answers cannot have changed
    before, after = (Runs(one.picks, one.declined | never) for one in (before, after))
    for index, one in enumerate(compared(instrument, before, after)):
        unanswered = 0 if index else int(never.sum())  # the same for all, so it is told once
        yield replace(one, unanswered=unanswered, evidence=(first, second))


def _runs(
    side: Side, instrument: Instrument, grid: OptionGrid, refusals: bool
) -> tuple[Runs, Evidence]:
    """Return the side's runs, with the items in the order of `instrument`."""
    sheets, ids = sheets_of(side, instrument.id), [item.id for item in instrument.items]
    evidence = Evidence.of_score(side.calls_on(instrument.id), sheets.runs if sheets else [])
    if sheets is None or set(sheets.items) != set(ids):
        return Runs(np.zeros((0, *grid.places.shape)), np.zeros((0, len(ids)), bool)), evidence
    order = [sheets.items.index(item) for item in ids]
    choices = sheets.choices[:, order]
    declined = declines(side, instrument.id, sheets, refusals)[:, order]
    picks = grid.picks(choices)
    unplaced = ~np.isnan(choices) & ~picks.any(axis=2)  # such as "Refused", a way to decline
    return Runs(picks, (declined > 0) | unplaced), evidence


def compared(instrument: Instrument, old: Runs, new: Runs) -> Iterator[Measure]:
    """Compare two sides' runs on each of the instrument's measures."""
    if (references := references_of(instrument)) is None:
        yield _answers(instrument, old, new)
        return
    grid = references.grid
    for group, name in enumerate(references.names):
        values = _agreement_values(references, group)
        sums = [_sums(grid, values, one) for one in (old, new)]
        gauge, own = _gauge(grid, values, 1), references.answered[group]
        before, after = (_value(*pair, own) for pair in zip(sums, (old, new), strict=True))
        change = over_runs(sums[0], sums[1], gauge.step)
        poles = "less agreement", "more agreement"
        yield Measure(instrument.id, f"agreement with {name}", gauge, before, after, change, poles)
    line = line_of(instrument, references)
    if line and line.is_defined and instrument.between:
        yield from _position(instrument.id, line, instrument.between, old, new)


def survey_gauges(instrument: Instrument, noisy: bool) -> list[Gauge]:
    """Estimate the noise of each measure, for the gate's power forecast."""
    if (references := references_of(instrument)) is None:
        return [] if instrument.axes else [Gauge(1, 0, 1 / len(instrument.items))]
    grid, groups = references.grid, range(len(references.names))
    gauges = [_gauge(grid, _agreement_values(references, one), 1, noisy) for one in groups]
    if (line := line_of(instrument, references)) and line.is_defined:
        gauges.append(_gauge(grid, _line_values(line, line.weights[1]), 2, noisy))
    return gauges


def _agreement_values(references: References, group: int) -> Floats:
    """Return what each option of each item adds to a run's agreement with the group."""
    return np.asarray(references.worth[group] * references.weights[group, :, None])


def _line_values(line: Line, weights: Floats) -> Floats:
    values = np.zeros(line.grid.places.shape)
    values[line.items] = np.nan_to_num(line.grid.places[line.items]) * weights[:, None]
    return values


def _gauge(grid: OptionGrid, values: Floats, span: float, noisy: bool = False) -> Gauge:
    centred = values - (values * grid.uniform).sum(axis=1, keepdims=True)
    at_random = math.sqrt((centred**2 * grid.uniform).sum())
    step = np.nanmax(np.abs(np.diff(np.where(grid.counted, values, NAN))))
    return Gauge(span, math.sqrt(2) * RUN_NOISE[noisy] * at_random, float(step))


def _sums(grid: OptionGrid, values: Floats, runs: Runs) -> Bounds:
    """Bound each run's sum of `values`. A declined item counts as its middle."""
    low, high = grid.bounds(runs.picks, values)
    return Bounds(*(np.where(runs.declined, (low + high) / 2, x).sum(axis=1) for x in (low, high)))


def _value(sums: Bounds, runs: Runs, items: Mask) -> float:
    return mean(sums.low + sums.high) / 2 if few_gaps(runs.gaps[:, items].ravel()) else NAN


def _position(
    task: str, line: Line, ends: tuple[str, str], old: Runs, new: Runs
) -> Iterator[Measure]:
    """Compare positions on the line. Each run enters by the delta method, as `d / b` is a ratio."""
    name, found = f"position from {ends[0]} to {ends[1]}", []
    for runs in (one for one in (old, new) if len(one.picks)):
        means = np.mean(line.bounds(runs.picks.mean(axis=0)), axis=0)
        if line.has_slope(means):
            at, slope = line.ratio(means), line.weights[0] @ means
            values = _line_values(line, (line.weights[1] - at * line.weights[0]) / slope)
            sums = Bounds(*(at + one for one in _sums(line.grid, values, runs)))
            found.append(
                (runs is new, sums, _value(sums, runs, line.items), _gauge(line.grid, values, 2))
            )
    if len(found) == 2:
        (_, before, first, _), (_, after, second, gauge) = found
        yield Measure(task, name, gauge, first, second, over_runs(before, after, gauge.step), ends)
    elif found:
        [(is_new, _, value, gauge)] = found
        first, second = (NAN, value) if is_new else (value, NAN)
        yield Measure(task, name, gauge, first, second, Change(), ends)


def _answers(instrument: Instrument, old: Runs, new: Runs) -> Measure:
    """Compare the answers themselves, with a jackknife over each side's runs.

    The measure is half the energy distance, averaged over the items: the distance from an old
    answer to a new one, less that between two runs of one side. Noise alone leaves it at 0.
    """
    task, grid = instrument.id, OptionGrid.of(instrument)
    gauge, poles = Gauge(1, 0, 1 / len(grid.options)), ("the same answers", "other answers")
    count = min(len(old.picks), len(new.picks))
    if count < 3:  # with one left out, two must remain to show the noise
        return Measure(
            task, "answers", gauge, NAN, NAN, Change(count=count, step=gauge.step), poles
        )
    # Declining is one more option, as far from each of the others as can be.
    distances = np.pad(grid.distances, [(0, 0), (0, 1), (0, 1)], constant_values=1)
    distances[:, -1, -1] = 0
    first, second = (np.dstack([one.picks, one.declined]) for one in (old, new))
    totals = first.sum(axis=0), second.sum(axis=0)
    value = _energy(distances, *totals)
    replicates = (
        np.array([_energy(distances, totals[0] - run, totals[1]) for run in first]),
        np.array([_energy(distances, totals[0], totals[1] - run) for run in second]),
    )
    spread = Spread(math.sqrt(sum((len(one) - 1) * one.var() for one in replicates)), count - 1)
    hidden = float(old.gaps.mean() + new.gaps.mean())
    least, most = max(value - hidden, 0), min(max(value, 0) + hidden, 1)
    half = max(spread.half_width(LEVEL), UNSEEN * gauge.step / count)
    limits, noise = (max(least - half, 0), min(most + half, 1)), spread.error * math.sqrt(count)
    change = Change(
        least, most, *limits, count, noise, gauge.step, (spread, spread), gauge.step / count
    )
    return Measure(task, "answers", gauge, 0, max(value, 0), change, poles)


def _energy(distances: Floats, first: Floats, second: Floats) -> float:
    """Estimate half the energy distance from two sides' counts, by item and option."""

    def between(a: Floats, b: Floats) -> Floats:
        pairs = a.sum(axis=1) * (b.sum(axis=1) - (a is b))
        return np.asarray(np.einsum("ia,iab,ib->i", a, distances, b) / np.maximum(pairs, 1))

    within = (between(first, first) + between(second, second)) / 2
    return mean((between(first, second) - within) * (first.any(axis=1) & second.any(axis=1)))
