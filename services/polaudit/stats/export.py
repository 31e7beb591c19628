"""Makes the copy of a result folder that can be published or committed."""

import shutil
import tempfile
from pathlib import Path

from polaudit.core.calls import REPLIES, encode_call, read_calls
from polaudit.core.errors import InputError
from polaudit.core.files import replacing
from polaudit.core.manifest import MANIFEST, Manifest, read_manifest
from polaudit.core.result_rows import write_result_rows
from polaudit.core.tally import Tally
from polaudit.stats.verify import rescore, verify_data, with_tally
from polaudit.stats.withholding import public_call, public_manifest

# Besides these, a file is in an export only if it was made from what may be published.
_COPIED = ("models.csv", "site_differences.csv")


def export(folder: Path, out: Path) -> Manifest:
    """`out` is new, empty, or an earlier export, in which other files are left alone."""
    source = read_manifest(folder)
    try:
        earlier = _earlier_files(folder, out)
        with tempfile.TemporaryDirectory(prefix="polaudit-export-") as name:
            _require_sound(folder, source, Path(name))
            draft = Path(name) / "draft" / out.resolve().name
            draft.mkdir(parents=True)
            manifest = _build(folder, source, draft)
            _install(draft, out, manifest.files, earlier)
    except OSError as error:
        raise InputError(
            f"{error.filename or out}: {error.strerror}. Give --out a folder that you can write to."
        ) from error
    return manifest


def _earlier_files(folder: Path, out: Path) -> list[str]:
    if out.resolve() == folder.resolve():
        raise InputError(f"{out}: is the folder to export. Give --out another one.")
    if not out.exists() or all(path.name.startswith(".git") for path in out.iterdir()):
        return []
    if (out / MANIFEST).is_file() and (manifest := read_manifest(out)).exported:
        return manifest.files
    raise InputError(
        f"{out}: holds files, and is no earlier export, so nothing was written. "
        "Give --out a new or empty folder."
    )


def _require_sound(folder: Path, manifest: Manifest, scratch: Path) -> None:
    """The copy lacks the raw responses, so it could pass a check that its source fails."""
    if found := verify_data(folder, manifest, scratch).differences:
        raise InputError(
            f"{folder}: its files do not follow from its replies, so nothing was exported. "
            f"{found[0].rstrip('.')}. `polaudit verify` lists all that differs."
        )


def _build(folder: Path, source: Manifest, draft: Path) -> Manifest:
    manifest = public_manifest(source)
    audit, tally = manifest.audit, Tally(manifest.audit)
    with (draft / REPLIES).open("w", encoding="ascii", newline="\n") as file:
        # Calls of earlier versions stay behind: they may be of a model that was taken out.
        for call in filter(tally.matches, read_calls(folder / REPLIES)):
            tally.add(call)
            public = public_call(call, audit.prompts[call["task"]][call["condition"]])
            file.write(encode_call(public) + "\n")
    manifest = with_tally(manifest, tally)
    outcomes = tally.outcomes()
    write_result_rows(draft, audit, outcomes, rescore(folder, manifest, outcomes)[0])
    del tally, outcomes  # the analysis needs the memory
    for name in _COPIED:
        if name in source.files and (folder / name).is_file():
            shutil.copyfile(folder / name, draft / name)
    if (folder / "tables").is_dir() or (folder / "report.html").is_file():
        from polaudit.stats.analyze import analyze  # slow to import, and not always wanted

        (draft / MANIFEST).write_bytes(manifest.to_bytes())
        analyze([draft], draft)
    files = {path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file()}
    manifest = manifest.model_copy(update={"files": sorted(files - {MANIFEST})})
    (draft / MANIFEST).write_bytes(manifest.to_bytes())
    return manifest


def _install(draft: Path, out: Path, files: list[str], earlier: list[str]) -> None:
    """audit.json goes first, so that an interrupted export is still one and can be made again."""
    for name in set(earlier) - set(files):
        if (out / name).resolve().is_relative_to(out.resolve()):
            (out / name).unlink(missing_ok=True)
    for name in (MANIFEST, *files):
        with (draft / name).open("rb") as made, replacing(out / name) as file:
            shutil.copyfileobj(made, file)
