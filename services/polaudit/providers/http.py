"""HTTP requests to model endpoints: the client, secrets, proxies and the time limit."""

import json
import math
import os
import re
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from importlib.metadata import version
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from polaudit.core.endpoints import Endpoint
from polaudit.core.errors import InputError
from polaudit.core.request_fields import VARIABLE
from polaudit.core.tls import tls_context
from polaudit.providers.deadline import awake_timeout
from polaudit.providers.redaction import without_keys

CONNECT_SECONDS = 15
TRANSPORT_ERRORS = (aiohttp.ClientError, OSError)
_HEADERS = {
    "User-Agent": f"polaudit/{version('polaudit')}",
    "Accept-Encoding": "identity",  # so that the limit on a reply's size is one on memory
    "Content-Type": "application/json",
}
# An error may quote the proxy's login, or the query.
_URL_SECRETS = re.compile(r"(?<=://)[^/\s]*@|\?[\w.-]+=\S*")

Secrets = Mapping[str, str]  # by the name of their environment variable


class HttpResponse(NamedTuple):
    """A whole response. Header names are in lower case."""

    status: int
    headers: dict[str, str]
    text: str


class ResponseTooLargeError(Exception):
    """A response's body passed the size limit."""


class StatusError(Exception):
    """A response has a status that its reader cannot use."""

    def __init__(self, response: HttpResponse) -> None:
        super().__init__(f"HTTP {response.status}")
        self.response = response


def open_client() -> aiohttp.ClientSession:
    """Create the connection pool that all endpoints share. It keeps no cookies.

    Raises:
        InputError: If SSL_CERT_FILE cannot be used.
    """
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(ssl=tls_context(), limit=0, keepalive_timeout=4),
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(connect=CONNECT_SECONDS),
        headers=_HEADERS,
    )


def read_secrets(name: str, endpoint: Endpoint) -> Secrets:
    """Read an endpoint's API key, and the secrets in its headers and query, from the environment.

    Raises:
        InputError: If a variable is not set, or holds no key.
    """
    secrets = secrets_at_hand(endpoint)
    for variable, value in secrets.items():
        has_gap = variable == endpoint.api_key_env and " " in value
        if has_gap or not re.fullmatch(r"[\x20-\x7e]+", value):
            problem = "holds characters that no key has" if value else "is not set"
            raise InputError(
                f"endpoints.{name}: the environment variable {variable} {problem}. "
                f"Run: export {variable}=YOUR_KEY"
            )
    return secrets


def secrets_at_hand(endpoint: Endpoint) -> Secrets:
    """Read an endpoint's secrets without checking them. One that is not set is empty."""
    return {name: os.environ.get(name, "").strip() for name in endpoint.secret_variables}


def _filled(fields: dict[str, str], secrets: Secrets) -> dict[str, str]:
    """Put the secrets into headers or a query. Leave out a field whose secret is not given."""
    return {
        name: VARIABLE.sub(lambda variable: secrets[variable[1]], value)
        for name, value in fields.items()
        if secrets.keys() >= set(VARIABLE.findall(value))
    }


