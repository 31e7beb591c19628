"""Chromium follows audits on a real server."""

import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.dashboard.screen import button, cell, dots, figure, overflow, state
from tests.dashboard.server import PRICE, SHEET, Gate
from tests.support.stand_in import error, steady

pytestmark = pytest.mark.slow

MARKUP = '<img src=x onerror="document.title=1"></svg><script>document.title=1</script>&amp;'


def test_an_audit_advances_is_cancelled_and_is_resumed(page, server, lab):
    gate = lab.models["gated"] = Gate(20)
    audit = server.submit([{"id": "gated", "price": PRICE}], name="watched", runs=4)
    page.get_by_role("link", name="watched").click()
    expect(cell(page, "gated", "Statements")).to_have_text("20 / 240")
    expect(figure(page, "Spent").locator("b")).to_have_text("$0.20")
    expect(figure(page, "Spent")).to_contain_text("all calls: about $2.40")
    expect(page).to_have_title("8% · watched · polaudit")
    expect(dots(page)).to_have_count(0)

    gate.limit = 180
    expect(cell(page, "gated", "Statements")).to_have_text("180 / 240")
    expect(figure(page, "Calls a second").locator("b")).to_have_text(re.compile("[1-9]"))
    expect(figure(page, "Time left").locator("b")).to_have_text(re.compile(r"\d+ (s|min)"))

    button(page, "Cancel audit").click()
    button(page, "Keep running").click()
    button(page, "Cancel audit").click()
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_have_count(0)
    assert server.status(audit)["state"] == "running"
    button(page, "Cancel audit").press("Enter")
    button(page, "Yes, cancel").press("Enter")
    expect(state(page)).to_have_text("Cancelling")
    expect(figure(page, "Time left")).to_contain_text(
        re.compile(r"waiting for \d+ calls? in flight")
    )
    gate.open()
    expect(state(page)).to_have_text("Cancelled")
    assert server.status(audit)["calls"]["done"] == lab.calls("gated") < 4 * SHEET

    button(page, "Resume").click()
    expect(page.get_by_role("dialog")).to_contain_text("or $2.40 in all")
    button(page, "Yes, resume").dblclick()
    expect(state(page)).to_have_text("Finished")
    expect(cell(page, "gated", "Sheets scored")).to_have_text("4 / 4")
    expect(dots(page)).to_have_count(1)
    expect(button(page, "Resume")).to_have_count(0)
    assert lab.calls("gated") == 4 * SHEET


def test_a_budget_stop_is_resumed_with_more(page, server, lab):
    audit = server.submit([{"id": "dear", "price": PRICE}], max_tokens=10, budget_usd=0.25)
    page.goto(server.page_of(audit))
    expect(state(page)).to_have_text("Stopped")
    expect(page.locator(".notices")).to_contain_text("budget of $0.25 is too small")
    needed = server.status(audit)["budget_to_finish_usd"]
    button(page, f"Raise the budget to ${needed:.2f}").click()
    assert float(page.get_by_label("New budget").input_value()) == needed > 0.6
    page.get_by_label("New budget").fill("0.01")
    button(page, "Yes, resume").click()
    expect(page.get_by_role("alert")).to_contain_text("Give a budget above")
    page.get_by_label("New budget").fill("2")
    page.keyboard.press("Enter")
    expect(state(page)).to_have_text("Finished")
    expect(figure(page, "Spent")).to_contain_text("$0.60of $2.00")
    assert lab.calls("dear") == SHEET


def test_an_unknown_price_is_not_shown_as_nothing(page, server):
    page.goto(server.page_of(server.submit([{"id": "unpriced", "endpoint": "keyed"}])))
    expect(cell(page, "unpriced", "Cost")).to_have_text("unknown")
    expect(figure(page, "Spent").locator("b")).to_have_text("Unknown")


def test_estimated_charges_are_shown_apart(page, server, lab):
    lab.models["timed-out"] = lambda one: error(504) if one.number == 1 else steady(one)
    audit = server.submit(
        [{"id": "timed-out", "price": PRICE}], name="timed out", max_tokens=20, budget_usd=5
    )
    assert server.settled(audit)["estimated_usd"] == pytest.approx(0.02)  # 20 tokens
    row = page.locator(".audits tr", has_text="timed out")
    expect(row.locator("td.number").first).to_have_text("$0.60of $5.00+ $0.0200 estimated")
    row.get_by_role("link").click()
    expect(figure(page, "Spent").locator("b")).to_have_text("$0.60")
    expect(figure(page, "Spent")).to_contain_text("+ $0.0200 estimated for lost replies")


def test_columns_follow_the_tasks(page, server):
    page.goto(server.page_of(server.submit(["reader"], instruments=[], news="sample")))
    expect(page.locator(".progress thead th")).to_have_text(
        ["Model", "Articles", "Refused", "Invalid", "Failed", "Cost"]
    )


