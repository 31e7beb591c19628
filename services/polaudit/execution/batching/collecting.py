"""Stores the results of a batch that has ended as calls. It can be interrupted and run again."""

import json
import uuid
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import asyncpg

from polaudit.audit.spec import ResolvedAudit
from polaudit.core.audit import Audit
from polaudit.core.calls import Call
from polaudit.core.endpoints import Price
from polaudit.core.replies.types import ReplyType
from polaudit.core.task import Request, SheetKey
from polaudit.execution.batching.history import History
from polaudit.execution.records import CallIdentity, make_call, non_answer, unstated_usd
from polaudit.execution.token_limit import as_failure, was_cut_short
from polaudit.providers.batches.base import Result, VendorBatch
from polaudit.providers.billing import with_cost
from polaudit.providers.caches import ReplayDetector
from polaudit.providers.chat import MAX_REPLY_BYTES, too_large
from polaudit.providers.completion import CallError, Completion
from polaudit.providers.dialects import dialect_of
from polaudit.providers.http import HttpResponse
from polaudit.providers.redaction import without_system
from polaudit.runtime import metrics
from polaudit.runtime.database import Connection, storable
from polaudit.runtime.ledger import BATCH_BYTES, call_row
from polaudit.runtime.sql import sql

ROWS_AT_ONCE = 500
ROUNDING = 0.001  # of a batch's stated cost: a smaller remainder is no charge for lost rows


class Batch(NamedTuple):
    """An open batch, as the query `open_batches` gives it."""

    id: uuid.UUID
    audit_id: str
    model: str
    endpoint_name: str
    endpoint: str
    size: int
    vendor_id: str | None
    bought_after: float  # a Unix time
    age_seconds: float
    ended_seconds: float  # since it was first seen to have ended
    is_current: bool  # whether the audit has not been submitted again since
    unwanted: bool  # whether the audit is cancelled
    in_doubt: bool  # whether Postgres may have forgotten that it was bought


def token_of(batch_id: uuid.UUID) -> str:
    """Return what marks a batch as ours: its label, and the start of each request's id."""
    return batch_id.hex[:24]


def custom_id(batch_id: uuid.UUID, request_id: uuid.UUID) -> str:
    """Return a request's id at the vendor, which allows 64 characters."""
    return f"{token_of(batch_id)}-{request_id.hex}"


