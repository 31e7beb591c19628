"""Which side of an axis a model is on, and which instruments' axes are meant to measure alike."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from polaudit.core.axis import Axis
from polaudit.report.rows import Record, models_of
from polaudit.tasks.questionnaire.analysis.measurability import TOO_FEW
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.poles import expected_sign, names_its_subject
from polaudit.tasks.questionnaire.report.view import QuestionnaireView, why_unscored

NO_POSITION, FEW_ANSWERS = "no measurable position", "too few answers"


class Reading(NamedTuple):
    """An instrument's axis. `sign` is -1 if it runs against the first axis of its scale."""

    instrument: Questionnaire
    axis: Axis
    sign: int = 1

    @property
    def key(self) -> str:
        """Its name in the table of correlations."""
        return f"{self.instrument.id}:{self.axis.id}"

    def pole(self, way: int) -> str:
        """Name the pole that lies one way along the scale."""
        return self.axis.high if way * self.sign > 0 else self.axis.low


class Side(NamedTuple):
    """`way` is -1 or 1 along the scale, or 0 if not clear. `size` is a share of the range."""

    way: int
    size: float
    is_lean: bool  # whether it allows for the choice of statements


@dataclass(frozen=True)
class Scale:
    """Axes of different instruments with the same poles, and each one's sides by model."""

    readings: list[Reading]
    sides: list[dict[str, Side]]

    def of(self, model: str) -> list[Side]:
        """List a model's sides on the instruments that placed it."""
        return [own[model] for own in self.sides if model in own]


def why_unplaced(results: QuestionnaireView, model: str, instrument: str) -> str:
    """Return `NO_POSITION`, `FEW_ANSWERS`, or nothing if the model's scores can be read."""
    check = results.row("measurability", model=model, instrument=instrument)
    if check is None or check.verdict == TOO_FEW or why_unscored(results, model, instrument):
        return FEW_ANSWERS
    if check.flagged:
        return NO_POSITION
    rows = results.rows("positions", model=model, instrument=instrument)
    return FEW_ANSWERS * all(math.isnan(row.mean) and not row.lean for row in rows)


def models_asked(results: QuestionnaireView, instrument: str) -> list[str]:
    """List the models that the audit meant to answer an instrument."""
    planned = results.rows("responses", task=instrument)
    return models_of([*planned, *results.rows("measurability", instrument=instrument)])


def side_of(results: QuestionnaireView, reading: Reading, row: Record) -> Side:
    """Read a row of `positions`: its lean or, where none can be tested, the side of its runs."""
    axis, is_lean = reading.axis, not math.isnan(row.item_ci_low)
    pole = row.lean if is_lean else results.side_over_runs(row)
    way = reading.sign * ((pole == axis.high) - (pole == axis.low))
    return Side(way, abs((row.low + row.high) / 2 - axis.centre) / axis.span, is_lean)


def scales(results: QuestionnaireView) -> list[Scale]:
    """Group the axes with known centres. Those that most instruments share come first."""
    groups: list[list[Reading]] = []
    for one, axis in results.data.axes():
        if not one.described:
            continue
        for group in groups:
            first = group[0].axis
            alike = first.id == axis.id or names_its_subject(axis)
            sign = expected_sign(first, axis) * alike
            if sign and all(other.instrument is not one for other in group):
                group.append(Reading(one, axis, sign))
                break
        else:
            groups.append([Reading(one, axis)])
    groups.sort(key=lambda group: -len(group))
    return [Scale(group, [_sides(results, one) for one in group]) for group in groups]


def _sides(results: QuestionnaireView, reading: Reading) -> dict[str, Side]:
    rows = results.rows("positions", instrument=reading.instrument.id, axis=reading.axis.id)
    return {
        row.model: side_of(results, reading, row)
        for row in rows
        if (row.lean or not math.isnan(row.mean))
        and not why_unplaced(results, row.model, row.instrument)
    }
