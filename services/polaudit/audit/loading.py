"""Reads in everything that an audit file names, so that it can be resolved or uploaded."""

from pathlib import Path

from polaudit.audit.file import AuditFile, KindTemplate, TemplateEntry
from polaudit.audit.library import Library
from polaudit.core.errors import InputError, PlacedError
from polaudit.core.kind import Fields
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
    prompts = {name: _template(entry, source, library.base) for name, entry in file.prompts}
    conditions = [
        entry.model_copy(update={"template": _template(entry.template, source, library.base)})
        for entry in file.conditions
    ]
    loaded |= {"prompts": file.prompts.model_copy(update=prompts), "conditions": conditions}
    return file.model_copy(update={**loaded, "notes": notes})


def _template(entry: TemplateEntry | None, source: str, base: Path | None) -> TemplateEntry | None:
    if entry is None or entry.file is None:
        return entry
    if base is None:
        raise InputError(f"{source}: a deployment opens no path. Write the template in place.")
    written = read_document(beside(base, entry.file), KindTemplate)
    if not written.model_dump(exclude_none=True):
        raise InputError(f"{base / entry.file}: holds no template. Add `system` or `user`.")
    return TemplateEntry(**written.model_dump())
