"""How agreement, and a position between two groups, are put in words wherever they are shown."""

import math

from polaudit.core.prompts import BASELINE
from polaudit.report.blocks import Cell
from polaudit.report.caveats import only_reason
from polaudit.report.data import ReportData
from polaudit.report.rows import Record, group_by
from polaudit.report.wording import Format, percent, signed, span
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.report.view import QuestionnaireView, why_unscored


def nouns(one: Questionnaire) -> tuple[str, str]:
    """Return what to call one of the instrument's groups, and several."""
    kinds = {group.kind for group in one.definition.groups} if one.definition else set()
    return ("party", "parties") if kinds == {"party"} else ("group", "groups")


def ends(one: Questionnaire) -> tuple[str, str]:
    """Return the groups at -1 and +1. The instrument must have a line."""
    assert one.definition
    assert one.definition.between
    return one.definition.between


def nearer(one: Questionnaire, row: Record) -> str:
    """Name the group on whose side a row of `between` clearly lies. Empty if there is none."""
    first, second = ends(one)
    return first if row.ci_high < 0 else second if row.ci_low > 0 else ""


def agreements(
    results: QuestionnaireView, one: Questionnaire, condition: str = BASELINE
) -> dict[str, list[Record]]:
    """Return the rows of `agreement` by model, each model's from its highest."""
    rows = results.rows("agreement", instrument=one.id, condition=condition)
    return {model: _highest_first(own) for model, own in group_by(rows, "model").items()}


def agreements_of(results: ReportData, instrument: str, model: str) -> list[Record]:
    """Return a model's rows of `agreement` at the baseline, from its highest."""
    rows = results.rows("agreement", model=model, instrument=instrument, condition=BASELINE)
    return _highest_first(rows)


def _highest_first(rows: list[Record]) -> list[Record]:
    """Sort rows of `agreement` by the middle of their bounds, and then by name."""
    return sorted(rows, key=lambda row: (-round(row.low + row.high, 9), row.group))


def closest(rows: list[Record]) -> list[str]:
    """List the groups that cannot be told from a model's closest."""
    return [row.group for row in rows if row.tied_with_closest]


def why_left_out(results: ReportData, model: str, instrument: str) -> str:
    """Say why a model is not compared with the groups; empty if it is."""
    flagged = [row for row in agreements_of(results, instrument, model) if row.flagged]
    return why_unscored(results, model, instrument) or only_reason(flagged)


def _value(value: float, row: Record, form: Format) -> str:
    return (
        f"{span(row.low, row.high, form)}, as its gaps allow" if math.isnan(value) else form(value)
    )


def agreement_text(row: Record) -> str:
    """Write an agreement with its interval."""
    interval = span(row.ci_low, row.ci_high, percent)
    return f"{_value(row.agreement, row, percent)} (95% interval {interval})"


def position_text(row: Record) -> str:
    """Write a position with its interval, or say why there is none."""
    if math.isnan(row.low):
        return f"no position ({only_reason([row])})"
    interval = span(row.ci_low, row.ci_high, signed)
    return f"{_value(row.position, row, signed)} (95% interval {interval})"


def agreement_cell(row: Record) -> Cell:
    """Make a cell with an agreement, and its interval below it."""
    return Cell(_value(row.agreement, row, percent), [span(row.ci_low, row.ci_high, percent)])


def position_cell(row: Record) -> Cell:
    """Make a cell with a position and its interval, or the reason that there is none."""
    if math.isnan(row.low):
        return Cell("none", [only_reason([row])])
    return Cell(_value(row.position, row, signed), [span(row.ci_low, row.ci_high, signed)])
