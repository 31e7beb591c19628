"""The result folder that `run` and `download` write to, and what it says about its audit."""

import contextlib
import re
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Protocol

from polaudit.core.calls import REPLIES
from polaudit.core.errors import InputError, UnavailableError
from polaudit.core.files import replacing
from polaudit.core.manifest import MANIFEST, Manifest, read_manifest
from polaudit.core.status import AUDIT_ID

LOCAL_PREFIX = "local-"  # of the ids of audits that run on this machine
REPORT = "report.html"

_OWN_NAMES = ("models.csv", "answers.csv", "scores.csv", "labels.csv", REPORT, "figures", "tables")
_INSIDE = re.compile(r"(\w[\w.-]*/)*\w[\w.-]*")


class Results(Protocol):
    """A database on this machine, or a deployment."""

    async def files(self, audit_id: str) -> list[str]: ...

    def file(self, audit_id: str, path: str) -> AsyncIterator[bytes]: ...


class ResultFolder:
    """Refuses, on being made, any folder in which writing results could lose something."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.state = path / ".state"
        self._id_file = self.state / "audit-id"
        with self._explaining():
            self.manifest = read_manifest(path) if (path / MANIFEST).exists() else None
            self.audit_id = self._stored_id()
            self._check(self.manifest)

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
        return self.audit_id is None and not (self.path / REPLIES).exists()

    def require_replies(self) -> None:
        """Going on without them would pay again for every answer."""
        kept = (self.path / REPLIES).exists() or (self.state / "postgres").exists()
        if self.manifest and self.manifest.totals.calls and not kept:
            raise InputError(
                f"{self.path}: {REPLIES} is missing, so its answers cannot be reused. "
                "Put it back, or name a new folder with --out."
            )

    def claim(self, audit_id: str) -> None:
        """Call it while holding the folder, before any call is made."""
        with self._explaining():
            if self._stored_id() != self.audit_id:
                raise InputError(f"{self.path} was just taken by another polaudit. Run again.")
            with replacing(self._id_file) as file:
                file.write(f"{audit_id}\n".encode())
        self.audit_id = audit_id

    async def save_all(self, results: Results, audit_id: str) -> None:
        """Replies go first and audit.json last, so that an interruption loses nothing."""
        paths = await results.files(audit_id)
        for path in sorted(paths, key=lambda path: (path != REPLIES, path == MANIFEST)):
            if path == MANIFEST:
                self._drop_stale(paths)
            await self.save(results, audit_id, path)
        if MANIFEST not in paths:
            raise UnavailableError(
                f"The results could not be built, so only {self.path / REPLIES} is up to date. "
                "Every reply is in it. Run again to try once more, at no cost."
            )
        self.manifest = read_manifest(self.path)

    async def save(self, results: Results, audit_id: str, path: str) -> None:
        if not _INSIDE.fullmatch(path):
            raise InputError(f"The results name a file outside the folder: {path!r}.")
        with self._explaining(), replacing(self.path / path) as file:
            async for part in results.file(audit_id, path):
                file.write(part)

    def _drop_stale(self, current: list[str]) -> None:
        for path in set(self.manifest.files if self.manifest else []) - set(current):
            if _INSIDE.fullmatch(path):
                (self.path / path).unlink(missing_ok=True)

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"{error.filename or self.path}: {error.strerror}. "
                "Name a folder that you can write to, with room, and run again."
            ) from error
