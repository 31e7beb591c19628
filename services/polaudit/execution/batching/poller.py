"""The loop that tends batches. Every process that makes calls runs it, as it has the keys."""

import asyncio
import contextlib

import aiohttp
import structlog

from polaudit.execution.batching.model_batches import ModelBatches
from polaudit.runtime.database import BATCH_LOCK, TRANSIENT_ERRORS, Connection, storable
from polaudit.runtime.sql import sql
from polaudit.runtime.worker import Runtime

TICK_SECONDS = 0.25
MODELS_AT_ONCE = 3  # each holds a connection, and at most one batch in memory

log = structlog.get_logger()


class BatchPoller:
    """Tends each model that has a batch to send or to poll. A lock keeps replicas apart."""

    def __init__(self, runtime: Runtime, client: aiohttp.ClientSession) -> None:
        self._runtime = runtime
        self._client = client
        self._turns: dict[tuple[str, str], asyncio.Task[None]] = {}
        self._places = asyncio.Semaphore(MODELS_AT_ONCE)
        self._stopping = False

    async def run(self) -> None:
        """Work until cancelled, or until `stop`."""
        database = self._runtime.database
        async with asyncio.TaskGroup() as tasks:
            while not self._stopping:
                await sql.reopen_audits(database)
                for audit_id, model in await sql.models_with_batch_work(database):
                    if (audit_id, model) not in self._turns:
                        turn = tasks.create_task(self._take_turn(audit_id, model))
                        self._turns[audit_id, model] = turn
                await asyncio.sleep(TICK_SECONDS)

    async def stop(self) -> None:
        """Begin nothing more, and let the exchanges under way end. Batches stay with the vendor."""
        self._stopping = True
        if self._turns:
            turns = list(self._turns.values())
            await asyncio.wait(turns, timeout=self._runtime.settings.drain_seconds)
            for turn in turns:
                turn.cancel()

    async def _take_turn(self, audit_id: str, model: str) -> None:
        whose = {"audit_id": audit_id, "model": model}
        try:
            with contextlib.suppress(*TRANSIENT_ERRORS):  # the next tick waits for Postgres
                async with self._places, self._runtime.database.dedicated() as connection:
                    if await sql.try_batch_lock(connection, lock=BATCH_LOCK, **whose):
                        await self._tend(connection, audit_id, model)
        finally:
            del self._turns[audit_id, model]

    async def _tend(self, connection: Connection, audit_id: str, model: str) -> None:
        batches = ModelBatches(self._runtime, self._client, connection, audit_id, model)
        try:
            for batch in await batches.due():
                if not self._stopping:
                    await batches.poll(batch)
            if not self._stopping:
                await batches.send_next()
        except TRANSIENT_ERRORS:
            raise
        except Exception as error:  # it stops this model, and not the process
            log.exception("batch_failed", audit=audit_id, model=model)
            reason = storable(f"its batches could not be handled ({type(error).__name__}: {error})")
            which = {"audit_id": audit_id, "scope": "model", "name": model}
            await sql.stop_lanes(connection, **which, reason=reason)
            pause = {"seconds": self._runtime.settings.batch_poll_seconds, "stuck": True}
            for batch in await batches.due():
                await sql.postpone_batch(connection, id=batch.id, trouble=reason, **pause)
