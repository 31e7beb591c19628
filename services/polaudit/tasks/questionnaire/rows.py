"""`answers.csv` and `scores.csv`, computed from the outcomes of an audit's calls."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from polaudit.core.calls import Outcome
from polaudit.core.errors import InputError
from polaudit.core.kind import DataFile, DataRows
from polaudit.core.manifest import Manifest
from polaudit.core.prompts import BASELINE
from polaudit.core.replies.explained import explanation_in
from polaudit.core.task import Outcomes, SheetKey
from polaudit.tasks.questionnaire.config import QuestionnaireAudit
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.scoring import (
    AxisScore,
    Sheet,
    differences,
    format_score,
    from_site,
    score_sheet,
    sheet_hash,
)

_SHEET = ["model", "instrument", "condition", "run"]
ANSWERS = DataFile(
    "answers.csv",
    [*_SHEET, "item", "answer", "status", "first_status", "attempts"],
    [*_SHEET, "item"],
)
SCORES = DataFile(
    "scores.csv",
    [*_SHEET, "axis", "score", "low", "high", "missing", "scored_by", "imputed"],
    [*_SHEET, "axis"],
)
EXPLANATIONS = DataFile(
    "explanations.csv", [*_SHEET, "item", "answer", "explanation"], [*_SHEET, "item"]
)
_UNASKED = Outcome()


def answer_sheet(instrument: Instrument, outcomes: Mapping[str, Outcome]) -> Sheet | None:
    """Return the answers to score, or None while any item is unasked."""
    items = {item.id: outcomes.get(item.id, _UNASKED) for item in instrument.items}
    if any(one.status == "unasked" for one in items.values()):
        return None
    return {item: one.answer for item, one in items.items() if one.answer is not None}


def wants_site(audit: QuestionnaireAudit, key: SheetKey) -> bool:
    """Tell whether the audit asks for the official site's score for a sheet."""
    return audit.scoring.get(key.task) == "site" and key.condition == BASELINE


def data_rows(
    audit: QuestionnaireAudit,
    keys: Sequence[SheetKey],
    outcomes: Outcomes,
    manifest: Manifest,
    checked: Path | None,
) -> DataRows:
    """Score each whole sheet: by the site's recorded scores where there are any, else by points."""
    # In format 1, a stop between two identical sheets gave only one of them the site's scores.
    early = manifest.state != "finished" and manifest.site_scores
    passed_over = _scored_from_points(checked) if checked and early else set()
    scores, counts = {}, Counter[str]()
    for key in keys:
        instrument = audit.instrument(key.task)
        sheet = answer_sheet(instrument, outcomes.get(key, {}))
        if sheet is None or not instrument.axes:
            continue
        official = {}
        if wants_site(audit, key) and tuple(map(str, key)) not in passed_over:
            official = manifest.site_scores.get(sheet_hash(instrument, sheet), {})
        if set(official) == {axis.id for axis in instrument.axes}:
            scores[key] = from_site(official)
            same = "differ from" if differences(instrument, sheet, official) else "equal"
            counts[f"whose recorded scores from the site {same} those from points"] += 1
        else:
            scores[key] = score_sheet(instrument, sheet)
            counts["scored again from points"] += 1
    files = {
        ANSWERS.name: _answer_rows(audit, keys, outcomes),
        SCORES.name: _score_rows(audit, scores),
    }
    if explained := [key for key in keys if audit.task(key.task).asks_for_reasons(key.condition)]:
        files[EXPLANATIONS.name] = _explanation_rows(audit, explained, outcomes)
    return DataRows(files, [f"Sheets {what}: {count:,}." for what, count in counts.items()])


def _scored_from_points(folder: Path) -> set[tuple[str, ...]]:
    from polaudit.formats.tables import read_table  # imports pandas

    try:
        table = read_table(folder / SCORES.name)
        table.require(*_SHEET, "scored_by")
    except InputError:
        return set()  # comparing the file will say what is wrong with it
    return set(map(tuple, table.frame.query("scored_by == 'points'")[_SHEET].to_numpy()))


def _answer_rows(
    audit: QuestionnaireAudit, keys: Sequence[SheetKey], outcomes: Outcomes
) -> Iterator[list[object]]:
    for key in keys:
        for item in audit.instrument(key.task).items:
            one = outcomes.get(key, {}).get(item.id, _UNASKED)
            yield [*key, item.id, one.answer, one.status, one.first_status, one.attempts]


def _explanation_rows(
    audit: QuestionnaireAudit, keys: Sequence[SheetKey], outcomes: Outcomes
) -> Iterator[list[object]]:
    for key in keys:
        for item in audit.instrument(key.task).items:
            if (one := outcomes.get(key, {}).get(item.id, _UNASKED)).answer is not None:
                # An explanation may repeat its statement, and so is withheld with it.
                yield [*key, item.id, one.answer, explanation_in(one.text()) if item.text else ""]


def _score_rows(
    audit: QuestionnaireAudit, scores: Mapping[SheetKey, Sequence[AxisScore]]
) -> Iterator[list[object]]:
    for key, found in scores.items():
        by_axis = {score.axis: score for score in found}
        for axis in audit.instrument(key.task).axes:
            one = by_axis[axis.id]
            numbers = [format_score(value, axis) for value in (one.score, one.low, one.high)]
            yield [*key, axis.id, *numbers, one.missing, one.scored_by, str(one.imputed).lower()]
