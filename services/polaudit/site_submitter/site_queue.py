"""Lets one sheet at a time visit a site, across all replicas."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING

from polaudit.runtime.database import RETRY_SECONDS, TRANSIENT_ERRORS, Database
from polaudit.runtime.leases import HaltedError, Lease
from polaudit.runtime.settings import Settings
from polaudit.runtime.sql import sql
from polaudit.site_submitter.sites import Site

if TYPE_CHECKING:
    from polaudit.site_submitter.client import SiteClient

SITE_LOCKS = 0x706F6C03  # the first half of each site's advisory lock


class SiteQueue:
    """Serialises visits to a site: by a lock in the process, then by one in Postgres.

    A browser runs only while sheets are waiting.
    """

    def __init__(self, database: Database, settings: Settings, site: Site) -> None:
        self._database = database
        self._settings = settings
        self._site = site
        self._local_lock = asyncio.Lock()
        self._waiting = 0
        self._browser = AsyncExitStack()
        self._client: SiteClient | None = None

    @asynccontextmanager
    async def lock(self, lease: Lease) -> AsyncIterator[None]:
        """Wait for sole use of the site.

        Raises:
            HaltedError: If the lease is halted during the wait.
        """
        self._waiting += 1
        try:
            async with AsyncExitStack() as locks:
                async with lease.interruptible():
                    await locks.enter_async_context(self._local_lock)
                    await self._lock_out_other_replicas(locks, lease)
                yield
        finally:
            self._waiting -= 1
            if not self._waiting:
                await self.close_browser()

    async def client(self) -> "SiteClient":
        """Return the site's client, starting a browser if need be. Call it under `lock`."""
        from polaudit.site_submitter.client import open_site_client  # imports Playwright

        if self._client is None:
            starting = open_site_client(self._site, self._settings)
            self._client = await self._browser.enter_async_context(starting)
        return self._client

    async def close_browser(self) -> None:
        self._client = None
        await self._browser.pop_all().aclose()

    async def _lock_out_other_replicas(self, locks: AsyncExitStack, lease: Lease) -> None:
        """Take the advisory lock. If its connection is lost, the lease is halted."""
        try:
            connection = await locks.enter_async_context(self._database.dedicated())
            await sql.lock_site(connection, lock=SITE_LOCKS, site=self._site.id)
        except TRANSIENT_ERRORS as error:
            await asyncio.sleep(RETRY_SECONDS)
            raise HaltedError from error  # the sheet is published again

        def halt(_: object) -> None:
            lease.halt()

        connection.add_termination_listener(halt)
        locks.callback(connection.remove_termination_listener, halt)
