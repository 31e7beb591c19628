"""Times how long the report of 260 made-up models takes to open in Chromium.

Usage: python -m benchmarks.opening [REPORT.html]
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.measuring import hardware, verdict
from polaudit.results.analyze import analyze
from tests.support.needs import chromium
from tests.support.reports import many_models

REPEATS = 3
SCREENS = {"desk": {"width": 1280, "height": 800}, "phone": {"width": 390, "height": 844}}
REPLIES = "#replies/maker-7%2Fmade-up-250/news/baseline"

_DRAWN = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def timed(page: Page, action: Callable[[], object]) -> float:
    """Seconds from the action until its result has been drawn."""
    began = time.perf_counter()
    action()
    page.evaluate(_DRAWN)
    return time.perf_counter() - began


def visit(browser: Browser, address: str, screen: dict[str, int]) -> tuple[float, float, float]:
    """Seconds to open the address in a new window, CPU of the page's thread, and a search."""
    with browser.new_context(viewport=screen) as context:
        context.set_default_timeout(300_000)
        page = context.new_page()
        tools = context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})
        opening = timed(page, lambda: page.goto(address, wait_until="load"))
        metrics = tools.send("Performance.getMetrics")["metrics"]
        cpu = next(one["value"] for one in metrics if one["name"] == "TaskDuration")
        if "#" in address and page.locator(".replies[open] tbody tr").count() != 1062:
            raise RuntimeError("the link did not open its replies")
        return opening, cpu, timed(page, lambda: page.locator("nav input").fill("made-up-25"))


def measure(report: Path) -> None:
    print(f"report.html: {report.stat().st_size / 1e6:.1f} MB")
    slowest = 0.0
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium())
        for name, screen in SCREENS.items():
            for place, fragment in (("the top", ""), ("a model's replies", REPLIES)):
                visits = [
                    visit(browser, report.as_uri() + fragment, screen) for _ in range(REPEATS)
                ]
                opening, cpu, search = map(statistics.median, zip(*visits, strict=True))
                slowest = max(slowest, opening)
                print(
                    f"{name}, at {place}: opens in {opening:.2f} s, with {cpu:.2f} s of CPU "
                    f"in the page's thread; a search takes {search:.2f} s"
                )
        browser.close()
    verdict("seconds to open, at the slowest", slowest, "under 3", slowest < 3)


def main() -> None:
    print(hardware())
    if len(sys.argv) > 1:
        return measure(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as name:
        return measure(analyze([many_models(Path(name))], Path(name)).report)


if __name__ == "__main__":
    main()
