"""Streams a zip file, holding little of it in memory."""

import asyncio
import io
import zipfile
from collections.abc import AsyncIterator, Mapping
from typing import Any


class _Outlet(io.RawIOBase):
    """A buffer that cannot seek, which makes `zipfile` write strictly forwards."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: Any) -> int:
        self._written += data
        return len(data)

    def take(self) -> bytes:
        taken, self._written = bytes(self._written), bytearray()
        return taken


async def zipped(files: Mapping[str, AsyncIterator[bytes]]) -> AsyncIterator[bytes]:
    outlet = _Outlet()
    with zipfile.ZipFile(outlet, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path, parts in files.items():
            with archive.open(path, "w", force_zip64=True) as member:
                async for part in parts:
                    await asyncio.to_thread(member.write, part)
                    yield outlet.take()
    yield outlet.take()
