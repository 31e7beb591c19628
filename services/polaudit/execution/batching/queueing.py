"""A worker's part in batches: it counts what has arrived for its unit, and queues the rest."""

import contextlib
import json
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any

import asyncpg

from polaudit.core.audit import Audit
from polaudit.core.endpoints import Model
from polaudit.core.task import Item, Request, SheetKey
from polaudit.execution.batching.finding import repeatable_id
from polaudit.execution.batching.history import History
from polaudit.execution.clients import ModelClient
from polaudit.execution.token_limit import fitted, max_request_usd
from polaudit.execution.unit_calls import UnitCalls
from polaudit.providers.chat import ChatModel, request_body
from polaudit.providers.requests import RequestBuilder, limit_field
from polaudit.runtime.database import Database
from polaudit.runtime.leases import HaltedError, Lease
from polaudit.runtime.ledger import in_batches
from polaudit.runtime.sql import sql


async def read_requests(
    database: Database, lease: Lease, key: SheetKey, items: Sequence[Item]
) -> list[asyncpg.Record]:
    """Read the items' batched requests.

    Do so before reading their calls: one that arrives in between is then seen twice, not never.
    """
    if not lease.has_batches:
        return []
    ids = [item.id for item in items]
    return list(await sql.sheet_requests(database, audit_id=lease.audit_id, key=key, items=ids))


class BatchedUnit:
    """One lease of a unit whose model is asked in batches, or was until a batch went out.

    Args:
        database: Where its requests are kept.
        audit: The audit.
        client: Its model's client.
        unit: Its stored calls and its lease.
        ask_directly: Asks some of its items with ordinary calls.
    """

    def __init__(
        self,
        database: Database,
        audit: Audit,
        client: ModelClient,
        unit: UnitCalls,
        ask_directly: Callable[[Sequence[Item]], Awaitable[None]],
    ) -> None:
        self._database = database
        self._audit = audit
        self._client = client
        self._unit = unit
        self._lease = unit.lease
        self._ask_directly = ask_directly
        self._batched = audit.is_batched(unit.key.model)
        self._out: set[str] = set()  # the items that are queued, or at the vendor
        self._histories: dict[str, History] = {}

    async def run(self, requests: Sequence[asyncpg.Record]) -> bool:
        """Take the unit as far as it can go without waiting. `requests` is from `read_requests`.

        Returns:
            Whether any of its items are in a batch, or queued for one.
        """
        unit, lease = self._unit, self._lease
        lease.bundle.excuse(lease)
        await self._take_over(requests)
        pending = deque[Item]()
        for item in unit.items:
            if item.id in self._out or unit.outcome(item).is_final:
                continue
            if self._batched and item.id in self._histories and self._histories[item.id].given_up:
                lease.progress.add_ending(unit.outcome(item))
            else:
                pending.append(item)
        if pending and not lease.only_counts:
            with contextlib.suppress(HaltedError):  # what is left shows in the progress
                await self._ask(pending)
        return bool(self._out)

    async def _take_over(self, requests: Sequence[asyncpg.Record]) -> None:
        """Wait for the requests that are still out, and release the money of the others."""
        ids: dict[str, list[object]] = {"out": [], "answered": [], "failed": []}
        for row in requests:
            if self._unit.matcher.is_current(row["item"], row["hash"]):
                ids[self._note(row)].append(row["id"])
        if any(ids.values()):
            await self._lease.stored()  # its progress now holds their cost
            await sql.adopt_requests(self._database, work_id=self._lease.work_id, **ids)

    def _note(self, row: asyncpg.Record) -> str:
        item, history = row["item"], History.model_validate_json(row["history"])
        if row["state"] in ("queued", "sent"):
            self._out.add(item)
            return "out"
        if history.error is None:
            self._lease.latest_non_answer = history.non_answer or self._lease.latest_non_answer
            return "answered"
        self._lease.latest_error = history.error
        if row["attempt"] == self._unit.identity(item).attempt:
            self._histories[item] = history
        return "failed"

    async def _ask(self, pending: deque[Item]) -> None:
        provider = self._client.provider
        if self._lease.reservation.probe or not self._batched:
            await self._ask_directly(pending)
            return
        assert isinstance(provider, ChatModel)
        # One ordinary call settles the adaptations, and shows that the task gets usable answers.
        untried = await self._is_untried()
        async with self._client.settling:
            while pending and (untried or not provider.settled_builder):
                ended, untried = self._lease.progress.ended, False
                await self._ask_directly([pending.popleft()])
                if self._lease.progress.ended == ended:
                    raise HaltedError
        await self._lease.until_safe()
        if builder := provider.settled_builder:
            await self._queue(list(pending)[: self._lease.reservation.max_in_flight], builder)

    async def _is_untried(self) -> bool:
        lease = self._lease
        lane = {"audit_id": lease.audit_id, "lane": lease.scope["lane"]}
        return not await sql.lane_has_replies(self._database, **lane)

    async def _queue(self, items: Sequence[Item], builder: RequestBuilder) -> None:
        unit, lease = self._unit, self._lease
        per_call_usd, left_usd = lease.reservation.per_call_reserve_usd, lease.reserved_usd
        model = unit.model.model_copy(update={"price": unit.model.price_in_batch})
        rows: list[dict[str, Any]] = []
        for item in items:
            history, request = self._histories.get(item.id) or History(), unit.request(item)
            if not (adapted := _adapted(builder, history, request)):
                await self._give_up(item, history)
                continue
            if not history.needs_room:
                request = fitted(request, self._audit, model, lease.reservation)
            body, history.max_tokens = request_body(adapted, request, False), request.max_tokens
            usd = _most_usd(model, request, body) or per_call_usd or 0
            left_usd -= usd
            if per_call_usd and left_usd < -usd / 2 and rows:  # limits are rounded to a token
                break
            call, tries = unit.identity(item.id), history.model_dump_json()
            facts = lease.audit_id, lease.submitted_at, call, adapted.adaptations, tries
            rows.append(
                call._asdict()
                | {"body": json.dumps(body), "adaptations": adapted.adaptations, "usd": usd}
                | {"id": str(repeatable_id(*facts)), "history": tries}
            )
        held = {"audit_id": lease.audit_id, "work_id": lease.work_id, "lease": lease.token}
        for some in in_batches(rows, lambda row: len(row["body"])):
            await sql.queue_requests(self._database, **held, key=unit.key, rows=json.dumps(some))
            self._out |= {row["item"] for row in some}

    async def _give_up(self, item: Item, history: History) -> None:
        history.given_up = True
        self._lease.progress.add_ending(self._unit.outcome(item))
        which = {"audit_id": self._lease.audit_id, "call": self._unit.identity(item.id)}
        await sql.set_history(
            self._database, **which, key=self._unit.key, history=history.model_dump_json()
        )


def _adapted(builder: RequestBuilder, history: History, request: Request) -> RequestBuilder | None:
    """Adapt a request to each rejection that it has had, or return None if one was final."""
    for error in history.rejections:
        if not (adapted := builder.adapted(error, request.messages)):
            return None
        builder = adapted
    return builder


def _most_usd(model: Model, request: Request, body: dict[str, Any]) -> float | None:
    return max_request_usd(replace(request, max_tokens=body[limit_field(body)]), model)
