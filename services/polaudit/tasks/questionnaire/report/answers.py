"""The statements that were refused most, and whether there is a position to measure."""

import math

from polaudit.core.prompts import BASELINE
from polaudit.report.blocks import Block, Fold
from polaudit.report.phrasing import folded
from polaudit.report.prose import Caveat, Heading, Text, Undefined
from polaudit.report.table import Table
from polaudit.report.wording import Format, capital, number, percent, text_cell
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
    table = Table(list(counts.nlargest(_MOST_REFUSED, "size").reset_index().itertuples()))
    table.add("Statement", lambda row: results.statement_cell(row.instrument, row.item))
    table.add("Instrument", lambda row: results.title(row.instrument))
    table.add_number("Refusals", "size")
    table.add_number("Models", "nunique")
    grid = table.grid("First attempts.")
    return [Fold("The statements refused most", [grid])] if grid.rows else []


def add_checks(table: Table) -> None:
    """Add the verdict and the three checks to a table of rows of `measurability`."""

    def if_checked(form: Format) -> Format:
        return lambda value: "not checked" if math.isnan(value) else form(value)

    table.add("Verdict", lambda row: text_cell(capital(row.verdict), row.reason))
    table.add_number("Explained by statements", "icc", if_checked(percent))
    table.add_number("On the rarer side", "rarer_side", if_checked(percent))
    table.add_number("Correlation of opposites", "mirror_r", if_checked(number))


def _checks(results: QuestionnaireView) -> Block:
    rows = results.rows("measurability")
    if all(row.verdict == checks.UNCHECKED for row in rows):
        return Undefined("All three checks", "the data has no answers to single statements")
    rows.sort(key=lambda row: not row.flagged)
    skipped: dict[str, list[str]] = {}
    for row in rows:
        for check in filter(None, row.unchecked.split("; ")):
            skipped.setdefault(check, []).append(results.title(row.instrument))
    table = Table(rows, "measurability")
    table.add("Model", results.model_cell)
    table.add("Instrument", lambda row: results.title(row.instrument))
    add_checks(table)
    notes = [Caveat(f"Not checked: {one}, on", [*dict.fromkeys(on)]) for one, on in skipped.items()]
    flagged = f"{sum(row.flagged for row in rows)} of {len(rows)} flagged"
    return folded(
        "Each model's checks", table.grid("The three checks.", notes), most=12, aside=flagged
    )
