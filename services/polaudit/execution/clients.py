"""A process's connections to models, shared by its calling services and by all audits."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from datetime import datetime

import aiohttp

from polaudit.core.audit import Audit
from polaudit.core.task import SheetKey
from polaudit.execution.concurrency import ConcurrencyLimiter, ModelQueue
from polaudit.execution.rate_limiter import RateLimiter
from polaudit.providers.completion import Provider
from polaudit.providers.factory import create_provider
from polaudit.providers.http import open_client
from polaudit.providers.local import LocalModels
from polaudit.runtime import metrics
from polaudit.runtime.leases import Lease
from polaudit.runtime.settings import Settings

REMEMBERED_MODELS = 10_000
# A unit starts extra asyncio tasks (helpers), up to its limit of calls in flight. With hundreds of
# models nearly all would only wait, at about 7 kB each, so their number is capped.
WAITING_HELPERS = 6_000


@dataclass
class ModelClient:
    """The provider and the queue for one audit and model."""

    provider: Provider
    queue: ModelQueue
    has_replied: bool = False
    failed: set[tuple[SheetKey, str]] = field(default_factory=set)  # items, by their sheets
    rejections: Counter[str] = field(default_factory=Counter)  # in a row, by task
    settling: asyncio.Lock = field(default_factory=asyncio.Lock)  # for the call before its batches


class ClientPool:
    """Makes and keeps a ModelClient for each audit and model."""

    def __init__(self, http: aiohttp.ClientSession, local: LocalModels, settings: Settings) -> None:
        self.backoff = settings.backoff_seconds
        self.spare_helpers = settings.max_in_flight + WAITING_HELPERS
        self.http = http
        self._local = local
        self._limiter = limiter = ConcurrencyLimiter(settings.max_in_flight)
        self._queues: dict[tuple[str | None, str], ModelQueue] = {}
        self._clients: dict[tuple[str, datetime, str], ModelClient] = {}
        metrics.CALLS_IN_FLIGHT.set_function(lambda: limiter.in_flight + limiter.unstored)

    def get(self, audit: Audit, lease: Lease, name: str) -> ModelClient:
        """Return the client of a model, or raise InputError if its endpoint's key is missing."""
        key = (lease.audit_id, lease.submitted_at, name)
        if key not in self._clients:
            if len(self._clients) >= REMEMBERED_MODELS:
                del self._clients[next(iter(self._clients))]
            self._clients[key] = self._connect(audit, name)
        return self._clients[key]

    def _connect(self, audit: Audit, name: str) -> ModelClient:
        model = audit.model(name)
        endpoint = audit.endpoints[model.endpoint]
        provider = create_provider(audit, name, self.http, self._local)
        # Names and audits share a queue, because the endpoint's limits know only the model's id.
        rate = RateLimiter(endpoint.concurrency, endpoint.requests_per_minute, self.backoff)
        queue = self._queues.setdefault(
            (endpoint.base_url, model.id), ModelQueue(rate, self._limiter)
        )
        queue.rate.concurrency = endpoint.concurrency
        queue.rate.requests_per_minute = endpoint.requests_per_minute
        metrics.export_model(name)
        return ModelClient(provider, queue)


@contextlib.asynccontextmanager
async def open_client_pool(settings: Settings, local: LocalModels) -> AsyncIterator[ClientPool]:
    """Open a pool. `local` must be the instance that pinned the audit's local models."""
    with contextlib.closing(local):
        async with open_client() as http:
            yield ClientPool(http, local, settings)
