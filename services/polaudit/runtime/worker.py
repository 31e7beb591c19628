"""The loop that every consuming service runs: lease, acknowledge, handle, close."""

import asyncio
import contextlib
import uuid
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

import structlog
from google.protobuf.message import DecodeError

from polaudit.contracts.messages_pb2 import DeadLetter, ScoreSheet
from polaudit.contracts.stages import DEAD_LETTERS, MESSAGE_TYPES, Stage, WorkMessage
from polaudit.core.audit import Audit
from polaudit.runtime import metrics
from polaudit.runtime.bus import Bus, Envelope
from polaudit.runtime.database import Database, storable
from polaudit.runtime.leases import HaltedError, Lease, LeaseManager, ParkedError
from polaudit.runtime.settings import Settings
from polaudit.runtime.sql import sql
from polaudit.runtime.store import Specs

MAX_DEAD_PAYLOAD = 100_000

log = structlog.get_logger()

# Takes the message, its audit (without articles) and the lease. Returning marks the row done and
# sends on any message returned. HaltedError gives the row back. Any other error is a dead letter.
Handler = Callable[[Any, Audit, Lease], Awaitable[ScoreSheet | None]]


@dataclass(frozen=True)
class Runtime:
    """What a process shares among its services."""

    settings: Settings
    database: Database
    bus: Bus
    leases: LeaseManager
    specs: Specs


class Worker:
    """Consumes one stage's messages, and runs its handler on each that it can lease."""

    def __init__(self, runtime: Runtime, stage: Stage, handler: Handler) -> None:
        self._runtime = runtime
        self._stage = stage
        self._handler = handler
        self._running: dict[asyncio.Task[None], Lease] = {}
        self._claiming = asyncio.Lock()
        self._draining = False
        metrics.export_stage(stage)

    async def run(self, stop: asyncio.Event) -> None:
        """Work until `stop`, then start no more calls and store those in flight."""
        async with asyncio.TaskGroup() as tasks:
            consumer = tasks.create_task(
                self._runtime.bus.consume(self._stage, lambda batch: self._receive(batch, tasks))
            )
            await stop.wait()
            self._draining = True
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(self._runtime.settings.drain_seconds), self._claiming:
                    consumer.cancel()
                    for lease in self._running.values():
                        lease.halt()
                    if self._running:
                        await asyncio.wait(list(self._running))
            for task in [consumer, *self._running]:
                if not task.cancelling():
                    task.cancel()

    async def _receive(self, batch: Sequence[Envelope], tasks: asyncio.TaskGroup) -> None:
        messages: dict[uuid.UUID, WorkMessage] = {}
        garbage = []
        for envelope in batch:
            try:
                message = MESSAGE_TYPES[self._stage].FromString(envelope.payload)
                messages[uuid.UUID(message.work_id)] = message
            except (DecodeError, ValueError):
                garbage.append(envelope)
        async with self._claiming:
            payloads = {work: message.SerializeToString() for work, message in messages.items()}
            leases = await self._runtime.leases.claim(self._stage, payloads)
            duplicates = len(batch) - len(garbage) - sum(one.work_id in messages for one in leases)
            metrics.MESSAGES.labels(self._stage, "duplicate").inc(duplicates)
            for lease in leases:
                if self._draining:
                    lease.halt()
                message = MESSAGE_TYPES[self._stage].FromString(lease.message)
                task = tasks.create_task(self._handle(message, lease))
                self._running[task] = lease
                task.add_done_callback(self._running.pop)
        # Last and all at once, so that garbage holds up no work.
        reason = f"it is not a valid {MESSAGE_TYPES[self._stage].__name__} message"
        await asyncio.gather(
            *(dead_letter(self._runtime, one, reason, lost_work=False) for one in garbage)
        )

    async def _handle(self, message: WorkMessage, lease: Lease) -> None:
        try:
            audit = await self._runtime.specs.get(lease.audit_id, lease.submitted_at)
            follow_up = await self._handler(message, audit, lease)
        except HaltedError as halt:
            await lease.close("parked" if isinstance(halt, ParkedError) else "waiting")
        except Exception as error:
            log.exception("handler_failed", stage=self._stage, audit=lease.audit_id)
            envelope = Envelope(self._stage, lease.audit_id, 0, message.SerializeToString())
            cause = first_error(error)
            reason = f"{type(cause).__name__}: {cause}"
            await dead_letter(self._runtime, envelope, reason, lost_work=True)
            await lease.close("failed")
        else:
            await lease.close("done", follow_up)
            metrics.MESSAGES.labels(self._stage, "handled").inc()
            if follow_up:
                payload = follow_up.SerializeToString()
                await self._runtime.bus.publish(
                    [Envelope("sheets", lease.audit_id, lease.slot, payload)]
                )


def first_error(error: BaseException) -> BaseException:
    """Return the first error inside nested exception groups, or else the error itself."""
    return first_error(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


async def dead_letter(runtime: Runtime, envelope: Envelope, reason: str, lost_work: bool) -> None:
    """Send a message to the dead-letter topic, and put a notice on its audit.

    Args:
        runtime: The process's shared parts.
        envelope: The message. If it names no known audit, all open audits get the notice.
        reason: Why it could not be handled.
        lost_work: Whether it leaves the audit incomplete.
    """
    audit_id, reason = storable(envelope.audit_id), storable(reason)
    log.error("dead_letter", stage=envelope.topic, audit=audit_id, reason=reason)
    metrics.DEAD_LETTERS.labels(envelope.topic).inc()
    text = storable(f"Dead letter on {envelope.topic}: {reason}")
    await sql.add_notice(runtime.database, audit_id=audit_id, text=text, shortfall=lost_work)
    letter = DeadLetter(
        stage=envelope.topic,
        audit_id=audit_id,
        reason=reason,
        payload=envelope.payload[:MAX_DEAD_PAYLOAD],
    )
    await runtime.bus.publish([Envelope(DEAD_LETTERS, audit_id, 0, letter.SerializeToString())])
