"""Makes the copy of a result folder that can be published or committed."""

import shutil
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from polaudit.audit.spec import read_manifest
from polaudit.core.calls import REPLIES, encode_call, read_calls
from polaudit.core.errors import InputError
from polaudit.core.files import drafts_in, explaining_os_errors
from polaudit.core.manifest import MANIFEST, Manifest
from polaudit.core.tally import Tally
from polaudit.results import install
from polaudit.results.build import build_results
from polaudit.results.redaction import may_quote_system, public_call, public_manifest
from polaudit.results.replay import Replay
from polaudit.results.traits import add_traits, added_traits
from polaudit.results.verify import verify_data

# The only file that is copied as it is. All others are rebuilt from what may be published.
_COPIED = "site_differences.csv"


def export(
    folder: Path,
    out: Path,
    say: Callable[[str], None] = lambda _: None,
    *,
    with_system: bool = False,
) -> Manifest:
    """Copy a result folder without its database or third-party text.

    Args:
        folder: The results.
        out: A new or empty folder, or an earlier export, whose other files are left alone.
        say: Is given each line that the user should read, such as replies that were misread.
        with_system: Whether to keep the models' own system prompts.

    Returns:
        The copy's manifest.

    Raises:
        InputError: If the results fail verification, or `out` cannot be used.
    """
    source = read_manifest(folder)
    with (
        explaining_os_errors(out, "Give --out a folder that you can write to."),
        tempfile.TemporaryDirectory(prefix="polaudit-export-") as name,
    ):
        earlier = _earlier_export(folder, out)
        source = _checked(folder, source, Path(name), say)
        draft = Path(name) / "draft" / out.resolve().name
        draft.mkdir(parents=True)
        manifest = _build(folder, source, draft, with_system)
        install.remove_drafts(out)
        install.make_way(draft, out, manifest, earlier, say)
        # audit.json goes first, so that an interrupted export is still recognised as an export.
        install.copy_files(draft, out, [MANIFEST, *manifest.files])
    return manifest


def _earlier_export(folder: Path, out: Path) -> Manifest | None:
    """Return the manifest of the export in `out`, or None if it is empty. Refuse all else."""
    if out.resolve() == folder.resolve():
        raise InputError(f"{out}: is the folder to export. Give --out another one.")
    held = set(out.iterdir()) - drafts_in(out).keys() if out.exists() else set()
    if all(path.name.startswith(".git") for path in held):
        return None
    if (out / MANIFEST).is_file() and (manifest := read_manifest(out)).exported:
        return manifest
    raise InputError(
        f"{out}: holds files, and is no earlier export, so nothing was written. "
        "Give --out a new or empty folder."
    )


def _checked(
    folder: Path, manifest: Manifest, scratch: Path, say: Callable[[str], None]
) -> Manifest:
    """Verify the folder's data, and return its manifest with a note on any misread replies.

    The copy lacks the raw responses, so it could pass a check that its source fails.
    """
    replay = Replay(manifest)
    if found := verify_data(folder, manifest, replay, scratch).differences:
        raise InputError(
            f"{folder}: its files do not follow from its replies, so nothing was exported. "
            f"{found[0].rstrip('.')}. `polaudit verify` lists all that differs."
        )
    for line in replay.misreadings():
        say(line)
    if not replay.misread or manifest.exported:
        return manifest
    note = (
        "These results rest on another version's readings of the replies, and polaudit "
        f"{version('polaudit')} would read {replay.misread:,} of them differently"
    )
    return manifest.model_copy(update={"notes": [*manifest.notes, note]})


def _build(folder: Path, source: Manifest, draft: Path, with_system: bool) -> Manifest:
    """Write the public copy into `draft`, and return its manifest."""
    manifest = public_manifest(source, with_system=with_system)
    audit, tally = manifest.audit, Tally(manifest.audit)
    with (draft / REPLIES).open("w", encoding="ascii", newline="\n") as file:
        # Calls of earlier versions stay behind: they may be of a model that was taken out.
        for call in filter(tally.matches, read_calls(folder / REPLIES, audit.dependent_tasks)):
            withhold = may_quote_system(call, audit)
            public = public_call(call, audit.reply_type(call), withhold=withhold)
            tally.add(public)
            file.write(encode_call(public) + "\n")
    manifest, _ = build_results(draft, manifest, tally, checked=folder)
    for labelling in audit.labellings():
        labelling.export(folder, manifest, tally.outcomes(), draft)
    del tally  # the analysis needs the memory
    if added := added_traits(folder, source.audit).of(manifest.models):
        add_traits(draft, audit, added)
    if _COPIED in source.files and (folder / _COPIED).is_file():
        shutil.copyfile(folder / _COPIED, draft / _COPIED)
    if (folder / "tables").is_dir() or (folder / "report.html").is_file():
        from polaudit.results.analyze import analyze  # slow to import, and not always wanted

        (draft / MANIFEST).write_bytes(manifest.to_bytes())
        analyze([draft], draft)
    return install.seal(draft, manifest)
