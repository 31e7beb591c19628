"""Lets through only the requests that carry a token, or a browser session made with one."""

import asyncio
import hmac
import secrets
import time

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from polaudit.api.dashboard.pages import sign_in_page
from polaudit.api.tokens import OPERATOR, SECRET_PREFIX, Caller, hash_of
from polaudit.runtime.database import Database
from polaudit.runtime.sql import sql

SESSION_PATH = "/session"
SESSION_SECONDS = 7 * 24 * 3600
KEY_HEADER = "X-Polaudit-Key"
SAFE_METHODS = ("GET", "HEAD")
QUERY_TIMEOUT_SECONDS = 10
NO_DATABASE = "The database does not answer. Try again shortly."

_CHALLENGE = {"WWW-Authenticate": "Bearer"}


class Sessions:
    """Browser sessions, signed with the token and stored nowhere, so every replica knows them.

    A browser sends a host's cookies to all its ports, whichever page asks. So the cookie only
    reads. A change also takes the session's key, which the page keeps in its own origin's storage.
    A named token's session carries that token's hash, and so ends when the token does.
    """

    def __init__(self, token: str) -> None:
        self._token = token.encode()

    def open(self, request: Request, caller: Caller) -> Response:
        session = f"{int(time.time()) + SESSION_SECONDS}-{secrets.token_hex(8)}-{caller.hash}"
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

    def token_of(self, request: Request) -> str | None:
        """Return the hash of the token whose session allows a request; the operator's is ""."""
        session = self.of(request)
        if session is None:
            return None
        has_key = _same(request.headers.get(KEY_HEADER, ""), self._sign("key", session))
        return (
            "".join(session.split("-")[2:]) if has_key or request.method in SAFE_METHODS else None
        )

    def _cookie_name(self, request: Request) -> str:
        return f"polaudit-{self._sign('name', request.headers.get('host', ''))[:12]}"

    def _sign(self, purpose: str, text: str) -> str:
        return hmac.new(self._token, f"{purpose} {text}".encode(), "sha256").hexdigest()


class RequireToken:
    """Middleware that checks the token on every route, before any body is read.

    A read-only token gets only the safe methods, so a new route is closed to it by default.
    """

    def __init__(self, app: ASGIApp, token: str, database: Database | None = None) -> None:
        self._app = app
        self._token = token
        self._database = database
        self._sessions = Sessions(token)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            async with asyncio.timeout(QUERY_TIMEOUT_SECONDS):
                answerer = await self._answerer(Request(scope))
        except TimeoutError:
            answerer = _refusal(503, NO_DATABASE)
        await answerer(scope, receive, send)

    async def _answerer(self, request: Request) -> ASGIApp:
        if request.scope["path"] == SESSION_PATH:
            if request.method == "POST" and (caller := await self._by_token(request)):
                return self._sessions.open(request, caller)
            # It takes no key, so that a page which has lost its key can start afresh.
            if request.method == "DELETE" and self._sessions.of(request):
                return self._sessions.close(request)
        elif caller := await self._by_token(request) or await self._by_session(request):
            if not caller.can_spend and request.method not in SAFE_METHODS:
                return _refusal(403, f"The token {caller.name} is read-only.")
            request.state.caller = caller
            return self._app
        if request.method == "GET" and "text/html" in request.headers.get("accept", ""):
            return sign_in_page(_CHALLENGE)
        detail = "The token is missing or wrong. Set POLAUDIT_TOKEN to one that is not revoked."
        return JSONResponse({"detail": detail}, 401, _CHALLENGE)

    async def _by_token(self, request: Request) -> Caller | None:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        if _same(given, self._token):
            return OPERATOR
        return await self._find(hash_of(given)) if given.startswith(SECRET_PREFIX) else None

    async def _by_session(self, request: Request) -> Caller | None:
        digest = self._sessions.token_of(request)
        if digest is None:
            return None
        return await self._find(digest) if digest else OPERATOR

    async def _find(self, digest: str) -> Caller | None:
        """Return the named token with this hash, unless it is revoked. Nothing is cached."""
        rows = await sql.token_by_hash(self._database, hash=digest) if self._database else []
        return Caller(**rows[0], hash=digest) if rows else None


def caller_of(request: Request) -> Caller:
    """Return the token that `RequireToken` let a request through with."""
    caller: Caller = request.state.caller
    return caller


def _refusal(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)


def _same(given: str, expected: str) -> bool:
    return secrets.compare_digest(given.encode(), expected.encode())
