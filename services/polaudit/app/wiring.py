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
from polaudit.execution.batching.poller import BatchPoller
from polaudit.execution.clients import open_client_pool
from polaudit.news_labeler.handler import NewsLabeler
from polaudit.prompt_dispatcher.handler import PromptDispatcher
from polaudit.providers.local import LocalModels
from polaudit.runtime.bus import Bus
from polaudit.runtime.database import Database
from polaudit.runtime.leases import LeaseManager
from polaudit.runtime.settings import Settings
from polaudit.runtime.store import Specs
from polaudit.runtime.worker import Handler, Runtime, Worker, first_error
from polaudit.site_submitter.handler import SiteSubmitter
from polaudit.stats.handler import Stats

Result = TypeVar("Result")

SPARE_FILES = 512


def run_to_end(work: Coroutine[Any, Any, Result]) -> Result:
    """Run an event loop. An error that ends a group of tasks comes out as itself."""
    try:
        return uvloop.run(work)
    except BaseExceptionGroup as group:
        error = first_error(group)
    raise error


def make_runtime(settings: Settings, database: Database, bus: Bus, *, alone: bool) -> Runtime:
    """Build what a process's services share. `alone` says that no other process makes calls."""
    leases = LeaseManager(database, settings, alone=alone)
    return Runtime(settings, database, bus, leases, Specs(database))


@contextlib.asynccontextmanager
async def running(
    services: Collection[Service], runtime: Runtime, local: LocalModels
) -> AsyncIterator[BatchPoller]:
    """Run services for the length of the block. On leaving it, calls in flight are stored."""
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
        leases = loops.create_task(runtime.leases.run())
        scheduler = loops.create_task(Scheduler(runtime).run()) if Service.API in services else None
        poller = BatchPoller(runtime, clients.http)
        calling = {Service.PROMPT_DISPATCHER, Service.NEWS_LABELER} & set(services)
        polling = loops.create_task(poller.run()) if calling else None
        async with asyncio.TaskGroup() as workers:
            for service in consumers.keys() & services:
                workers.create_task(Worker(runtime, *consumers[service]).run(stop))
            yield poller
            stop.set()
            if scheduler:
                scheduler.cancel()
            if polling:
                await poller.stop()
                polling.cancel()
        leases.cancel()


def _allow_open_files(count: int) -> None:
    """Raise the limit on open files: each call holds a socket, and macOS starts at 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft != resource.RLIM_INFINITY and soft < count:
        most = count if hard == resource.RLIM_INFINITY else min(count, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))
