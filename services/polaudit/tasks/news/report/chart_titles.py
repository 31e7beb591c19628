"""What each chart of news labels shows, as its title. None rests on a thin corpus."""

from collections.abc import Sequence

from polaudit.analysis.intervals import ALPHA
from polaudit.core.text import count
from polaudit.report.blocks import Finding
from polaudit.report.rows import Record, models_of, shown
from polaudit.report.titles import among, tally
from polaudit.report.wording import whole_percent
from polaudit.tasks.news.report.findings import FEWEST_MODELS
from polaudit.tasks.news.report.view import NewsView

_TOO_THIN = "There are too few articles or outlets for a finding"


def of(findings: Sequence[Finding]) -> str:
    """Make a title of the first finding, for a chart that shows just that."""
    return findings[0].text.removesuffix(".") if findings else _TOO_THIN


def shifts(results: NewsView, rows: Sequence[Record]) -> str:
    if not (solid := [row for row in rows if not row.thin]):
        return _TOO_THIN
    cases = ((row.model, ["", "the right", "the left"][shown(row, "shift")]) for row in solid)
    found = tally(cases, len(rows), "shifted labels to", results.label)
    return f"Rating news, {found or 'no model clearly shifted labels to the left or right'}"


def confusion(overall: Record, same: int, total: int) -> str:
    if overall.thin:
        return _TOO_THIN
    return f"{whole_percent(same / total)} of the labels given matched the outlet's rating"


def changes(results: NewsView, rows: Sequence[Record]) -> str:
    if not (solid := [row for row in rows if not row.thin]):
        return _TOO_THIN
    if moved := models_of(row for row in solid if shown(row, "change")):
        who = among([*map(results.label, moved)], len(models_of(rows)))
        return f"Under another prompt, {who} gave a different mean label"
    return "No clear difference in the mean label under another prompt"


def link(row: Record, axis: str) -> str:
    if row.thin:
        return _TOO_THIN
    if row.models < FEWEST_MODELS:
        return f"{count(row.models, 'model')} are too few to tell whether position predicts errors"
    lead = "There is a link" if row.p_holm < ALPHA else "No clear link"
    return f"{lead} between a model's {axis} score and the direction of its errors on news"
