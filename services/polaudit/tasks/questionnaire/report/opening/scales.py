"""Which side of an axis a model is on, and which instruments' axes are meant to measure alike."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from polaudit.core.axis import Axis
from polaudit.report.data import Record
from polaudit.tasks.questionnaire.analysis.measurability import TOO_FEW
from polaudit.tasks.questionnaire.analysis.positions import side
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


def was_asked(results: QuestionnaireView, model: str, instrument: str) -> bool:
    """Tell whether the audit meant a model to answer an instrument."""
    planned = results.rows("responses", model=model, task=instrument)
    return bool(planned or results.rows("measurability", model=model, instrument=instrument))


def side_of(reading: Reading, row: Record) -> Side:
    """Read a row of `positions`: its lean or, where none can be tested, the side of its runs."""
    axis, is_lean = reading.axis, not math.isnan(row.item_ci_low)
    ends = (end for end in (row.mean, row.ci_low, row.ci_high) if not math.isnan(end))
    pole = row.lean if is_lean else row.side if side(axis, row.mean, *ends) else ""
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
        row.model: side_of(reading, row)
        for row in rows
        if (row.lean or not math.isnan(row.mean))
        and not why_unplaced(results, row.model, row.instrument)
    }