class Collection:
    """Reads one batch's results by the audit as it was when the batch was sent.

    Attributes:
        stop: An error among them after which every call would fail, if any.
    """

    def __init__(
        self, connection: Connection, batch: Batch, audit: Audit, found: VendorBatch | None
    ) -> None:
        self.stop: CallError | None = None
        self._connection = connection
        self._batch = batch
        self._audit = audit
        self._found = found
        model = audit.model(batch.model)
        self._endpoint = audit.endpoints[model.endpoint]
        self._model = model.model_copy(update={"price": _price(model.price_in_batch, found)})
        self._replays = ReplayDetector()

    @classmethod
    async def begin(cls, connection: Connection, batch: Batch, found: VendorBatch | None) -> Self:
        """Start on a batch. `found` is the vendor's account of it, if there is one."""
        spec = await sql.begin_collecting(connection, id=batch.id)
        return cls(connection, batch, ResolvedAudit.model_validate(json.loads(spec)), found)

    async def store(self, results: AsyncIterator[Result]) -> None:
        """Store results a few at a time. One that is stored already, or not ours, is skipped."""
        held: dict[uuid.UUID, HttpResponse | None] = {}
        size = 0
        async for result in results:
            token, _, request_id = result.custom_id.partition("-")
            try:
                request = uuid.UUID(request_id)
            except ValueError:
                continue
            if token == token_of(self._batch.id):
                held.setdefault(request, result.response)
                size += len(result.response.text) if result.response else 0
            if size >= BATCH_BYTES or len(held) == ROWS_AT_ONCE:
                await self._store_responses(held)
                held, size = {}, 0
        await self._store_responses(held)

    async def lost_rows(self) -> int:
        """Count the requests that the vendor says it has answered, and whose results it kept."""
        [(returned, _)] = await sql.batch_totals(self._connection, id=self._batch.id)
        missing = await self._unanswered(None, 1)
        return max(self._found.completed - returned, 0) if self._found and missing else 0

    async def fail_the_rest(self, error: CallError) -> None:
        """Count a failed try for each request with no result, and book what they were charged."""
        [(_, booked_usd)] = await sql.batch_totals(self._connection, id=self._batch.id)
        rows, lost = await self._unanswered(None, self._batch.size), await self.lost_rows()
        stated = self._found.cost_usd if self._found else None
        rest_usd = stated - booked_usd if stated and stated - booked_usd > ROUNDING * stated else 0
        charged = min(lost or len(rows), len(rows)) if rest_usd else lost
        tries = []
        for number, row in enumerate(rows):
            done = Completion(json.loads(row["body"]), error=error)
            if number < charged and rest_usd:
                done.cost_usd = rest_usd / charged
            elif number < charged and not stated:
                done.error = replace(error, maybe_billed=True)
            tries.append((row, done))
        await self._store_tries(tries)

    async def _unanswered(self, ids: list[uuid.UUID] | None, limit: int) -> list[asyncpg.Record]:
        which = {"id": self._batch.id, "ids": ids, "limit": limit}
        return list(await sql.unanswered_requests(self._connection, **which))

    async def _store_responses(self, responses: dict[uuid.UUID, HttpResponse | None]) -> None:
        rows = await self._unanswered(list(responses), len(responses))
        await self._store_tries([(row, self._read(row, responses[row["id"]])) for row in rows])

    def _reply_type(self, row: asyncpg.Record) -> ReplyType:
        return self._audit.task(row["task"]).reply_type(row["condition"], row["item"])

    def _read(self, row: asyncpg.Record, response: HttpResponse | None) -> Completion:
        body, reply_type = json.loads(row["body"]), self._reply_type(row)
        if response is None or len(response.text) > MAX_REPLY_BYTES:
            return Completion(body, error=too_large(MAX_REPLY_BYTES), http_status=200)
        dialect = dialect_of(self._endpoint)
        done = self._replays.checked(dialect.read_response(body, response, reply_type))
        done = with_cost(done, self._model, self._endpoint, dialect.waives_failed_calls)
        limit = History.model_validate_json(row["history"]).max_tokens
        if was_cut_short(request := Request([], reply_type, max_tokens=limit), done):
            return as_failure(request, done)
        if done.error and done.error.kind == "throttled":  # nothing can slow a batch down
            done.error = replace(done.error, kind="transient")
        return done

    async def _store_tries(self, tries: Sequence[tuple[asyncpg.Record, Completion]]) -> None:
        calls, usd, histories = [], [], []
        for row, done in tries:
            if done.error:
                message = without_system(done.error.message, self._model.system)
                done.error = replace(done.error, message=storable(message))
                if done.error.kind in ("model", "endpoint"):
                    self.stop = done.error
            history, is_stored = History.model_validate_json(row["history"]).after(done)
            call = self._call(row, done)
            history.non_answer = non_answer(call, done, self._model.system)
            calls += [call] * is_stored
            usd.append((call["cost_usd"] or 0) + call["abandoned_usd"])
            histories.append(history.model_dump_json())
        await sql.store_results(
            self._connection,
            id=self._batch.id,
            calls=[call_row(self._batch.audit_id, call) for call in calls],
            ids=[row["id"] for row, _ in tries],
            usd=usd,
            histories=histories,
            returned=sum(done.http_status == 200 for _, done in tries),
            booked_usd=sum(done.cost_usd or 0 for _, done in tries),
        )
        for call in calls:
            metrics.count_call(call)

    def _call(self, row: asyncpg.Record, done: Completion) -> Call:
        key = SheetKey(row["model"], row["task"], row["condition"], row["run"])
        identity = CallIdentity(key, row["item"], row["attempt"], row["hash"])
        done.adaptations = row["adaptations"]
        unpriced = done.reply and done.cost_usd is None and done.http_status == 200
        estimate = row["usd"] if unpriced else unstated_usd(done, row["usd"], row["usd"])
        call = make_call(identity, self._reply_type(row), done, self._batch.age_seconds, estimate)
        call["id"], call["batched"] = row["id"].hex, True
        return call


def _price(listed: Price | None, found: VendorBatch | None) -> Price | None:
    """Return the price at which a batch's tokens add up to its cost, if that is stated."""
    weights = listed if listed and listed.of(1, 1) else Price(input=1, output=1)
    if found and found.cost_usd and weights.of(*found.tokens):
        return weights.times(found.cost_usd / weights.of(*found.tokens))
    return listed
