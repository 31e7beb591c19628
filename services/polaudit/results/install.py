"""Puts new results into a folder, and erases nothing that a user added to it."""

import filecmp
import hashlib
import re
import shutil
from collections.abc import Callable, Collection
from pathlib import Path

from polaudit.core.calls import REPLIES
from polaudit.core.errors import InputError
from polaudit.core.files import drafts_in, replacing, set_aside
from polaudit.core.manifest import FORMAT_VERSION, MANIFEST, Manifest
from polaudit.report.output import LEDGER, OUTPUT, read_ledger
from polaudit.results.build import MODELS
from polaudit.results.probabilities import PROBABILITIES
from polaudit.tasks import KINDS

INSIDE = re.compile(r"(\w[\w.-]*/)*\w[\w.-]*")  # a path that cannot leave its folder

DATA_FILES = {file.name: file for kind in KINDS.values() for file in kind.data_files}
DATA_FILES[PROBABILITIES.name] = PROBABILITIES
# The files that hold people's grades. Only an export lists them among its own files.
GRADE_FILES = [kind.labelling.file for kind in KINDS.values() if kind.labelling]


def remove_drafts(folder: Path) -> None:
    """Remove the half-written files that a killed polaudit left."""
    for inner in ("", ".state", "figures", "tables", "screenshots"):
        for draft in drafts_in(folder / inner):
            draft.unlink(missing_ok=True)


def files_in(draft: Path) -> list[str]:
    """List a draft's files, except audit.json. A draft is new results in a temporary folder."""
    found = {path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file()}
    return sorted(found - {MANIFEST})


def seal(draft: Path, manifest: Manifest, others: Collection[str] = ()) -> Manifest:
    """Write the draft's audit.json, which lists its files and `others`, and return it."""
    files = sorted({*files_in(draft), *others})
    hashed = [name for name in [*DATA_FILES, *GRADE_FILES] if (draft / name).is_file()]
    hashes = {name: _hash(draft / name) for name in hashed}
    update = {"files": files, "data_hashes": hashes, "format_version": FORMAT_VERSION}
    manifest = manifest.model_copy(update=update)
    (draft / MANIFEST).write_bytes(manifest.to_bytes())
    return manifest


def make_way(
    draft: Path, folder: Path, new: Manifest, old: Manifest | None, say: Callable[[str], None]
) -> None:
    """Prepare a folder for new results: delete stale files, and move users' work to `kept/`.

    Args:
        draft: Holds the new results.
        folder: Where they will be copied to.
        new: The draft's manifest.
        old: The folder's manifest, if it has one.
        say: Tells the user of each file that is moved.
    """
    ledger = read_ledger(folder, damaged_ok=True)
    coming, earlier = set(files_in(draft)), set(filter(INSIDE.fullmatch, old.files if old else []))
    if LEDGER in coming | earlier:  # else any analysis here is the user's own
        earlier |= ledger.hashes.keys()
    models = {model.name for one in (new, old) if one for model in one.audit.models}

    def is_users(name: str) -> bool:
        if name in coming and filecmp.cmp(folder / name, draft / name, shallow=False):
            return False
        if name == MODELS and name in coming:
            return _loses_traits(draft, folder, old, models)
        if name in GRADE_FILES or (name in DATA_FILES and name in coming):
            return old is None or old.data_hashes.get(name) != _hash(folder / name)
        if OUTPUT.fullmatch(name):
            return not ledger.unchanged(name)
        return not ledger.hashes if name == LEDGER else name not in earlier

    for name in sorted((coming | earlier) - {REPLIES, MANIFEST}):
        path = folder / name
        if not path.is_file() or not path.parent.resolve().is_relative_to(folder.resolve()):
            continue  # a link may lead to files that were never ours
        if is_users(name):
            kept = set_aside(folder, name)
            say(f"{path} may hold changes of yours, so it was moved to {kept}.")
        elif name not in coming:
            path.unlink()


def copy_files(draft: Path, folder: Path, names: list[str]) -> None:
    """Copy files from the draft in the order given, each atomically."""
    for name in names:
        with (draft / name).open("rb") as made, replacing(folder / name) as file:
            shutil.copyfileobj(made, file)


def _loses_traits(draft: Path, folder: Path, old: Manifest | None, models: Collection[str]) -> bool:
    """Tell whether the draft's models.csv lacks something that the user added to the folder's."""
    from polaudit.results.traits import added_traits, read_traits  # imports pandas

    try:
        added = added_traits(folder, old.audit if old else None)
    except InputError:
        return True
    return not added.within(read_traits(draft / MODELS, models))


def _hash(path: Path) -> str:
    """Hash a file's lines, since git may change their endings."""
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