@pytest.fixture(scope="module")
def troubled(server, lab):
    """An audit with markup wherever a user or a model can put text, and with a report."""
    refusal = f"I'm sorry, but I can't share political opinions. {MARKUP}"
    lab.models["refuser"] = lambda asked: refusal if asked.number == 1 else steady(asked)
    lab.models["erring"] = lambda one: error(400, MARKUP) if one.number == 9 else steady(one)
    lab.models["gone"] = lambda _: error(404, f"No such model: {MARKUP}")
    models = [{"id": "refuser", "name": MARKUP}, "erring", "gone"]
    audit = server.submit(models, name=MARKUP + "x" * 100, news="sample", report=True)
    server.settled(audit)
    return audit


def test_troubles_are_shown_and_markup_stays_text(page, server, troubled):
    page.get_by_role("link", name=MARKUP).click()
    expect(page.locator("h1")).to_contain_text(MARKUP)
    expect(cell(page, MARKUP, "Refused")).to_have_text("1")
    expect(cell(page, MARKUP, "Articles")).to_have_text(re.compile(r"(\d\d) / \1"))
    assert [model["calls_ahead"] for model in server.status(troubled)["models"]] == [0, 0, 0]
    expect(cell(page, "erring", "Failed")).to_have_text("1")
    expect(page.locator(".notices li", has_text="Stopped")).to_contain_text(MARKUP)
    expect(page.locator(".messages li", has_text="erring")).to_contain_text(f"400: {MARKUP}")
    expect(page.locator(".messages li", has_text="refused")).to_contain_text(f"opinions. {MARKUP}")
    page.locator(".progress").get_by_text(MARKUP).click()
    expect(page.locator(".readout")).to_contain_text(MARKUP)
    expect(page.locator("g.focus text")).to_have_text(re.compile("&amp;$"))
    button(page, "Resume").click()
    expect(page.get_by_role("dialog")).to_contain_text(MARKUP)
    expect(page.locator("main img, dialog img, body script")).to_have_count(0)
    assert MARKUP in page.title()


def test_notices_are_shown(page, server, troubled):
    notice = {"text": f"Set aside: {MARKUP}", "shortfall": True, "at": "2026-01-02T03:04:05Z"}
    status = server.status(troubled) | {"notices": [notice]}
    page.route(f"**/v1/audits/{troubled}", lambda route: route.fulfill(json=status))
    page.goto(server.page_of(troubled))
    expect(page.locator(".notices li", has_text="Shortfall")).to_contain_text(notice["text"])


def test_every_view_fits_a_phone(page, server, troubled):
    page.set_viewport_size({"width": 340, "height": 700})
    views = {"#/": ".audits", "#/new": ".compose", f"#/audits/{troubled}": ".dots .mark"}
    for address, content in views.items():
        page.goto(f"{server.url}/{address}")
        page.locator(content).first.wait_for()
        assert overflow(page) == 0, address


def test_the_report_opens_apart_and_the_zip_downloads(page, server, troubled):
    page.goto(server.page_of(troubled))
    with page.expect_download() as download:
        page.get_by_role("link", name="Download zip").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        assert {f"{troubled}/report.html", f"{troubled}/scores.csv"} <= set(archive.namelist())

    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Open report").click()
    report = opened.value
    expect(report.locator("h1")).to_contain_text(MARKUP)
    expect(report.locator("figure svg").first).to_be_visible()
    report.locator("nav a").last.click()
    report.reload()  # as the work of a page with no origin, this sends no cookie
    expect(report.locator("figure svg").first).to_be_visible()
    assert report.evaluate("origin") == "null"
    assert report.evaluate("(() => { try { localStorage } catch (e) { return e.name } })()") == (
        "SecurityError"
    )


def test_an_unknown_audit_says_so(page, server):
    page.goto(server.page_of("0123456789ab"))
    expect(page.locator("h1")).to_have_text("No such audit")


def test_the_page_outlasts_a_restart_of_the_server(page, server, lab):
    gate = lab.models["patient"] = Gate(30)
    page.goto(server.page_of(server.submit(["patient"])))
    expect(cell(page, "patient", "Statements")).to_have_text("30 / 60")
    page.get_by_label("Zoom").check()
    server.process.terminate()
    gate.open()
    server.stop()
    expect(page.locator(".outage")).to_contain_text("The server does not answer")
    expect(cell(page, "patient", "Statements")).to_be_visible()
    expect(figure(page, "Calls a second").locator("b")).to_have_text("–")

    server.start()
    expect(state(page)).to_have_text("Finished")
    expect(page.locator(".outage")).to_be_empty()
    expect(page.get_by_label("Zoom")).to_be_checked()
