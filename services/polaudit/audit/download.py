"""Fetches a source's files and checks each against its pinned checksum."""

import hashlib
import time
from importlib.metadata import version

import httpx

from polaudit.core.errors import UnavailableError
from polaudit.core.sources import Files, Source
from polaudit.core.tls import tls_context

ATTEMPTS = 3
MAX_FILE_BYTES = 20_000_000
TIMEOUT = httpx.Timeout(30, connect=10)


class _DownloadError(Exception):
    def __init__(self, cause: str, *, passing: bool = False) -> None:
        super().__init__(cause)
        self.passing = passing


def download(source: Source, mirror: str, backoff: float) -> Files:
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
        try:
            return _get(client, url)
        except _DownloadError as error:
            if not error.passing:
                raise
        time.sleep(backoff * 4**retry)
    return _get(client, url)


def _get(client: httpx.Client, url: str) -> bytes:
    content = bytearray()
    try:
        with client.stream("GET", url) as response:
            if not response.is_success:
                passing = response.is_server_error or response.status_code == 429
                raise _DownloadError(f"HTTP {response.status_code}", passing=passing)
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > MAX_FILE_BYTES:
                    raise _DownloadError("it is far larger than the pinned file")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        # A machine with no way out should hear so at once, so only a broken transfer is retried.
        broken = isinstance(error, httpx.ReadError | httpx.RemoteProtocolError)
        cause = str(error).rstrip(".") or type(error).__name__
        raise _DownloadError(cause, passing=broken) from error
    return bytes(content)
