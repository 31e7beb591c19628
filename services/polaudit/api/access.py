"""Lets through only the requests that carry the token."""

import secrets

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send


class RequireToken:
    """Wraps the whole application, so that no route can be left open, and no body is read first."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, given = Request(scope).headers.get("authorization", "").partition(" ")
        app = self._app
        if scheme.lower() != "bearer" or not secrets.compare_digest(given.encode(), self._token):
            detail = "The token is missing or wrong. Set POLAUDIT_TOKEN to the deployment's."
            app = JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})
        await app(scope, receive, send)
