"""Asks a model about the items of one unit, with attempts and retries, within its reservation."""

import asyncio
import random
import time
import zlib
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from polaudit.audit.forecast import max_call_usd
from polaudit.core.audit import Audit
from polaudit.core.calls import USABLE, Call, Outcome
from polaudit.core.dependent import DependentTask
from polaudit.core.errors import InputError
from polaudit.core.matching import Matcher
from polaudit.core.recorded import call_name
from polaudit.core.status import UNENFORCEABLE
from polaudit.core.task import Item, Request, SheetKey
from polaudit.execution.clients import ClientPool, ModelClient
from polaudit.execution.parents import read_parents
from polaudit.execution.records import CallIdentity, Tries, make_call, unstated_usd
from polaudit.providers.completion import CallError, Completion
from polaudit.runtime import metrics
from polaudit.runtime.database import Database, storable
from polaudit.runtime.leases import HaltedError, Lease
from polaudit.runtime.ledger import Progress, Stored, next_attempt, outcome_of, stored_calls

REJECTIONS_BEFORE_STOP = 12
_ROUNDING = 1e-12  # keeps float error from refusing a call that was reserved for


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
    """
    try:
        client = clients.get(audit, lease, key.model)
    except InputError as error:
        await lease.stop("endpoint", str(error))
        raise HaltedError from error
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
    await _CallLoop(client, clients, audit, lease, key, matcher, stored, request).run(items)


class _CallLoop:
    """The state of one unit's calls. One task starts on its items, and adds helper tasks."""

    def __init__(
        self,
        client: ModelClient,
        clients: ClientPool,
        audit: Audit,
        lease: Lease,
        key: SheetKey,
        matcher: Matcher,
        stored: dict[str, list[Stored]],
        request: Callable[[Item], Request],
    ) -> None:
        self._client = client
        self._clients = clients
        self._audit = audit
        self._lease = lease
        self._key = key
        self._matcher = matcher
        self._stored = stored
        self._request = request
        self._final = audit.task(key.task).final_statuses
        self._model = audit.model(key.model)
        self._attempts = audit.attempts_of(key.model)
        self._max_tokens = self._model.max_tokens or 0
        self._per_call_usd = lease.reservation.per_call_reserve_usd or 0
        self._limited = lease.reservation.per_call_reserve_usd is not None
        self._in_flight = 0
        self._probed = False
        self._tasks = asyncio.TaskGroup()
        self._helpers_wanted = 0
        self._error: Exception | None = None
        lease.progress = Progress.of(stored.values(), self._attempts, self._final, self._max_tokens)

    def _outcome(self, item: str) -> Outcome:
        return outcome_of(self._stored[item], self._attempts, self._final)

    async def run(self, items: Sequence[Item]) -> None:
        pending = deque(item for item in items if not self._outcome(item.id).is_final)
        width = min(
            len(pending),
            self._lease.reservation.max_in_flight or self._client.queue.rate.concurrency,
        )
        self._helpers_wanted = width - 1
        async with self._tasks:
            self._tasks.create_task(self._work_through(pending))
        if self._error:
            raise self._error
        if self._lease.progress.ended < len(items):
            raise HaltedError

    async def _work_through(self, pending: deque[Item]) -> None:
        while pending:
            item = pending.popleft()
            self._add_helpers(pending)
            try:
                while not await self._attempt(item):
                    pass
            except HaltedError:
                pending.appendleft(item)  # another task of this unit may still afford it
                return
            except Exception as error:
                # It halts the rest, but calls in flight are still awaited and stored.
                self._lease.halt()
                self._error = self._error or error
                return

    def _add_helpers(self, pending: deque[Item]) -> None:
        for _ in range(min(self._helpers_wanted, self._clients.spare_helpers, len(pending))):
            self._helpers_wanted -= 1
            self._clients.spare_helpers -= 1
            self._tasks.create_task(self._work_through(pending)).add_done_callback(self._let_go)

    def _let_go(self, _: object) -> None:
        self._clients.spare_helpers += 1

    async def _attempt(self, item: Item) -> bool:
        """Make the item's next attempt, and say whether that ended it."""
        earlier = self._outcome(item.id)
        attempt = next_attempt(self._stored[item.id])
        seed = zlib.crc32(f"{self._audit.seed} {tuple(self._key)} {item.id} {attempt}".encode())
        request = self._request(item)
        request = replace(request, name=call_name(*self._key[1:], item.id))
        tries = Tries()
        while True:
            # A call that has failed before says little about the model's health.
            fresh = tries.failed == 0 and earlier.status != "failed"
            await self._wait_to_start()
            try:
                started = time.monotonic()
                completion = await self._client.provider.complete(request, seed)
                self._client.queue.note_reply(len(completion.raw or ""))
                error = completion.error
                await self._adjust(completion, started, fresh)
                last, billed = tries.add(completion)
                if last or billed:
                    call = self._call(
                        item, request, attempt, completion, time.monotonic() - started
                    )
                    ended = await self._store(call, completion.remark, last)
            finally:
                self._in_flight -= 1
                self._client.queue.leave()  # only now, with its reply stored, is it out of flight
            if error is None or last:
                return ended
            del completion  # it may be large, and the wait long
            await self._back_off(error, tries.failed)

    async def _wait_to_start(self) -> None:
        """Wait for a place in flight. Raise HaltedError if the reservation covers no more."""
        lease, queue = self._lease, self._client.queue
        queue.rate.sharers = lease.sharers
        async with lease.interruptible():
            await queue.enter()
        try:
            await lease.until_safe()
            needed = (self._in_flight + 1) * self._per_call_usd - _ROUNDING
            if self._probed or (self._limited and lease.reserved_usd < needed):
                raise HaltedError
        except BaseException:
            queue.leave()
            raise
        self._in_flight += 1

    async def _back_off(self, error: CallError, tries: int) -> None:
        async with self._lease.interruptible():
            reason = "throttled" if error.kind == "throttled" else "passing"
            metrics.RETRIES.labels(self._key.model, reason).inc()
            if error.kind != "throttled":
                pause = self._clients.backoff * 2 ** (tries - 1)
                await asyncio.sleep(pause * random.uniform(0.5, 1.5))

    async def _adjust(self, completion: Completion, started: float, fresh: bool) -> None:
        """Adjust the rate, and stop whatever cannot go on."""
        lease, error, rate = self._lease, completion.error, self._client.queue.rate
        rejections, task = self._client.rejections, self._key.task
        if error is None:
            rate.replied(time.monotonic())
            rejections[task] = 0
            if self._limited and _is_unpriced(completion):
                reason = f"{UNENFORCEABLE}, as replies state no cost. Give the model a `price`"
                await lease.stop("model", reason)
            return
        lease.latest_error = error.message
        if error.kind == "endpoint":
            await lease.stop("endpoint", f"endpoint {self._model.endpoint}: {error.message}")
        elif error.kind == "model":
            await lease.stop("model", error.message)
        elif error.kind == "rejected":
            rejections[task] += fresh
            if rejections[task] >= REJECTIONS_BEFORE_STOP:
                await lease.stop("lane", f"its calls keep being rejected ({error.message})")
        else:
            telling = fresh or error.kind == "throttled" or error.retry_after
            if telling and not rate.set_back(error, started, time.monotonic()):
                await lease.stop("model", f"its calls keep failing ({error.message})")

    def _call(
        self, item: Item, request: Request, attempt: int, completion: Completion, seconds: float
    ) -> Call:
        estimate = 0.0
        if completion.error or completion.estimated_usd:
            # Uncounted reasoning may be hidden. A budget must hold even if it used all the limit.
            most, dearest = self._most_billed(request), self._lease.progress.max_observed_usd or 0
            estimate = unstated_usd(completion, most, most if self._audit.budget_usd else dearest)
        identity = CallIdentity(self._key, item.id, attempt, self._matcher.hash(item.id))
        return make_call(identity, request.reply_type, completion, seconds, estimate)

    def _most_billed(self, request: Request) -> float:
        """Return the most that a try may have cost: by the price, or by the calls seen so far."""
        sent = "".join(message["content"] for message in request.messages)
        by_price = max_call_usd(self._model, len(sent.encode(errors="replace"))) or 0
        progress = self._lease.progress
        if by_price >= (progress.max_observed_usd or 0) and by_price:
            return by_price
        return max(self._per_call_usd, progress.projected_max_usd or 0)

    async def _store(self, call: Call, remark: str | None, last_try: bool) -> bool:
        """Store a call with the progress that it makes, and say whether it ended its item."""
        lease, stored = self._lease, Stored.of(call)
        self._stored[call["item"]].append(stored)
        ending = self._outcome(call["item"])
        ended = ending.is_final or (last_try and call["status"] == "failed")
        if ended:
            lease.progress.add_ending(ending)
        lease.progress.add_call(stored, self._max_tokens)
        lease.reserved_usd -= (stored.cost_usd or 0) + stored.abandoned_usd
        self._per_call_usd = max(self._per_call_usd, stored.cost_usd or 0)
        self._probed = lease.reservation.probe and stored.cost_usd is not None
        if (reply := call["reply"]) and call["status"] not in USABLE:
            said = reply["refusal"] or reply["text"] or remark or "(empty)"
            lease.latest_non_answer = storable(f"{call['status']}: {said}")
        await lease.record(call)
        metrics.count_call(call)
        return ended


def _is_unpriced(completion: Completion) -> bool:
    blocked = completion.reply is not None and completion.reply["refusal"] is not None
    return completion.cost_usd is None and not blocked and completion.http_status in (200, None)
