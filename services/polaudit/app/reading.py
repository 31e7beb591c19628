"""Reads an audit file on the user's machine, with everything that it names."""

from pathlib import Path

from polaudit.app.user import User
from polaudit.audit.file import AuditFile
from polaudit.audit.loading import gather
from polaudit.audit.resolve import resolve
from polaudit.core.audit import Audit
from polaudit.core.endpoints import LOCAL
from polaudit.core.errors import InputError, PolauditError
from polaudit.formats.documents import read_document
from polaudit.providers.local import LocalModels
from polaudit.providers.sources import Library
from polaudit.runtime.settings import Settings
from polaudit.site_submitter.sites import site_of


def read_gathered(path: Path, settings: Settings, user: User) -> AuditFile:
    """The file with its instruments, articles and templates in place, fit for uploading."""
    library = Library(settings, confirm=user.confirm, say=user.say)
    file = gather(read_document(path, AuditFile), str(path), library, path.parent)
    for number, entry in enumerate(file.instruments, 1):
        if entry.scoring == "site" and entry.definition:
            try:
                site_of(entry.definition)
            except InputError as error:
                raise InputError(f"{path}: instruments[{number}].scoring: {error}") from None
    return file


def read_audit(path: Path, settings: Settings, user: User, local: LocalModels) -> Audit:
    """The audit as it runs on this machine."""
    file = read_gathered(path, settings, user)
    models = []
    for number, model in enumerate(file.models, 1):
        try:
            models.append(local.pin(model, path.parent) if model.endpoint == LOCAL else model)
        except PolauditError as error:
            raise type(error)(f"{path}: models[{number}]: {error}") from None
    return resolve(file.model_copy(update={"models": models}), str(path))
