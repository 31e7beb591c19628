"""A service's HTTP server, with its probes and metrics."""

import asyncio
import contextlib
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator

import uvicorn
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from polaudit.core.errors import InputError
from polaudit.runtime.sql import sql
from polaudit.runtime.worker import Runtime

PROBE_SECONDS = 2
CLOSING_SECONDS = 5


class Probes:
    """Answers /healthz, /readyz and /metrics, and passes the rest to `app` once started."""

    def __init__(
        self,
        runtime: Runtime,
        stop: asyncio.Event,
        app: ASGIApp | None = None,
        before_scrape: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        self.started = False  # the database is migrated
        self._runtime = runtime
        self._stop = stop
        self._app = app
        self._before_scrape = before_scrape
        routes = {"/healthz": self._health, "/readyz": self._readiness, "/metrics": self._metrics}
        self.router = Router(
            [Route(path, answer) for path, answer in routes.items()], default=self._other
        )

    async def _health(self, _: Request) -> Response:
        return PlainTextResponse("ok")

    async def _readiness(self, _: Request) -> Response:
        obstacle = await self._obstacle()
        return PlainTextResponse(obstacle or "ready", 503 if obstacle else 200)

    async def _obstacle(self) -> str | None:
        if self._stop.is_set():
            return "draining"
        try:
            await asyncio.wait_for(sql.ping(self._runtime.database), PROBE_SECONDS)
        except Exception:
            return "waiting for Postgres"
        if not self.started:
            return "migrating"
        return None if self._runtime.bus.ready else "waiting for Kafka"

    async def _metrics(self, _: Request) -> Response:
        if self._before_scrape and self.started:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._before_scrape(), PROBE_SECONDS)
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    async def _other(self, scope: Scope, receive: Receive, send: Send) -> None:
        starting = JSONResponse({"detail": "Waiting for Postgres. Try again shortly."}, 503)
        app = (self._app or PlainTextResponse("Not Found", 404)) if self.started else starting
        await app(scope, receive, send)


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # the process decides what stops first


def listen(host: str, port: int) -> socket.socket:
    """Open a listening socket, or raise InputError."""
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InputError(f"Cannot listen on {host}:{port}: {error}. Use another --port.") from error


@contextlib.asynccontextmanager
async def serving(app: ASGIApp, listener: socket.socket) -> AsyncIterator[None]:
    """Serve an application for the length of the block."""
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=CLOSING_SECONDS,
    )
    server = _Server(config)
    task = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await task
