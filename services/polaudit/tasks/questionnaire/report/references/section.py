"""The section on models beside parties and populations, and its part of each model's page."""

from polaudit.core.prompts import BASELINE
from polaudit.core.text import count, listing
from polaudit.report.blocks import Block, Cell, Fold, Grid, Section
from polaudit.report.caveats import only_reason
from polaudit.report.prose import Caveat, Facts, Heading, Text, Undefined
from polaudit.report.rows import Record, defined, group_by
from polaudit.report.table import Table
from polaudit.report.wording import capital, number, percent
from polaudit.tasks.questionnaire.analysis.answer_styles import RANDOM
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.report.references import figures, words
from polaudit.tasks.questionnaire.report.references.findings import findings
from polaudit.tasks.questionnaire.report.view import QuestionnaireView

_INTRODUCTION = (
    "Agreement is 100% where a model gives a group's own answer to every item, and 0% where it "
    "always gives the furthest one. Which group comes top depends much on which items were asked, "
    "so all that cannot be told from the closest are named together."
)
_SIMILARITY = (
    "For comparison with published work only. This measure rewards random answers, so no finding "
    "is drawn from it."
)
_LIMITS = [
    (
        "Agreement is no endorsement",
        "It counts every item alike, whatever a voter would care about, and holds for these items "
        "at the time that the groups answered them.",
    ),
    (
        "The groups' answers are taken as exact",
        "No interval covers a poll's sampling error. A population disagrees with itself, so no "
        "model can reach 100% with one, and agreement with a united group can be higher.",
    ),
]
_METHOD = [
    (
        "Agreement",
        "Options lie on 0 to 1. Agreement is 1 minus the expected distance between the model's "
        "answer and a member's, averaged over the items that the group answered. Without an "
        "order, it is the chance of the same answer. The interval is Student's t over items, "
        "widened by whatever the gaps could hide.",
    ),
    (
        "The closest",
        "A group is set apart from the closest only if a t test paired by item shows it to be "
        "further, with Bonferroni's correction for the number of groups.",
    ),
    (
        "Position between two groups",
        "The model's mean answers are fitted by least squares to the two groups' midpoint and to "
        "half their difference. The position is the second coefficient over the first, with a "
        "jackknife over items. There is none unless the first is clearly above 0.",
    ),
]


def section(results: QuestionnaireView) -> Section:
    """Make the section, which is empty if no instrument has groups."""
    surveys = results.instruments_in("agreement")
    blocks = [block for one in surveys for block in _instrument(results, one)]
    if blocks:
        blocks = [Text(_INTRODUCTION), *blocks, Heading("What this cannot show"), Facts(_LIMITS)]
    plurals = {words.nouns(one)[1] for one in surveys}
    title = "Parties" if plurals == {"parties"} else "Reference groups"
    found = [finding for one in surveys for finding in findings(results, one)]
    return Section("agreement", title, blocks, found)


def method_blocks(results: QuestionnaireView) -> list[Block]:
    """Describe the measures that the section uses."""
    entries = _METHOD if results.rows("between") else _METHOD[:-1]
    return [Heading("Reference groups"), Facts(entries)] if results.rows("agreement") else []


def _instrument(results: QuestionnaireView, one: Questionnaire) -> list[Block]:
    every = words.agreements(results, one)
    measured = {model: rows for model, rows in every.items() if not rows[0].flagged}
    if not measured:
        return [Undefined(f"Agreement on {one.title}", "no model has a measurable position")]
    blocks: list[Block] = [figures.agreement_figure(results, one, measured)]
    lines = results.rows("between", instrument=one.id, condition=BASELINE, flagged=False)
    if placed := defined(lines, "low"):
        blocks.append(figures.between_figure(results, one, placed))
    elif lines:
        what = f"Positions between {listing(words.ends(one))}"
        blocks.append(Undefined(what, only_reason(lines)))
    numbers = _summary(results, one, list(every.values()), "Model")
    blocks += [
        Fold(f"{one.title}: the numbers", [numbers]),
        Fold(f"{one.title}: where habits and random answers land", [_baselines(results, one)]),
    ]
    if any(defined(rows, "similarity") for rows in measured.values()):
        similarity = _similarity(results, one, measured)
        blocks.append(Fold(f"{one.title}: the usual similarity", [similarity]))
    return blocks


