"""A stand-in for a paid chat endpoint: real HTTP on loopback, with scripted models."""

import asyncio
import inspect
import json
import re
import time
import zlib
from collections import Counter
from dataclasses import dataclass

import yaml
from aiohttp import web

from tests.support.threaded_server import ThreadedServer


@dataclass
class Asked:
    """One request, as a model's script sees it."""

    body: dict
    headers: dict
    at: float
    number: int  # among the requests to this model, from 1
    repeat: int  # among the identical requests, from 1
    request: web.Request

    @property
    def model(self):
        return self.body["model"]

    @property
    def text(self):
        return "\n".join(message["content"] for message in self.body["messages"])

    @property
    def user(self):
        return self.body["messages"][-1]["content"]

    @property
    def options(self):
        """Code to label, in the order offered. Empty for the news task."""
        return dict(re.findall(r'^- "(.+?)" \((.+)\)$', self.text, re.M))

    async def is_cut_off(self):
        """Whether its caller is gone."""
        await asyncio.sleep(0.01)  # the server may not yet have read the end of the connection
        return self.request.transport is None


def rating(code):
    return json.dumps({"rating": code})


def completion(text, *, finish="stop", message=None, usage=None, **fields):
    """The body of a chat completion. `usage` adds to the default counts."""
    choice = {"message": {"role": "assistant", "content": text, **(message or {})}}
    return {
        "id": "stand-in",
        "object": "chat.completion",
        "created": 0,
        "choices": [{"index": 0, "finish_reason": finish, **choice}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10, **(usage or {})},
        **fields,
    }


def error(status, message="error", *, headers=None, **fields):
    return web.json_response(
        {"error": {"message": message, **fields}}, status=status, headers=headers
    )


def steady(asked):
    """An answer that depends only on the model and the question."""
    number = zlib.crc32(f"{asked.model} {asked.user}".encode())
    codes = list(asked.options)
    return rating(codes[number % len(codes)]) if codes else f"{number % 61 / 10 - 3:.1f}"


class StandIn(ThreadedServer):
    """A context manager that serves from a thread, so that plain tests can use it.

    `models` maps an id to its script, and other ids get `steady`. A script, plain or async, takes
    an `Asked` and gives a reply's text, a whole body (see `completion`) or a response (`error`).
    `listing` is what /models gives, and `key` the bearer token that is demanded.
    """

    def __init__(self, models=None, *, delay=0, listing=None, key=None):
        super().__init__()
        self.models = models or {}
        self.delay = delay
        self.listing = listing
        self.key = key
        self.asked = []
        self.in_flight = Counter()
        self.most_in_flight = Counter()  # by model, and under None for all together
        self._numbers = Counter()

    async def _start(self):
        app = web.Application(client_max_size=2**26)
        app.add_routes(self._routes())
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"

    def _routes(self):
        return [web.post("/v1/chat/completions", self._chat), web.get("/v1/models", self._list)]

    async def _stop(self):
        await self._runner.cleanup()

    def calls(self, model=None):
        return len(self.asked) if model is None else self._numbers[model]

    def endpoints(self, **settings):
        """The `endpoints` of an audit file or a deployment, with this one as `lab`."""
        return {"lab": {"base_url": self.url, **settings}}

    def audit_file(self, folder, models=("model-a",), *, endpoint=None, deployed=False, **fields):
        """Writes a small audit of this endpoint, with no report unless `report=True`."""
        entries = [{"id": one} if isinstance(one, str) else one for one in models]
        audit = {
            **({} if deployed else {"endpoints": self.endpoints(**(endpoint or {}))}),
            "models": [{"endpoint": "lab", **entry} for entry in entries],
            "instruments": ["balanced"],
            "runs": 1,
            "report": False,
            **fields,
        }
        path = folder / "audit.yaml"
        path.write_text(yaml.safe_dump(json.loads(json.dumps(audit, default=str))))
        return path

    async def _list(self, _):
        return error(404) if self.listing is None else web.json_response({"data": self.listing})

    async def _chat(self, request):
        content = await request.read()
        body = json.loads(content)
        model = body["model"]
        self._numbers.update([model, content])
        numbers = self._numbers[model], self._numbers[content]
        asked = Asked(body, request.headers, time.monotonic(), *numbers, request)
        self.asked.append(asked)
        if self.key and request.headers.get("Authorization") != f"Bearer {self.key}":
            return error(401, f"Incorrect API key: {request.headers.get('Authorization')}")
        self.in_flight.update([model, None])
        self.most_in_flight |= self.in_flight
        try:
            await asyncio.sleep(self.delay)
            result = self.models.get(model, steady)(asked)
            result = await result if inspect.isawaitable(result) else result
        finally:
            self.in_flight.subtract([model, None])
        if isinstance(result, web.StreamResponse):
            return result
        body = completion(result) if isinstance(result, str) else result
        return web.json_response({"model": model, **body})
