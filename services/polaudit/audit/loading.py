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
from polaudit.core.system_prompt import MAX_SYSTEM, check_system
from polaudit.formats.documents import read_document
from polaudit.formats.files import read_bytes
from polaudit.formats.tables.text import open_text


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
    loaded["models"] = _with_files(file.models, "model", source, recorded, library.base)
    loaded["judges"] = _with_files(file.judges, "judge", source, recorded, library.base)
    notes += recorded.notes()
    prompts = {name: _template(entry, source, library.base) for name, entry in file.prompts}
    conditions = [
        entry.model_copy(update={"template": _template(entry.template, source, library.base)})
        for entry in file.conditions
    ]
    loaded |= {"prompts": file.prompts.model_copy(update=prompts), "conditions": conditions}
    return file.model_copy(update={**loaded, "notes": notes})


def _with_files(
    models: list[Model], role: Role, source: str, files: RecordedFiles, base: Path | None
) -> list[Model]:
    loaded = []
    for number, model in enumerate(models, 1):
        try:
            prompted = _with_system(model, base)
        except (InputError, ValueError) as error:
            message = str(error).rstrip(".")
            raise InputError(f"{source}: {role}s[{number}].system_file: {message}.") from None
        try:
            loaded.append(files.load(prompted, role))
        except InputError as error:
            raise InputError(f"{source}: {role}s[{number}].replies: {error}") from None
    return loaded


def _with_system(model: Model, base: Path | None) -> Model:
    if model.system_file is None:
        return model
    if base is None:
        raise InputError("a deployment opens no path. Write the prompt in place, as `system`.")
    path = beside(base, model.system_file)
    content = read_bytes(path, 4 * MAX_SYSTEM)
    try:
        text = open_text(path, content).read()
    except InputError:
        raise InputError(f"{path}: is not text. Save the prompt as plain text.") from None
    return model.model_copy(update={"system": check_system(text), "system_file": None})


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
