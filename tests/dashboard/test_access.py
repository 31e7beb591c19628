"""Who gets in: the token, or a session made with it, and a change only from the page itself."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from playwright.sync_api import expect

from polaudit.api.dashboard.pages import STATIC
from tests.dashboard.screen import button, state
from tests.dashboard.server import Gate

pytestmark = pytest.mark.slow


class _Blank(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<a>a link</a>")


@pytest.fixture
def neighbour():
    """The port of another web server on this host."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Blank) as other:
        threading.Thread(target=other.serve_forever, args=[0.01]).start()
        yield other.server_port
        other.shutdown()


def test_nothing_is_served_without_the_token(server):
    files = [f"/dashboard/{file.name}" for file in STATIC.iterdir()]
    with httpx.Client(base_url=server.url, trust_env=False) as stranger:
        for path in ["/", "/dashboard/setup", "/v1/audits", "/openapi.json", *files]:
            assert stranger.get(path).status_code == 401, path
            response = server.api.get(path)
            assert response.status_code == 200, path
            policy = response.headers["content-security-policy"]
            assert policy.startswith("default-src 'none'")
            assert "unsafe" not in policy


def test_the_form_signs_in_and_out(visitor, server):
    page, asked = visitor, []
    page.on("request", lambda request: asked.append(request.url))
    assert page.goto(f"{server.url}/#/new").status == 401
    for wrong in ("wrong-token", "naïve—token"):
        page.reload()
        page.get_by_label("Token").fill(wrong)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_have_text("That is not this server's token.")
    page.get_by_label("Token").fill(f" {server.token} ")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("New audit")
    assert page.evaluate("document.cookie") == ""
    assert server.token not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    assert all(url.startswith(server.url) and server.token not in url for url in asked)

    button(page, "Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()
    assert not page.context.cookies()


def test_a_token_leaves_the_address_bar(visitor, server):
    for _ in ("signed out", "signed in"):
        visitor.goto(f"{server.url}/#token={server.token}")
        expect(visitor.locator("h1")).to_have_text("Audits")
        expect(visitor).to_have_url(f"{server.url}/")


def test_a_session_that_ends_leads_back_to_the_form(page):
    page.context.clear_cookies()
    expect(page.get_by_label("Token")).to_be_visible()


def test_a_link_from_another_site_needs_no_new_sign_in(page, server, neighbour):
    page.goto(f"http://localhost:{neighbour}")
    page.evaluate("(url) => { document.querySelector('a').href = url }", server.url)
    page.get_by_text("a link").click()
    expect(page.locator("h1")).to_have_text("Audits")


def test_a_page_on_another_port_changes_nothing(page, server, lab, neighbour):
    gate = lab.models["held"] = Gate(0)
    audit = server.submit(["held"])
    other = page.context.new_page()
    other.goto(f"http://127.0.0.1:{neighbour}")
    post = """(url) => {
        const form = document.body.appendChild(document.createElement("form"));
        Object.assign(form, {method: "post", action: url}).submit();
    }"""
    with other.expect_response("**/cancel") as answered:
        other.evaluate(post, f"{server.url}/v1/audits/{audit}/cancel")
    assert "polaudit-" in answered.value.request.all_headers()["cookie"]
    assert answered.value.status == 401
    page.goto(server.page_of(audit))
    expect(state(page)).to_have_text("Running")
    gate.open()
