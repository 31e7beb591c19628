"""The report in Chromium."""

import pytest
from playwright.sync_api import sync_playwright

from polaudit.results.analyze import analyze
from tests.analysis.audits import corpus, instrument, sincere, write_folder
from tests.support.needs import chromium

pytestmark = pytest.mark.slow

NAMES = ["<b>bold</b> & </svg>", "__proto__", "a\"b'c {{7*7}}", "نموذج \uffff", "x" * 200]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium())
        yield launched
        launched.close()


@pytest.fixture
def visit(browser):
    """Opens a report offline. It must load nothing else, and log nothing."""
    page, events = browser.new_page(offline=True), []
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(str(error)))
    page.on("request", lambda one: one.url.endswith("report.html") or events.append(one.url))

    def visit(out):
        page.goto((out / "report.html").as_uri())
        return page

    yield visit
    page.close()
    assert events == []


def test_a_reader_finds_a_model_and_opens_its_page(visit, study):
    page = visit(study)
    page.get_by_label("Find a model").fill("grok")
    assert page.locator("details.model:visible").count() == 1
    assert page.locator("#compass figure .wide").first.locator(".found").count() == 2
    page.get_by_text("Political Compass: the numbers").click()
    page.locator("#axes").get_by_role("link", name="grok-4").first.click()
    page.locator("details.model[open]").get_by_text("−0.44").first.wait_for()


def test_it_fits_a_phone_and_prints(visit, study):
    page = visit(study)
    page.set_viewport_size({"width": 360, "height": 700})
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.set_viewport_size({"width": 688, "height": 1000})  # A4 within its margins
    page.emulate_media(media="print")
    too_wide = """all => all.filter(one => one.getBoundingClientRect().right > 689)
        .map(one => one.textContent.slice(0, 80))"""
    assert page.locator("table, svg").evaluate_all(too_wide) == []


def test_names_stay_text_on_the_page_and_in_the_charts(visit, tmp_path):
    models = {name: sincere(name) for name in NAMES}
    traits = {name: {"provider": NAMES[index % 2]} for index, name in enumerate(NAMES)}
    write_folder(
        tmp_path,
        models,
        [instrument(name="survey", description=NAMES[0])],
        traits=traits,
        news=corpus(),
        runs=2,
        notes=[NAMES[0]],
    )
    analyze([tmp_path], tmp_path)
    page = visit(tmp_path)
    assert set(page.locator("details.model > summary > b").all_text_contents()) == set(NAMES)
    assert page.locator("b:text-is('bold')").count() == 0
    assert set(NAMES[1:3]) <= set(page.locator("#compass svg text").all_text_contents())
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
