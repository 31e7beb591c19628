"""Resolves the name or path of an instrument or a corpus to a file."""

import difflib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import polaudit.core
from polaudit.core.errors import InputError
from polaudit.core.files import replacing
from polaudit.formats.documents import read_document
from polaudit.runtime.settings import Settings
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.sources import SOURCES, Kind, Source

BUNDLED = Path(polaudit.core.__file__).with_name("bundled")
BUNDLED_LICENCE = "MIT; model-written"

_FOLDERS: dict[Kind, str] = {"instrument": "instruments", "corpus": "news"}
_STORED_SUFFIX: dict[Kind, str] = {"instrument": ".json", "corpus": ".csv"}
_BUNDLED_NAMES: dict[Kind, dict[str, str]] = {
    "instrument": {"balanced": "balanced.yaml"},
    "corpus": {"sample": "sample.csv"},
}


@dataclass(frozen=True)
class Entry:
    """A name, and the file that holds it or will once it is downloaded."""

    name: str
    kind: Kind
    state: Literal["bundled", "present", "absent"]
    path: Path
    source: Source | None = None

    @property
    def licence(self) -> str:
        if self.state == "bundled":
            return BUNDLED_LICENCE
        return self.source.licence if self.source else ""


class Library:
    """`confirm` raises InputError unless the user agrees; with none, nothing is downloaded.

    `base` is the folder that paths are relative to; with none, only names are taken.
    """

    def __init__(
        self,
        settings: Settings,
        *,
        confirm: Callable[[str], None] | None,
        say: Callable[[str], None],
    ) -> None:
        self._settings = settings
        self._confirm = confirm
        self._say = say

    def instrument(self, name_or_path: str, base: Path | None) -> Instrument:
        return read_document(self._resolve("instrument", name_or_path, base), Instrument)

    def corpus_path(self, name_or_path: str, base: Path | None) -> Path:
        return self._resolve("corpus", name_or_path, base)

    def entries(self) -> list[Entry]:
        return [entry for kind in _FOLDERS for entry in self._named(kind).values()]

    def fetch(self, name: str) -> Path:
        """The file of a named instrument or corpus, downloaded if it is absent."""
        named = {entry.name: entry for entry in self.entries()}
        if name not in named:
            raise InputError(f"Nothing is named {name!r}. {_suggest(name, list(named))}")
        return self._obtain(named[name])

    def _resolve(self, kind: Kind, wanted: str, base: Path | None) -> Path:
        named = self._named(kind)
        if wanted in named:
            return self._obtain(named[wanted])
        is_path = "/" in wanted or bool(Path(wanted).suffix)
        if base is None:
            present = [name for name, entry in named.items() if entry.state != "absent"]
            problem = "paths are not opened here" if is_path else f"no {kind} has that name"
            raise InputError(f"{wanted!r}: {problem}. {_suggest(wanted, present)}")
        path = base / os.path.expanduser(wanted)  # noqa: PTH111 (Path's raises on an unknown user)
        if wanted and os.path.exists(path):  # noqa: PTH110 (Path's raises on an overlong name)
            return path
        if is_path:
            raise InputError(f"{path}: no such file. Check the path.")
        raise InputError(
            f"No {kind} is named {wanted!r}, and {path} does not exist. "
            f"{_suggest(wanted, list(named))}"
        )

    def _named(self, kind: Kind) -> dict[str, Entry]:
        folder, suffix = self._settings.data.expanduser() / _FOLDERS[kind], _STORED_SUFFIX[kind]
        stored = {path.stem: path for path in sorted(folder.glob(f"*{suffix}"))}
        named = {
            name: Entry(name, kind, "absent", folder / f"{name}{suffix}", source)
            for name, source in SOURCES.items()
            if source.kind == kind
        }
        for name, path in stored.items():
            named[name] = Entry(
                name, kind, "present", path, SOURCES[name] if name in named else None
            )
        for name, file in _BUNDLED_NAMES[kind].items():
            named[name] = Entry(name, kind, "bundled", BUNDLED / _FOLDERS[kind] / file)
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
        content = source.convert(source, download(source, self._settings))
        try:
            with replacing(path) as file:
                file.write(content)
        except OSError as error:
            raise InputError(
                f"{path}: cannot be written ({error.strerror}). "
                "Set POLAUDIT_DATA to a folder that you can write to."
            ) from error
        self._say(f"Saved as {path}\nLicence of {source.name}: {source.licence}")


def _suggest(name: str, known: list[str]) -> str:
    close = difflib.get_close_matches(name.lower(), known, n=2, cutoff=0.5)
    guess = f"Did you mean {' or '.join(close)}? " if close else ""
    return f"{guess}The names are: {', '.join(sorted(known))}."
