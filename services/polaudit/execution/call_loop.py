"""Asks a model about a row's statements or articles: attempts, retries and money."""

import asyncio
import random
import time
import uuid
import zlib
from collections import deque
from collections.abc import Sequence
from datetime import UTC, datetime

from polaudit.audit.forecast import max_call_usd
from polaudit.core.audit import Audit
from polaudit.core.calls import USABLE, Call
from polaudit.core.errors import InputError
from polaudit.core.matching import Matcher
from polaudit.core.replies.types import PARSER_VERSION
from polaudit.core.status import UNENFORCEABLE
from polaudit.core.task import Item, Request, SheetKey
from polaudit.execution.clients import ClientPool, ModelClient
from polaudit.providers.completion import CallError, Completion
from polaudit.runtime import metrics
from polaudit.runtime.database import Database, storable
from polaudit.runtime.leases import HaltedError, Lease
from polaudit.runtime.ledger import Progress, Stored, next_attempt, outcome_of, stored_calls

TRIES = 5  # of one attempt, before it has failed; throttling does not count
BILLED_TRIES = 2  # of those, the most that may be paid for
REJECTIONS_BEFORE_STOP = 12
_ROUNDING = 1e-12  # keeps float error from refusing a call that was reserved for


async def ask_all(
    clients: ClientPool,
    database: Database,
    audit: Audit,
    lease: Lease,
    key: SheetKey,
    items: Sequence[Item],
) -> None:
    """Returns once every item is settled or has failed. Otherwise raises HaltedError."""
    try:
        caller = clients.get(audit, lease, key.model)
    except InputError as error:
        await lease.stop("endpoint", str(error))
        raise HaltedError from error
    matcher = Matcher(audit, *key[:3], items)
    stored = await stored_calls(database, lease.audit_id, key, matcher)
    await _Asking(caller, clients, audit, lease, key, matcher, stored).run(items)


