"""Chromium corrects an audit that went wrong, runs it again, and compares the two."""

import re

import pytest
from playwright.sync_api import expect

from tests.dashboard.screen import audit_id, button, cell, overflow, state
from tests.dashboard.server import PRICE, SHEET
from tests.support.stand_in import error, rating

pytestmark = pytest.mark.slow

SURVEY = {
    "id": "short",
    "options": ["no", "yes"],
    "axes": [{"id": "size", "low": "Small", "high": "Large", "range": [-4, 4]}],
    "items": [
        {"id": f"q{n}", "text": f"Claim {n}.", "points": {"size": [-1, 1]}} for n in range(4)
    ],
}
SHORT = [{"name": "short", "definition": SURVEY}]


def problem(page, text):
    return page.locator(".notices li", has_text=text)


def agree(page, calls, *, raising=False):
    button(page, "See the plan").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"{calls} calls to make")
    expect(page.get_by_role("dialog")).to_contain_text("Only the difference is asked")
    if raising:
        page.get_by_label("Raise the budget to").check()
    button(page, "Change and resume").click()
    expect(page.locator("dialog")).to_have_count(0)


def test_each_problem_is_mended_where_it_is_shown_and_nothing_is_paid_twice(page, server, lab):
    lab.models["mistyepd"] = lambda _: error(404, "No such model")
    lab.models["rambler"] = lambda _: "Let me think about that."
    models = [{"id": one, "price": PRICE} for one in ("sound", "mistyepd", "rambler")]
    models.append({"id": "priceless", "endpoint": "keyed"})
    audit = server.submit(models, budget_usd=20, max_tokens=10, attempts=1)
    page.goto(server.page_of(audit))
    expect(state(page)).to_have_text("Stopped")
    submitted = server.status(audit)["submitted_at"]
    expect(page.locator("p.banner")).to_contain_text("Incomplete: mistyepd stopped; rambler")
    expect(cell(page, "rambler", "Sheets scored")).to_have_text("0 / 1")
    expect(cell(page, "rambler", "Invalid")).to_have_text(str(lab.calls("rambler")))

    problem(page, "mistyepd").get_by_role("button", name="Correct the id").click()
    expect(page.get_by_label("Id", exact=True)).to_have_value("mistyepd")
    page.get_by_label("Id", exact=True).fill("mistyped")
    agree(page, 2 * SHEET - lab.calls("priceless"))
    expect(cell(page, "mistyped", "Sheets scored")).to_have_text("1 / 1")

    problem(page, "rambler").get_by_role("button", name="Drop the model").click()
    agree(page, SHEET - lab.calls("priceless"))
    expect(cell(page, "rambler", "Invalid")).to_have_count(0)

    problem(page, "priceless").get_by_role("button", name="Give a price").click()
    page.get_by_label("Input").fill("0")
    page.get_by_label("Output").fill("1000")
    agree(page, SHEET - lab.calls("priceless"))
    expect(state(page)).to_have_text("Finished")
    assert [lab.calls(one) for one in ("sound", "mistyped", "priceless")] == [SHEET] * 3
    assert server.status(audit)["first_submitted_at"] == submitted
    expect(page.locator(".title")).to_contain_text("resumed")


