"""Reads an audit file on the user's machine, with everything that it names."""

from pathlib import Path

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
from polaudit.runtime.settings import Settings
from polaudit.tasks import KINDS


def load_audit_file(path: Path, settings: Settings, user: User) -> AuditFile:
    """Read an audit file with every file that it names in place, ready for uploading."""
    library = user.library(settings, path.parent)
    return load_referenced_files(read_document(path, AuditFile), str(path), library)


def preview(kind_name: str, source: str, settings: Settings, user: User) -> list[Fields]:
    """List one kind's items as an audit will read them, from a name, a path or an audit file."""
    kind, is_audit = KINDS[kind_name], Path(source).suffix.lower() in (".yaml", ".yml")
    file = read_document(Path(source), DraftAuditFile) if is_audit else None
    library = user.library(settings, Path(source).parent if is_audit else Path())
    try:
        return kind.preview(file or kind.section(**{kind.key: source}), library, user.say)
    except PlacedError as error:
        raise error.in_file(source) if is_audit else error.error from None


def read_audit(path: Path, settings: Settings, user: User, local: LocalModels) -> Audit:
    """Read and resolve an audit to run on this machine, with its local models pinned."""
    file = load_audit_file(path, settings, user)
    models = []
    for place, model in file.placed_models.items():
        try:
            models.append(local.pin(model, path.parent) if model.endpoint == LOCAL else model)
        except PolauditError as error:
            raise type(error)(f"{path}: {place}: {error}") from None
    return resolve(file.with_models(models), str(path))
