"""Stand-ins for open audit pages, which send the requests of `audit.js` at the pace of `main.js`.

Real browsers would take the processors that the deployment is being measured on.
"""

import asyncio
import contextlib
import threading
import time
from collections import Counter
from collections.abc import Iterator

import aiohttp
from pydantic_core import from_json

POLL_SECONDS, LONGEST_POLL_SECONDS, POLL_FACTOR = 1, 10, 5
POSITIONS_SECONDS = 5


async def _page(url: str, token: str, delay: float, sent: Counter[str]) -> None:
    """Signs in, waits for an audit to be at work, and watches it until it is settled."""
    cookies = aiohttp.CookieJar(unsafe=True)  # which accepts those of an IP address
    async with aiohttp.ClientSession(url, cookie_jar=cookies, raise_for_status=True) as browser:

        async def get(path: str) -> bytes:
            async with browser.get(path) as response:
                return await response.read()

        await asyncio.sleep(delay)
        await browser.post("/session", headers={"Authorization": f"Bearer {token}"})
        while not (
            at_work := [one for one in from_json(await get("/v1/audits")) if not one["settled"]]
        ):
            await asyncio.sleep(POLL_SECONDS)
        path, read_at = f"/v1/audits/{at_work[0]['id']}", None
        while True:
            began = time.monotonic()
            audit = from_json(await get(path))
            sent["status"] += 1
            scored = sum(model["sheets"]["done"] for model in audit["models"])
            stage = audit["settled"] or time.time() // POSITIONS_SECONDS, scored
            if stage != read_at:
                read_at = stage
                await get(f"{path}/positions")
                sent["positions"] += 1
            if audit["settled"]:
                return
            scaled = min(POLL_FACTOR * (time.monotonic() - began), LONGEST_POLL_SECONDS)
            await asyncio.sleep(max(POLL_SECONDS, scaled))


@contextlib.contextmanager
def open_pages(url: str, token: str, count: int) -> Iterator[Counter[str]]:
    """Keeps pages open on the audit that the block runs. Gives the counts of their requests."""
    sent: Counter[str] = Counter()

    async def watch() -> None:
        await asyncio.gather(*(_page(url, token, n / count, sent) for n in range(count)))

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    watching = asyncio.run_coroutine_threadsafe(watch(), loop)
    try:
        yield sent
        watching.result(60)
    finally:
        loop.call_soon_threadsafe(loop.stop)
