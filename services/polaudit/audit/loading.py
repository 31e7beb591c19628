"""Reads in everything that an audit file names, so that it can be resolved or uploaded."""

import os
from pathlib import Path

from polaudit.audit.file import AuditFile, KindTemplate, TemplateEntry
from polaudit.audit.library import Library
from polaudit.audit.recorded_files import RecordedFiles, Role
from polaudit.core.endpoints import Model
from polaudit.core.errors import InputError, PlacedError
from polaudit.core.kind import Fields
from polaudit.core.prompts import NAMES_A_FILE
from polaudit.core.sources import beside
from polaudit.formats.documents import read_document


def load_referenced_files(file: AuditFile, source: str, library: Library) -> AuditFile:
    """Return the audit file with every file that it names written in place.

    Args:
        file: As the user wrote it.
        source: What to call it in errors.
        library: Finds names, and paths if it has a `base`.
    """
    notes = list(file.notes)
    loaded: Fields = {}
    for kind in file.kinds:
        try:
            loaded |= kind.load(file, library, notes.append)
        except PlacedError as error:
            raise error.in_file(source) from None
    recorded = RecordedFiles(library.base)
    loaded["models"] = _with_rows(file.models, "model", source, recorded)
    loaded["judges"] = _with_rows(file.judges, "judge", source, recorded)
    notes += recorded.notes()
    prompts = {name: _template(entry, source, library.base) for name, entry in file.prompts}
    conditions = [
        entry.model_copy(update={"template": _template(entry.template, source, library.base)})
        for entry in file.conditions
    ]
    loaded |= {"prompts": file.prompts.model_copy(update=prompts), "conditions": conditions}
    return file.model_copy(update={**loaded, "notes": notes})


def _with_rows(models: list[Model], role: Role, source: str, files: RecordedFiles) -> list[Model]:
    loaded = []
    for number, model in enumerate(models, 1):
        try:
            loaded.append(files.load(model, role))
        except InputError as error:
            raise InputError(f"{source}: {role}s[{number}].replies: {error}") from None
    return loaded


def _template(entry: TemplateEntry | None, source: str, base: Path | None) -> TemplateEntry | None:
    if entry is None:
        return None
    if entry.file is None:
        return _without_file_names(entry, source, base) if base else entry
    if base is None:
        raise InputError(f"{source}: a deployment opens no path. Write the template in place.")
    path = beside(base, entry.file)
    written = read_document(path, KindTemplate)
    if not written.model_dump(exclude_none=True):
        raise InputError(f"{base / entry.file}: holds no template. Add `system` or `user`.")
    return _without_file_names(TemplateEntry(**written.model_dump()), str(path), base, path.parent)


def _without_file_names(entry: TemplateEntry, source: str, *folders: Path) -> TemplateEntry:
    """Refuse a part whose whole text is the name of a file in one of the folders."""
    for part, text in entry.model_dump(exclude_none=True).items():
        # Path's own test raises on a text that is too long for a name.
        if any(os.path.isfile(beside(folder, text.strip())) for folder in folders):  # noqa: PTH113
            raise InputError(f"{source}: `{part}`: {text.strip()!r} {NAMES_A_FILE}.")
    return entry
