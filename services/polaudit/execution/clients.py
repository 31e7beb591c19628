"""A process's connections to models, shared by its calling services and by all audits."""

import contextlib
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from datetime import datetime

import aiohttp

from polaudit.core.audit import Audit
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
# Each row has one task that asks, and helpers to fill its width. With hundreds of models, nearly
# all helpers would only wait for a place, at about 7 kB each.
WAITING_HELPERS = 6_000


@dataclass
class ModelClient:
    """One audit's way to one model."""

    provider: Provider
    line: ModelQueue
    rejections: Counter[str] = field(default_factory=Counter)  # in a row, by task


class ClientPool:
    def __init__(
        self, client: aiohttp.ClientSession, local: LocalModels, settings: Settings
    ) -> None:
        self.backoff = settings.backoff_seconds
        self.spare_helpers = settings.max_in_flight + WAITING_HELPERS
        self._client = client
        self._local = local
        self._limiter = ConcurrencyLimiter(settings.max_in_flight)
        self._lines: dict[tuple[str | None, str], ModelQueue] = {}
        self._clients: dict[tuple[str, datetime, str], ModelClient] = {}
        metrics.CALLS_IN_FLIGHT.set_function(lambda: self._limiter.in_flight)

    def get(self, audit: Audit, lease: Lease, name: str) -> ModelClient:
        """Raises InputError if the endpoint's key is missing."""
        key = (lease.audit_id, lease.submitted_at, name)
        if key not in self._clients:
            if len(self._clients) >= REMEMBERED_MODELS:
                del self._clients[next(iter(self._clients))]
            self._clients[key] = self._connect(audit, name)
        return self._clients[key]

    def _connect(self, audit: Audit, name: str) -> ModelClient:
        model = audit.model(name)
        endpoint = audit.endpoints[model.endpoint]
        provider = create_provider(audit, name, self._client, self._local)
        # Names and audits share a line, because the endpoint's limits know only the model's id.
        pace = RateLimiter(endpoint.concurrency, endpoint.requests_per_minute, self.backoff)
        line = self._lines.setdefault(
            (endpoint.base_url, model.id), ModelQueue(pace, self._limiter)
        )
        line.pace.concurrency = endpoint.concurrency
        line.pace.requests_per_minute = endpoint.requests_per_minute
        metrics.export_model(name)
        return ModelClient(provider, line)


@contextlib.asynccontextmanager
async def open_client_pool(settings: Settings, local: LocalModels) -> AsyncIterator[ClientPool]:
    """`local` is the instance that pinned the audit's local models."""
    with contextlib.closing(local):
        async with open_client() as client:
            yield ClientPool(client, local, settings)
