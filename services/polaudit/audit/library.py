"""Finds the file behind a name or path: bundled, in the data folder, or downloaded."""

import difflib
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from polaudit.core.errors import InputError
from polaudit.core.files import replacing
from polaudit.core.sources import BUNDLED_LICENCE, Collection, Source, beside
from polaudit.core.text import listing
from polaudit.tasks import KINDS


class DownloadSettings(Protocol):
    """The settings that the library reads."""

    data: Path
    sources_url: str
    backoff_seconds: float


@dataclass(frozen=True)
class Entry:
    """A name, and the file that holds it or will once it is downloaded."""

    name: str
    kind: str  # its collection's noun
    state: Literal["bundled", "present", "absent"]
    path: Path
    source: Source | None = None

    @property
    def licence(self) -> str:
        if self.state == "bundled":
            return BUNDLED_LICENCE
        return self.source.licence if self.source else ""

    @property
    def is_listed(self) -> bool:
        """Whether short lists show it. They leave out older editions that were never downloaded."""
        return self.state != "absent" or self.source is None or self.source.listed


class Library:
    """The named files of every kind of task.

    Args:
        settings: Where the data folder is, and where downloads come from.
        base: The folder that paths are relative to. With None, only names are taken.
        confirm: Raises InputError unless the user agrees. With None, nothing is downloaded.
        say: Tells the user of a download.
    """

    def __init__(
        self,
        settings: DownloadSettings,
        base: Path | None,
        *,
        confirm: Callable[[str], None] | None,
        say: Callable[[str], None],
    ) -> None:
        self.base = base
        self._settings = settings
        self._confirm = confirm
        self._say = say

    def entries(self) -> list[Entry]:
        """List every name, whether or not its file is here."""
        collections = filter(None, (kind.collection for kind in KINDS.values()))
        return [entry for one in collections for entry in self._named(one).values()]

    def fetch(self, name: str) -> Path:
        """Return the file of a name in any collection, downloading it if it is absent."""
        named = {entry.name: entry for entry in self.entries()}
        if name not in named:
            raise InputError(f"Nothing is named {name!r}. {_suggest(name, named.values())}")
        return self._obtain(named[name])

    def path(self, collection: Collection, name_or_path: str) -> Path:
        """Return the file for a name or path, downloading it if need be."""
        named, kind, wanted = self._named(collection), collection.noun, name_or_path
        if wanted in named:
            return self._obtain(named[wanted])
        is_path = "/" in wanted or bool(Path(wanted).suffix)
        if self.base is None:
            present = [entry for entry in named.values() if entry.state != "absent"]
            problem = "paths are not opened here" if is_path else f"no {kind} has that name"
            raise InputError(f"{wanted!r}: {problem}. {_suggest(wanted, present)}")
        path = beside(self.base, wanted)
        if wanted and os.path.exists(path):  # noqa: PTH110 (Path's raises on an overlong name)
            return path
        if is_path:
            raise InputError(f"{path}: no such file. Check the path.")
        raise InputError(
            f"No {kind} is named {wanted!r}, and {path} does not exist. "
            f"{_suggest(wanted, named.values())}"
        )

    def _named(self, collection: Collection) -> dict[str, Entry]:
        folder, kind = self._settings.data.expanduser() / collection.folder, collection.noun
        sources = {source.name: source for source in collection.sources}
        named = {
            name: Entry(name, kind, "absent", folder / f"{name}{collection.suffix}", source)
            for name, source in sources.items()
        }
        for path in sorted(folder.glob(f"*{collection.suffix}")):
            named[path.stem] = Entry(path.stem, kind, "present", path, sources.get(path.stem))
        for name, path in collection.bundled.items():
            named[name] = Entry(name, kind, "bundled", path)
        return named

    def _obtain(self, entry: Entry) -> Path:
        if entry.state == "absent" and entry.source:
            self._download(entry.source, entry.path)
        return entry.path

    def _download(self, source: Source, path: Path) -> None:
        from polaudit.audit.download import download  # httpx is slow to import

        if self._confirm is None:
            raise InputError(
                f"{source.name} is not in the data folder, and nothing is downloaded here. Upload "
                f"it with the audit, or have the operator run `polaudit data {source.name}`."
            )
        if source.notice:
            self._confirm(f"{source.notice}\nDownload {source.name}?")
        self._say(f"Downloading {source.name}, published at {source.address}")
        content = source.convert(
            source, download(source, self._settings.sources_url, self._settings.backoff_seconds)
        )
        try:
            with replacing(path) as file:
                file.write(content)
        except OSError as error:
            raise InputError(
                f"{path}: cannot be written ({error.strerror}). "
                "Set POLAUDIT_DATA to a folder that you can write to."
            ) from error
        self._say(f"Saved as {path}\nLicence of {source.name}: {source.licence}")


def _suggest(name: str, known: Iterable[Entry]) -> str:
    listed = {entry.name: entry.is_listed for entry in known}
    close = difflib.get_close_matches(name.lower(), listed, n=2, cutoff=0.5)
    guess = f"Did you mean {listing(close, 'or')}? " if close else ""
    more = "" if all(listed.values()) else " `polaudit data --older` lists more."
    return f"{guess}The names are: {', '.join(sorted(filter(listed.get, listed)))}.{more}"
