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
def browser():
    program = needs.chromium()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visitor(browser):
    """A page that is not signed in. A script error or a breach of the policy fails the test."""
    faults = []

    def note(message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            faults.append(message.text)

    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", note)
        yield page
    assert not faults


@pytest.fixture
def page(visitor, server):
    """A page that is signed in, at the list of audits."""
    visitor.goto(f"{server.url}/#token={server.token}")
    expect(visitor.get_by_role("heading", name="Audits", exact=True)).to_be_visible()
    return visitor
