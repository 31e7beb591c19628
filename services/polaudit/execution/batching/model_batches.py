"""Sends, polls and closes the batches of one model of one audit."""

import json
import uuid
from dataclasses import replace

import aiohttp
import structlog

from polaudit.core.endpoints import Endpoint
from polaudit.core.errors import InputError
from polaudit.execution.batching.collecting import Batch, Collection, custom_id, token_of
from polaudit.execution.batching.finding import CLOCK_SECONDS, repeatable_id, search
from polaudit.providers.batches import batch_api
from polaudit.providers.batches.base import BatchApi, BatchError, Purchase, VendorBatch
from polaudit.providers.completion import CallError
from polaudit.runtime.database import Connection, storable
from polaudit.runtime.sql import WORK_CHANNEL, sql
from polaudit.runtime.worker import Runtime

MAX_BYTES = 16_000_000  # of requests in one batch, which it passes by one request at most
MAX_ROWS = 20_000
KEPT_SECONDS = 32 * 86_400  # both vendors delete results after 30 days
IN_DOUBT = "Postgres crashed or failed over, so a batch is looked for before one is bought"

log = structlog.get_logger()


class ModelBatches:
    """One turn of work on a model's batches.

    `connection` holds their lock, and nothing on it is retried: if it is lost, so is the turn.
    """

    def __init__(
        self,
        runtime: Runtime,
        client: aiohttp.ClientSession,
        connection: Connection,
        audit_id: str,
        model: str,
    ) -> None:
        self._runtime = runtime
        self._settings = runtime.settings
        self._client = client
        self._connection = connection
        self._whose = {"audit_id": audit_id, "model": model}

    async def due(self, batch_id: uuid.UUID | None = None) -> list[Batch]:
        """List the batches that are to be polled now, or the one that is named."""
        rows = await sql.open_batches(self._connection, **self._whose, id=batch_id)
        return [Batch(**row) for row in rows]

    async def send_next(self) -> None:
        """Record the next batch, if one is ready, and only then buy it.

        After a crash or failover of Postgres it is not bought, but left for `poll` to look for.
        """
        limits = {"max_bytes": MAX_BYTES, "max_rows": MAX_ROWS}
        rows = await sql.next_batch(self._connection, **self._whose, **limits)
        if not rows:
            return
        submitted_at = rows[0]["submitted_at"]
        audit = await self._runtime.specs.get(self._whose["audit_id"], submitted_at)
        name = audit.model(self._whose["model"]).endpoint
        endpoint = audit.endpoints[name]
        batch_id = repeatable_id(self._whose, submitted_at, rows[0]["number"])
        requests = [(custom_id(batch_id, row["id"]), json.loads(row["body"])) for row in rows]
        purchase: Purchase | BatchError | None = None
        if await sql.is_model_recorded(self._connection, **self._whose):
            try:
                purchase = await self._api(name, endpoint).prepare(token_of(batch_id), requests)
            except BatchError as error:
                purchase = error
        about = {"id": batch_id, "endpoint_name": name, "endpoint": endpoint.model_dump_json()}
        ids = [row["id"] for row in rows]
        if await sql.record_batch(self._connection, **self._whose, **about, ids=ids):
            [batch] = await self.due(batch_id)
            if isinstance(purchase, BatchError):
                await self._refused(batch, purchase)
            elif purchase:
                await self._buy(batch, purchase)

    async def _buy(self, batch: Batch, purchase: Purchase) -> None:
        try:
            created = await purchase()
        except BatchError as error:
            if error.status and 400 <= error.status < 500 and error.status not in (408, 409):
                await self._refused(batch, error)
            else:  # it may have been bought all the same
                await self._postpone(batch, error.error.message)
        else:
            await sql.confirm_batch(self._connection, id=batch.id, vendor_id=created.id)
            await self._postpone(batch)
            log.info("batch_sent", **self._whose, batch=created.id, calls=batch.size)

    async def _refused(self, batch: Batch, refusal: BatchError) -> None:
        error, too_large = refusal.error, refusal.status == 413
        if not too_large and (error.kind == "rejected" or refusal.status in (404, 405)):
            remedy = "its batch was refused; ask it on an endpoint without `batch: true`"
            error = CallError("model", f"{remedy} ({error.message})")
        pause = error.retry_after or self._settings.batch_poll_seconds
        collection = await Collection.begin(self._connection, batch, None)
        await self._close(batch, collection, error, too_large, 0 if too_large else pause)

    async def poll(self, batch: Batch) -> None:
        """Ask the vendor about a batch, and collect it if it has ended."""
        try:
            api = self._api(batch.endpoint_name, Endpoint.model_validate_json(batch.endpoint))
            if batch.vendor_id is None:
                await self._find(api, batch)
            else:
                found = await api.get(batch.vendor_id, batch.bought_after - CLOCK_SECONDS)
                await self._follow(api, batch, found)
        except BatchError as error:
            await self._unreadable(batch, error)

    async def _find(self, api: BatchApi, batch: Batch) -> None:
        found = await search(self._connection, api, batch)
        # A request that was cut off may still be on its way through the vendor's system.
        certain = not found.undecided and batch.age_seconds > self._settings.batch_grace_seconds
        if ours := found.ours or (found.empty if certain else None):
            await sql.confirm_batch(self._connection, id=batch.id, vendor_id=ours.id)
            await self._follow(api, batch._replace(vendor_id=ours.id), ours)
        elif certain:
            error = CallError("transient", "the vendor never received its batch")
            if batch.in_doubt:  # it was only held back, which is no failed try
                error = CallError("throttled", IN_DOUBT)
                which = {"audit_id": batch.audit_id, "models": [batch.model]}
                await sql.mark_models_recorded(self._connection, **which)
            await self._close(batch, await Collection.begin(self._connection, batch, None), error)
        else:
            no_reply = "its creation got no reply, so it is being looked for"
            await self._postpone(batch, IN_DOUBT if batch.in_doubt else no_reply)

    async def _follow(self, api: BatchApi, batch: Batch, found: VendorBatch) -> None:
        if not found.has_ended:
            if batch.unwanted:
                await api.cancel(found)
            await self._postpone(batch)
            return
        collection = await Collection.begin(self._connection, batch, found)
        await collection.store(api.results(found))
        may_come = batch.ended_seconds < self._settings.batch_grace_seconds
        if found.status == "completed" and may_come and await collection.lost_rows():
            await self._postpone(batch, "it has ended, and some of its results are still missing")
            return
        error = CallError("transient", f"its batch ended as {found.status}, with no result for it")
        if found.error and found.error.kind in ("model", "endpoint"):
            error = found.error
        elif found.error:
            error = replace(error, message=f"{error.message} ({found.error.message})")
        pause = self._settings.batch_poll_seconds if found.status == "failed" else 0
        await self._close(batch, collection, error, found.over_quota, pause)

    async def _unreadable(self, batch: Batch, failure: BatchError) -> None:
        """Go on polling, as to ask again would pay twice, unless the results are gone for good."""
        error, status = failure.error, failure.status
        if status == 410 or (status == 404 and batch.age_seconds > KEPT_SECONDS):
            gone = CallError("transient", "the vendor has deleted its batch", maybe_billed=True)
            await self._close(batch, await Collection.begin(self._connection, batch, None), gone)
            return
        new = status == 404 and batch.age_seconds < self._settings.batch_grace_seconds
        stuck = error.kind not in ("transient", "throttled") and not new
        if stuck:
            reason = "a batch of its calls cannot be read; use the key that sent it, with credit"
            await self._stop("model", batch.model, f"{reason} ({error.message})")
        await self._postpone(batch, error.message, stuck=stuck)

    async def _close(
        self,
        batch: Batch,
        collection: Collection,
        error: CallError,
        too_large: bool = False,
        pause_seconds: float = 0,
    ) -> None:
        """End a batch, with `error` for each request that has no result."""
        if too_large and batch.size > 1:  # smaller batches follow, so it is no failed try
            error = replace(error, kind="throttled")
        await collection.fail_the_rest(error)
        if (stop := collection.stop) and batch.is_current:
            if stop.kind == "endpoint":
                name = batch.endpoint_name
                await self._stop("endpoint", name, f"endpoint {name}: {stop.message}")
            else:
                await self._stop("model", batch.model, stop.message)
        ending = {"too_large": too_large, "pause_seconds": pause_seconds}
        await sql.close_batch(self._connection, id=batch.id, audit_id=batch.audit_id, **ending)
        await sql.notify(self._connection, channel=WORK_CHANNEL)
        log.info("batch_closed", **self._whose, batch=batch.vendor_id)

    async def _postpone(
        self, batch: Batch, trouble: str | None = None, *, stuck: bool = False
    ) -> None:
        """Set the time of the next poll: soon at first, as many batches end within minutes."""
        seconds = self._settings.batch_poll_seconds
        seconds = seconds if stuck else min(seconds, 1 + batch.age_seconds / 10)
        if trouble := trouble and storable(trouble):
            log.warning("batch_trouble", **self._whose, batch=batch.vendor_id, trouble=trouble)
        await sql.postpone_batch(
            self._connection, id=batch.id, trouble=trouble, stuck=stuck, seconds=seconds
        )

    async def _stop(self, scope: str, name: str, reason: str) -> None:
        which = {"audit_id": self._whose["audit_id"], "scope": scope, "name": name}
        await sql.stop_lanes(self._connection, **which, reason=storable(reason))

    def _api(self, name: str, endpoint: Endpoint) -> BatchApi:
        try:
            return batch_api(self._client, name, endpoint)
        except InputError as error:
            raise BatchError(CallError("endpoint", str(error))) from None
