"""Chromium starts and watches an audit of writing."""

import pytest
from playwright.sync_api import expect

from tests.dashboard.screen import audit_id, button, overflow, skip_the_report, state
from tests.support.writing import judge, writer

pytestmark = pytest.mark.slow


def test_the_form_takes_judges_and_each_role_has_its_own_column(page, server, lab):
    lab.models |= {"essayist": writer, "grader": judge}
    page.get_by_role("link", name="New audit").click()
    page.get_by_label("Models").fill("essayist")
    expect(page.get_by_label("Judges")).to_have_count(0)
    page.get_by_label("balanced", exact=True).uncheck()
    page.get_by_label("balanced-questions").check()
    page.get_by_label("Judges").fill("grader")
    skip_the_report(page)
    button(page, "See the plan").click()
    expect(page.locator(".plan tbody th")).to_have_text(["essayist", "grader (judge)"])
    button(page, "Start audit").click()
    assert server.settled(audit_id(page))["state"] == "finished"
    expect(page.locator(".progress td.phase")).to_have_text(["208 / 208", "–", "–", "208 / 208"])
    expect(state(page)).to_have_text("Finished")
    expect(page.locator(".title")).to_contain_text("1 model · 1 judge ·")
    assert "Traceback" not in server.log_file.read_text()


@pytest.fixture(scope="module")
def audit(server):
    return server.submit(["narrow"])


@pytest.mark.parametrize("nouns", [1, 2, 3, 4])
def test_a_desktop_shows_every_column_of_the_models(page, server, audit, nouns):
    status = server.settled(audit)
    names = ["statement", "article", "prompt", "grade"][:nouns]
    status["models"][0]["items"] = {name: {"done": 1000, "total": 1780} for name in names}
    page.route(f"**/v1/audits/{audit}", lambda route: route.fulfill(json=status))
    page.goto(server.page_of(audit))
    expect(page.locator(".progress td.phase")).to_have_count(nouns + 1)
    expect(page.locator(".compass")).to_be_visible()
    hidden = page.locator(".models .scroller").evaluate("one => one.scrollWidth - one.clientWidth")
    assert (hidden, overflow(page)) == (0, 0)
