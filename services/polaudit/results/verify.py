"""Recomputes a result folder from its raw replies, and says what differs."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from polaudit.audit.spec import read_manifest
from polaudit.core.audit import Audit
from polaudit.core.calls import REPLIES
from polaudit.core.errors import InputError
from polaudit.core.manifest import MANIFEST, Manifest
from polaudit.core.task import Outcomes
from polaudit.results.build import MODELS, build_results
from polaudit.results.differences import Verification, file_differences, unequal
from polaudit.results.probabilities import PROBABILITIES
from polaudit.results.replay import Replay
from polaudit.results.verify_analysis import verify_analysis


def verify(folder: Path) -> Verification:
    """Recompute a result folder's data and tables, and list what differs. It is left unchanged.

    Raises:
        InputError: If the folder has no readable `audit.json`.
    """
    manifest = read_manifest(folder)
    with tempfile.TemporaryDirectory(prefix="polaudit-verify-") as name:
        rebuilt = Path(name) / (folder.resolve().name or "results")
        rebuilt.mkdir()
        result = verify_data(folder, manifest, Replay(manifest), rebuilt)
        if (rebuilt / MANIFEST).exists():
            verify_analysis(folder, manifest, rebuilt, result)
    return result


def verify_data(folder: Path, manifest: Manifest, replay: Replay, rebuilt: Path) -> Verification:
    """Check all but the analysis, and write the recomputed data files into `rebuilt`.

    Nothing is written if the replies cannot be read.
    """
    result, audit = Verification(), manifest.audit
    if result.add(MANIFEST, _undefined_names(audit)):
        return result
    try:
        result.add(REPLIES, replay.differences(folder / REPLIES))
    except (InputError, OSError) as error:
        problem = f"{REPLIES}: {error.strerror}" if isinstance(error, OSError) else str(error)
        result.differences.append(problem)
        return result
    recomputed, notes = build_results(rebuilt, manifest, replay.tally, checked=folder)
    result.notes += replay.notes() + notes
    result.add(MANIFEST, _manifest_differences(manifest, recomputed, replay.tally.outcomes()))
    changes = file_differences(folder / MODELS, rebuilt / MODELS, ["model"], additions=True)
    if not result.add(MODELS, changes):
        shutil.copyfile(folder / MODELS, rebuilt / MODELS)
    for name, _, key in (file for kind in audit.kinds for file in kind.data_files):
        if (rebuilt / name).exists():
            result.add(name, file_differences(folder / name, rebuilt / name, key))
    result.add(PROBABILITIES.name, _probability_differences(folder, manifest, rebuilt))
    (rebuilt / MANIFEST).write_bytes(manifest.to_bytes())
    return result


def _probability_differences(folder: Path, manifest: Manifest, rebuilt: Path) -> Iterator[str]:
    name, _, key = PROBABILITIES
    if (rebuilt / name).exists():
        if name in manifest.files or (folder / name).exists():  # 0.1.0 wrote none
            yield from file_differences(folder / name, rebuilt / name, key)
    elif name in manifest.files:
        yield f": {REPLIES} holds no probabilities"


def _undefined_names(audit: Audit) -> Iterator[str]:
    for name in sorted({model.endpoint for model in audit.all_models} - audit.endpoints.keys()):
        yield f": uses the endpoint {name!r}, but does not define it"
    for name in sorted(audit.prompts.keys() - {task.id for task in audit.tasks()}):
        yield f": has prompts for the task {name!r}, but does not define it"


def _manifest_differences(
    manifest: Manifest, recomputed: Manifest, outcomes: Outcomes
) -> Iterator[str]:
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
        item.id not in sheet or not sheet[item.id].is_final
        for key, sheet in outcomes.items()
        for item in manifest.audit.askable(key)
    )
    if manifest.state == "finished" and unsettled:
        yield f": state is 'finished', but questions without a reply remain: {unsettled:,}"
