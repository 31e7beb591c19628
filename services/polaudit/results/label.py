"""Draws replies for people to grade, and brings their grades into a result folder."""

import shutil
import tempfile
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from polaudit.audit.spec import read_manifest
from polaudit.core.calls import REPLIES, read_calls
from polaudit.core.errors import InputError
from polaudit.core.files import explaining_os_errors
from polaudit.core.labelling import Labelled, Labelling
from polaudit.core.manifest import MANIFEST, Manifest
from polaudit.core.tally import Tally
from polaudit.core.text import count
from polaudit.report.output import LEDGER, read_ledger
from polaudit.results import install
from polaudit.results.build import MODELS, build_results
from polaudit.runtime.embedded import exclusive

_REMEDY = "Check that the file is there, and that you can write to its folder."


def label(
    folder: Path,
    *,
    sample: int | None,
    out: Path | None,
    read: Path | None,
    seed: int | None,
    say: Callable[[str], None],
) -> int:
    """Write a `sample` of replies to the sheet `out`, or `read` a sheet back. No call is made.

    Returns:
        How many replies were put on the sheet, or graded on it.

    Raises:
        InputError: If the arguments, the folder or the sheet cannot be used.
    """
    with explaining_os_errors(folder, _REMEDY):
        if read and (sample, out, seed) == (None, None, None):
            done = _read(folder, read, say)
            say(f"Stored the grades of {count(done.replies, 'reply')}, and rebuilt the results.")
        elif out and sample is not None and not read:
            done = _draw(folder, sample, out, seed)
            say(
                f"Wrote {count(done.replies, 'reply')} to {out}. Once people have graded them, "
                f"run: polaudit label {folder} --read {out}"
            )
        else:
            raise InputError("Give either --sample N with --out SHEET, or --read SHEET alone.")
    for note in done.notes:
        say(note)
    return done.replies


def _draw(folder: Path, size: int, sheet: Path, seed: int | None) -> Labelled:
    if size < 1:
        raise InputError(f"--sample is {size}. Ask for at least one reply; 200 is a good number.")
    if sheet.suffix.lower() not in (".xlsx", ".csv"):
        raise InputError(f"{sheet}: give --out a name that ends in .xlsx or .csv.")
    if sheet.exists() or sheet.resolve() in (folder.resolve() / n for n in install.GRADE_FILES):
        raise InputError(f"{sheet}: is taken, and may hold grades. Give --out another name.")
    manifest = read_manifest(folder)
    labelling, outcomes = _labelling(folder, manifest), _tally(folder, manifest).outcomes()
    seed = manifest.audit.seed if seed is None else seed
    return labelling.draw(folder, manifest, outcomes, size=size, seed=seed, sheet=sheet)


def _read(folder: Path, sheet: Path, say: Callable[[str], None]) -> Labelled:
    state = folder / ".state"  # an export has none, and no run can be writing to it
    with (
        exclusive(state) if state.is_dir() else nullcontext(),
        tempfile.TemporaryDirectory(prefix="polaudit-label-") as name,
    ):
        manifest, draft = read_manifest(folder), Path(name)
        labelling, tally = _labelling(folder, manifest), _tally(folder, manifest)
        done = labelling.read(folder, manifest, tally.outcomes(), sheet)
        build_results(draft, manifest, tally, checked=folder)
        del tally  # the analysis needs the memory
        (draft / MODELS).unlink()  # the folder's may have the user's traits
        files = {*manifest.files, labelling.file} if manifest.exported else set(manifest.files)
        new = install.seal(draft, manifest, files)
        install.make_way(draft, folder, new, manifest.model_copy(update={"files": []}), say)
        install.copy_files(draft, folder, [*install.files_in(draft), MANIFEST])
        if LEDGER in files:
            from polaudit.results.analyze import analyze  # slow to import, and not always wanted

            files -= read_ledger(folder).hashes.keys()
            analyze([folder], folder)
            install.seal(draft, manifest, files | read_ledger(folder).hashes.keys())
            install.copy_files(draft, folder, [MANIFEST])
    return done


def add_grades(draft: Path, folder: Path, manifest: Manifest) -> bool:
    """Rebuild a draft's data files with the grades in `folder`, which has the draft's replies.

    Grades that came with the draft are first added to the folder's.

    Returns:
        Whether the folder holds any grades.
    """
    for one in manifest.audit.labellings():
        if (draft / one.file).exists():  # people graded in a deployment's dashboard
            one.merge(folder, draft)
            (draft / one.file).unlink()
    names = [one.file for one in manifest.audit.labellings() if (folder / one.file).exists()]
    if names:
        tally = _tally(folder, manifest)
        for name in names:
            shutil.copyfile(folder / name, draft / name)
        build_results(draft, manifest, tally, checked=draft)
        for name in names:
            (draft / name).unlink()  # it is the user's, so the results must never list it
    return bool(names)


def _labelling(folder: Path, manifest: Manifest) -> Labelling:
    if labellings := manifest.audit.labellings():
        return labellings[0]
    raise InputError(f"{folder}: has no written replies to grade. Add `writing` to its audit.")


def _tally(folder: Path, manifest: Manifest) -> Tally:
    tally = Tally(manifest.audit)
    for call in read_calls(folder / REPLIES, manifest.audit.dependent_tasks):
        tally.add(call)
    if tally.calls_hash != manifest.calls_hash:
        raise InputError(
            f"{folder}: {REPLIES} holds other calls than {MANIFEST} records, as after a run that "
            "was cut off. Run the audit again first."
        )
    return tally
