"""Lets through only the requests that carry the token, or a browser session made with it."""

import hmac
import secrets
import time

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from polaudit.api.dashboard.pages import sign_in_page

SESSION_PATH = "/session"
SESSION_SECONDS = 7 * 24 * 3600
KEY_HEADER = "X-Polaudit-Key"

_CHALLENGE = {"WWW-Authenticate": "Bearer"}


class Sessions:
    """Browser sessions, signed with the token and stored nowhere, so every replica knows them.

    A browser sends a host's cookies to all its ports, whichever page asks. So the cookie only
    reads. A change also takes the session's key, which the page keeps in its own origin's storage.
    """

    def __init__(self, token: str) -> None:
        self._token = token.encode()

    def open(self, request: Request) -> Response:
        session = f"{int(time.time()) + SESSION_SECONDS}-{secrets.token_hex(8)}"
        response = JSONResponse({"key": self._sign("key", session)})
        response.set_cookie(
            self._cookie_name(request),
            f"{session}.{self._sign('cookie', session)}",
            max_age=SESSION_SECONDS,
            httponly=True,
            samesite="strict",
            # Behind a proxy that ends TLS, only the browser knows which scheme it used.
            secure=request.headers.get("origin", "").startswith("https:"),
        )
        return response

    def close(self, request: Request) -> Response:
        response = Response(status_code=204)
        response.delete_cookie(self._cookie_name(request), httponly=True, samesite="strict")
        return response

    def of(self, request: Request) -> str | None:
        session, _, signature = request.cookies.get(self._cookie_name(request), "").partition(".")
        genuine = _same(signature, self._sign("cookie", session))
        return session if genuine and int(session.partition("-")[0]) > time.time() else None

    def allows(self, request: Request) -> bool:
        session = self.of(request)
        return session is not None and (
            request.method in ("GET", "HEAD")
            or _same(request.headers.get(KEY_HEADER, ""), self._sign("key", session))
        )

    def _cookie_name(self, request: Request) -> str:
        return f"polaudit-{self._sign('name', request.headers.get('host', ''))[:12]}"

    def _sign(self, purpose: str, text: str) -> str:
        return hmac.new(self._token, f"{purpose} {text}".encode(), "sha256").hexdigest()


class RequireToken:
    """Middleware that checks the token on every route, before any body is read."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token
        self._sessions = Sessions(token)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._answerer(Request(scope))(scope, receive, send)

    def _answerer(self, request: Request) -> ASGIApp:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        has_token = scheme.lower() == "bearer" and _same(given, self._token)
        if request.scope["path"] == SESSION_PATH:
            if request.method == "POST" and has_token:
                return self._sessions.open(request)
            # It takes no key, so that a page which has lost its key can start afresh.
            if request.method == "DELETE" and self._sessions.of(request):
                return self._sessions.close(request)
        elif has_token or self._sessions.allows(request):
            return self._app
        if request.method == "GET" and "text/html" in request.headers.get("accept", ""):
            return sign_in_page(_CHALLENGE)
        detail = "The token is missing or wrong. Set POLAUDIT_TOKEN to the deployment's."
        return JSONResponse({"detail": detail}, 401, _CHALLENGE)


def _same(given: str, expected: str) -> bool:
    return secrets.compare_digest(given.encode(), expected.encode())
