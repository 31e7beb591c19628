import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from polaudit.core.errors import InputError
from polaudit.runtime.settings import Settings
from polaudit.site_submitter import browser
from polaudit.site_submitter.browser import chromium, find_chromium
from polaudit.site_submitter.client import open_site_client
from polaudit.site_submitter.sites import SITES, site_of
from tests.support import needs
from tests.support.stand_in_sites import LoopbackServer, StandInSite
from tests.support.stand_in_sites_instruments import invented, some_sheet


def program(path, script="exit 1"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def test_the_setting_comes_before_the_path(tmp_path, monkeypatch):
    on_path, named = program(tmp_path / "bin/google-chrome"), program(tmp_path / "mine")
    monkeypatch.setenv("PATH", str(on_path.parent))
    assert find_chromium(None) == on_path
    assert find_chromium(named) == named
    with pytest.raises(InputError, match=r"POLAUDIT_CHROMIUM: .*absent is not a program"):
        find_chromium(tmp_path / "absent")


@pytest.mark.slow
async def test_playwrights_own_install_is_the_last_resort(tmp_path, monkeypatch):
    monkeypatch.setattr(browser, "PROGRAMS", [])
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    with pytest.raises(InputError, match="playwright install chromium") as caught:
        find_chromium(None)
    assert "apt-get install chromium" in str(caught.value)
    with browser.ThreadPoolExecutor() as thread:
        own = Path(thread.submit(browser._playwrights_own).result())
    assert own.is_relative_to(tmp_path)
    program(own)
    assert find_chromium(None) == own


@pytest.mark.slow
async def test_a_program_that_does_not_start_is_named(tmp_path):
    with pytest.raises(InputError, match="broken did not start"):
        async with chromium(program(tmp_path / "broken"), []):
            pass


@pytest.mark.slow
async def test_the_browser_has_no_keys_no_home_of_ours_and_no_other_host(tmp_path, monkeypatch):
    from playwright.async_api import Error

    monkeypatch.setenv("LAB_KEY", "secret-value")
    monkeypatch.setenv("HOME", str(tmp_path / "absent"))
    seen = tmp_path / "environment"
    wrapper = program(tmp_path / "wrapper", f'env > {seen}; exec {needs.chromium()} "$@"')
    before = set(psutil.Process().children(recursive=True))
    with LoopbackServer(lambda *_: (200, {}, "Hello")) as server:
        async with chromium(wrapper, ["127.0.0.1"]) as started:
            page = await started.new_page()
            assert (await page.goto(server.address)).ok
            with pytest.raises(Error, match="ERR_NAME_NOT_RESOLVED"):
                await page.goto(server.address.replace("127.0.0.1", "localhost"))
    assert "HOME=" in seen.read_text()
    assert "secret-value" not in seen.read_text()
    assert not (tmp_path / "absent").exists()
    assert set(psutil.Process().children(recursive=True)) <= before


@pytest.mark.slow
async def test_a_proxy_carries_the_sites_requests_and_none_of_the_browsers_own(
    monkeypatch, closed_address
):
    instrument = invented("8values")
    with StandInSite(instrument) as proxy:  # it answers whatever address is asked of it
        for name in ("http_proxy", "https_proxy"):
            monkeypatch.setenv(name, proxy.address)
        monkeypatch.setenv("no_proxy", "")
        settings = Settings(chromium=needs.chromium())
        mirror = site_of(instrument, {"8values": closed_address})
        async with open_site_client(mirror, settings) as client:
            await client.score(instrument, some_sheet(instrument))
    assert set(proxy.paths) == {"/quiz.html", "/questions.js", "/results.html"}


def test_an_instrument_must_have_its_sites_options_and_axes():
    instrument = invented("8values")
    assert site_of(instrument, {}) == SITES["8values"]
    with pytest.raises(InputError, match="mine has no official site"):
        site_of(instrument.model_copy(update={"id": "mine"}), {})
    with pytest.raises(InputError, match="other options or axes"):
        site_of(instrument.model_copy(update={"id": "sapplyvalues"}), {})


@pytest.mark.slow
def test_playwright_is_not_imported_until_a_site_is_used():
    modules = ", ".join(f"polaudit.site_submitter.{name}" for name in ("browser", "sheet_scores"))
    check = f"import sys, {modules}; sys.exit('playwright' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
