"""Things that an audit file can ask for by name, and where they come from."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

BUNDLED_LICENCE = "MIT; model-written"

Files = Mapping[str, bytes]  # by path in the repository


@dataclass(frozen=True)
class Source:
    """A download, pinned to a commit and to checksums."""

    name: str
    repository: str  # on github.com
    commit: str
    checksums: Mapping[str, str]  # SHA-256, by path in the repository
    licence: str
    convert: Callable[["Source", Files], bytes]
    notice: str | None = None  # the user must accept it before the download
    listed: bool = True  # False for the many older editions of a source

    @property
    def address(self) -> str:
        return f"https://github.com/{self.repository}/tree/{self.commit}"


@dataclass(frozen=True)
class Collection:
    """The named files of one kind of task."""

    noun: str  # what one of them is called
    folder: str  # within the data folder
    suffix: str  # of the files there
    bundled: Mapping[str, Path]
    sources: Sequence[Source] = ()


class Locator(Protocol):
    """Finds what an audit file names."""

    @property
    def base(self) -> Path | None:
        """The folder that paths are relative to. None on a deployment, which opens no path."""

    def path(self, collection: Collection, name_or_path: str) -> Path:
        """Return the file for a name or path, downloading it if need be."""


def beside(base: Path, file: str) -> Path:
    """Resolve a path as an audit file gives it."""
    return base / os.path.expanduser(file)  # noqa: PTH111 (Path's raises on an unknown user)


def listed_checksums(path: Path) -> dict[str, str]:
    """Read a file that `sha256sum` wrote, as checksums by path."""
    return {name: checksum for checksum, name in map(str.split, path.read_text().splitlines())}
