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
from polaudit.providers.completion import CallError, Completion, Provider
from polaudit.providers.dialects import dialect_of
from polaudit.providers.quirks import LITELLM_HEADER_PREFIX
from polaudit.providers.redaction import without_keys
from polaudit.providers.requests import RequestBuilder, limit_field
from polaudit.providers.samples import SampleLimit, share

MAX_REPLY_BYTES = 2_000_000
# After any other error the request may have left, and so may be billed.
_NEVER_SENT = (
    aiohttp.ClientConnectorError,
    aiohttp.ConnectionTimeoutError,
    aiohttp.ClientHttpProxyError,
    aiohttp.InvalidURL,
)


def request_body(builder: RequestBuilder, request: Request, bypass_cache: bool) -> dict[str, Any]:
    """Build a request's body, with its own token limit if it has one."""
    body = builder.body(request.messages, bypass_cache=bypass_cache)
    if request.max_tokens:
        body[limit_field(body)] = min(body[limit_field(body)], request.max_tokens)
    return body


def too_large(max_bytes: int) -> CallError:
    """Return the error for a reply that is too large to be read."""
    message = f"the reply passed the limit of {max_bytes:,} bytes"
    return CallError("rejected", message, maybe_billed=True)


class ChatModel(Provider):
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
        self._samples = SampleLimit(endpoint.samples_per_call, greedy=model.temperature == 0)

    @property
    def most_samples(self) -> int:
        """The endpoint's `samples_per_call`, or fewer once the server has shown its limit."""
        return self._samples.most

    @property
    def settled_builder(self) -> RequestBuilder | None:
        """The builder of its requests, once a reply has fixed their adaptations."""
        return self._builder if self._has_replied else None

    async def complete(self, request: Request, seed: int) -> Completion:
        """Make one try. An error names the address that was called."""
        return self._with_address(await self._try(request))

    async def sample(self, request: Request, seed: int, count: int) -> list[Completion]:
        """Ask for `count` samples with `n`. If that is turned down at no cost, ask for one."""
        count = min(count, self.most_samples)
        if count == 1:
            return [await self.complete(request, seed)]
        builder, settled = self._builder, self._has_replied
        body = request_body(builder, request, self._is_litellm) | {"n": count}
        first = await self._exchange(body, request.reply_type, count * MAX_REPLY_BYTES)
        first.adaptations = builder.adaptations
        if choices := self._choices(first, request.reply_type, count):
            if any(one.reply for one in choices):
                self._keep_settings(builder)
            return self._shares(choices)
        first = self._priced(first)
        if first.cost_usd or (first.error and first.error.maybe_billed):
            self._samples.failed(count)
            return self._shares([first] * (count if first.error else 1))
        if first.error and not self._may_be_about_samples(first.error, count):
            return self._shares([first] * count)
        # Servers word their objections to `n` freely, so a plain request is the test.
        alone = await self.complete(request, seed)
        if settled and alone.http_status == 200 and alone.reply:
            self._samples.failed(count)
        return [alone]

    def _choices(self, first: Completion, reply_type: ReplyType, count: int) -> list[Completion]:
        """Read each choice of a response on its own, exactly as its stored call is read again."""
        if first.http_status != 200 or first.cached:
            return []
        if (others := self._dialect.other_choices(first.raw or "")) is None:
            return []
        choices = [first]
        for text in others[: count - 1]:
            response = http.HttpResponse(200, first.headers, text)
            choices.append(self._dialect.read_response(first.request, response, reply_type))
            choices[-1].adaptations = first.adaptations
        if first.reply and (error := self._replays.checked(first).error):
            return [self._priced(replace(one, reply=None, error=error)) for one in choices]
        return [self._priced(one) for one in self._samples.accept(choices, count)]

    def _may_be_about_samples(self, error: CallError, count: int) -> bool:
        if error.kind in ("throttled", "endpoint") or error.retry_after:
            return False
        # Some servers answer `n` with a 404 or a 500. A rejection may also need an adaptation.
        return error.kind == "rejected" or not self._samples.is_proven(count)

    def _shares(self, samples: list[Completion]) -> list[Completion]:
        return [
            self._with_address(share(one, number, len(samples)))
            for number, one in enumerate(samples, 1)
        ]

    def _priced(self, done: Completion) -> Completion:
        return with_cost(done, self._model, self._endpoint, self._dialect.waives_failed_calls)

    def _with_address(self, done: Completion) -> Completion:
        if done.error:
            address = self._client.address(self._dialect.chat_path)
            done.error = replace(done.error, message=f"{done.error.message} (at {address})")
        return done

    def _keep_settings(self, builder: RequestBuilder) -> None:
        """The first reply fixes the settings. A later rejection is about one item or host."""
        if not self._has_replied:
            self._has_replied, self._builder = True, builder

    async def _try(self, request: Request) -> Completion:
        """Ask, and repeat at once only if that was free and the request can be adapted."""
        builder, confirmed = self._builder, self._has_replied
        while True:
            bypassing = self._is_litellm
            body = request_body(builder, request, bypassing)
            done = await self._exchange(body, request.reply_type, MAX_REPLY_BYTES)
            done.adaptations = builder.adaptations
            if done.http_status == 200 and done.reply:
                self._keep_settings(builder)
                done = self._replays.checked(done)
            done = self._priced(done)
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

    async def _exchange(
        self, body: dict[str, Any], reply_type: ReplyType, max_bytes: int
    ) -> Completion:
        path, seconds = self._dialect.chat_path, self._endpoint.timeout_seconds
        try:
            response = await self._client.send(path, seconds, body, max_bytes)
        except http.ResponseTooLargeError:
            return Completion(body, error=too_large(max_bytes))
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