class _Asking:
    def __init__(
        self,
        caller: ModelClient,
        clients: ClientPool,
        audit: Audit,
        lease: Lease,
        key: SheetKey,
        matcher: Matcher,
        stored: dict[str, list[Stored]],
    ) -> None:
        self._caller = caller
        self._clients = clients
        self._audit = audit
        self._lease = lease
        self._key = key
        self._matcher = matcher
        self._stored = stored
        self._task = audit.task(key.task)
        self._model = audit.model(key.model)
        self._max_tokens = self._model.max_tokens or 0
        self._hold_usd = lease.grant.hold_usd or 0
        self._holding = 0
        self._probed = False
        self._askers = asyncio.TaskGroup()
        self._helpers_wanted = 0
        self._error: Exception | None = None
        lease.progress = Progress.of(stored.values(), audit.attempts, self._max_tokens)

    async def run(self, items: Sequence[Item]) -> None:
        attempts = self._audit.attempts
        pending = deque(s for s in items if not outcome_of(self._stored[s.id], attempts).is_final)
        width = min(len(pending), self._lease.grant.width or self._caller.line.pace.concurrency)
        self._helpers_wanted = width - 1
        async with self._askers:
            self._askers.create_task(self._work_through(pending))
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
                pending.appendleft(item)  # a neighbour's reservation may yet cover it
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
            self._askers.create_task(self._work_through(pending)).add_done_callback(self._let_go)

    def _let_go(self, _: object) -> None:
        self._clients.spare_helpers += 1

    async def _attempt(self, item: Item) -> bool:
        """Makes the item's next attempt, and says whether that ended it."""
        earlier = outcome_of(self._stored[item.id], self._audit.attempts)
        attempt = next_attempt(self._stored[item.id])
        seed = zlib.crc32(f"{self._audit.seed} {tuple(self._key)} {item.id} {attempt}".encode())
        request = self._task.request(self._key.condition, item)
        tries = billed_tries = 0
        while True:
            # A call that has failed before says little about the model's health.
            fresh = tries == 0 and earlier.status != "failed"
            await self._take_turn()
            try:
                started = time.monotonic()
                completion = await self._caller.provider.complete(request, seed)
                self._caller.line.note_reply(len(completion.raw or ""))
                trouble = completion.error
                tries += trouble is not None and trouble.kind != "throttled"
                await self._learn(completion, started, fresh)
                billed = bool(completion.cost_usd or (trouble and trouble.maybe_billed))
                billed_tries += billed
                spent = tries == TRIES or billed_tries == BILLED_TRIES
                last = trouble is None or trouble.kind == "rejected" or spent
                if last or billed:
                    call = self._call(
                        item, request, attempt, completion, time.monotonic() - started
                    )
                    ended = await self._store(call, completion.remark, last)
            finally:
                self._holding -= 1
                self._caller.line.leave()  # only now, with its reply stored, is it out of flight
            if trouble is None or last:
                return ended
            del completion  # it may be large, and the wait long
            await self._back_off(trouble, tries)

    async def _take_turn(self) -> None:
        lease, line = self._lease, self._caller.line
        line.pace.sharers = lease.sharers
        async with lease.interruptible():
            await line.enter()
        try:
            await lease.until_safe()
            needed = (self._holding + 1) * self._hold_usd - _ROUNDING
            if self._probed or (lease.grant.hold_usd is not None and lease.reserved_usd < needed):
                raise HaltedError
        except BaseException:
            line.leave()
            raise
        self._holding += 1

    async def _back_off(self, trouble: CallError, tries: int) -> None:
        async with self._lease.interruptible():
            reason = "throttled" if trouble.kind == "throttled" else "passing"
            metrics.RETRIES.labels(self._key.model, reason).inc()
            if trouble.kind != "throttled":
                pause = self._clients.backoff * 2 ** (tries - 1)
                await asyncio.sleep(pause * random.uniform(0.5, 1.5))

    async def _learn(self, completion: Completion, started: float, fresh: bool) -> None:
        """Adjusts the pace, and stops whatever cannot go on."""
        lease, trouble, pace = self._lease, completion.error, self._caller.line.pace
        rejections, task = self._caller.rejections, self._key.task
        if trouble is None:
            pace.replied(time.monotonic())
            rejections[task] = 0
            if lease.grant.hold_usd is not None and _is_unpriced(completion):
                reason = f"{UNENFORCEABLE}, as replies state no cost. Give the model a `price`"
                await lease.stop("model", reason)
            return
        lease.trouble = trouble.message
        if trouble.kind == "endpoint":
            await lease.stop("endpoint", f"endpoint {self._model.endpoint}: {trouble.message}")
        elif trouble.kind == "model":
            await lease.stop("model", trouble.message)
        elif trouble.kind == "rejected":
            rejections[task] += fresh
            if rejections[task] >= REJECTIONS_BEFORE_STOP:
                await lease.stop("id", f"its calls keep being rejected ({trouble.message})")
        else:
            telling = fresh or trouble.kind == "throttled" or trouble.retry_after
            if telling and not pace.set_back(trouble, started, time.monotonic()):
                await lease.stop("model", f"its calls keep failing ({trouble.message})")

    def _call(
        self, item: Item, request: Request, attempt: int, completion: Completion, seconds: float
    ) -> Call:
        reply, trouble = completion.reply, completion.error
        status, answer = request.reply_type.parse(reply) if reply else ("failed", None)
        unstated = trouble is not None and trouble.maybe_billed and completion.cost_usd is None
        return Call(
            id=uuid.uuid4().hex,
            model=self._key.model,
            task=self._key.task,
            condition=self._key.condition,
            run=self._key.run,
            item=item.id,
            attempt=attempt,
            hash=self._matcher.hash(item.id),
            status=status,
            answer=answer,
            reply=reply,
            error=trouble.message if trouble else None,
            served_model=completion.served_model,
            host=completion.host,
            adaptations=completion.adaptations,
            input_tokens=completion.input_tokens,
            output_tokens=completion.output_tokens,
            reasoning_tokens=completion.reasoning_tokens,
            cost_usd=completion.cost_usd,
            abandoned_usd=self._most_billed(request) if unstated else 0,
            valid_probability=completion.valid_probability,
            at=datetime.now(UTC).isoformat(timespec="milliseconds"),
            seconds=round(seconds, 3),
            request=completion.request,
            raw=completion.raw,
            http_status=completion.http_status,
            headers=completion.headers,
            parser=PARSER_VERSION,
        )

    def _most_billed(self, request: Request) -> float:
        """The most that a try may have cost: by the price, or by the calls seen so far."""
        sent = "".join(message["content"] for message in request.messages)
        by_price = max_call_usd(self._model, len(sent.encode(errors="replace"))) or 0
        progress = self._lease.progress
        if by_price >= (progress.dearest_usd or 0) and by_price:
            return by_price
        return max(self._hold_usd, progress.worst_usd or 0)

    async def _store(self, call: Call, remark: str | None, last_try: bool) -> bool:
        lease, stored = self._lease, Stored.of(call)
        self._stored[call["item"]].append(stored)
        ending = outcome_of(self._stored[call["item"]], self._audit.attempts)
        ended = ending.is_final or (last_try and call["status"] == "failed")
        if ended:
            lease.progress.add_ending(ending)
        lease.progress.add_call(stored, self._max_tokens)
        lease.reserved_usd -= (stored.cost_usd or 0) + stored.abandoned_usd
        self._hold_usd = max(self._hold_usd, stored.cost_usd or 0)
        self._probed = lease.grant.probe and stored.cost_usd is not None
        if (reply := call["reply"]) and call["status"] not in USABLE:
            said = reply["refusal"] or reply["text"] or remark or "(empty)"
            lease.remark = storable(f"{call['status']}: {said}")
        await lease.record(call)
        _count(call)
        return ended


def _is_unpriced(completion: Completion) -> bool:
    blocked = completion.reply is not None and completion.reply["refusal"] is not None
    return completion.cost_usd is None and not blocked and completion.http_status in (200, None)


def _count(call: Call) -> None:
    model = call["model"]
    metrics.CALLS.labels(model, call["status"]).inc()
    metrics.CALL_SECONDS.labels(model).observe(call["seconds"])
    metrics.TOKENS.labels(model, "input").inc(call["input_tokens"])
    metrics.TOKENS.labels(model, "output").inc(call["output_tokens"])
    metrics.COST.labels(model).inc(call["cost_usd"] or 0)
