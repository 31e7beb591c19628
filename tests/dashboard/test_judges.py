"""Chromium starts and watches an audit of writing."""

import pytest
from playwright.sync_api import expect

from tests.dashboard.screen import audit_id, button, state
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
    editor = page.get_by_role("textbox", name="Audit file")
    editor.fill(editor.input_value() + "report: false\n")
    button(page, "See the plan").click()
    expect(page.locator(".plan tbody th")).to_have_text(["essayist", "grader (judge)"])
    button(page, "Start audit").click()
    assert server.settled(audit_id(page))["state"] == "finished"
    expect(page.locator(".progress td.phase")).to_have_text(["208 / 208", "–", "–", "208 / 208"])
    expect(state(page)).to_have_text("Finished")
    assert "Traceback" not in server.log_file.read_text()
