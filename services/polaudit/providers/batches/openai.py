"""OpenAI's batch API, whose requests and results are files of JSON lines."""

import io
import json
import re
from collections.abc import AsyncGenerator, Sequence
from functools import partial
from urllib.parse import quote

import aiohttp

from polaudit.providers.batches import base
from polaudit.providers.batches.base import BatchError, Purchase, Result, Row, VendorBatch
from polaudit.providers.completion import CallError
from polaudit.providers.fields import parse_body, string

_CUSTOM_ID = re.compile(r'"custom_id":\s*"([\w-]+)"')


class OpenAIBatches(base.BatchApi):
    """Uploads a batch's requests, and streams its results."""

    async def prepare(self, token: str, rows: Sequence[Row]) -> Purchase:
        lines = io.BytesIO()
        for custom_id, body in rows:
            line = {"custom_id": custom_id, "method": "POST", "url": base.CHAT_ENDPOINT}
            lines.write(json.dumps({**line, "body": body}).encode() + b"\n")
        lines.seek(0)
        form = aiohttp.FormData({"purpose": "batch"})
        form.add_field("file", lines, filename=f"polaudit-{token}.jsonl")
        if not (file := string((await self._send("/files", form())).get("id"))):
            raise BatchError(CallError("transient", "its response is not a file"))
        batch = {
            "input_file_id": file,
            "endpoint": base.CHAT_ENDPOINT,
            "completion_window": "24h",
            "metadata": {base.LABEL: token},
        }
        return partial(self._create, batch)

    async def results(self, batch: VendorBatch) -> AsyncGenerator[Result, None]:
        for file in batch.files:
            path = f"/files/{quote(file, safe='')}/content"
            with self._failures():
                lines = self._server.lines(path, base.EXCHANGE_SECONDS, base.MAX_PAGE_BYTES)
                async for line, whole in lines:
                    if not whole and (named := _CUSTOM_ID.search(line)):
                        yield Result(named[1], None)
                    elif result := base.read_result(parse_body(line)):
                        yield result

    async def cancel(self, batch: VendorBatch) -> None:
        if batch.status in ("validating", "in_progress"):
            await self._send(f"{base.path_of(batch.id)}/cancel", {})
