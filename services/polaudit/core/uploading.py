"""What a kind of task provides so that people can upload their own files for it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from polaudit.core.schema import Strict
from polaudit.core.sources import Collection

PREVIEW_ROWS = 8
PREVIEW_CHARACTERS = 200

_FILE_ADVICE = re.compile(r"audit file|`\w+:[ `]")


class Setting(Strict):
    """A choice about how a file is read. Left empty, the reader decides."""

    name: str
    label: str
    choices: list[tuple[str, str]] = []  # values and their words; without any, it is typed
    hint: str = ""


class Preview(Strict):
    """How a file was read: a sentence, its first rows, and what else there is to know."""

    summary: str
    columns: list[str]
    rows: list[list[str]]
    notes: list[str] = []

    @classmethod
    def of(
        cls, summary: str, columns: Sequence[str], rows: Iterable[Sequence[str]], notes: list[str]
    ) -> "Preview":
        """Take the first rows, with long cells cut short, and leave out their empty columns."""
        first = list(islice(rows, PREVIEW_ROWS))
        filled = [at for at in range(len(columns)) if any(row[at] for row in first)]
        return cls(
            summary=summary,
            columns=[columns[at] for at in filled],
            rows=[[_shortened(row[at]) for at in filled] for row in first],
            notes=notes,
        )


class Upload(NamedTuple):
    """A file that has been read."""

    name: str  # as the results will call it
    entry: dict[str, Any]  # for the audit file, as JSON, with what was read written in place
    preview: Preview


@dataclass(frozen=True)
class Received:
    """A file to read. It is also a `Locator` that finds this file and no other."""

    file: Path
    settings: Mapping[str, str]  # those that are not empty
    entry: Any = None  # the loaded entry that it adds to, for an `Uploader` that `extends`
    base: None = None

    def path(self, collection: Collection, name_or_path: str) -> Path:
        return self.file


class Uploader(ABC):
    """Reads one sort of file, with the reader that an audit file's path would go through."""

    name: str  # in the route
    title: str  # completes "Upload ..."
    hint: str  # says what the file holds
    extends = False  # whether it adds to another entry, and takes that one's place

    def settings(self, received: Received) -> list[Setting]:
        """List the choices that there are for this file, or raise InputError."""
        return []

    @abstractmethod
    def read(self, received: Received) -> Upload:
        """Read the file, or raise InputError."""


def without_file_advice(message: str) -> str:
    """Drop the sentences that say what to write in an audit file. Settings take their place."""
    cause, *rest = re.split(r"(?<=\.) ", message)
    kept = [sentence for sentence in rest if not _FILE_ADVICE.search(sentence)]
    return " ".join([re.sub(r"`(\w+):`", r"the \1", cause), *kept])


def _shortened(cell: str) -> str:
    return cell if len(cell) <= PREVIEW_CHARACTERS else f"{cell[:PREVIEW_CHARACTERS]}…"
