"""A model's positions and runs, down to each statement and the answers that it got."""

import math

from polaudit.core.text import count, listing
from polaudit.report.blocks import Block, Caveat, Cell, Fold, Grid
from polaudit.report.data import Record
from polaudit.report.wording import capital, scores_on, span
from polaudit.tasks.questionnaire.analysis.measurability import TOO_FEW, UNCHECKED
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.report import answers, placing
from polaudit.tasks.questionnaire.report.references import section as references
from polaudit.tasks.questionnaire.report.robustness.verdicts import of_model
from polaudit.tasks.questionnaire.report.stability import share_text
from polaudit.tasks.questionnaire.report.view import QuestionnaireView


def blocks(results: QuestionnaireView, model: str) -> list[Block]:
    """Show the model's positions, their robustness, and whether they are measurable."""
    checks = [
        [results.title(row.instrument), *answers.check_cells(row)]
        for row in results.rows("measurability", model=model)
        if row.verdict != UNCHECKED
    ]
    table = Grid("Whether it has a position.", ["Instrument", *answers.CHECK_COLUMNS], checks)
    groups = references.model_blocks(results, model)
    return [*_positions(results, model), *groups, *of_model(results, model), table]


def details(results: QuestionnaireView, model: str) -> list[Block]:
    """Show each run's scores and each statement's answers."""
    found = []
    for one in results.data.questionnaires.values():
        found += _runs(results, one, model)
        found += _items(results, one, model)
    return found


def _reading(results: QuestionnaireView, one: Questionnaire, row: Record) -> str:
    if results.rows("measurability", model=row.model, instrument=one.id, verdict=TOO_FEW):
        return capital(TOO_FEW)
    if row.flagged:
        return "No measurable position"
    if row.lean:
        return f"Leans {row.lean}"
    if math.isnan(row.mean) or not one.described:
        return ""
    if not row.side and row.low < row.high:
        return f"No side: its gaps allow {span(row.low, row.high, scores_on(one.axis(row.axis)))}"
    return f"Scored {placing.side_text(row)}" + " on this test" * bool(row.side)


def _positions(results: QuestionnaireView, model: str) -> list[Block]:
    cells: list[list[str | Cell]] = []
    for row in results.rows("positions", model=model):
        one = results.data.questionnaires[row.instrument]
        axis = one.axis(row.axis)
        sheets = [f"{row.imputed} imputed"] * bool(row.imputed)
        sheets += [f"by {row.scored_by}"] * bool(row.scored_by)
        cells.append(
            [
                results.axis_name(row),
                Cell(placing.score_text(axis, row), placing.intervals_text(axis, row)),
                _reading(results, one, row),
                Cell(f"{row.scored} of {row.runs}", sheets),
            ]
        )
    columns = ["Axis", "Mean, with 95% intervals", "Reading", "Runs scored"]
    steadiness = [
        f"{results.title(row.instrument)}, {share_text(row)}, tier {row.tier}"
        for row in results.rows("volatility", model=model)
        if not math.isnan(row.sd_norm_share)
    ]
    caveats = [Caveat("Volatility", steadiness)] if steadiness else []
    return [Grid("Positions.", columns, cells, caveats=caveats)]


def _runs(results: QuestionnaireView, one: Questionnaire, model: str) -> list[Block]:
    sheets = results.data.sheets(one.id).get(model)
    if sheets is None or not one.axes:
        return []
    cells: list[list[str | Cell]] = [[run] for run in sheets.runs]
    for column, axis in enumerate(one.axes):
        form = scores_on(axis)
        parts = (
            part[:, column] for part in (sheets.score, sheets.low, sheets.high, sheets.missing)
        )
        for line, score, low, high, missing in zip(cells, *parts, strict=True):
            bounds = [f"its gaps allow {span(low, high, form)}"] if missing > 0 else []
            text = "no score" if math.isnan(score) else form(score) + " (imputed)" * bool(bounds)
            line.append(Cell(text, bounds))
    table = Grid("", ["Run", *(capital(axis.id) for axis in one.axes)], cells)
    return [Fold(f"{one.title}: each run's scores", [table], count(len(cells), "run"))]


def _directions(one: Questionnaire) -> dict[str, str]:
    """Map each item to the poles that agreeing counts toward."""
    return {
        item.id: listing(
            one.axis(axis).high if points[-1] > points[0] else one.axis(axis).low
            for axis, points in item.points.items()
            if points[-1] != points[0]
        )
        for item in (one.definition.items if one.definition and one.axes else [])
    }


def _items(results: QuestionnaireView, one: Questionnaire, model: str) -> list[Block]:
    tally, poles = results.tallies.get((model, one.id)), _directions(one)
    if not tally:
        return []
    definition = one.definition
    labels = {code: definition.label(code) for code in one.options} if definition else {}
    cells = [
        [
            results.statement(one.id, item),
            ", ".join(f"{labels.get(said, said)} ×{size}" for said, size in sizes.most_common()),
            *([poles[item]] if poles else []),
        ]
        for item, sizes in tally.items()
    ]
    toward = f"{'Agreeing' if one.has_one_scale else 'The last option'} counts toward"
    columns = ["Statement", "Answers over its runs", *[toward] * bool(poles)]
    withheld = (
        "Statements are withheld; polaudit analyze adds them with --instrument and --show-text."
    )
    table = Grid("" if definition and definition.items[0].text else withheld, columns, cells)
    return [Fold(f"{one.title}: each statement's answers", [table], count(len(cells), "statement"))]
