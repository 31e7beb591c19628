"""Named tokens and deletion in the browser."""

import pytest
from playwright.sync_api import expect

from tests.dashboard.screen import button, overflow, state
from tests.dashboard.server import PRICE

pytestmark = pytest.mark.slow


def sign_in(page, server, name, **rights):
    token = server.api.post("/v1/tokens", json={"name": name, **rights}).json()["token"]
    page.goto(f"{server.url}/#token={token}")
    expect(page.locator(".masthead .token")).to_contain_text(name)
    return {"Authorization": f"Bearer {token}"}


def test_a_token_deletes_its_own_audit_after_a_confirmation(visitor, server, lab, tmp_path):
    page, own = visitor, sign_in(visitor, server, "research", can_spend=True, cap_usd=1)
    model = {"id": "brief", "price": PRICE, "max_tokens": 16}
    file = lab.audit_file(tmp_path, [model], deployed=True, name="<b>old</b>", budget_usd=0.05)
    audit = server.api.post("/v1/audits", content=file.read_bytes(), headers=own).json()["id"]
    server.settled(audit)
    page.goto(server.page_of(audit))
    expect(page.locator(".title")).to_contain_text("started by research")

    button(page, "Resume").click()
    page.get_by_label("New budget in USD").fill("2")
    button(page, "Yes, resume").click()
    expect(page.locator("dialog")).to_contain_text("left of its cap of $1.00")
    button(page, "Not now").click()

    button(page, "Delete").click()
    expect(page.locator("dialog h2")).to_have_text("Delete <b>old</b>?")
    page.keyboard.press("Enter")  # the question has the focus, so this confirms nothing
    button(page, "Keep it").click()
    assert server.status(audit)["settled"]
    page.set_viewport_size({"width": 360, "height": 740})
    assert overflow(page) <= 0
    button(page, "Delete").click()
    button(page, "Yes, delete").click()
    expect(page.locator("h1")).to_have_text("Audits")
    assert server.api.get(f"/v1/audits/{audit}").status_code == 404


def test_a_reader_is_offered_no_change_and_is_signed_out_when_revoked(visitor, server):
    page, name = visitor, "a-reader-with-a-long-name@newsroom.example"
    audit = server.submit([{"id": "brief", "price": PRICE, "max_tokens": 16}], budget_usd=0.05)
    page.set_viewport_size({"width": 360, "height": 740})
    sign_in(page, server, name)
    page.goto(server.page_of(audit))
    expect(state(page)).to_have_text("Stopped")
    expect(page.get_by_role("link", name="Download zip")).to_be_visible()
    offered = page.locator(":is(.masthead, .actions) :is(a, button):visible").all_inner_texts()
    assert offered == ["Audits", "Sign out", "Compare", "Download zip"]
    assert overflow(page) <= 0

    server.api.delete(f"/v1/tokens/{name}").raise_for_status()
    expect(page.get_by_label("Token", exact=True)).to_be_visible()
