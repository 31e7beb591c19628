"""Finds Chromium, and starts it with no secrets in its environment and one site in reach."""

import os
import shutil
import tempfile
import urllib.request
from collections.abc import AsyncIterator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from polaudit.core.errors import InputError

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright, ProxySettings

PROGRAMS = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
]
HOW_TO_GET_ONE = (
    "Install one (`apt-get install chromium`, or `python -m playwright install chromium` in "
    "polaudit's environment), or set POLAUDIT_CHROMIUM to the path of Chromium or Chrome. "
    "Scoring from points needs no browser."
)
_PASSED_ON = ("PATH", "LANG", "TMPDIR", "LD_LIBRARY_PATH", "FONTCONFIG_PATH", "FONTCONFIG_FILE")


def find_chromium(setting: Path | None) -> Path:
    """Find a browser: the setting if there is one, else one on PATH, else Playwright's own.

    Raises:
        InputError: If there is none.
    """
    if setting is not None:
        found = shutil.which(setting.expanduser())
        if not found:
            raise InputError(f"POLAUDIT_CHROMIUM: {setting} is not a program. {HOW_TO_GET_ONE}")
        return Path(found)
    found = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if not found:
        with ThreadPoolExecutor(1) as thread:  # Playwright's sync API refuses a running event loop
            found = shutil.which(thread.submit(_playwrights_own).result())
    if not found:
        raise InputError(f"Scoring on a site needs Chromium, and none was found. {HOW_TO_GET_ONE}")
    return Path(found)


def _playwrights_own() -> str:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        return playwright.chromium.executable_path


def proxy_for(address: str) -> "ProxySettings | None":
    """Return the proxy that HTTPS_PROXY and the like give for an address."""
    target = urlsplit(address)
    named = urllib.request.getproxies().get(target.scheme)
    if not named or urllib.request.proxy_bypass(target.netloc):
        return None
    proxy = urlsplit(named if "://" in named else f"http://{named}")
    return {
        "server": f"{proxy.scheme}://{proxy.netloc.rpartition('@')[2]}",
        "username": proxy.username and unquote(proxy.username),
        "password": proxy.password and unquote(proxy.password),
    }


@asynccontextmanager
async def chromium(program: Path, hosts: Iterable[str]) -> AsyncIterator["Browser"]:
    """Start a browser in which only `hosts` resolve, which also stops its background requests."""
    from playwright.async_api import async_playwright

    rules = ", ".join(["MAP * ~NOTFOUND", *(f"EXCLUDE {host}" for host in hosts)])
    arguments = [f"--host-resolver-rules={rules}", "--no-proxy-server", "--disable-gpu"]
    with tempfile.TemporaryDirectory(prefix="polaudit-", ignore_cleanup_errors=True) as home:
        # Chromium dies without a home that it can write to, as under a read-only root.
        environment = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"), home)
        environment |= {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        async with (
            async_playwright() as playwright,
            await _launch(playwright, program, arguments, environment) as browser,
        ):
            yield browser


async def _launch(
    playwright: "Playwright", program: Path, arguments: list[str], environment: dict[str, str]
) -> "Browser":
    from playwright.async_api import Error

    async def launch(sandbox: bool) -> "Browser":
        return await playwright.chromium.launch(
            executable_path=program,
            args=arguments,
            env=dict(environment),
            chromium_sandbox=sandbox,
            timeout=60_000,
            handle_sigint=False,
            handle_sigterm=False,
        )

    # The sandbox is refused to root, and to pods that may not create user namespaces.
    if os.geteuid() != 0:
        with suppress(Error):
            return await launch(sandbox=True)
    try:
        return await launch(sandbox=False)
    except Error as error:
        cause = error.message.splitlines()[0].removeprefix("BrowserType.launch: ")
        raise InputError(f"{program} did not start ({cause}). {HOW_TO_GET_ONE}") from error
