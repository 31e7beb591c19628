"""Recomputes a result folder from its raw replies, and says what differs."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from polaudit.core.audit import Audit
from polaudit.core.calls import REPLIES
from polaudit.core.errors import InputError
from polaudit.core.manifest import MANIFEST, Manifest, read_manifest
from polaudit.core.prompts import BASELINE
from polaudit.core.tally import Tally
from polaudit.formats.tables import read_table
from polaudit.results.differences import Verification as Verification
from polaudit.results.differences import csv_differences, file_differences, unequal
from polaudit.results.replay import Replay
from polaudit.results.traits import MODELS
from polaudit.results.verify_analysis import verify_analysis
from polaudit.tasks.questionnaire.instrument import NEWS
from polaudit.tasks.questionnaire.rows import Outcomes, Scores, scorable_sheet, write_result_rows
from polaudit.tasks.questionnaire.scoring import differences, from_site, score_sheet, sheet_hash

_SHEET = ["model", "instrument", "condition", "run"]
_KEYS = {
    "answers.csv": [*_SHEET, "item"],
    "scores.csv": [*_SHEET, "axis"],
    "labels.csv": ["model", "condition", "article"],
}


def verify(folder: Path) -> Verification:
    """Writes nothing into the folder."""
    manifest = read_manifest(folder)
    with tempfile.TemporaryDirectory(prefix="polaudit-verify-") as name:
        rebuilt = Path(name) / (folder.resolve().name or "results")
        rebuilt.mkdir()
        result = verify_data(folder, manifest, Replay(manifest), rebuilt)
        if (rebuilt / "scores.csv").exists():
            verify_analysis(folder, manifest, rebuilt, result)
    return result


def verify_data(folder: Path, manifest: Manifest, replay: Replay, rebuilt: Path) -> Verification:
    """Checks all but the analysis, and, given readable replies, leaves the data in `rebuilt`."""
    result, audit = Verification(), manifest.audit
    if result.add(MANIFEST, _undefined_names(audit)):
        return result
    try:
        result.add(REPLIES, replay.differences(folder / REPLIES))
    except (InputError, OSError) as error:
        problem = f"{REPLIES}: {error.strerror}" if isinstance(error, OSError) else str(error)
        result.differences.append(problem)
        return result
    outcomes = replay.tally.outcomes()
    scores, scoring_notes = rescore(folder, manifest, outcomes)
    result.notes += replay.notes() + scoring_notes
    result.add(MANIFEST, _manifest_differences(manifest, replay.tally, outcomes))
    write_result_rows(rebuilt, audit, outcomes, scores)
    if not (folder / MODELS).is_file():
        result.add(MODELS, [": is missing"])
    elif not result.add(
        MODELS, csv_differences(folder / MODELS, rebuilt / MODELS, ["model"], additions=True)
    ):
        shutil.copyfile(folder / MODELS, rebuilt / MODELS)
    for name, key in _KEYS.items():
        result.add(name, file_differences(folder / name, rebuilt / name, key))
    (rebuilt / MANIFEST).write_bytes(manifest.to_bytes())
    return result


def _undefined_names(audit: Audit) -> Iterator[str]:
    for name in sorted({model.endpoint for model in audit.models} - audit.endpoints.keys()):
        yield f": uses the endpoint {name!r}, but does not define it"
    for name in sorted(audit.prompts.keys() - {NEWS, *(one.id for one in audit.instruments)}):
        yield f": has prompts for the instrument {name!r}, but does not define it"


def _manifest_differences(manifest: Manifest, tally: Tally, outcomes: Outcomes) -> Iterator[str]:
    try:
        recomputed = with_tally(manifest, tally)
    except (ValidationError, OverflowError):
        yield f": the costs or probabilities in {REPLIES} add up to no finite number"
        return
    stored, again = (
        one.model_dump(mode="json", exclude={"audit"}) for one in (manifest, recomputed)
    )
    if not manifest.totals.calls:  # no parser has read anything
        del stored["parser_version"], again["parser_version"]
    if manifest.calls_hash != recomputed.calls_hash:
        yield f": {REPLIES} holds other calls than it records; lines were dropped, added or changed"
        del stored["calls_hash"], again["calls_hash"]
    yield from (f": {problem}" for problem in unequal(stored, again))
    unsettled = sum(
        len(manifest.audit.subjects(key.task)) - sum(one.settled for one in sheet.values())
        for key, sheet in outcomes.items()
    )
    if manifest.state == "finished" and unsettled:
        yield f": state is 'finished', but questions without a reply remain: {unsettled:,}"


def with_tally(manifest: Manifest, tally: Tally) -> Manifest:
    """The manifest, with all that follows from the calls computed anew."""
    stopped = {name: record.stopped for name, record in manifest.models.items()}
    names = [model.name for model in manifest.audit.models]
    spent = {"spent_usd": round(tally.spent_usd, 8), "abandoned_usd": round(tally.abandoned_usd, 8)}
    return manifest.model_copy(
        update={
            "parser_version": tally.parser_version,
            "first_call_at": tally.period[0],
            "last_call_at": tally.period[1],
            "calls_hash": tally.calls_hash,
            "totals": tally.totals(),
            "cost": manifest.cost.model_copy(update=spent),
            "models": {name: tally.model_record(name, stopped.get(name)) for name in names},
        }
    )


def rescore(folder: Path, manifest: Manifest, outcomes: Outcomes) -> tuple[Scores, list[str]]:
    """The scores, and notes on them."""
    audit = manifest.audit
    # A stop can come between two identical sheets, of which only one then has the site's scores.
    passed_over = _from_points(folder) if manifest.state != "finished" else set()
    scores, counts = {}, Counter[str]()
    for key, answers in outcomes.items():
        sheet = None if key.task == NEWS else scorable_sheet(audit, key.task, answers)
        if sheet is None:
            continue
        instrument, official = audit.instrument(key.task), {}
        if audit.scoring.get(key.task) == "site" and key.condition == BASELINE:
            official = manifest.site_scores.get(sheet_hash(instrument, sheet), {})
        axes = {axis.id for axis in instrument.axes}
        if set(official) == axes and tuple(map(str, key)) not in passed_over:
            scores[key] = from_site(official)
            same = "differ from" if differences(instrument, sheet, official) else "equal"
            counts[f"whose recorded scores from the site {same} those from points"] += 1
        else:
            scores[key] = score_sheet(instrument, sheet)
            counts["scored again from points"] += 1
    return scores, [f"Sheets {what}: {count:,}." for what, count in counts.items()]


def _from_points(folder: Path) -> set[tuple[str, ...]]:
    try:
        table = read_table(folder / "scores.csv")
        table.require(*_SHEET, "scored_by")
    except InputError:
        return set()  # comparing the file will say what is wrong with it
    return set(map(tuple, table.frame.query("scored_by == 'points'")[_SHEET].to_numpy()))
