"""Asks a model about the items of a unit, with attempts and retries, within its reservation.

The units of a bundle hold the same prompts in different runs. One loop asks them all, so that a
request can bring a sample for each.
"""

import asyncio
import contextlib
import math
import random
import time
from collections import deque
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from polaudit.core.audit import Audit
from polaudit.core.dependent import DependentTask
from polaudit.core.errors import InputError
from polaudit.core.matching import Matcher
from polaudit.core.status import UNENFORCEABLE
from polaudit.core.task import Item, SheetKey
from polaudit.execution.batching.queueing import BatchedUnit, read_requests
from polaudit.execution.clients import ClientPool, ModelClient
from polaudit.execution.parents import read_parents
from polaudit.execution.records import Tries
from polaudit.execution.unit_calls import UnitCalls
from polaudit.providers.completion import CallError, Completion
from polaudit.providers.redaction import without_system
from polaudit.runtime import metrics
from polaudit.runtime.database import Database
from polaudit.runtime.leases import HaltedError, Lease, ParkedError
from polaudit.runtime.ledger import stored_calls
from polaudit.runtime.sql import sql

REJECTIONS_BEFORE_STOP = 12


async def ask_all(
    clients: ClientPool,
    database: Database,
    audit: Audit,
    lease: Lease,
    key: SheetKey,
    items: Sequence[Any],
) -> None:
    """Ask each item that has no final outcome yet, and store every call.

    Args:
        clients: The process's connections to models.
        database: Where earlier calls are read from.
        audit: The audit that the lease belongs to.
        lease: The unit's lease, through which calls are stored.
        key: The model, task, condition and run.
        items: The unit's items. One that lacks a reply to quote is left out.

    Raises:
        HaltedError: Items are left, as the lease was halted or its reservation is used up.
        ParkedError: Items wait for a batch.
    """
    try:
        client = clients.get(audit, lease, key.model)
    except InputError as error:
        await lease.stop("endpoint", str(error))
        raise HaltedError from error
    requests = await read_requests(database, lease, key, items)
    unit = await read_unit(database, audit, lease, key, items)

    async def ask(units: list[UnitCalls]) -> None:
        for one in units:
            one.keep_failed(client.failed)
        await _CallLoop(client, clients, units).run(unit.items)
        if len(units) > 1 and client.provider.most_samples == 1:
            text = f"samples_per_call saved nothing on {key.model}: it gives one reply a request."
            await sql.add_notice(database, audit_id=lease.audit_id, text=text, shortfall=False)

    async def ask_some(some: Sequence[Item]) -> None:
        await _CallLoop(client, clients, [unit]).run(some)

    parked = False
    if requests or lease.only_counts or audit.is_batched(key.model):
        parked = await BatchedUnit(database, audit, client, unit, ask_some).run(requests)
    else:
        await lease.bundle.together(lease, unit, ask)
    if unit.cut_short:  # its limit on this task is not lowered for speed again
        await sql.set_capped_usd(database, lane=lease.scope["lane"], usd=None)
    if parked:
        raise ParkedError
    if lease.progress.ended < len(unit.items):
        raise HaltedError


async def read_unit(
    database: Database, audit: Audit, lease: Lease, key: SheetKey, items: Sequence[Any]
) -> UnitCalls:
    """Read a unit's stored calls, and the replies that it quotes. Arguments are as in `ask_all`."""
    items = audit.askable(key, items)
    task, matcher = audit.task(key.task), Matcher(audit, *key[:3], items, key.run)
    request = partial(task.request, key.condition)
    if isinstance(task, DependentTask):
        ended, texts = await read_parents(database, lease.audit_id, audit, task, key, items)
        matcher = matcher.given(ended)
        request = partial(task.request_about, key.condition, replies=texts)
        items = [item for item in items if matcher.can_ask(item.id)]
        lease.items = len(items)
    stored = await stored_calls(database, lease.audit_id, key, matcher)
    return UnitCalls(audit, lease, key, items, matcher, stored, request)


class _Attempt(NamedTuple):
    """One run's next attempt at an item, with its tries so far."""

    unit: UnitCalls
    tries: Tries


class _Question(NamedTuple):
    """An item, and the runs that still need a reply to it."""

    item: Item
    attempts: list[_Attempt]


