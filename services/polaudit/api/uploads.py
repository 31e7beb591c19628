"""Reads uploaded files, and keeps them for a day under a reference that audit files can use."""

import asyncio
import re
import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from polaudit.api.sources import referenced_parts, take_parts, with_parts
from polaudit.core.errors import InputError, PlacedError
from polaudit.core.kind import Kind
from polaudit.core.schema import Strict
from polaudit.core.sources import Locator
from polaudit.core.uploading import (
    Preview,
    Received,
    Setting,
    Upload,
    Uploader,
    without_file_advice,
)
from polaudit.formats.documents import parse_json
from polaudit.runtime.database import Database
from polaudit.runtime.sql import sql
from polaudit.tasks import KINDS

UPLOADERS = {one.name: (kind, one) for kind in KINDS.values() for one in kind.uploaders}


class SentFile(NamedTuple):
    """A file as it arrives."""

    sort: str  # the name of an `Uploader`
    name: str  # as its owner has it: it gives the upload its id, and may tell its format
    content: bytes
    settings: Mapping[str, str]  # values for those that a preview lists
    extends: str  # as JSON, the entry that it adds to, if its sort does that


class Reading(Strict):
    """How a file was read, or the `problem` that kept it from being read."""

    settings: list[Setting] = []
    preview: Preview | None = None
    problem: str | None = None


class Stored(Strict):
    """An upload that an audit file can use."""

    key: str  # of the audit file
    entry: dict[str, Any]  # to write under that key
    name: str  # what the results will call it
    preview: Preview


class Uploads:
    """The uploads of a deployment. An audit that uses one takes its own copy.

    Args:
        database: Where they are kept.
        library: Finds the named entry that an upload adds to.
        max_bytes: The most that one may hold, once it is read.
    """

    def __init__(self, database: Database, library: Locator, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self._database, self._library = database, library
        self._one_at_a_time = asyncio.Lock()  # so that memory is that of the largest file

    async def preview(self, file: SentFile) -> Reading:
        """Read a file and keep nothing."""
        return (await self._read(file, with_settings=True))[0]

    async def store(self, file: SentFile) -> Stored:
        """Read a file and keep what was read, or raise InputError."""
        reading, upload = await self._read(file, with_settings=False)
        if upload is None:
            raise InputError(reading.problem)
        key = UPLOADERS[file.sort][0].key
        parts = await asyncio.to_thread(take_parts, {key: upload.entry})
        if (size := sum(map(len, parts.values()))) > self.max_bytes:
            raise InputError(
                f"{file.name}: once read, it takes {size:,} bytes, and an audit may have "
                f"{self.max_bytes:,}. Use fewer rows."
            )
        for reference, content in parts.items():
            await sql.put_upload(self._database, reference=reference, content=content)
        return Stored(key=key, entry=upload.entry, name=upload.name, preview=upload.preview)

    async def _read(self, file: SentFile, *, with_settings: bool) -> tuple[Reading, Upload | None]:
        kind, uploader = UPLOADERS[file.sort]
        entry = await self._loaded(kind, file.extends) if uploader.extends else None
        given = {name: value.strip() for name, value in file.settings.items() if value.strip()}
        async with self._one_at_a_time:
            with tempfile.TemporaryDirectory(prefix="polaudit-upload-") as folder:
                received = Received(Path(folder, _safe_name(file.name)), given, entry)
                read = partial(_read, uploader, received, file.content, with_settings)
                return await asyncio.to_thread(read)

    async def _loaded(self, kind: Kind[Any, Any], entry: str) -> Any:
        """Return an entry of the audit file with what it names read in."""
        content = f'{{"{kind.key}": {entry or "null"}}}'.encode()
        parts = await referenced_parts(self._database, content, self.max_bytes)
        expand = partial(with_parts, parts=parts, max_bytes=self.max_bytes)
        section = parse_json(content, kind.section, "extends", expand)
        try:
            loaded = await asyncio.to_thread(kind.load, section, self._library, lambda _: None)
        except PlacedError as error:
            raise error.error from None
        if len(loaded[kind.key]) != 1:
            raise InputError(f"Give as `extends` the one entry of `{kind.key}` that this adds to.")
        return loaded[kind.key][0]


def _safe_name(filename: str) -> str:
    """Keep a name's last part, in a form that any file system takes."""
    last = Path("".join(filter(str.isprintable, re.split(r"[/\\]", filename)[-1])).lstrip(". "))
    return (last.stem.encode()[:180].decode(errors="ignore") or "upload") + last.suffix[:12]


def _read(
    uploader: Uploader, received: Received, content: bytes, with_settings: bool
) -> tuple[Reading, Upload | None]:
    received.file.write_bytes(content)
    settings: list[Setting] = []
    try:
        if with_settings:
            settings = uploader.settings(received)
        upload = uploader.read(received)
    except InputError as error:
        problem = str(error).replace(f"{received.file.parent}/", "")
    except ValidationError as error:
        problem = f"{received.file.name}: {error.errors()[0]['msg']}."
    else:
        return Reading(settings=settings, preview=upload.preview), upload
    printable = problem.encode(errors="replace").decode()
    return Reading(settings=settings, problem=without_file_advice(printable)), None
