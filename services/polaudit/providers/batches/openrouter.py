"""OpenRouter's batch API, which takes its requests inline and gives its results in pages."""

import io
import json
from collections.abc import AsyncGenerator, Sequence
from functools import partial

import aiohttp

from polaudit.providers.batches import base
from polaudit.providers.batches.base import BatchError, Purchase, Result, Row, VendorBatch
from polaudit.providers.batches.offers import ROUTING_FIELDS
from polaudit.providers.fields import mapping, string

PAGE_ROWS = 1000


class OpenRouterBatches(base.BatchApi):
    """Its batches have no label, so only the ids of their results say whose they are."""

    async def prepare(self, token: str, rows: Sequence[Row]) -> Purchase:
        usual = rows[0][1]
        routing = mapping(usual.get("provider"))
        if "order" in routing:  # a pinned host
            routing = {**routing, "only": routing["order"]}
        routing = {name: routing[name] for name in ROUTING_FIELDS if name in routing}
        batch = {
            "endpoint": base.CHAT_ENDPOINT,
            "model": usual["model"],
            **({"provider": routing} if routing else {}),
            "requests": [  # must come last
                {"custom_id": custom_id, "body": {k: v for k, v in body.items() if k != "provider"}}
                for custom_id, body in rows
            ],
        }
        content = io.BytesIO(json.dumps(batch).encode())
        return partial(
            self._create, aiohttp.BytesIOPayload(content, content_type="application/json")
        )

    async def get(self, vendor_id: str, since: float) -> VendorBatch:
        try:
            return await super().get(vendor_id, since)
        except BatchError as error:
            # A batch that has ended comes with all its results. The list leaves them out.
            if error.status == 413:
                async for batch in self.created_since(since):
                    if batch.id == vendor_id:
                        return batch
            raise

    async def results(self, batch: VendorBatch) -> AsyncGenerator[Result, None]:
        path, rows = f"{base.path_of(batch.id)}/results", PAGE_ROWS
        cursor: dict[str, str] = {}
        while True:
            try:
                page = await self._send(path, page={"limit": str(rows), **cursor})
            except BatchError as error:
                if error.status == 413 and rows > 1:
                    rows //= 10
                    continue
                if error.status in (404, 409) and batch.status != "completed":
                    return  # it has none
                raise
            for result in filter(None, map(base.read_result, base.entries(page))):
                yield result
            after = string(page.get("next_cursor"))
            if not (page.get("has_more") and after) or after == cursor.get("cursor"):
                return
            cursor = {"cursor": after}

    async def cancel(self, batch: VendorBatch) -> None:
        """Do nothing: a cancelled batch may return no rows, though they are charged."""
