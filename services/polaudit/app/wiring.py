"""Wires services into a process. `run` and `serve` differ only in the bus and the database."""

import asyncio
import contextlib
import resource
from collections.abc import AsyncIterator, Collection, Coroutine
from typing import Any, TypeVar

import uvloop

from polaudit.api.scheduler.loop import Scheduler
from polaudit.app.service_names import Service
from polaudit.contracts.stages import Stage
from polaudit.execution.clients import open_client_pool
from polaudit.news_labeler.handler import NewsLabeler
from polaudit.prompt_dispatcher.handler import PromptDispatcher
from polaudit.providers.local import LocalModels
from polaudit.runtime.bus import Bus
from polaudit.runtime.database import Database
from polaudit.runtime.leases import LeaseManager
from polaudit.runtime.settings import Settings
from polaudit.runtime.store import Specs
from polaudit.runtime.worker import Handler, Runtime, Worker
from polaudit.site_submitter.handler import SiteSubmitter
from polaudit.stats.handler import Stats

Result = TypeVar("Result")

SPARE_FILES = 512


def run_to_end(work: Coroutine[Any, Any, Result]) -> Result:
    """Runs an event loop. An error that ends a group of tasks comes out as itself."""
    try:
        return uvloop.run(work)
    except BaseExceptionGroup as group:
        error: BaseException = group
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
    raise error


def make_runtime(settings: Settings, database: Database, bus: Bus, *, alone: bool) -> Runtime:
    keeper = LeaseManager(database, settings, alone=alone)
    return Runtime(settings, database, bus, keeper, Specs(database))


@contextlib.asynccontextmanager
async def running(
    services: Collection[Service], runtime: Runtime, local: LocalModels
) -> AsyncIterator[None]:
    """Leaving the block drains the services: calls in flight are stored, and no more start."""
    database, settings = runtime.database, runtime.settings
    _allow_open_files(settings.max_in_flight + SPARE_FILES)
    stop = asyncio.Event()
    async with (
        open_client_pool(settings, local) as clients,
        contextlib.aclosing(SiteSubmitter(database, settings)) as submitter,
        asyncio.TaskGroup() as loops,
    ):
        consumers: dict[Service, tuple[Stage, Handler]] = {
            Service.PROMPT_DISPATCHER: ("questions", PromptDispatcher(database, clients).handle),
            Service.NEWS_LABELER: ("articles", NewsLabeler(database, clients).handle),
            Service.SITE_SUBMITTER: ("sheets", submitter.handle),
            Service.STATS: ("results", Stats(database).handle),
        }
        keeper = loops.create_task(runtime.leases.run())
        scheduler = loops.create_task(Scheduler(runtime).run()) if Service.API in services else None
        async with asyncio.TaskGroup() as workers:
            for service in consumers.keys() & services:
                workers.create_task(Worker(runtime, *consumers[service]).run(stop))
            yield
            stop.set()
            if scheduler:
                scheduler.cancel()
        keeper.cancel()


def _allow_open_files(count: int) -> None:
    """Each call in flight holds a socket, and macOS allows 256 files unless asked for more."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft != resource.RLIM_INFINITY and soft < count:
        most = count if hard == resource.RLIM_INFINITY else min(count, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))
