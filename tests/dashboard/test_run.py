"""`run --dashboard`: the same page, on a server that leaves with the command."""

import re

import pytest
from playwright.sync_api import expect

from tests.dashboard.screen import button, cell, state
from tests.dashboard.server import Gate
from tests.support.command import POLAUDIT, environment
from tests.support.daemons import Daemon

pytestmark = pytest.mark.slow


@pytest.fixture
def watched(visitor, lab, tmp_path, request):
    """A run whose model is held halfway, with the page open at the address that it printed."""
    model = request.node.name
    gate = lab.models[model] = Gate(30)
    file = lab.audit_file(tmp_path, [{"id": model, "name": "held"}], report="report" in model)
    command = [POLAUDIT, "run", file, "--out", tmp_path / "out", "--dashboard"]
    run = Daemon(command, tmp_path / "run.log", environment())
    run.start()
    try:
        run.wait_for(lambda: "#token=" in run.log())
        visitor.goto(re.search(r"http://127\.0\.0\.1:\d+/#token=\S+", run.log())[0])
        expect(cell(visitor, "held", "Statements")).to_have_text("30 / 60")
        yield run, gate
    finally:
        gate.open()
        run.stop()


def test_the_page_outlasts_a_lost_connection_and_ends_at_the_report(visitor, watched):
    page, (run, gate) = visitor, watched
    expect(page.get_by_role("button")).to_have_text(["Cancel audit"])
    page.route("**/v1/**", lambda route: route.abort())
    expect(page.locator(".banner")).to_contain_text("The run does not answer")
    page.unroute_all()
    expect(page.locator(".banner")).to_have_count(0)
    gate.open()
    page.wait_for_url("**/dashboard/report", timeout=180_000)
    assert run.process.wait(120) == 0
    expect(page.locator("#findings")).to_contain_text("held")
    expect(page.locator("figure svg").first).to_be_visible()
    assert page.evaluate("origin") == "null"


def test_a_run_is_cancelled_and_a_missed_ending_is_not_guessed(visitor, watched, tmp_path):
    page, (run, gate) = visitor, watched
    button(page, "Cancel audit").click()
    button(page, "Yes, cancel").click()
    expect(state(page)).to_have_text("Cancelling")
    page.route("**/v1/**", lambda route: route.abort())  # as if the laptop slept through the end
    gate.open()
    assert run.process.wait(120) == 3
    page.unroute_all()
    expect(page.locator(".banner")).to_contain_text("the terminal says what became of it")
    expect(page.locator(".banner")).to_contain_text(f"Any results are in {tmp_path / 'out'}")
    expect(cell(page, "held", "Statements")).to_be_visible()
    expect(page.locator("button, a")).to_have_count(0)
