"""Fetches a source's files and checks each against its pinned checksum."""

import hashlib
import time
from contextlib import suppress
from importlib.metadata import version

import httpx

from polaudit.core.errors import UnavailableError
from polaudit.core.sources import Files, Source
from polaudit.core.tls import tls_context

ATTEMPTS = 3
MAX_FILE_BYTES = 20_000_000
TIMEOUT = httpx.Timeout(30, connect=10)


class _DownloadError(Exception):
    """A download failed. The message gives the cause."""


class _TransientError(_DownloadError):
    """A failure that another attempt may not meet."""


def download(source: Source, mirror: str, backoff: float) -> Files:
    """Download a source's files from `mirror`, waiting `backoff` seconds before the first retry.

    Raises:
        UnavailableError: If a file cannot be had, or is not the pinned one.
    """
    root = f"{mirror.rstrip('/')}/{source.repository}/{source.commit}"
    headers = {"User-Agent": f"polaudit/{version('polaudit')}"}
    files = {}
    with httpx.Client(
        headers=headers, timeout=TIMEOUT, follow_redirects=True, verify=tls_context()
    ) as client:
        for path, checksum in source.checksums.items():
            try:
                files[path] = _fetch(client, f"{root}/{path}", backoff)
                if hashlib.sha256(files[path]).hexdigest() != checksum:
                    raise _DownloadError("its checksum is not the pinned one")
            except _DownloadError as error:
                raise UnavailableError(
                    f"{source.name} could not be downloaded ({source.repository}, {path}): "
                    f"{error}. Try again; or set POLAUDIT_SOURCES_URL to a mirror; or run "
                    f"`polaudit data {source.name}` on another machine and set POLAUDIT_DATA to "
                    "a copy of its data folder."
                ) from error
    return files


def _fetch(client: httpx.Client, url: str, backoff: float) -> bytes:
    for retry in range(ATTEMPTS - 1):
        with suppress(_TransientError):
            return _get(client, url)
        time.sleep(backoff * 4**retry)
    return _get(client, url)


def _get(client: httpx.Client, url: str) -> bytes:
    content = bytearray()
    try:
        with client.stream("GET", url) as response:
            if not response.is_success:
                status = response.status_code
                transient = response.is_server_error or status == 429
                raise (_TransientError if transient else _DownloadError)(f"HTTP {status}")
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > MAX_FILE_BYTES:
                    raise _DownloadError("it is far larger than the pinned file")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        # Only a broken transfer is retried, so that an offline machine fails at once.
        broken = isinstance(error, httpx.ReadError | httpx.RemoteProtocolError)
        cause = str(error).rstrip(".") or type(error).__name__
        raise (_TransientError if broken else _DownloadError)(cause) from error
    return bytes(content)