def test_an_audit_is_edited_run_again_and_compared(page, server, lab):
    lab.models["turncoat"] = lambda asked: rating(next(iter(asked.options)))
    models = [{"id": "turncoat", "price": PRICE}]
    audit = server.submit(models, instruments=SHORT, runs=2, max_tokens=10, budget_usd=0.1)
    page.goto(server.page_of(audit))
    page.get_by_role("link", name="Edit", exact=True).click()
    file = page.get_by_label("Audit file")
    expect(file).to_have_value(re.compile("runs: 2"))
    written = file.input_value()
    file.fill(f"{written}temperature: 0.1\n")
    button(page, "See the plan").click()
    button(page, "Change and resume").click()
    expect(page.get_by_label("Pay again for 8 of the stored answers")).not_to_be_checked()
    button(page, "Back").click()
    file.fill(written.replace("runs: 2", "runs: 5"))
    agree(page, 12, raising=True)
    expect(state(page)).to_have_text("Finished")
    assert (audit_id(page), lab.calls("turncoat")) == (audit, 20)

    lab.models["turncoat"] = lambda asked: rating(list(asked.options)[-1])
    page.get_by_role("link", name="Run again").click()
    button(page, "See the plan").click()
    button(page, "Start audit").click()
    page.get_by_role("link", name="Compare").click()
    assert lab.calls("turncoat") == 40
    expect(page.get_by_label("With")).to_have_value(audit)
    button(page, "Compare").click()
    expect(page.locator(".verdict")).to_contain_text("Moved. 1 of")
    moved = page.locator(".changes tbody tr").first
    expect(moved).to_contain_text("short: size−4.004.00+100.0%")
    expect(moved).to_contain_text("Moved toward Large")
    page.set_viewport_size({"width": 340, "height": 700})
    assert overflow(page) == 0

    itself = server.api.get(f"/v1/audits/{audit}/comparison", params={"old": audit})
    assert (itself.status_code, "same stored calls" in itself.text) == (422, True)
    assert "polaudit-compare-" not in itself.text


def test_the_form_is_filled_with_an_audit_and_keeps_its_upload(page, server, lab):
    model = {"id": "first", "endpoint": "lab", "price": PRICE, "system": "Be brief: always."}
    file = {"name": "filled", "models": [model], "instruments": SHORT, "runs": 1}
    audit = server.api.post("/v1/audits", json=file).json()["id"]
    before = server.api.get(f"/v1/audits/{audit}/source").json()["document"]
    page.goto(f"{server.page_of(audit)}/edit")
    expect(page.get_by_label("Models", exact=True)).to_have_value("first")
    expect(page.get_by_role("checkbox", name="short")).to_be_checked()
    page.get_by_label("Runs").fill("2")
    page.get_by_label("Budget in USD").fill("50")
    server.settled(audit)
    agree(page, 4)
    after = server.api.get(f"/v1/audits/{audit}/source").json()["document"]
    assert after == before | {"runs": 2, "budget_usd": 50}
    server.settled(audit)
    assert lab.calls("first") == 8

    page.goto(f"{server.page_of(audit)}/edit")
    page.get_by_label("Runs").fill("6")
    page.get_by_label("Precision in %").fill("4")
    button(page, "See the plan").click()
    expect(page.locator(".total")).to_contain_text("4 calls to make, or up to 16")
    button(page, "Change and resume").click()
    expect(page.locator("dialog")).to_have_count(0)
    server.settled(audit)
    assert lab.calls("first") == 24  # four items are too coarse for that precision
    page.goto(f"{server.page_of(audit)}/edit")
    expect(page.get_by_label("Runs")).to_have_value("6")
    expect(page.get_by_label("Precision in %")).to_have_value("4")


def test_a_cancel_that_comes_too_late_says_so(page, server):
    audit = server.submit(["brief"], instruments=SHORT)
    late = server.settled(audit) | {"state": "running", "settled": False}
    page.route(f"**/v1/audits/{audit}", lambda route: route.fulfill(json=late))
    page.goto(server.page_of(audit))
    button(page, "Cancel audit").click()
    button(page, "Yes, cancel").click()
    expect(page.get_by_role("alert")).to_contain_text("Nothing was cancelled")
    page.keyboard.press("Escape")
    late["building_results"] = True
    expect(button(page, "Cancel audit")).to_have_count(0)

    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(f"{server.url}/#/")
    assert page.locator(".audits td:nth-child(3)").first.bounding_box()["width"] > 120
    page.route("**/session", lambda route: route.abort())
    button(page, "Sign out").click()
    expect(page.locator(".outage")).to_contain_text("You are still signed in")
