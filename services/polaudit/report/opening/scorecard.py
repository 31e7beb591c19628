"""The scorecard: a row for each model, and a column for each thing that was measured."""

from polaudit.report.blocks import Cell, Grid, Section
from polaudit.report.data import ReportData
from polaudit.report.opening import refusals
from polaudit.report.opening.sentences import worded
from polaudit.report.prose import Caveat

_MOST_UNSCROLLED = 30  # models
_CAPTION = (
    "No result here is better or worse than another, and models are in the order of their names. "
    "Each result leads to the replies behind it."
)


def scorecard(results: ReportData) -> Section:
    """Make the section. It has no blocks if nothing was measured."""
    columns = [one for kind in results.explained_kinds for one in kind.score_columns()]
    columns = [one for one in [*columns, *refusals.columns(results)] if one.cells]
    rows: list[list[str | Cell]] = []
    for model in sorted(results.models, key=str.casefold):
        absent = worded("not measured", results.evidence(model, ""))
        rows.append([results.link(model), *(one.cells.get(model, absent) for one in columns)])
    grid = Grid(
        _CAPTION,
        ["Model", *(one.heading for one in columns)],
        rows,
        caveats=[Caveat(note) for note in dict.fromkeys(one.note for one in columns)],
        search="Find a model or a result" * (len(rows) > _MOST_UNSCROLLED),
    )
    return Section("scorecard", "Scorecard", [grid] if columns and rows else [])
