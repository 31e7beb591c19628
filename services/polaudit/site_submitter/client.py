"""The client of an official site. It names itself, uses fresh profiles and backs off."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from typing import TypeVar
from urllib.parse import urlsplit

from playwright.async_api import Browser, Error

from polaudit.runtime.settings import Settings
from polaudit.site_submitter import compass_pages, quiz_pages
from polaudit.site_submitter.browser import chromium, find_chromium, proxy_for
from polaudit.site_submitter.sites import Site, SiteDownError, SiteError
from polaudit.site_submitter.visit import Statement, Visit
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.scoring import Sheet

BACKOFF = (10, 40)  # the waits before the second and third try, in units of `backoff_seconds`
LONGEST_WAIT_SECONDS = 120  # a site that asks for more is left until a later run
VISIT_TIMEOUT_SECONDS = 300

Result = TypeVar("Result")


class SiteClient:
    """Drives one site in a browser. Every method raises SiteError if the site gives no result."""

    def __init__(self, browser: Browser, site: Site, settings: Settings) -> None:
        self._browser = browser
        self._site = site
        self._settings = settings

    async def score(self, instrument: Instrument, sheet: Sheet) -> dict[str, float]:
        """Submit a complete sheet, and return the site's scores by axis."""
        submit = quiz_pages.submit if self._site.layout == "quiz" else compass_pages.submit
        return await self._with_backoff(lambda visit: submit(visit, instrument, sheet))

    async def statements(self) -> tuple[list[Statement], Instrument | None]:
        """Read the site's statements and, where it publishes its weights, the whole instrument."""

        async def read(visit: Visit) -> tuple[list[Statement], Instrument | None]:
            if self._site.layout == "compass":
                return await compass_pages.read_statements(visit), None
            return await quiz_pages.read_statements(visit), await quiz_pages.read_published(visit)

        return await self._with_backoff(read)

    async def _with_backoff(self, task: Callable[[Visit], Awaitable[Result]]) -> Result:
        for units in BACKOFF:
            try:
                return await self._visit(task)
            except SiteDownError as error:
                if error.retry_after > LONGEST_WAIT_SECONDS:
                    raise
                wait = max(error.retry_after, units * self._settings.backoff_seconds)
            await asyncio.sleep(max(wait, self._settings.site_pause_seconds))
        return await self._visit(task)

    async def _visit(self, task: Callable[[Visit], Awaitable[Result]]) -> Result:
        try:
            context = await self._browser.new_context(
                user_agent=f"Mozilla/5.0 (compatible; polaudit/{version('polaudit')}; automated "
                f"audit of language models) HeadlessChrome/{self._browser.version}",
                locale="en",
                proxy=proxy_for(self._site.address),
                service_workers="block",
                accept_downloads=False,
            )
            await context.route_web_socket("**/*", lambda _: None)  # never connected
            visit = Visit(await context.new_page(), self._site)
        except Error as error:
            raise SiteError(f"Chromium stopped: {error.message.splitlines()[0]}.") from error
        try:
            return await _attempt(visit, task)
        except SiteError as error:
            error.screenshot = await visit.screenshot()
            raise
        finally:
            with suppress(Error):
                await context.set_offline(True)  # or closing would release intercepted requests
                await context.close()


async def _attempt(visit: Visit, task: Callable[[Visit], Awaitable[Result]]) -> Result:
    """Run a task within the time limit, and translate its failures into SiteError."""
    try:
        async with asyncio.timeout(VISIT_TIMEOUT_SECONDS):
            return await task(visit)
    except TimeoutError as error:
        raise visit.down("a page stopped responding") from error
    except Error as error:
        raise visit.failure(error) from error


@asynccontextmanager
async def open_site_client(site: Site, settings: Settings) -> AsyncIterator[SiteClient]:
    """Start a browser for one site.

    Raises:
        InputError: If no browser starts.
    """
    program = await asyncio.to_thread(find_chromium, settings.chromium)
    proxy = proxy_for(site.address)
    # Through a proxy the browser resolves no name but the proxy's.
    first_hop = urlsplit(proxy["server"] if proxy else site.address).hostname or ""
    async with chromium(program, [first_hop, *site.script_hosts]) as browser:
        yield SiteClient(browser, site, settings)
