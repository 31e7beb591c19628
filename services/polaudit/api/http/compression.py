"""Compresses the API's large JSON answers, for clients that take gzip."""

import gzip
import re

from fastapi import Request, Response
from fastapi.middleware.gzip import GZipMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

MIN_BYTES = 8192  # the status of about 20 models
LEVEL = 1  # the fastest

_DOWNLOAD = re.compile(r"/v1/audits/[^/]+/(files/|archive$)")


def with_compression(app: ASGIApp) -> ASGIApp:
    """Compress answers under /v1, except downloads, which are long and may be compressed."""
    compressing = GZipMiddleware(app, MIN_BYTES, LEVEL)

    async def choose(scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")
        is_json = path.startswith("/v1/") and not _DOWNLOAD.match(path)
        await (compressing if is_json else app)(scope, receive, send)

    return choose


class SharedJson:
    """JSON that many clients get. It is compressed once, and the middleware then passes it on."""

    def __init__(self, content: bytes) -> None:
        self._plain = content
        self._gzipped = gzip.compress(content, LEVEL) if len(content) >= MIN_BYTES else None

    def response(self, request: Request) -> Response:
        """Answer one of them."""
        if self._gzipped and "gzip" in request.headers.get("Accept-Encoding", ""):
            headers = {"Content-Encoding": "gzip", "Vary": "Accept-Encoding"}
            return Response(self._gzipped, headers=headers, media_type="application/json")
        return Response(self._plain, media_type="application/json")
