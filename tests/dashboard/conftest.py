import pytest
from playwright.sync_api import expect, sync_playwright

from tests.dashboard.server import Server
from tests.support import needs
from tests.support.stand_in import StandIn

PATIENCE_MS = 60_000

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def lab():
    with StandIn() as stand_in:
        yield stand_in


@pytest.fixture(scope="package")
def server(lab, tmp_path_factory, closed_address):
    with Server(tmp_path_factory.mktemp("server"), lab, closed_address) as started:
        yield started


# No wider than the package: Playwright holds the thread's event loop, which async tests need.
@pytest.fixture(scope="package")
def window():
    """One page serves every test, because opening another costs more than most tests do."""
    program = needs.headless_shell()
    with sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=program).new_context()
        context.set_default_timeout(PATIENCE_MS)
        yield context.new_page()


@pytest.fixture
def tab(window):
    """A script error or a breach of the content policy fails the test."""
    page, faults = window, []

    def note_error(error):
        faults.append(error)

    def note_message(message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            faults.append(message.text)

    page.set_viewport_size({"width": 1280, "height": 900})
    page.emulate_media(reduced_motion="reduce")
    page.on("pageerror", note_error)
    page.on("console", note_message)
    yield page
    page.remove_listener("pageerror", note_error)
    page.remove_listener("console", note_message)
    page.unroute_all(behavior="ignoreErrors")
    for other in page.context.pages[1:]:
        other.close()
    assert not faults


@pytest.fixture
def visitor(tab):
    """A page that is not signed in."""
    tab.goto("about:blank")
    tab.context.clear_cookies()
    return tab


@pytest.fixture
def page(tab, server):
    """A page that is signed in, at the list of audits, with no draft."""
    tab.goto("about:blank")  # or the last test's list would pass for it, before it has signed in
    tab.goto(f"{server.url}/#token={server.token}")
    expect(tab.get_by_role("heading", name="Audits", exact=True)).to_be_visible()
    tab.evaluate("sessionStorage.clear()")
    return tab
