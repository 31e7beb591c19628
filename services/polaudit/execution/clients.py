"""A process's connections to models, shared by its calling services and by all audits."""

import contextlib
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from datetime import datetime

import httpx

from polaudit.core.audit import Audit, ModelCapabilities
from polaudit.execution.concurrency import Line, Turnstile
from polaudit.execution.rate_limiter import Pace
from polaudit.providers.chat import ChatModel, open_client
from polaudit.providers.completion import Provider
from polaudit.providers.local import LocalModels
from polaudit.runtime import metrics
from polaudit.runtime.leases import Lease
from polaudit.runtime.settings import Settings

REMEMBERED_MODELS = 10_000
# Each row has one task that asks, and helpers to fill its width. With hundreds of models, nearly
# all helpers would only wait for a place, at about 7 kB each.
WAITING_HELPERS = 6_000


@dataclass
class Caller:
    """One audit's way to one model."""

    provider: Provider
    line: Line
    rejections: Counter[str] = field(default_factory=Counter)  # in a row, by task


class Callers:
    def __init__(self, client: httpx.AsyncClient, local: LocalModels, settings: Settings) -> None:
        self.backoff = settings.backoff_seconds
        self.spare_helpers = settings.max_in_flight + WAITING_HELPERS
        self._client = client
        self._local = local
        self._turnstile = Turnstile(settings.max_in_flight)
        self._lines: dict[tuple[str | None, str], Line] = {}
        self._callers: dict[tuple[str, datetime, str], Caller] = {}
        metrics.CALLS_IN_FLIGHT.set_function(lambda: self._turnstile.in_flight)

    def get(self, audit: Audit, lease: Lease, name: str) -> Caller:
        """Raises InputError if the endpoint's key is missing."""
        key = (lease.audit_id, lease.submitted_at, name)
        if key not in self._callers:
            if len(self._callers) >= REMEMBERED_MODELS:
                del self._callers[next(iter(self._callers))]
            self._callers[key] = self._connect(audit, name)
        return self._callers[key]

    def _connect(self, audit: Audit, name: str) -> Caller:
        model = audit.model(name)
        endpoint = audit.endpoints[model.endpoint]
        if endpoint.base_url is None:
            provider = self._local.provider(model)
        else:
            provider = ChatModel(
                self._client, model, endpoint, audit.offers.get(name, ModelCapabilities())
            )
        # Names and audits share a line, because the endpoint's limits know only the model's id.
        pace = Pace(endpoint.concurrency, endpoint.requests_per_minute, self.backoff)
        line = self._lines.setdefault((endpoint.base_url, model.id), Line(pace, self._turnstile))
        line.pace.concurrency = endpoint.concurrency
        line.pace.requests_per_minute = endpoint.requests_per_minute
        metrics.export_model(name)
        return Caller(provider, line)


@contextlib.asynccontextmanager
async def open_callers(settings: Settings, local: LocalModels) -> AsyncIterator[Callers]:
    """`local` is the instance that pinned the audit's local models."""
    with contextlib.closing(local):
        async with open_client() as client:
            yield Callers(client, local, settings)
