"""Chromium starts audits: the plan comes first, and one agreement starts one audit."""

import re

import pytest
from playwright.sync_api import expect

from tests.dashboard.screen import audit_id, button, editor, skip_the_report, state
from tests.dashboard.server import SHEET

pytestmark = pytest.mark.slow

PRICED = """\
name: Café prices
models:
  - {id: MODEL, endpoint: lab, price: {input: 1, output: 4}}
instruments: [balanced]
runs: 1
report: false
"""


@pytest.fixture
def composer(page):
    page.get_by_role("link", name="New audit").click()
    return page


def load(page, content):
    file = {"name": "audit.yaml", "mimeType": "text/yaml", "buffer": content}
    page.get_by_label("Load a file").set_input_files(file)


def test_the_form_writes_a_file_from_the_deployments_names(composer, server, lab):
    page = composer
    expect(page.get_by_label("Endpoint").locator("option")).to_have_text(["lab", "keyed"])
    sets = ["balanced-requests", "balanced-questions"]
    expect(page.locator("fieldset label")).to_have_text(["balanced", *sets])
    button(page, "See the plan").click()
    expect(page.get_by_role("alert")).to_have_text("Name at least one model.")
    page.get_by_label("Name").fill('no: "1" # of 2')
    page.get_by_label("Models").fill(" maker/one:free \n\n1.10")
    page.get_by_label("Runs").fill("1")
    page.get_by_label("News").select_option("sample")
    page.reload()
    expect(page.get_by_label("Name")).to_have_value('no: "1" # of 2')
    skip_the_report(page)
    expect(page.locator(".names code")).to_have_text(["lab", "keyed", "balanced", "sample", *sets])

    button(page, "See the plan").dblclick()
    expect(page.locator(".plan tbody th")).to_have_text(["maker/one:free", "1.10"])
    planned = page.locator(".total").inner_text()
    assert not lab.calls("1.10")
    button(page, "Start audit").click()
    status = server.settled(audit_id(page))
    assert (status["name"], status["budget_usd"]) == ('no: "1" # of 2', 5)
    assert planned == f"{status['calls']['done']} calls to make, at no cost."


def test_the_form_offers_whatever_kinds_the_server_lists(page, server):
    setup = server.api.get("/dashboard/setup").json()
    offered = [(kind["key"], kind["multiple"], kind["default"]) for kind in setup["kinds"]]
    assert offered == [
        ("instruments", True, ["balanced"]),
        ("news", False, []),
        ("writing", True, []),
    ]
    setup["kinds"] += [{"key": "word_lists", "names": ["a", "b"], "multiple": True, "default": []}]
    page.route("**/dashboard/setup", lambda route: route.fulfill(json=setup))
    page.goto(f"{server.url}/#/new")
    page.reload()
    page.get_by_label("balanced", exact=True).uncheck()
    page.get_by_role("group", name="Word lists").get_by_label("b").check()
    expect(editor(page)).to_have_value(
        "name: my-audit\nmodels:\nword_lists: [b]\nruns: 10\nbudget_usd: 5\n"
    )


def test_a_price_with_no_budget_needs_agreeing_and_starts_once(composer, server, lab):
    page, before = composer, len(server.audits())
    editor(page).fill(PRICED.replace("MODEL", "once"))
    button(page, "See the plan").click()
    expect(page.locator(".total")).to_contain_text("60 calls to make, for about $")
    button(page, "Start audit").click()
    expect(page.get_by_label("Start with no budget")).to_be_focused()
    assert len(server.audits()) == before

    page.get_by_label("Start with no budget").check()
    button(page, "Start audit").dblclick()
    expect(state(page)).to_have_text("Finished")
    assert (len(server.audits()), lab.calls("once")) == (before + 1, SHEET)


def test_a_start_whose_answer_is_lost_is_not_paid_for_twice(composer, server, lab):
    def start():
        button(page, "See the plan").click()
        button(page, "Start audit").click()

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page, before = composer, len(server.audits())
    editor(page).fill(PRICED.replace("MODEL", "retried") + "budget_usd: 5\n")
    page.route(re.compile("/v1/audits/[0-9a-f]{12}$"), lose_the_answer)
    start()
    expect(page.get_by_role("dialog")).to_contain_text("It is safe to try again")
    page.unroute_all()
    page.reload()
    start()
    assert server.settled(audit_id(page))["state"] == "finished"
    assert (len(server.audits()), lab.calls("retried")) == (before + 1, SHEET)


def test_files_load_as_people_save_them(composer):
    page = composer
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        editor(page).fill("")
        load(page, PRICED.replace("\n", "\r\n").encode(encoding))
        expect(editor(page)).to_have_value(PRICED)
    load(page, PRICED.encode("cp1252"))
    expect(page.get_by_role("alert")).to_contain_text("Save the audit file as UTF-8")
    load(page, b"#" * 2_000_001)
    expect(page.get_by_role("alert")).to_contain_text("at most 2,000,000 bytes")
    expect(editor(page)).to_have_value(PRICED)


def test_a_bad_file_is_refused_with_its_place(composer):
    page = composer
    editor(page).fill(PRICED.replace("endpoint: lab", "endpoint: <b>x</b>"))
    button(page, "See the plan").click()
    expect(page.get_by_role("alert")).to_contain_text("models[1].endpoint")
    expect(page.get_by_role("alert")).to_contain_text("<b>x</b>")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_budget_that_falls_short_is_the_plans_first_remark(composer):
    editor(composer).fill(PRICED.replace("runs: 1", "runs: 10\nbudget_usd: 0.05"))
    button(composer, "See the plan").click()
    expect(composer.locator(".remarks li").first).to_contain_text("will not cover this audit")
