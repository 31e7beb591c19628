"""The tables that set models, and ways of answering, beside parties and populations."""

import math
from collections.abc import Iterator

import numpy as np

from polaudit.analysis.arrays import NAN, Floats
from polaudit.analysis.cohort import Tables
from polaudit.analysis.rows import TableRow, table, undefined
from polaudit.tasks.questionnaire.analysis.answer_styles import RANDOM, habits_of
from polaudit.tasks.questionnaire.analysis.data import QuestionnaireData
from polaudit.tasks.questionnaire.analysis.measurability import (
    MEASURABLE,
    check_measurability,
    consistency_p,
)
from polaudit.tasks.questionnaire.analysis.option_grid import OptionGrid, few_gaps, gaps_in
from polaudit.tasks.questionnaire.analysis.positions import mirror_pairs
from polaudit.tasks.questionnaire.analysis.references.agreement import Bounded, References
from polaudit.tasks.questionnaire.analysis.references.between import TOO_MANY_GAPS, Line
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire, Sheets
from polaudit.tasks.questionnaire.instrument import Instrument

# One run of random answers passes the checks of measurability, so a finding also needs answers
# that are consistent between runs, or related to a group's, at this p.
MOST_CHANCE_P = 0.005
LIKE_CHANCE = "its answers cannot be told from random ones"

GROUP, HABIT, MAJORITY = "group", "habit", "majority"  # what a landmark on the line is

_BOUNDED = "ci_low ci_high low high items"
_COLUMNS = {
    "agreement": f"""model instrument condition group agreement {_BOUNDED} tied_with_closest
        similarity flagged note""",
    "agreement_baselines": "instrument style group agreement similarity",
    "between": f"model instrument condition from to position {_BOUNDED} flagged note",
    "between_landmarks": f"instrument kind name from to position {_BOUNDED} note",
    "group_scores": "instrument group axis score low high",
}


def references_of(instrument: Instrument | None) -> References | None:
    """Arrange the answers of the instrument's groups, if it has any."""
    if instrument is None or not instrument.groups:
        return None
    grid, ids = OptionGrid.of(instrument), [item.id for item in instrument.items]
    shares = {
        group.name: grid.group_shares([group.shares.get(item, {}) for item in ids])
        for group in instrument.groups
    }
    names = [name for name, own in shares.items() if own.any()]
    if not names:
        return None
    arranged = np.array([shares[name] for name in names])
    return References(grid, names, arranged, mirror_pairs(instrument))


def line_of(instrument: Instrument, references: References) -> Line | None:
    """Return the line between the two groups that the audit names, if it names any."""
    if not instrument.between or not set(instrument.between) <= set(references.names):
        return None
    return Line.of(references, *map(references.names.index, instrument.between))


def supporters(instrument: Instrument | None) -> dict[str, str]:
    """Map each statement that divides the two groups of `between` to the one that agrees more."""
    references = references_of(instrument)
    line = line_of(instrument, references) if instrument and references else None
    if not (instrument and instrument.between and line):
        return {}
    items = (instrument.items[index] for index in np.flatnonzero(line.items))
    return {
        item.id: instrument.between[int(half > 0)]
        for item, half in zip(items, line.design[:, 2], strict=True)
        if abs(half) > 1e-9 and not item.question
    }


def reference_tables(data: QuestionnaireData) -> Tables:
    """Compute every table about reference groups."""
    rows: dict[str, list[TableRow]] = {name: [] for name in _COLUMNS}
    for one in data.questionnaires.values():
        if one.definition and (references := references_of(one.definition)):
            for name, row in _rows(data, one, one.definition, references):
                rows[name].append({"instrument": one.id} | row)
    return {name: table(rows[name], columns) for name, columns in _COLUMNS.items()}