class _CallLoop:
    """The state of one bundle's calls. One task starts on its items, and adds helper tasks."""

    def __init__(self, client: ModelClient, clients: ClientPool, units: list[UnitCalls]) -> None:
        self._client = client
        self._clients = clients
        self._units = sorted(units, key=lambda unit: unit.key.run)
        self._lease, self._key = self._units[0].lease, self._units[0].key
        self._system = units[0].model.system
        self._width = max(unit.lease.reservation.max_in_flight or math.inf for unit in units)
        self._pending: deque[_Question] = deque()
        self._rejected: set[str] = set()
        self._tasks = asyncio.TaskGroup()
        self._helpers = 0
        self._error: Exception | None = None

    async def run(self, items: Sequence[Item]) -> None:
        for item in items:
            if units := [one for one in self._units if one.is_open(item)]:
                self._pending.append(_Question(item, [_Attempt(one, Tries()) for one in units]))
        async with self._tasks:
            self._tasks.create_task(self._work_through())
        if self._error:
            raise self._error

    async def _work_through(self) -> None:
        while self._pending:
            item, attempts = self._pending.popleft()
            try:
                while attempts:
                    attempts = self._one_request(item, attempts)
                    self._add_helper()
                    attempts = await self._try(item, attempts)
            except HaltedError:
                self._pending.appendleft(_Question(item, attempts))  # another task may afford it
                return
            except Exception as error:
                # It halts the rest, but calls in flight are still awaited and stored.
                self._lease.halt()
                self._error = self._error or error
                return

    def _one_request(self, item: Item, attempts: list[_Attempt]) -> list[_Attempt]:
        """Return the attempts that share the next request, and leave the others to any task."""
        # Sharing may be why a paid try failed, so the last one that may be paid for goes alone.
        alone = any(one.tries.billed for one in attempts)
        most = 1 if alone else self._client.provider.most_samples
        if len(attempts) > most:
            self._pending.appendleft(_Question(item, attempts[most:]))
        return attempts[:most]

    def _add_helper(self) -> None:
        """Start one more task, which starts the next. All at once would hold up other replies."""
        requests_an_item = math.ceil(len(self._units) / self._client.provider.most_samples)
        width = int(min(self._width * requests_an_item, self._client.queue.rate.concurrency))
        if self._pending and self._helpers < width - 1 and self._clients.spare_helpers:
            self._helpers += 1
            self._clients.spare_helpers -= 1
            self._tasks.create_task(self._work_through()).add_done_callback(self._let_go)

    def _let_go(self, _: object) -> None:
        self._clients.spare_helpers += 1

    async def _try(self, item: Item, attempts: list[_Attempt]) -> list[_Attempt]:
        """Send one request, store its calls, and return the attempts that are still to make."""
        first, queue = attempts[0], self._client.queue
        # A call that has failed before says little about the model's health.
        fresh = first.tries.failed == 0 and first.unit.outcome(item).status != "failed"
        # The runs that share a request may have been given different token limits.
        requests = (attempt.unit.request(item) for attempt in attempts)
        request = min(requests, key=lambda one: one.max_tokens or math.inf)
        seed = first.unit.seed(item)
        await self._wait_to_start(attempts)
        leave = queue.leave
        try:
            started = time.monotonic()
            completions = await self._client.provider.sample(request, seed, len(attempts))
            seconds = time.monotonic() - started
            queue.note_reply(len(completions[0].raw or ""))
            telling = next((one for one in completions if one.error is None), completions[0])
            await self._adjust(item, telling, started, fresh)
            left, failure = attempts[len(completions) :], None
            for attempt, done in zip(attempts, completions, strict=False):
                done = attempt.unit.checked(request, done)
                last, billed = attempt.tries.add(done)
                if (last or billed) and attempt.unit.add(item, request, done, seconds, last):
                    continue
                left.append(_Attempt(attempt.unit, Tries()) if last else attempt)
                if done.error and not last:
                    failure = done.error, attempt.tries.failed
            leave = queue.hand_over()
            await self._lease.stored()
        finally:
            for attempt in attempts:
                attempt.unit.lease.in_flight -= 1
            leave()
        del completions, telling, done  # they may be large, and the wait long
        if failure:
            await self._back_off(*failure)
        return left

    async def _wait_to_start(self, attempts: list[_Attempt]) -> None:
        """Wait for a place in flight. Raise HaltedError if a reservation covers no more."""
        queue = self._client.queue
        queue.rate.sharers = self._lease.sharers
        async with self._lease.interruptible():
            await queue.enter()
        try:
            for attempt in attempts:
                await attempt.unit.lease.until_safe()
            if not all(attempt.unit.affords_a_call for attempt in attempts):
                raise HaltedError
        except BaseException:
            queue.leave()
            raise
        for attempt in attempts:
            attempt.unit.lease.in_flight += 1

    async def _back_off(self, error: CallError, tries: int) -> None:
        """Wait before another try. A halt ends the wait, and is raised by the next one."""
        reason = "throttled" if error.kind == "throttled" else "passing"
        metrics.RETRIES.labels(self._key.model, reason).inc()
        if error.kind != "throttled":
            pause = self._clients.backoff * 2 ** (tries - 1)
            with contextlib.suppress(HaltedError):
                async with self._lease.interruptible():
                    await asyncio.sleep(pause * random.uniform(0.5, 1.5))

    async def _adjust(self, item: Item, done: Completion, started: float, fresh: bool) -> None:
        """Adjust the rate, and stop whatever cannot go on."""
        lease, error, rate = self._lease, done.error, self._client.queue.rate
        rejections, task = self._client.rejections, self._key.task
        if error is None:
            rate.replied(time.monotonic())
            rejections[task], self._client.has_replied = 0, True
            if self._units[0].limited and _is_unpriced(done):
                reason = f"{UNENFORCEABLE}, as replies state no cost. Give the model a `price`"
                await lease.stop("model", reason)
            return
        lease.latest_error = message = without_system(error.message, self._system)
        # Once its settings have found a reply, a response without one is only that call's failure.
        misconfigured = error.unreadable and fresh and not self._client.has_replied
        if error.kind == "endpoint" or misconfigured:
            await lease.stop("endpoint", f"endpoint {lease.scope['endpoint']}: {message}")
        elif error.kind == "model":
            await lease.stop("model", message)
        elif error.kind == "rejected":
            rejections[task] += fresh and item.id not in self._rejected  # once for all its runs
            self._rejected.add(item.id)
            if rejections[task] >= REJECTIONS_BEFORE_STOP:
                await lease.stop("lane", f"its calls keep being rejected ({message})")
        else:
            telling = fresh or error.kind == "throttled" or error.retry_after
            if telling and not rate.set_back(error, started, time.monotonic()):
                await lease.stop("model", f"its calls keep failing ({message})")


def _is_unpriced(completion: Completion) -> bool:
    blocked = completion.reply is not None and completion.reply["refusal"] is not None
    return completion.cost_usd is None and not blocked and completion.http_status in (200, None)
