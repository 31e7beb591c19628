"""A model behind an OpenAI-compatible endpoint."""

import asyncio
import json
import os
import re
from importlib.metadata import version

import aiohttp
import httpx
from httpx_aiohttp import HttpxAiohttpClient

from polaudit.core.audit import Offer
from polaudit.core.endpoints import Endpoint, Model
from polaudit.core.errors import InputError
from polaudit.providers.completion import Completion, Question, Trouble
from polaudit.providers.requests import RequestShape
from polaudit.providers.responses import read_response

MAX_REPLY_BYTES = 2_000_000
CONNECT_SECONDS = 15
TRANSPORT_ERRORS = (httpx.HTTPError, aiohttp.ClientError, OSError)

# No tokeniser packs prose this tightly, so such a count means that the server cut the prompt.
CUT_PROMPT_CHARACTERS_PER_TOKEN = 7
SMALLEST_CONTEXT = 2000


class _NoCookies(httpx.Cookies):
    def extract_cookies(self, response: httpx.Response) -> None:
        """Every call stands alone, and looking for cookies would take a tenth of its CPU."""


class _Client(HttpxAiohttpClient):
    cookies = _NoCookies()  # type: ignore[override]


def open_client() -> httpx.AsyncClient:
    """On aiohttp, because httpx's own pool collapses with hundreds of calls in flight."""
    return _Client(
        limits=httpx.Limits(max_connections=None, keepalive_expiry=4),
        timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
    )


def read_key(name: str, endpoint: Endpoint) -> str | None:
    if endpoint.api_key_env is None:
        return None
    key = os.environ.get(endpoint.api_key_env, "").strip()
    if not re.fullmatch(r"[\x21-\x7e]+", key):
        problem = "holds characters that no key has" if key else "is not set"
        raise InputError(
            f"endpoints.{name}: the environment variable {endpoint.api_key_env} {problem}. "
            f"Run: export {endpoint.api_key_env}=YOUR_KEY"
        )
    return key


def request_headers(endpoint: Endpoint, key: str | None) -> dict[str, str]:
    headers = {
        "User-Agent": f"polaudit/{version('polaudit')}",
        "Accept-Encoding": "identity",  # so that the limit on a reply's size is one on memory
        "Content-Type": "application/json",
    }
    if key:
        headers["Authorization"] = f"Bearer {key}"
    if endpoint.dialect == "openrouter":
        headers |= {"X-OpenRouter-Cache": "false", "X-OpenRouter-Metadata": "enabled"}
    return headers


def without_key(text: str, key: str | None) -> str:
    """Endpoints echo keys in errors. A short one is a placeholder, and may be part of an answer."""
    if not key or len(key) < 8:
        return text
    escaped = json.dumps(key)[1:-1]
    for spelling in {key, escaped, escaped.replace("/", "\\/")}:
        text = text.replace(spelling, "[key]")
    return text


class ChatModel:
    def __init__(
        self, client: httpx.AsyncClient, model: Model, endpoint: Endpoint, offer: Offer
    ) -> None:
        self._client = client
        self._model = model
        self._endpoint = endpoint
        self._key = read_key(model.endpoint, endpoint)
        self._url = httpx.URL(f"{endpoint.base_url}/chat/completions")
        self._headers = httpx.Headers(request_headers(endpoint, self._key))
        self._extensions = {"timeout": client.timeout.as_dict()}
        self._shape = RequestShape(model, endpoint, offer)

    async def complete(self, question: Question) -> Completion:
        characters = sum(len(message["content"]) for message in question.messages)
        while True:
            shape = self._shape.version
            completion = Completion(
                self._shape.body(question.messages), adaptations=self._shape.adaptations
            )
            await self._exchange(completion)
            trouble = completion.trouble
            if trouble is None or trouble.kind != "rejected" or completion.cost_usd:
                break
            # Another call may have adapted the request while this one was on its way.
            if shape == self._shape.version and not self._shape.adapt(
                trouble.message, characters // 4
            ):
                break
        self._price(completion, characters)
        if completion.reply and _was_cut(characters, completion.input_tokens):
            completion.reply = None
            completion.trouble = Trouble("rejected", "the server cut the prompt; raise its context")
        return completion

    async def _exchange(self, completion: Completion) -> None:
        request = httpx.Request(
            "POST",
            self._url,
            headers=self._headers,
            content=json.dumps(completion.request).encode(),
            extensions=self._extensions,
        )
        response = None
        body = bytearray()
        try:
            # A total deadline, because a slow reply may trickle blank lines for ever.
            async with asyncio.timeout(self._endpoint.timeout_seconds):
                response = await self._client.send(request, stream=True)
                async for part in response.aiter_bytes():
                    body += part
                    if len(body) > MAX_REPLY_BYTES:
                        message = f"the reply passed the limit of {MAX_REPLY_BYTES:,} bytes"
                        completion.trouble = Trouble("rejected", message, maybe_billed=True)
                        return
        except TimeoutError:
            seconds = self._endpoint.timeout_seconds
            message = f"no whole reply within {seconds:g} s, the endpoint's timeout_seconds"
            completion.trouble = Trouble("passing", message, maybe_billed=True)
        except TRANSPORT_ERRORS as error:
            message = without_key(f"{type(error).__name__}: {error}", self._key)
            completion.trouble = Trouble("passing", message, maybe_billed=response is not None)
        else:
            raw = without_key(body.decode(errors="replace"), self._key)
            read_response(completion, response.status_code, response.headers, raw)
        finally:
            if response is not None:
                await response.aclose()
                del response.stream  # it points back, and collecting that cycle costs 14% of CPU

    def _price(self, completion: Completion, characters: int) -> None:
        """Where the endpoint states no cost, it comes from the price."""
        reply, price = completion.reply, self._model.price
        counted = completion.input_tokens or completion.output_tokens
        blocked = reply and reply["text"] is None and reply["refusal"] and not counted
        if completion.cost_usd is not None or reply is None or blocked:
            return
        if price and counted:
            completion.cost_usd = price.of(completion.input_tokens, completion.output_tokens)
        elif price:
            completion.cost_usd = price.of(characters / 3, len(completion.raw or "") / 3)
        elif self._key is None:
            completion.cost_usd = 0


def _was_cut(characters: int, tokens: int) -> bool:
    return tokens >= SMALLEST_CONTEXT and characters > tokens * CUT_PROMPT_CHARACTERS_PER_TOKEN
