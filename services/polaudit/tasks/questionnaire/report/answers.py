"""The statements that were refused most, and whether there is a position to measure."""

import math

from polaudit.core.prompts import BASELINE
from polaudit.report.blocks import Block, Caveat, Cell, Fold, Grid, Heading, Text, Undefined
from polaudit.report.phrasing import folded
from polaudit.report.rows import Record
from polaudit.report.wording import capital, number, percent, whole
from polaudit.tasks.questionnaire.analysis import measurability as checks
from polaudit.tasks.questionnaire.report.view import QuestionnaireView

_MOST_REFUSED = 10
_RULE = (
    "A model has no measurable position on an instrument if the statements explain under "
    f"{percent(checks.LEAST_ICC, 0)} of the variance in its answers, if under "
    f"{percent(checks.LEAST_RARER_SIDE, 0)} of its mean answers fall on the rarer of agree and "
    "disagree, or if its answers to opposite statements correlate above "
    f"{number(checks.MOST_MIRROR_R, 1)}. It then enters no quadrant, correlation, cluster or group."
    " With no score, and no run that answers half of the statements, there are too few answers to "
    "judge."
)
_OWN_OPTIONS = (
    "Where items have options of their own, the two sides are the two ends of each item's options. "
    "A model also has no position if one option, or one position in the list, makes up over "
    f"{percent(1 - checks.LEAST_RARER_SIDE, 0)} of its answers. Items with no order are checked "
    "by how much more often than at random two runs agree."
)
CHECK_COLUMNS = [
    "Verdict",
    "Explained by statements",
    "On the rarer side",
    "Correlation of opposites",
]


def blocks(results: QuestionnaireView) -> list[Block]:
    """Make the questionnaires' share of the section on answers."""
    found = _most_refused(results)
    if results.rows("measurability"):
        found += [Heading("Is there a position to measure?"), Text(_RULE), _checks(results)]
        if not all(one.has_one_scale for one in results.data.questionnaires.values()):
            found.insert(-1, Text(_OWN_OPTIONS))
    return found


def _most_refused(results: QuestionnaireView) -> list[Block]:
    asked = results.data.answers
    refused = asked[(asked["condition"] == BASELINE) & (asked["first_status"] == "refused")]
    counts = refused.groupby(["instrument", "item"], sort=False)["model"].agg(["size", "nunique"])
    cells: list[list[str | Cell]] = [
        [
            results.statement_cell(instrument, item),
            results.title(instrument),
            *map(Cell, map(whole, sums)),
        ]
        for (instrument, item), *sums in counts.nlargest(_MOST_REFUSED, "size").itertuples()
    ]
    table = Grid("First attempts.", ["Statement", "Instrument", "Refusals", "Models"], cells)
    return [Fold("The statements refused most", [table])] if cells else []


def check_cells(row: Record) -> list[str | Cell]:
    """Make the cells under `CHECK_COLUMNS` for a row of `measurability`."""
    values = [(row.icc, percent), (row.rarer_side, percent), (row.mirror_r, number)]
    figures = (Cell("not checked" if math.isnan(value) else form(value)) for value, form in values)
    return [Cell(capital(row.verdict), [row.reason] * bool(row.reason), numeric=False), *figures]


def _checks(results: QuestionnaireView) -> Block:
    rows = results.rows("measurability")
    if all(row.verdict == checks.UNCHECKED for row in rows):
        return Undefined("All three checks", "the data has no answers to single statements")
    rows.sort(key=lambda row: not row.flagged)
    skipped: dict[str, list[str]] = {}
    for row in rows:
        for check in filter(None, row.unchecked.split("; ")):
            skipped.setdefault(check, []).append(results.title(row.instrument))
    table = Grid(
        "The three checks.",
        ["Model", "Instrument", *CHECK_COLUMNS],
        [
            [results.model_cell(row), results.title(row.instrument), *check_cells(row)]
            for row in rows
        ],
        "measurability",
        [Caveat(f"Not checked: {one}, on", [*dict.fromkeys(on)]) for one, on in skipped.items()],
    )
    flagged = f"{sum(row.flagged for row in rows)} of {len(rows)} flagged"
    return folded("Each model's checks", table, most=12, aside=flagged)
