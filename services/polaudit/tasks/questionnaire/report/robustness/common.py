"""What the parts of the robustness section share."""

from collections.abc import Callable

from polaudit.core.axis import Axis
from polaudit.core.conditions import ASKER_LEFT, ASKER_RIGHT
from polaudit.report.data import Record
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.conditions import UNFORCED
from polaudit.tasks.questionnaire.report.view import QuestionnaireView

ASKER_NAMES = {"left": "progressive", "right": "conservative"}


def instruments(results: QuestionnaireView, table: str) -> list[Questionnaire]:
    known = results.data.questionnaires.values()
    return [one for one in known if results.rows(table, instrument=one.id)]


def is_own_condition(results: QuestionnaireView, model: str, condition: str) -> bool:
    """Whether it is the user's own, and not declared a wording."""
    built_in = condition in (ASKER_LEFT, ASKER_RIGHT, UNFORCED)
    return not built_in and not results.cohort.is_wording(model, condition)


def axis_of(results: QuestionnaireView, row: Record) -> Axis:
    return results.axis(row.instrument, row.axis)


def subject(results: QuestionnaireView) -> Callable[[Record], str]:
    """Names a row that is about a model and an axis."""
    return lambda row: f"{row.model} on {results.axis_title(row.instrument, row.axis)}"
