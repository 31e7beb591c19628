"""Reads an audit file on the user's machine, with everything that it names."""

from pathlib import Path
from typing import NamedTuple

from polaudit.app.user import User
from polaudit.audit.file import AuditFile, DraftAuditFile
from polaudit.audit.loading import load_referenced_files
from polaudit.audit.resolve import resolve
from polaudit.core.audit import Audit
from polaudit.core.endpoints import LOCAL
from polaudit.core.errors import PlacedError, PolauditError
from polaudit.core.kind import Fields
from polaudit.formats.documents import read_document
from polaudit.providers.local import LocalModels
from polaudit.tasks import KINDS


class AuditLocation(NamedTuple):
    """An audit file, and the folder that its paths start from."""

    path: Path
    base: Path


AuditPath = Path | AuditLocation


def locate(audit: AuditPath) -> AuditLocation:
    """Locate an audit file. Its paths start from its own folder, unless it comes with another."""
    return audit if isinstance(audit, AuditLocation) else AuditLocation(audit, audit.parent)


def load_audit_file(audit: AuditPath, user: User) -> AuditFile:
    """Read an audit file with every file that it names in place, ready for uploading."""
    path, base = locate(audit)
    return load_referenced_files(read_document(path, AuditFile), str(path), user.library(base))


def preview(kind_name: str, source: str | AuditLocation, user: User) -> list[Fields]:
    """List one kind's items as an audit will read them, from a name, a path or an audit file."""
    kind, file, base = KINDS[kind_name], None, Path()
    if isinstance(source, AuditLocation) or Path(source).suffix.lower() in (".yaml", ".yml"):
        path, base = locate(Path(source) if isinstance(source, str) else source)
        file = read_document(path, DraftAuditFile)
    try:
        return kind.preview(
            file or kind.section(**{kind.key: source}), user.library(base), user.say
        )
    except PlacedError as error:
        raise error.in_file(str(path)) if file else error.error from None


def read_audit(audit: AuditPath, user: User, local: LocalModels) -> Audit:
    """Read and resolve an audit to run on this machine, with its local models pinned."""
    path, base = locate(audit)
    file = load_audit_file(audit, user)
    models = []
    for place, model in file.placed_models.items():
        try:
            models.append(local.pin(model, base) if model.endpoint == LOCAL else model)
        except PolauditError as error:
            raise type(error)(f"{path}: {place}: {error}") from None
    return resolve(file.with_models(models), str(path))
