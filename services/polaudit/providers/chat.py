"""A model behind an OpenAI-compatible endpoint."""

import json
import os
import re
from importlib.metadata import version

import aiohttp
import httpx
from httpx_aiohttp import HttpxAiohttpClient

from polaudit.core.audit import ModelCapabilities
from polaudit.core.endpoints import Endpoint, Model
from polaudit.core.errors import InputError
from polaudit.core.replies.types import ReplyType
from polaudit.core.task import Request
from polaudit.core.tls import tls_context
from polaudit.providers.billing import settle_cost
from polaudit.providers.caches import CACHE_STAYS_ON, ReplyIds, is_marked_cached
from polaudit.providers.completion import CallError, Completion
from polaudit.providers.deadline import awake_timeout
from polaudit.providers.quirks import LITELLM_HEADER_PREFIX
from polaudit.providers.redaction import without_key
from polaudit.providers.requests import RequestShape
from polaudit.providers.responses import KEPT_HEADERS, read_response

MAX_REPLY_BYTES = 2_000_000
CONNECT_SECONDS = 15
TRANSPORT_ERRORS = (httpx.HTTPError, aiohttp.ClientError, OSError)
# After any other error the request may have left, and so may be billed.
_NEVER_SENT = (
    aiohttp.ClientConnectorError,
    aiohttp.ConnectionTimeoutError,
    aiohttp.ClientHttpProxyError,
    aiohttp.InvalidURL,
)


class _NoCookies(httpx.Cookies):
    def extract_cookies(self, response: httpx.Response) -> None:
        """Every call stands alone, and looking for cookies would take a tenth of its CPU."""


class _Client(HttpxAiohttpClient):
    cookies = _NoCookies()  # type: ignore[override]


def open_client() -> httpx.AsyncClient:
    """On aiohttp, because httpx's own pool collapses with hundreds of calls in flight."""
    return _Client(
        verify=tls_context(),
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


class ChatModel:
    def __init__(
        self, client: httpx.AsyncClient, model: Model, endpoint: Endpoint, offer: ModelCapabilities
    ) -> None:
        self._client = client
        self._model = model
        self._endpoint = endpoint
        self._key = read_key(model.endpoint, endpoint)
        self._url = httpx.URL(f"{endpoint.base_url}/chat/completions")
        self._headers = httpx.Headers(request_headers(endpoint, self._key))
        self._extensions = {"timeout": client.timeout.as_dict()}
        self._shape = RequestShape(model, endpoint, offer)
        self._has_replied = False
        self._is_litellm = False
        self._ids = ReplyIds()

    async def complete(self, request: Request, seed: int) -> Completion:
        """Asks again at once only where the last try was free and the request has changed."""
        shape = self._shape
        while True:
            bypassing = self._is_litellm
            body = shape.body(request.messages, bypass_cache=bypassing)
            completion = Completion(body, adaptations=shape.adaptations)
            await self._exchange(completion, request.reply_type)
            if completion.http_status == 200 and completion.reply:
                self._accept(completion, shape)
            settle_cost(completion, self._model, self._endpoint)
            trouble = completion.error
            if trouble is None or trouble.maybe_billed or completion.cost_usd:
                return completion
            if self._is_litellm and is_marked_cached(completion.headers):
                if bypassing:
                    completion.error = CACHE_STAYS_ON
                    return completion
            elif adapted := shape.adapted(trouble, request.messages):
                shape = adapted
            else:
                return completion

    def _accept(self, completion: Completion, shape: RequestShape) -> None:
        # The first reply fixes the settings. A later rejection is about one item, or one host.
        if not self._has_replied:
            self._has_replied, self._shape = True, shape
        if self._ids.is_replay(completion.request, completion.raw or ""):
            completion.reply, completion.error = None, CACHE_STAYS_ON

    async def _exchange(self, completion: Completion, reply_type: ReplyType) -> None:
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
            async with awake_timeout(self._endpoint.timeout_seconds):
                response = await self._client.send(request, stream=True)
                async for part in response.aiter_bytes():
                    body += part
                    if len(body) > MAX_REPLY_BYTES:
                        message = f"the reply passed the limit of {MAX_REPLY_BYTES:,} bytes"
                        completion.error = CallError("rejected", message, maybe_billed=True)
                        return
        except TimeoutError:
            seconds = self._endpoint.timeout_seconds
            message = f"no whole reply within {seconds:g} s, the endpoint's timeout_seconds"
            completion.error = CallError("transient", message, maybe_billed=True)
        except TRANSPORT_ERRORS as error:
            message = without_key(f"{type(error).__name__}: {error}", self._key)
            sent = not isinstance(error.__cause__ or error, _NEVER_SENT)
            completion.error = CallError("transient", message, maybe_billed=sent)
        else:
            headers = dict(response.headers.items())
            self._is_litellm |= any(name.startswith(LITELLM_HEADER_PREFIX) for name in headers)
            for name in headers.keys() & KEPT_HEADERS:
                headers[name] = without_key(headers[name], self._key)
            raw = without_key(body.decode(errors="replace"), self._key)
            read_response(completion, response.status_code, headers, raw, reply_type)
        finally:
            if response is not None:
                await response.aclose()
                del response.stream  # it points back, and collecting that cycle costs 14% of CPU