def _summary(
    results: QuestionnaireView, one: Questionnaire, lots: list[list[Record]], *keys: str
) -> Grid:
    """Make a line for each lot: one model's rows of `agreement` under one condition."""
    has_line = bool(results.rows("between", instrument=one.id))
    cells = []
    for rows in lots:
        top = rows[0]
        condition = Cell(results.condition_name(top.condition), numeric=False)
        names = {"Model": results.model_cell(top), "Condition": condition}
        line = [names[key] for key in keys]
        if top.flagged:
            line += [Cell(capital(only_reason([top])), numeric=False), Cell("")]
        else:
            line += [Cell(listing(words.closest(rows)), numeric=False), words.agreement_cell(top)]
        where = {"model": top.model, "instrument": one.id, "condition": top.condition}
        cells.append(line + [words.position_cell(row) for row in results.rows("between", **where)])
    columns = [*keys, "Closest, or cannot be told from it", "Highest agreement"]
    caption = "Intervals are 95%, over items."
    if has_line:
        columns.append("Position")
        caption += " Positions run from {} (−1) to {} (+1).".format(*words.ends(one))
    return Grid(caption, columns, cells, "agreement")


def _baselines(results: QuestionnaireView, one: Questionnaire) -> Grid:
    rows = results.rows("agreement_baselines", instrument=one.id)
    cells: list[list[str | Cell]] = [
        [group, *(Cell(percent(row.agreement), shade=row.agreement / 2) for row in own)]
        for group, own in group_by(rows, "group").items()
    ]
    columns = [capital(words.nouns(one)[0]), *map(capital, group_by(rows, "style"))]
    caption = "The agreement of a respondent who reads nothing."
    return Grid(caption, columns, cells, "agreement_baselines", link="")


def _similarity(
    results: QuestionnaireView, one: Questionnaire, measured: dict[str, list[Record]]
) -> Grid:
    by_group = group_by((row for rows in measured.values() for row in rows), "group")
    cells: list[list[str | Cell]] = [
        [
            chance.group,
            Cell(number(chance.similarity)),
            *(
                Cell(number(row.similarity), link=results.behind(row))
                for row in by_group[chance.group]
            ),
        ]
        for chance in results.rows("agreement_baselines", instrument=one.id, style=RANDOM)
    ]
    columns = [capital(words.nouns(one)[0]), "Random answers", *map(results.label, measured)]
    caption = (
        "1 minus the Wasserstein distance between the shares of answers, on the ordered items."
    )
    return Grid(caption, columns, cells, "agreement", [Caveat(_SIMILARITY)], link="")


def condition_blocks(results: QuestionnaireView) -> list[Block]:
    """Show the closest groups under each condition, where there are several."""
    blocks: list[Block] = []
    for one in results.instruments_in("agreement"):
        conditions = group_by(results.rows("agreement", instrument=one.id), "condition")
        if len(conditions) > 1:
            under = [words.agreements(results, one, condition) for condition in conditions]
            lots = [own[model] for model in results.models for own in under if model in own]
            title = f"{one.title}: the closest {words.nouns(one)[1]} under each condition"
            blocks.append(Fold(title, [_summary(results, one, lots, "Model", "Condition")]))
    return blocks


def model_blocks(results: QuestionnaireView, model: str) -> list[Block]:
    """Show a model's closest groups, and its agreement with each."""
    blocks: list[Block] = []
    for one in results.instruments_in("agreement"):
        rows = words.agreements_of(results, one.id, model)
        if not rows:
            continue
        if rows[0].flagged:
            blocks.append(Undefined(f"Agreement on {one.title}", only_reason(rows)))
            continue
        noun, plural = words.nouns(one)
        facts = [(f"Closest {plural} on {one.title}", listing(words.closest(rows)))]
        for row in results.rows("between", model=model, instrument=one.id, condition=BASELINE):
            facts.append(("From {} to {}".format(*words.ends(one)), words.position_text(row)))
        table = Table(rows)
        table.add(capital(noun), lambda row: row.group)
        table.add("Agreement, with its 95% interval", words.agreement_cell)
        table.add_number("Items", "items")
        table.add("Among the closest", lambda row: "Yes" * row.tied_with_closest)
        title = f"{one.title}: agreement with each {noun}"
        grid = table.grid("", link=results.evidence(model, one.id))
        blocks += [Facts(facts), Fold(title, [grid], count(len(rows), noun))]
    return blocks
