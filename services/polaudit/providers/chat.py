"""The provider for a model behind an HTTP endpoint, in any dialect."""

from dataclasses import replace
from typing import Any

import aiohttp

from polaudit.core.audit import ModelCapabilities
from polaudit.core.endpoints import Endpoint, Model
from polaudit.core.replies.types import ReplyType
from polaudit.core.task import Request
from polaudit.providers import http
from polaudit.providers.billing import with_cost
from polaudit.providers.caches import CACHE_STAYS_ON, ReplayDetector
from polaudit.providers.completion import CallError, Completion
from polaudit.providers.dialects import dialect_of
from polaudit.providers.quirks import LITELLM_HEADER_PREFIX
from polaudit.providers.redaction import without_keys

MAX_REPLY_BYTES = 2_000_000
# After any other error the request may have left, and so may be billed.
_NEVER_SENT = (
    aiohttp.ClientConnectorError,
    aiohttp.ConnectionTimeoutError,
    aiohttp.ClientHttpProxyError,
    aiohttp.InvalidURL,
)


class ChatModel:
    """Asks one model. Creating it raises InputError if the endpoint's key is missing."""

    def __init__(
        self,
        client: aiohttp.ClientSession,
        model: Model,
        endpoint: Endpoint,
        capabilities: ModelCapabilities,
    ) -> None:
        self._model = model
        self._endpoint = endpoint
        self._dialect = dialect_of(endpoint)
        self._secrets = http.read_secrets(model.endpoint, endpoint)
        self._client = http.EndpointClient(client, endpoint, self._secrets, self._dialect.headers)
        self._builder = self._dialect.request_builder(model, capabilities)
        self._has_replied = False
        self._is_litellm = False
        self._replays = ReplayDetector()

    async def complete(self, request: Request, seed: int) -> Completion:
        """Make one try. An error names the address that was called."""
        done = await self._try(request)
        if done.error:
            address = self._client.address(self._dialect.chat_path)
            done.error = replace(done.error, message=f"{done.error.message} (at {address})")
        return done

    async def _try(self, request: Request) -> Completion:
        """Ask, and repeat at once only if that was free and the request can be adapted."""
        builder, confirmed = self._builder, self._has_replied
        while True:
            bypassing = self._is_litellm
            body = builder.body(request.messages, bypass_cache=bypassing)
            done = await self._exchange(body, request.reply_type)
            done.adaptations = builder.adaptations
            if done.http_status == 200 and done.reply:
                # The first reply fixes the settings. A later rejection is about one item or host.
                if not self._has_replied:
                    self._has_replied, self._builder = True, builder
                done = self._replays.checked(done)
            done = with_cost(done, self._model, self._endpoint, self._dialect.waives_failed_calls)
            if done.error is None or done.error.maybe_billed or done.cost_usd:
                return done
            if self._is_litellm and done.cached:
                if bypassing:
                    return replace(done, error=CACHE_STAYS_ON)
            elif adapted := builder.adapted(done.error, request.messages):
                # A change before the first reply applies to all calls, so wait for a repeat.
                builder, confirmed = adapted if confirmed else builder, True
            else:
                return done

    async def _exchange(self, body: dict[str, Any], reply_type: ReplyType) -> Completion:
        path, seconds = self._dialect.chat_path, self._endpoint.timeout_seconds
        try:
            response = await self._client.send(path, seconds, body, MAX_REPLY_BYTES)
        except http.ResponseTooLargeError:
            message = f"the reply passed the limit of {MAX_REPLY_BYTES:,} bytes"
            return Completion(body, error=CallError("rejected", message, maybe_billed=True))
        except http.TRANSPORT_ERRORS as error:
            message = self._client.describe(error)
            if type(error) is TimeoutError:  # its subclasses are failures to connect
                message = f"no whole reply within {seconds:g} s, the endpoint's timeout_seconds"
            sent = not isinstance(error, _NEVER_SENT)
            return Completion(body, error=CallError("transient", message, maybe_billed=sent))
        self._is_litellm |= any(name.startswith(LITELLM_HEADER_PREFIX) for name in response.headers)
        done = self._dialect.read_response(body, response, reply_type)
        secrets = self._secrets.values()
        done.headers = {name: without_keys(one, secrets) for name, one in done.headers.items()}
        return done
