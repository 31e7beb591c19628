"""How positions on questionnaires change along a series of audits or releases."""

import math
from collections.abc import Iterator

from polaudit.analysis.intervals import bonferroni_level, sign_shown
from polaudit.analysis.rows import TableRow, undefined
from polaudit.analysis.timeline import Series, Stop, measured_stops, why_no_change
from polaudit.tasks.questionnaire.analysis.data import QuestionnaireData
from polaudit.tasks.questionnaire.analysis.measurability import check_measurability
from polaudit.tasks.questionnaire.analysis.positions import scoring_keys
from polaudit.tasks.questionnaire.analysis.robustness.contrasts import over_runs
from polaudit.tasks.questionnaire.analysis.robustness.readings import AxisScores


def position_changes(data: QuestionnaireData, series: Series) -> Iterator[tuple[Stop, TableRow]]:
    """Yield each stop's position on each axis, and its change since the first stop."""
    axes = len(list(data.axes()))
    for one in data.questionnaires.values():
        sheets = data.sheets(one.id)
        stops, first = measured_stops(series, list(sheets))
        checks = {stop: check_measurability(one, sheets[stop.model]) for stop in stops}
        for axis in one.axes:
            key = scoring_keys(one).get(axis.id)
            read = {
                stop: AxisScores(one, axis, key, sheets[stop.model], checks[stop]) for stop in stops
            }
            for stop, reading in read.items():
                row: TableRow = {"instrument": one.id, "axis": axis.id}
                row |= {n: reading.position[n] for n in ("mean", "ci_low", "ci_high", "flagged")}
                if why := why_no_change(data.cohort, one.id, first, stop):
                    row["note"] = why
                elif first and stop != first:
                    row |= _change(reading, read[first], axes * (len(stops) - 1))
                yield stop, row


def _change(new: AxisScores, old: AxisScores, tests: int) -> TableRow:
    change = over_runs(new, old)
    row: TableRow = {**change.columns("change")}
    if math.isnan(change.value):
        row["note"] = undefined("too many gaps", "change")
    elif math.isnan(change.low):
        row["note"] = undefined("one run, or no variation", "interval")
    sign = sign_shown(over_runs(new, old, bonferroni_level(tests)))
    if sign and not (new.check["flagged"] or old.check["flagged"]):
        row["moved"] = new.axis.high if sign > 0 else new.axis.low
    return row