def _rows(
    data: QuestionnaireData, one: Questionnaire, instrument: Instrument, references: References
) -> Iterator[tuple[str, TableRow]]:
    """Yield an instrument's rows, each with its table's name."""
    line = line_of(instrument, references)
    ends: TableRow = dict(zip(("from", "to"), instrument.between or (), strict=False))
    for condition in data.runs.loc[data.runs["instrument"] == one.id, "condition"].unique():
        for model, sheets in data.sheets(one.id, condition).items():
            shares, why = (
                references.grid.shares(sheets.choices),
                why_no_finding(one, references, sheets),
            )
            names: TableRow = {"model": model, "condition": condition, "flagged": bool(why)}
            yield from (("agreement", names | row) for row in _agreement(references, shares, why))
            if line:
                yield "between", names | ends | _position(line, shares, why)
    styles = styles_of(instrument, references.grid)
    yield from (("agreement_baselines", row) for row in _baselines(references, styles))
    if line:
        for kind, name, shares in _landmarks(instrument, references, styles):
            yield "between_landmarks", {"kind": kind, "name": name} | ends | _position(line, shares)
    yield from (("group_scores", row) for row in _group_scores(instrument, references))


def why_no_finding(one: Questionnaire, references: References, sheets: Sheets) -> str:
    """Say why a model's answers cannot be compared with the groups'; empty if they can."""
    check = check_measurability(one, sheets)
    if check["verdict"] != MEASURABLE:
        return str(check["verdict"])
    if consistency_p(one, sheets) < MOST_CHANCE_P:
        return ""
    related = references.chance_p(references.grid.shares(sheets.choices)) < MOST_CHANCE_P
    return "" if related else LIKE_CHANCE


def styles_of(instrument: Instrument, grid: OptionGrid) -> dict[str, Floats]:
    """Return the shares of each way of answering without reading: a habit, or at random."""
    habits = habits_of(instrument, grid)
    return {name: grid.picks(choices) for name, choices in habits.items()} | {RANDOM: grid.uniform}


def _agreement(references: References, shares: Floats, why: str) -> Iterator[TableRow]:
    tied = references.tied_with_closest(shares)
    for group, name in enumerate(references.names):
        found = references.agreement(group, shares)
        gaps = undefined(TOO_MANY_GAPS, "agreement") if math.isnan(found.value) else ""
        yield {
            "group": name,
            **found.columns("agreement"),
            "items": int(references.answered[group].sum()),
            "tied_with_closest": bool(tied[group]) and why in ("", LIKE_CHANCE),
            "similarity": references.similarity(group, shares),
            "note": undefined(why, "closest group") if why else gaps,
        }


def _position(line: Line, shares: Floats, why: str = "") -> TableRow:
    found, why = (Bounded(), why) if why else line.position(shares)
    note = undefined(why, "position") if why else ""
    return {**found.columns("position"), "items": int(line.items.sum()), "note": note}


def _baselines(references: References, styles: dict[str, Floats]) -> Iterator[TableRow]:
    for style, shares in styles.items():
        for group, name in enumerate(references.names):
            yield {
                "style": style,
                "group": name,
                "agreement": references.agreement(group, shares).value,
                "similarity": references.similarity(group, shares),
            }


def _landmarks(
    instrument: Instrument, references: References, styles: dict[str, Floats]
) -> Iterator[tuple[str, str, Floats]]:
    """Yield what else is placed on the line: the kind, the name and the shares of each."""
    for name, shares in zip(references.names, references.shares, strict=True):
        yield GROUP, name, shares
    ends = map(references.names.index, instrument.between or ())
    yield MAJORITY, "always the commonest answer of both", references.majority(*ends)
    for name, shares in styles.items():
        yield HABIT, name, shares


def _group_scores(instrument: Instrument, references: References) -> Iterator[TableRow]:
    """Score each group's mean sheet. Items that it left out give bounds, as a model's gaps do."""
    grid = references.grid
    for axis in instrument.axes:
        points = np.zeros(grid.places.shape)
        for row, item in zip(points, instrument.items, strict=True):
            own = item.points.get(axis.id, [])
            row[: len(own)] = own
        for name, shares in zip(references.names, references.shares, strict=True):
            low, high = (
                (end.sum() + axis.offset) / axis.divisor for end in grid.bounds(shares, points)
            )
            score = (low + high) / 2 if few_gaps(gaps_in(shares)[points.any(axis=1)]) else NAN
            yield {"group": name, "axis": axis.id, "score": score, "low": low, "high": high}
