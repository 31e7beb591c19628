"""HTTP requests to model endpoints: the client, the API key, proxies and the time limit."""

import json
import math
import os
import re
from importlib.metadata import version
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from polaudit.core.endpoints import Endpoint
from polaudit.core.errors import InputError
from polaudit.core.tls import tls_context
from polaudit.providers.deadline import awake_timeout

CONNECT_SECONDS = 15
TRANSPORT_ERRORS = (aiohttp.ClientError, OSError)
_HEADERS = {
    "User-Agent": f"polaudit/{version('polaudit')}",
    "Accept-Encoding": "identity",  # so that the limit on a reply's size is one on memory
    "Content-Type": "application/json",
}


class HttpResponse(NamedTuple):
    """A whole response. Header names are in lower case."""

    status: int
    headers: dict[str, str]
    text: str


class ResponseTooLargeError(Exception):
    """A response's body passed the size limit."""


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


def read_key(name: str, endpoint: Endpoint) -> str | None:
    """Read an endpoint's API key from the environment. Return None if it takes no key.

    Raises:
        InputError: If the variable is not set, or holds no key.
    """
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


class EndpointClient:
    """Sends requests to one endpoint, with its headers and through its proxy."""

    def __init__(
        self, client: aiohttp.ClientSession, endpoint: Endpoint, headers: dict[str, str]
    ) -> None:
        self._client = client
        self._url = str(endpoint.base_url)
        self._headers = headers
        self._proxy = _proxy_for(self._url)

    async def send(
        self, path: str, seconds: float, body: object = None, max_bytes: float = math.inf
    ) -> HttpResponse:
        """POST `body` as JSON, or GET if there is none. Redirects are not followed.

        Args:
            path: What follows the endpoint's base URL.
            seconds: The limit on the whole exchange, as a server may trickle blank lines for ever.
            body: The request's content.
            max_bytes: The limit on the response's body.

        Raises:
            TimeoutError: After `seconds`.
            ResponseTooLargeError: Past `max_bytes`.
            aiohttp.ClientError: If the connection fails.
        """
        request = self._client.request(
            "GET" if body is None else "POST",
            self._url + path,
            data=None if body is None else json.dumps(body).encode(),
            headers=self._headers,
            proxy=self._proxy,
            allow_redirects=False,
        )
        content = bytearray()
        async with awake_timeout(seconds), request as response:
            async for part in response.content.iter_any():
                content += part
                if len(content) > max_bytes:
                    raise ResponseTooLargeError
        headers = {name.lower(): value for name, value in response.headers.items()}
        return HttpResponse(response.status, headers, content.decode(errors="replace"))


def _proxy_for(url: str) -> str | None:
    """Find the proxy that the environment names for a URL.

    aiohttp's `trust_env` would look for it again on every request, and would send ~/.netrc logins.
    """
    address, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(address.netloc) or proxy_bypass(address.hostname or ""):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
