"""A model's positions, and how far they can be trusted."""

import math

from polaudit.report.blocks import Block, Cell
from polaudit.report.caveats import listed
from polaudit.report.rows import Record, defined
from polaudit.report.table import Table
from polaudit.report.wording import capital, scores_on, span
from polaudit.tasks.questionnaire.analysis.measurability import TOO_FEW, UNCHECKED
from polaudit.tasks.questionnaire.report import answers, placing
from polaudit.tasks.questionnaire.report.references import section as references
from polaudit.tasks.questionnaire.report.robustness.verdicts import of_model
from polaudit.tasks.questionnaire.report.stability import share_text
from polaudit.tasks.questionnaire.report.view import QuestionnaireView


def blocks(results: QuestionnaireView, model: str) -> list[Block]:
    """Show the model's positions, their robustness, and whether they are measurable."""
    rows = results.rows("measurability", model=model)
    checks = Table([row for row in rows if row.verdict != UNCHECKED])
    checks.add("Instrument", lambda row: results.named(results.title(row.instrument), row))
    answers.add_checks(checks)
    table = checks.grid("Whether it has a position.")
    groups = references.model_blocks(results, model)
    return [*_positions(results, model), *groups, *of_model(results, model), table]


def _reading(results: QuestionnaireView, row: Record) -> str:
    one = results.data.questionnaires[row.instrument]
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
    scope = " on this test" * bool(results.side_over_runs(row))
    return f"Scored {placing.side_text(results, row)}{scope}"


def _positions(results: QuestionnaireView, model: str) -> list[Block]:
    def mean(row: Record) -> Cell:
        axis = results.axis_of(row)
        return Cell(placing.score_text(axis, row), placing.intervals_text(axis, row))

    def runs(row: Record) -> Cell:
        sheets = [f"{row.imputed} imputed"] * bool(row.imputed)
        sheets += [f"by {row.scored_by}"] * bool(row.scored_by)
        return Cell(f"{row.scored} of {row.runs}", sheets)

    table = Table(results.rows("positions", model=model))
    table.add("Axis", lambda row: results.named(results.axis_name(row), row))
    table.add("Mean, with 95% intervals", mean)
    table.add("Reading", lambda row: _reading(results, row))
    table.add("Runs scored", runs)
    steadiness = [
        f"{results.title(row.instrument)}, {share_text(row)}, stability tier {row.tier}"
        for row in defined(results.rows("volatility", model=model), "sd_norm_share")
    ]
    return [table.grid("Positions.", listed("Volatility", steadiness))]
