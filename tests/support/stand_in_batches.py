"""Stand-ins for OpenAI's and OpenRouter's batch APIs, with a ledger of what they charge."""

import asyncio
import inspect
import json
import time
import uuid
from collections import Counter
from dataclasses import dataclass, field

from aiohttp import web

from tests.support.stand_in import Asked, StandIn, completion, error, steady

ENDED = ("completed", "failed", "expired", "cancelled")
CHAT = "/v1/chat/completions"


@dataclass
class Charge:
    """One request that was answered, and so paid for."""

    body: dict
    usd: float
    batch: str | None  # none for an ordinary call


@dataclass
class Batch:
    id: str
    requests: list  # of {"custom_id": ..., "body": ...}
    given: dict  # the rest of the request that created it
    created_at: int = field(default_factory=lambda: int(time.time()))
    status: str = "validating"
    results: list = field(default_factory=list)
    usage: Counter = field(default_factory=Counter)
    error: dict | None = None

    @property
    def answered(self):
        return [row for row in self.results if (row["response"] or {}).get("status_code") == 200]


class BatchStandIn(StandIn):
    """Answers batches with the scripts of its ordinary calls, at half of `price`.

    A batch is run as soon as it is created, unless `holding` is set: then `end` runs it.
    `ending(batch)` gives the arguments of `end` for one that is not held.
    `fault(step, request)`, plain or async, is called before and after each request to the batch
    API, with a step such as "create" or "after create". A response that it returns is sent instead.
    """

    def __init__(self, models=None, *, price=(2, 8), holding=False, **options):
        super().__init__(models, **options)
        self.price = price  # of a million tokens in, and out
        self.holding = holding
        self.fault = lambda step, request: None
        self.ending = lambda batch: {}
        self.batches = []
        self.ledger = []

    @property
    def billed_usd(self):
        return sum(charge.usd for charge in self.ledger)

    @property
    def purchases(self):
        """How often each prompt was paid for, by model and text."""
        return Counter((one.body["model"], str(one.body["messages"])) for one in self.ledger)

    @property
    def open_batches(self):
        return [batch for batch in self.batches if batch.status not in ENDED]

    def endpoints(self, **settings):
        return super().endpoints(**{"batch": True, **settings})

    def end(self, status="completed", *, rows=None, failure=None):
        """Ends the open batches, each after answering its first `rows` requests."""
        for batch in self.open_batches:
            self._call(self._run(batch, status, rows, failure))

    def _routes(self):
        return [
            *super()._routes(),
            self._route("POST", "/v1/batches", "create", self._create),
            self._route("GET", "/v1/batches", "list", self._list_batches),
            self._route("GET", "/v1/batches/{id}", "get", self._get),
            self._route("POST", "/v1/batches/{id}/cancel", "cancel", self._cancel),
        ]

    def _route(self, method, path, step, handler):
        async def handle(request):
            if request.content_type == "application/json":
                await request.read()  # all of it has come, whatever happens to the client
            if self.key and request.headers.get("Authorization") != f"Bearer {self.key}":
                return error(401, "Incorrect API key", code=401)
            if (early := await _result(self.fault(step, request))) is not None:
                return early
            response = await handler(request)
            late = await _result(self.fault(f"after {step}", request))
            return response if late is None else late

        return web.route(method, path, handle)

    async def _chat(self, request):
        response = await super()._chat(request)
        if response.status == 200:
            self._charge(await request.json(), json.loads(response.body), None)
        return response

    def _charge(self, body, reply, batch):
        usage = reply.get("usage") or {}
        read, written = usage.get("prompt_tokens", 0), usage.get("completion_tokens", 0)
        usd = (read * self.price[0] + written * self.price[1]) / 1e6 / (2 if batch else 1)
        self.ledger.append(Charge(body, usd, batch and batch.id))
        if batch:
            batch.usage.update(read=read, written=written, usd=usd)

    async def _add(self, requests, given):
        ids = [one["custom_id"] for one in requests]
        if not ids or len(set(ids)) < len(ids) or max(map(len, ids)) > 64:
            return None
        self.batches.append(batch := Batch(f"batch_{uuid.uuid4().hex}", requests, given))
        shown = self._describe(batch)
        batch.status = "in_progress"
        if not self.holding:
            await self._run(batch, **self.ending(batch))
        return shown

    async def _run(self, batch, status="completed", rows=None, failure=None):
        for one in batch.requests[:rows]:
            body = {"model": batch.given.get("model"), **one["body"]}
            self._numbers.update([body["model"], content := json.dumps(body).encode()])
            numbers = self._numbers[body["model"]], self._numbers[content]
            self.asked.append(asked := Asked(body, {}, time.monotonic(), *numbers, None))
            result = await _result(self.models.get(asked.model, steady)(asked))
            if isinstance(result, web.Response):
                code, reply = result.status, json.loads(result.body)
            else:
                reply = completion(result) if isinstance(result, str) else result
                code, reply = 200, {"model": asked.model, **reply}
                self._charge(body, reply, batch)
            batch.results.append(self._row(one["custom_id"], code, reply))
        batch.results.reverse()  # no order is promised
        batch.status, batch.error = status, failure

    def _row(self, custom_id, status, body):
        response = {"status_code": status, "request_id": uuid.uuid4().hex, "body": body}
        return {"id": uuid.uuid4().hex, "custom_id": custom_id, "response": response, "error": None}

    def _batch(self, request):
        for batch in self.batches:
            if batch.id == request.match_info["id"]:
                return batch
        missing = json.dumps({"error": {"code": 404, "message": "No such batch"}})
        raise web.HTTPNotFound(text=missing, content_type="application/json")

    def _describe(self, batch):
        answered = len(batch.answered)
        counts = {"total": len(batch.requests), "completed": answered}
        return {
            "id": batch.id,
            "object": "batch",
            "endpoint": CHAT,
            "completion_window": "24h",
            "status": batch.status,
            "created_at": batch.created_at,
            "expires_at": batch.created_at + 86_400,
            "request_counts": {**counts, "failed": len(batch.results) - answered},
        }

    async def _get(self, request):
        return web.json_response(self._describe(self._batch(request)))

    async def _list_batches(self, request):
        newest, after = self.batches[::-1], request.query.get("after")
        rest = newest[[one.id for one in newest].index(after) + 1 :] if after else newest
        page = rest[: int(request.query.get("limit", 20))]
        ends = {"first_id": page[0].id if page else None, "last_id": page[-1].id if page else None}
        data = [self._describe(one) for one in page]
        return web.json_response(
            {"object": "list", "data": data, "has_more": len(rest) > len(page), **ends}
        )

    async def _cancel(self, request):
        """The vendor has got halfway by then."""
        if (batch := self._batch(request)).status in ENDED:
            return error(409, "The batch has ended", code=409)
        await self._run(batch, "cancelled", len(batch.requests) // 2)
        return web.json_response(self._describe(batch))


async def _result(value):
    return await value if inspect.isawaitable(value) else value


class OpenAIStandIn(BatchStandIn):
    """Takes requests as an uploaded file, labels batches, and states tokens but no cost."""

    def __init__(self, models=None, **options):
        super().__init__(models, **options)
        self._files = {}

    def _routes(self):
        return [
            *super()._routes(),
            self._route("POST", "/v1/files", "upload", self._upload),
            self._route("GET", "/v1/files/{id}/content", "results", self._content),
        ]

    async def _upload(self, request):
        form = await request.post()
        with form["file"].file as file:
            content = file.read()
        if form["purpose"] != "batch" or not form["file"].filename.endswith(".jsonl"):
            return error(400, "Invalid file format for Batch API. Must be .jsonl")
        self._files[name := f"file-{uuid.uuid4().hex}"] = content
        about = {"object": "file", "purpose": "batch", "status": "processed", "created_at": 0}
        return web.json_response(
            {"id": name, "bytes": len(content), "filename": form["file"].filename, **about}
        )

    async def _create(self, request):
        given = await request.json()
        lines = [json.loads(line) for line in self._files[given["input_file_id"]].splitlines()]
        routes = {(line["method"], line["url"]) for line in lines}
        valid = routes == {("POST", given["endpoint"])} and given["completion_window"] == "24h"
        shown = valid and await self._add(lines, given)
        return web.json_response(shown) if shown else error(400, "Invalid batch")

    def _errors(self, batch):
        run = {row["custom_id"] for row in batch.results}
        unrun = {"code": f"batch_{batch.status}", "message": "This request was not executed."}
        return [row for row in batch.results if row["response"]["status_code"] != 200] + [
            {
                "id": uuid.uuid4().hex,
                "custom_id": one["custom_id"],
                "response": None,
                "error": unrun,
            }
            for one in batch.requests
            if one["custom_id"] not in run and batch.status in ("expired", "cancelled")
        ]

    def _describe(self, batch):
        ended = batch.status in ENDED
        return super()._describe(batch) | {
            "input_file_id": batch.given["input_file_id"],
            "metadata": batch.given.get("metadata"),
            "output_file_id": f"out-{batch.id}" if ended and batch.answered else None,
            "error_file_id": f"err-{batch.id}" if ended and self._errors(batch) else None,
            "errors": batch.error and {"object": "list", "data": [batch.error]},
        }

    async def _content(self, request):
        kind, _, name = request.match_info["id"].partition("-")
        [batch] = (one for one in self.batches if one.id == name)
        rows = batch.answered if kind == "out" else self._errors(batch)
        lines = await asyncio.to_thread("".join, (json.dumps(row) + "\n" for row in rows))
        return web.Response(body=lines.encode(), content_type="application/octet-stream")


class OpenRouterStandIn(BatchStandIn):
    """Takes requests inline, has no labels, and states a cost only for a whole batch.

    A cancelled batch returns no rows, though those that were answered are charged.
    """

    def endpoints(self, **settings):
        return super().endpoints(dialect="openrouter", **settings)

    def _routes(self):
        results = self._route("GET", "/v1/batches/{id}/results", "results", self._page)
        return [*super()._routes(), results]

    async def _create(self, request):
        given = await request.json()
        routing = set(given.get("provider") or ()) <= {"only", "allow_fallbacks"}
        valid = list(given)[-1] == "requests" and given["endpoint"] == CHAT and routing
        shown = valid and await self._add(given.pop("requests"), given)
        return web.json_response(shown, status=202) if shown else error(400, "Invalid", code=400)

    def _row(self, custom_id, status, body):
        if status != 200:
            kind = "invalid_request_error" if status == 400 else "server_error"
            failure = {"type": kind, "param": None, **body["error"]}
            return {**super()._row(custom_id, status, body), "response": None, "error": failure}
        more = {"logprobs": None, "native_finish_reason": None}
        choices = [
            {**more, **one, "message": {"refusal": None, **one["message"]}}
            for one in body["choices"]
        ]
        usage = body["usage"]
        total = {"total_tokens": usage["prompt_tokens"] + usage["completion_tokens"]}
        return super()._row(custom_id, 200, {**body, "choices": choices, "usage": total | usage})

    def _describe(self, batch):
        ended, used = batch.status in ENDED, batch.usage
        tokens = {"prompt_tokens": used["read"], "completion_tokens": used["written"]}
        usage = {**tokens, "total_tokens": sum(tokens.values()), "cost": used["usd"]}
        return super()._describe(batch) | {
            "model": batch.given["model"],
            "provider": None,
            "error": batch.error and {"message": batch.error["message"]},
            "finalized_at": int(time.time()) if ended else None,
            "usage": usage if ended else None,
            "results": None,
        }

    def _results(self, batch):
        return [] if batch.status == "cancelled" else batch.results

    async def _get(self, request):
        batch = self._batch(request)
        results = self._results(batch) if batch.status in ENDED else None
        return web.json_response(self._describe(batch) | {"results": results})

    async def _page(self, request):
        if (batch := self._batch(request)).status not in ENDED:
            return error(409, "The batch has not ended", code=409)
        rows, first = self._results(batch), int(request.query.get("cursor", 0))
        after = first + int(request.query.get("limit", 100))
        more = {
            "has_more": after < len(rows),
            "next_cursor": str(after) * (after < len(rows)) or None,
        }
        return web.json_response({"object": "list", "data": rows[first:after], **more})
