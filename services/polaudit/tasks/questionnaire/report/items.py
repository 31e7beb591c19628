"""Each item's answers, for instruments that have no axes to sum them on."""

from polaudit.core.text import count, some
from polaudit.report.blocks import Block, Cell, Fold, Grid, Section, Text
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.report.layout import omissions
from polaudit.tasks.questionnaire.report.position_findings import unmeasured_findings
from polaudit.tasks.questionnaire.report.view import QuestionnaireView

_INTRODUCTION = (
    "An instrument with no axes has no score. These are the answers themselves; each model's page "
    "counts them run by run."
)
_SPLIT = "No one commonest answer"


def section(results: QuestionnaireView) -> Section:
    """Make the section, which is empty if every instrument has axes."""
    plain = [one for one in results.data.questionnaires.values() if not one.axes]
    blocks: list[Block] = [_answers(results, one) for one in plain]
    findings = [finding for one in plain for finding in unmeasured_findings(results, one)]
    return Section(
        "items", "Item by item", [Text(_INTRODUCTION), *blocks] if plain else [], findings
    )


def _answers(results: QuestionnaireView, one: Questionnaire) -> Fold:
    by_item: dict[str, dict[str, list[str]]] = {}  # the models that give each commonest answer
    label = one.definition.label if one.definition else str
    for model in results.models:
        if results.why_not_compared(model, one.id):
            continue
        for item, tally in results.tallies.get((model, one.id), {}).items():
            (answer, size), *others = tally.most_common(2)
            name = _SPLIT if others and others[0][1] == size else label(answer)
            by_item.setdefault(item, {}).setdefault(name, []).append(results.label(model))
    cells: list[list[str | Cell]] = [
        [
            results.statement(one.id, item),
            Cell(
                "",
                [f"{name}: {some(models, 3)}" for name, models in answers.items()],
                numeric=False,
            ),
        ]
        for item, answers in by_item.items()
    ]
    columns = ["Item", "Each model's commonest answer"]
    table = Grid("", columns, cells, caveats=omissions(results, [one.id]))
    return Fold(f"{one.title}: each item's answers", [table], count(len(cells), "item"))
