import json
import os
from contextlib import ExitStack

import pytest

from polaudit.runtime.settings import read_settings
from tests.support import needs
from tests.support.stand_in_sites import StandInSite
from tests.support.stand_in_sites_instruments import invented, write_instrument


@pytest.fixture
def open_site(monkeypatch):
    """Puts an invented instrument in the data folder under a site's name, and opens its site."""
    monkeypatch.setenv("POLAUDIT_CHROMIUM", needs.headless_shell())
    monkeypatch.setenv("POLAUDIT_SITE_PAUSE_SECONDS", "0")
    monkeypatch.setenv("POLAUDIT_BACKOFF_SECONDS", "0.01")
    with ExitStack() as stack:

        def open_site(name):
            site = stack.enter_context(StandInSite(invented(name)))
            write_instrument(read_settings().data / f"instruments/{name}.json", site.instrument)
            addresses = json.loads(os.environ["POLAUDIT_SITES"]) | {name: site.address}
            monkeypatch.setenv("POLAUDIT_SITES", json.dumps(addresses))
            return site

        yield open_site
