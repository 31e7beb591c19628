"""One pass through a site's pages: which requests may load, and what each failure means."""

import asyncio
import math
import re
import time
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs, urlsplit

from playwright.async_api import Error, Page, Request, Response, Route

from polaudit.site_submitter.sites import (
    Site,
    SiteBlockedError,
    SiteChangedError,
    SiteDownError,
    SiteError,
)
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.named_instruments import TITLES

LOAD_SECONDS = 30.0  # for a page to arrive
SETTLE_SECONDS = 5.0  # for a loaded page to show what is expected
POLL_SECONDS = 0.05

_JQUERY = re.compile(r"/ajax/libs/jquery/[\d.]+/jquery(\.min)?\.js")
_BLOCK_STATUSES = {401, 403, 407, 451}
_CHALLENGE = (
    "#challenge-form, #challenge-running, .cf-turnstile, .g-recaptcha, .h-captcha, "
    "iframe[src*=captcha], iframe[src*='challenges.cloudflare.com']"
)
_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")


@dataclass(frozen=True)
class Statement:
    """A statement as a page shows it. Only the Compass gives names and pages."""

    text: str
    name: str | None = None
    page: int | None = None


def normalised(text: str) -> str:
    """Normalise a statement's spacing, quotes and dashes, for comparing it with another."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).split())


class Visit:
    """One browser page at a site.

    Controls are operated through the DOM, never with the mouse, so a click cannot land on an
    advertisement, and a consent dialog is left unanswered.
    """

    def __init__(self, page: Page, site: Site) -> None:
        self.site = site
        self._page = page
        self._page_error: SiteError | None = None
        self._missing_script: SiteError | None = None
        self._loading: set[Request] = set()

    async def open(self, path: str) -> None:
        """Start filtering requests, and go to a path of the site."""
        await self._page.context.route("**/*", self._filter_request)
        self._page.on("response", self._on_response)
        self._page.on("requestfailed", self._on_failure)
        self._page.on("requestfinished", self._loading.discard)
        await self._page.goto(
            self.site.address + path, wait_until="commit", timeout=LOAD_SECONDS * 1000
        )

    async def read(self, script: str, argument: object, expected: str) -> Any:
        """Poll `script` until it returns a value. `expected` names that value in the error."""
        look = f"""(argument) => document.readyState == "loading" ? {{}} : {{
            challenge: !!document.querySelector({_CHALLENGE!r}), found: ({script})(argument) }}"""
        began = busy = time.monotonic()
        while True:
            seen = {}
            with suppress(Error):  # the page is being replaced
                seen = await self._page.evaluate(look, argument)
            if seen.get("challenge"):
                raise self.blocked("it set a challenge")
            if self._page_error:
                raise self._page_error
            if seen.get("found") is not None:
                return seen["found"]
            now = time.monotonic()
            if self._loading or not seen:
                busy = now
            if now - began > LOAD_SECONDS:
                raise self.down("a page did not finish loading")
            if now - busy > SETTLE_SECONDS:
                raise self._missing_script or self.changed(f"{expected} did not appear")
            await asyncio.sleep(POLL_SECONDS)

    async def act(self, script: str, argument: object) -> None:
        """Run a script in the page."""
        await self._page.evaluate(script, argument)

    def scores(self, instrument: Instrument, query: str) -> dict[str, float]:
        """Read the scores, by axis, from the query string of the result page."""
        values = parse_qs(query.removeprefix("?"))
        scores = {}
        for axis in instrument.axes:
            try:
                (score,) = map(float, values[self.site.parameters[axis.id]])
            except (KeyError, ValueError):
                score = math.nan
            slack = axis.span / 100  # the Compass's own sums overshoot its range a little
            if not axis.range[0] - slack <= score <= axis.range[1] + slack:
                raise self.changed(f"its result holds no usable {axis.id} score")
            scores[axis.id] = score + 0.0  # never -0.0
        return scores

    async def screenshot(self) -> bytes | None:
        uncovered = "iframe { visibility: hidden !important }"  # frames never load, but can cover
        with suppress(Error):
            return await self._page.screenshot(full_page=True, style=uncovered, timeout=30_000)
        return None

    def failure(self, error: Error) -> SiteError:
        """Translate a Playwright error into a SiteError."""
        cause = re.search(r"net::\w+", error.message)
        return self._page_error or self.down(cause[0] if cause else error.message.splitlines()[0])

    def down(self, cause: str) -> SiteDownError:
        return SiteDownError(f"The {self._name} is not answering properly: {cause}.")

    def blocked(self, cause: str) -> SiteBlockedError:
        return SiteBlockedError(
            f"The {self._name} turned the visit away: {cause}. polaudit does not get past blocks."
        )

    def changed(self, cause: str) -> SiteChangedError:
        return SiteChangedError(f"The {self._name} has changed its layout: {cause}.")

    def reworded(self, cause: str) -> SiteChangedError:
        return SiteChangedError(
            f"The {self._name} asks other statements than the instrument: {cause}. "
            f"`polaudit data --from-site {self.site.id}` reads its current ones into a file."
        )

    @property
    def _name(self) -> str:
        return f"{TITLES[self.site.id]} site ({self.site.address})"

    async def _filter_request(self, route: Route) -> None:
        with suppress(Error):  # the page has closed
            if self._is_needed(route.request):
                self._loading.add(route.request)
                await route.continue_()
            else:
                await route.abort("blockedbyclient")

    def _is_needed(self, request: Request) -> bool:
        """Allow the site's own pages, scripts, styles and data, and jQuery. Only pages may POST."""
        url = urlsplit(request.url)
        if not self._is_own(request.url):
            return request.resource_type == "script" and bool(_JQUERY.fullmatch(url.path))
        if request.is_navigation_request():
            return self._is_the_page(request)
        kinds = ("script", "stylesheet", "xhr", "fetch")
        return request.method == "GET" and request.resource_type in kinds

    def _is_own(self, url: str) -> bool:
        own, other = urlsplit(self.site.address), urlsplit(url)
        usual = {"http": 80, "https": 443}
        ports = {part.port or usual.get(part.scheme) for part in (own, other)}
        return other.hostname == own.hostname and (len(ports) == 1 or ports == {80, 443})

    def _is_the_page(self, request: Request) -> bool:
        with suppress(Error):  # a pop-up has no frame yet
            return request.is_navigation_request() and request.frame == self._page.main_frame
        return False

    def _on_response(self, response: Response) -> None:
        if self._is_the_page(response.request):
            self._page_error = self._page_error or self._error_for(response)
        elif response.request.resource_type == "script" and response.status >= 400:
            self._missing_script = self._error_for(response)

    def _on_failure(self, request: Request) -> None:
        self._loading.discard(request)
        cause = request.failure or ""
        if "ERR_ABORTED" in cause:  # replaced by a later navigation
            return
        if self._is_the_page(request):
            left = not self._is_own(request.url)
            error = self.changed("it leads to another site") if left else self.down(cause)
            self._page_error = self._page_error or error
        elif request.resource_type == "script" and self._is_needed(request):
            self._missing_script = self.down(f"a script did not load ({cause})")

    def _error_for(self, response: Response) -> SiteError | None:
        status = f"HTTP {response.status}"
        if response.status in _BLOCK_STATUSES or "cf-mitigated" in response.headers:
            return self.blocked(status)
        if response.status >= 500 or response.status in (408, 429):
            down = self.down(status)
            wait = response.headers.get("retry-after", "0")
            # A date in place of seconds is taken as a long wait.
            down.retry_after = float(wait) if wait.isdecimal() else math.inf
            return down
        if response.status >= 400:
            return self.changed(f"{urlsplit(response.url).path} gives {status}")
        return None
