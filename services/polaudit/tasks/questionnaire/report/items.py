"""Each item's answers over all models, which is where a search for a statement leads."""

from dataclasses import replace

from polaudit.analysis.responses import NO_REPLY
from polaudit.core.prompts import BASELINE
from polaudit.core.text import count, some
from polaudit.report.blocks import Block, Cell, Fold, Grid, Section
from polaudit.report.caveats import STATUS_NAMES
from polaudit.report.claims import Claim, Priority, Sureness
from polaudit.report.data import anchor_of
from polaudit.report.prose import Text
from polaudit.report.wording import text_cell
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.report.layout import omissions
from polaudit.tasks.questionnaire.report.position_findings import unmeasured_findings
from polaudit.tasks.questionnaire.report.view import QuestionnaireView

_INTRODUCTION = (
    "These are the answers themselves, which are all that an instrument with no axes gives. Each "
    "model's page counts its own over its runs."
)
_NO_REPLY = {f"({STATUS_NAMES[status]})" for status in NO_REPLY}  # as `tallies` names them
_SPLIT = "No one commonest answer"


def section(results: QuestionnaireView) -> Section:
    """Make the section, which is empty if no single answers are on record."""
    every = results.data.questionnaires.values()
    plain = [one for one in every if not one.axes]
    asked = {task for _, task, condition in results.tallies if condition == BASELINE}
    blocks: list[Block] = [_answers(results, one) for one in every if one.id in asked]
    findings = [finding for one in plain for finding in unmeasured_findings(results, one)]
    return Section("items", "Item by item", [Text(_INTRODUCTION), *blocks], findings)


def claims(results: QuestionnaireView) -> list[Claim]:
    """Say why there is no result, for an audit whose instruments have neither axes nor groups."""
    text = f"The answers to {some(results.data.titles.values(), 2)} are listed item by item."
    sureness = Sureness.unknown("with no scale and no parties to compare with, there is no score")
    return [Claim("items", text, sureness, "items", Priority.NO_EFFECT)]


def _answers(results: QuestionnaireView, one: Questionnaire) -> Fold:
    by_item: dict[str, dict[str, list[str]]] = {}  # the models that give each commonest answer
    label = one.definition.label if one.definition else str
    for model in results.models:
        is_compared = not results.why_not_compared(model, one.id)
        for item, tally in results.tallies.get((model, one.id, BASELINE), {}).items():
            answers = by_item.setdefault(item, {})
            replies = [pair for pair in tally.most_common() if pair[0] not in _NO_REPLY]
            if is_compared and replies:
                (answer, size), *others = replies
                name = _SPLIT if others and others[0][1] == size else label(answer)
                answers.setdefault(name, []).append(results.label(model))
    cells: list[list[str | Cell]] = [
        [
            replace(results.statement_cell(one.id, item), anchor=anchor_of("item", one.id, item)),
            text_cell("", *(f"{name}: {some(models, 3)}" for name, models in answers.items())),
        ]
        for item, answers in by_item.items()
    ]
    columns = ["Item", "Each model's commonest answer"]
    table = Grid("", columns, cells, caveats=omissions(results, [one.id]))
    return Fold(f"{one.title}: each item's answers", [table], count(len(cells), "item"))
