"""The result folder that `run` and `download` write to, and what it says about its audit."""

import asyncio
import re
import shutil
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from polaudit.app.console import say
from polaudit.audit.spec import read_manifest
from polaudit.core.calls import REPLIES
from polaudit.core.errors import InputError, UnavailableError
from polaudit.core.files import explaining_os_errors, replacing
from polaudit.core.manifest import MANIFEST, Manifest
from polaudit.core.status import AUDIT_ID, AuditStatus
from polaudit.results import install
from polaudit.results.build import MODELS
from polaudit.results.label import add_grades
from polaudit.results.traits import Traits, add_traits, added_traits

LOCAL_PREFIX = "local-"  # of the ids of audits that run on this machine
REPORT = "report.html"

_OWN_NAMES = (MODELS, *install.DATA_FILES, REPORT, "figures", "tables")


class AuditSource(Protocol):
    """Where an audit's status and files are read from: a local database, or a deployment."""

    async def status(self, audit_id: str) -> AuditStatus: ...

    async def files(self, audit_id: str) -> list[str]: ...

    def file(self, audit_id: str, path: str) -> AsyncIterator[bytes]: ...


class ResultFolder:
    """A folder that an audit's results can be written to.

    Raises:
        InputError: On creation, if writing results there could lose something.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.state = path / ".state"
        self._id_file = self.state / "audit-id"
        self._incoming = self.state / "incoming"
        with self._os_errors():
            self.manifest = read_manifest(path) if (path / MANIFEST).exists() else None
            self.audit_id = self._stored_id()
            self._check(self.manifest)
            # What the user added is refused before any call, if it cannot be read.
            self._added_traits()
            for labelling in self.manifest.audit.labellings() if self.manifest else []:
                labelling.check(path)

    def _stored_id(self) -> str | None:
        stored = self.manifest.id if self.manifest else None
        if self._id_file.exists():
            stored = self._id_file.read_text(errors="replace").strip()
        if stored is not None and not re.fullmatch(AUDIT_ID, stored):
            raise InputError(f"{self.path}: its audit's id is damaged. Restore it from a copy.")
        return stored

    def _check(self, manifest: Manifest | None) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path}: is a file. Name a folder with --out.")
        if manifest and manifest.exported:
            raise InputError(f"{self.path}: is an exported copy. Name another folder with --out.")
        if self.is_new and (taken := [n for n in _OWN_NAMES if (self.path / n).exists()]):
            raise InputError(
                f"{self.path}: holds no audit, and its {taken[0]} would be overwritten. "
                "Name a new or empty folder with --out."
            )

    @property
    def is_new(self) -> bool:
        """Whether the folder holds no audit yet."""
        return self.audit_id is None and not (self.path / REPLIES).exists()

    @property
    def is_local(self) -> bool:
        """Whether the folder belongs to no audit on a deployment."""
        return self.audit_id is None or self.audit_id.startswith(LOCAL_PREFIX)

    def require_replies(self) -> None:
        """Raise InputError if the stored replies are gone, since all would be paid for again."""
        kept = (self.path / REPLIES).exists() or (self.state / "postgres").exists()
        if self.manifest and self.manifest.totals.calls and not kept:
            raise InputError(
                f"{self.path}: {REPLIES} is missing, so its answers cannot be reused. "
                "Put it back, or name a new folder with --out."
            )

    def claim(self, audit_id: str) -> None:
        """Record the folder's audit. Call it under the folder's lock, before any call is made."""
        with self._os_errors():
            if self._stored_id() != self.audit_id:
                raise InputError(f"{self.path} was just taken by another polaudit. Run again.")
            install.remove_drafts(self.path)
            shutil.rmtree(self._incoming, ignore_errors=True)
            with replacing(self._id_file) as file:
                file.write(f"{audit_id}\n".encode())
        self.audit_id = audit_id

    async def save_all(self, source: AuditSource, audit_id: str) -> None:
        """Save all results: replies first and audit.json last, so an interruption loses nothing."""
        paths = await source.files(audit_id)
        await self.save_replies(source, audit_id)
        if MANIFEST not in paths:
            raise UnavailableError(
                f"The results could not be built, so only {self.path / REPLIES} is up to date. "
                "Every reply is in it. Run again to try once more, at no cost."
            )
        try:
            for path in set(paths) - {REPLIES}:
                await self._fetch(source, audit_id, path, self._incoming)
            with self._os_errors():
                self.manifest = await asyncio.to_thread(self._install, self._incoming)
        finally:
            shutil.rmtree(self._incoming, ignore_errors=True)

    async def save_replies(self, source: AuditSource, audit_id: str) -> None:
        """Save `replies.jsonl` alone."""
        await self._fetch(source, audit_id, REPLIES, self.path)

    async def _fetch(self, source: AuditSource, audit_id: str, path: str, into: Path) -> None:
        if not install.INSIDE.fullmatch(path):
            raise InputError(f"The results name a file outside the folder: {path!r}.")
        with self._os_errors(), replacing(into / path) as file:
            async for part in source.file(audit_id, path):
                file.write(part)

    def _added_traits(self) -> Traits:
        return added_traits(self.path, self.manifest.audit if self.manifest else None)

    def _install(self, draft: Path) -> Manifest:
        """Move downloaded results into the folder, keeping what the user added to it."""
        manifest = read_manifest(draft)
        try:
            added = self._added_traits()
        except InputError as error:  # edited during the run; `make_way` keeps the file
            say(str(error))
            added = Traits()
        changed = self._add_grades(draft, manifest)
        if added and (draft / MODELS).exists():
            add_traits(draft, manifest.audit, added)
            changed = True
        if changed:
            if (draft / REPORT).exists():
                _analyze_again(draft)
            manifest = install.seal(draft, manifest, {REPLIES})
        install.make_way(draft, self.path, manifest, self.manifest, say)
        install.copy_files(draft, self.path, [*install.files_in(draft), MANIFEST])
        return manifest

    def _add_grades(self, draft: Path, manifest: Manifest) -> bool:
        try:
            return add_grades(draft, self.path, manifest)
        except InputError as error:  # edited during the run, which must not hold back the data
            say(f"The results leave out people's grades, until you run again. {error}")
            return False

    def _os_errors(self) -> AbstractContextManager[None]:
        remedy = "Name a folder that you can write to, with room, and run again."
        return explaining_os_errors(self.path, remedy)


def _analyze_again(draft: Path) -> None:
    """Rebuild the report with what the user added. A failure must not hold back the data."""
    from polaudit.results.analyze import analyze  # slow to import, and not always wanted

    try:
        analyze([draft], draft)
    except Exception as error:
        say(f"The report leaves out your traits and grades ({type(error).__name__}: {error}).")
