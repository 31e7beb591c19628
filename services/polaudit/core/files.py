"""Writes files so that a crash leaves the old one or the new one, never part of either."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from polaudit.core.errors import InputError

KEPT = "kept"

_DRAFT = re.compile(r"\.(.+)\.\d+\.part")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a temporary file that replaces `path` atomically if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def drafts_in(folder: Path) -> dict[Path, Path]:
    """Map each temporary file that a killed `replacing` left behind to its target."""
    matches = {path: _DRAFT.fullmatch(path.name) for path in folder.glob(".*.part")}
    return {path: path.with_name(match[1]) for path, match in matches.items() if match}


def set_aside(folder: Path, name: str) -> Path:
    """Move a file that holds a user's work into `kept/`, where it replaces nothing."""
    return (folder / name).rename(unused_place(folder, name))


def unused_place(folder: Path, name: str) -> Path:
    """Return a path in `kept/` for a file of this name, and make its folder."""
    place = wanted = folder / KEPT / name
    copies = 1
    while place.exists():
        copies += 1
        place = wanted.with_stem(f"{wanted.stem}-{copies}")
    place.parent.mkdir(parents=True, exist_ok=True)
    return place


@contextmanager
def explaining_os_errors(folder: Path, remedy: str) -> Iterator[None]:
    """Turn an OSError into an InputError that names the file, the cause and the remedy."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.filename or folder}: {error.strerror}. {remedy}") from error