class EndpointClient:
    """Sends requests to one endpoint, and takes its secrets out of responses' bodies and errors.

    Args:
        client: The connection pool.
        endpoint: Its address, headers and query.
        secrets: From `read_secrets`, or none for a request that needs no key.
        dialect_headers: Gives the dialect's headers for an API key. The endpoint's own prevail.
    """

    def __init__(
        self,
        client: aiohttp.ClientSession,
        endpoint: Endpoint,
        secrets: Secrets,
        dialect_headers: Callable[[str | None], dict[str, str]],
    ) -> None:
        self._client = client
        self._url = str(endpoint.base_url)
        self._secrets = secrets.values()
        own = _filled(endpoint.headers, secrets)
        usual = dialect_headers(secrets.get(endpoint.api_key_env or ""))
        taken = {name.lower() for name in own}
        self._headers = {
            name: one for name, one in usual.items() if name.lower() not in taken
        } | own
        self._query = _filled(endpoint.query, secrets)
        self._shown_query = urlencode(endpoint.query, safe="${}")
        self._proxy = _proxy_for(self._url)

    def address(self, path: str) -> str:
        """Return the address to name in a message. It has variables' names for their values."""
        return f"{self._url}{path}?{self._shown_query}".removesuffix("?")

    def describe(self, error: Exception) -> str:
        """Describe a failure to connect or to read, without any secret."""
        text = f"{type(error).__name__}: {error}"
        if isinstance(error, aiohttp.ClientConnectorCertificateError):
            text += "; to trust a company's own authority, set SSL_CERT_FILE"
        return without_keys(_URL_SECRETS.sub("", text), self._secrets)

    async def send(
        self,
        path: str,
        seconds: float,
        body: object = None,
        max_bytes: float = math.inf,
        page: dict[str, str] | None = None,
    ) -> HttpResponse:
        """POST `body` as JSON, or GET if there is none. Redirects are not followed.

        Args:
            path: What follows the endpoint's base URL.
            seconds: The limit on the whole exchange, as a server may trickle blank lines for ever.
            body: The request's content. An `aiohttp.Payload` is sent as it is.
            max_bytes: The limit on the response's body.
            page: More fields for the query.

        Raises:
            TimeoutError: After `seconds`.
            ResponseTooLargeError: Past `max_bytes`.
            aiohttp.ClientError: If the connection fails.
        """
        async with awake_timeout(seconds), self._request(path, body, page) as response:
            return await self._read(response, max_bytes)

    async def lines(
        self, path: str, seconds: float, max_bytes: int
    ) -> AsyncGenerator[tuple[str, bool], None]:
        """GET a file of any size. Yield each line, cut to `max_bytes`, and whether it is whole.

        Raises:
            StatusError: If the status is not 200.
            TimeoutError: If nothing comes for `seconds`.
            aiohttp.ClientError: If the connection fails.
        """
        async with AsyncExitStack() as stack:
            async with awake_timeout(seconds):
                response = await stack.enter_async_context(self._request(path, None, None))
                if response.status != 200:
                    raise StatusError(await self._read(response, max_bytes))
            line, part = bytearray(), b"?"
            while part:
                async with awake_timeout(seconds):
                    part = await response.content.readany()
                *ends, start = (part or b"\n").split(b"\n")
                for end in ends:
                    yield self._text((line + end)[:max_bytes]), len(line) + len(end) <= max_bytes
                    line.clear()
                line += start[: max_bytes + 1 - len(line)]

    def _request(
        self, path: str, body: object, page: dict[str, str] | None
    ) -> AbstractAsyncContextManager[aiohttp.ClientResponse]:
        headers, data = self._headers, body
        if isinstance(body, aiohttp.Payload):
            headers = {**headers, "Content-Type": body.content_type}
        elif body is not None:
            data = json.dumps(body).encode()
        return self._client.request(
            "GET" if body is None else "POST",
            self._url + path,
            params=self._query | (page or {}),
            data=data,
            headers=headers,
            proxy=self._proxy,
            allow_redirects=False,
        )

    async def _read(self, response: aiohttp.ClientResponse, max_bytes: float) -> HttpResponse:
        content = bytearray()
        async for part in response.content.iter_any():
            content += part
            if len(content) > max_bytes:
                raise ResponseTooLargeError
        headers = {name.lower(): value for name, value in response.headers.items()}
        return HttpResponse(response.status, headers, self._text(content))

    def _text(self, content: bytearray) -> str:
        return without_keys(content.decode(errors="replace"), self._secrets)


def _proxy_for(url: str) -> str | None:
    """Find the proxy that the environment names for a URL.

    aiohttp's `trust_env` would look for it again on every request, and would send ~/.netrc logins.
    """
    address, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(address.netloc) or proxy_bypass(address.hostname or ""):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
