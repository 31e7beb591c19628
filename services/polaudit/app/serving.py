"""`serve`: one service on Kafka and Postgres, or all five on the embedded defaults."""

import asyncio
import contextlib
import re
import signal
from functools import partial
from pathlib import Path

import structlog

from polaudit.api.gauges import refresh_gauges
from polaudit.app.service_names import Service
from polaudit.app.wiring import make_runtime, running
from polaudit.core.errors import InputError
from polaudit.providers.local import LocalModels
from polaudit.runtime.bus import Bus, InProcessBus
from polaudit.runtime.database import migrate, open_database
from polaudit.runtime.embedded import embedded_postgres
from polaudit.runtime.http import Probes, listen, serving
from polaudit.runtime.settings import Settings
from polaudit.runtime.worker import Runtime

SHORTEST_TOKEN = 16

log = structlog.get_logger()


async def serve(service: Service | None, port: int, state: Path, settings: Settings) -> None:
    """Run one service, or all five, until SIGTERM or SIGINT has drained them.

    Args:
        service: The service to run, or None for all.
        port: The port of the API, probes and metrics.
        state: The folder of the embedded database, used if the settings name no other.
        settings: The operator's settings.

    Raises:
        InputError: A setting is missing or wrong.
    """
    services = [service] if service else list(Service)
    token = _token(settings) if Service.API in services else None
    if service and not (settings.database_url and settings.kafka_bootstrap_servers):
        raise InputError(
            "A single service needs POLAUDIT_DATABASE_URL and POLAUDIT_KAFKA_BOOTSTRAP_SERVERS. "
            "Set both, or name no service to run all five on the embedded defaults."
        )
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with contextlib.AsyncExitStack() as stack:
        listener = stack.enter_context(listen(settings.host, port))
        runtime = await _connect(stack, settings, state, is_api=Service.API in services)
        probes = _probes(runtime, stop, token)
        await stack.enter_async_context(serving(probes.router, listener))
        address = f"http://{settings.host}:{listener.getsockname()[1]}"
        log.info("listening", services=services, address=address)
        if await _migrated_before(stop, runtime):
            probes.started = True
            async with running(services, runtime, LocalModels()):
                log.info("started")
                await stop.wait()
                log.info("draining")
    log.info("stopped")


def _token(settings: Settings) -> str:
    token = settings.token.get_secret_value().strip() if settings.token else ""
    if len(token) < SHORTEST_TOKEN or not re.fullmatch(r"[\x21-\x7e]+", token):
        raise InputError(
            f"The api needs a POLAUDIT_TOKEN of at least {SHORTEST_TOKEN} ASCII characters, with "
            "no spaces. Run: export POLAUDIT_TOKEN=$(openssl rand -hex 24)"
        )
    return token


async def _connect(
    stack: contextlib.AsyncExitStack, settings: Settings, state: Path, *, is_api: bool
) -> Runtime:
    if settings.database_url:
        dsn = settings.database_url.get_secret_value()
    else:
        dsn = await stack.enter_async_context(embedded_postgres(state))
    database = await stack.enter_async_context(open_database(dsn))
    bus: Bus = InProcessBus()
    if settings.kafka_bootstrap_servers:
        from polaudit.runtime.kafka import open_kafka

        bus = await stack.enter_async_context(open_kafka(settings, watch_lag=is_api))
    return make_runtime(settings, database, bus, alone=not settings.database_url)


def _probes(runtime: Runtime, stop: asyncio.Event, token: str | None) -> Probes:
    if token is None:
        return Probes(runtime, stop)
    from polaudit.api.http.app import create_app  # only the api pays for importing FastAPI

    app = create_app(runtime.database, runtime.settings, token, submitting=True)
    return Probes(runtime, stop, app, partial(refresh_gauges, runtime.database))


async def _migrated_before(stop: asyncio.Event, runtime: Runtime) -> bool:
    """Migrate the database once it is up. Return False if told to stop first."""
    async with asyncio.TaskGroup() as tasks:
        waits = [tasks.create_task(migrate(runtime.database)), tasks.create_task(stop.wait())]
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        for wait in waits:
            wait.cancel()
    return not stop.is_set()
