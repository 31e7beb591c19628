"""The charts in Chromium: at both widths, in the bundled fonts, and saved from the page alone."""

import shutil
import struct

import pytest
from playwright.sync_api import sync_playwright

from polaudit.report.charts.render import Words, draw
from polaudit.report.fonts import font_faces
from tests.analysis.test_charts import CHARTS, shown
from tests.support.needs import headless_shell

pytestmark = pytest.mark.slow

# Lists each text that leaves its chart or the screen, or is drawn too small.
UNREADABLE = """async (smallest) => {
  await document.fonts.ready;
  return [...document.querySelectorAll("figure svg")].filter(svg => svg.checkVisibility())
    .flatMap(svg => [...svg.querySelectorAll("text")].filter(text => {
      const a = svg.getBoundingClientRect(), b = text.getBoundingClientRect();
      const scale = a.width / svg.viewBox.baseVal.width;
      const size = scale * parseFloat(getComputedStyle(text).fontSize);
      return b.left < a.left || b.right > a.right || b.top < a.top - 1 || b.bottom > a.bottom + 1
        || a.right > innerWidth || size < smallest;
    })).map(text => text.textContent);
}"""


@pytest.fixture(scope="module")
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=headless_shell())
        yield browser.new_page(offline=True)
        browser.close()


def test_no_text_is_clipped_however_long_the_names(page):
    words = Words("通义千问 leaned Left, and a long title follows it. " * 3, "", ["Note. " * 60])
    charts = [draw(chart, words, width) for chart, _ in CHARTS.values() for width in (780, 360)]
    body = "".join(f"<figure>{one}</figure>" for one in charts)
    style = f"svg {{ text-rendering: geometricPrecision }} {font_faces(body)}"
    page.set_viewport_size({"width": 1280, "height": 800})
    page.set_content(f"<style>{style}</style>{body}")
    assert page.evaluate(UNREADABLE, 10) == []


@pytest.mark.parametrize(("width", "form"), [(390, "narrow"), (1280, "wide")])
def test_the_studys_charts_are_whole_and_legible(page, study, width, form):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto((study / "report.html").as_uri())
    assert page.locator(f"section#axes figure .{form} svg:visible").count() == 3
    assert page.locator("section#axes figure svg:visible").count() == 3
    assert page.evaluate(UNREADABLE, 9.5 if form == "narrow" else 7) == []
    loaded = "[...document.fonts].filter(one => one.status == 'loaded').map(one => one.family)"
    assert [name.strip('"') for name in page.evaluate(loaded)] == ["polaudit Sans"] * 2


def test_a_chart_is_saved_from_a_page_that_came_without_its_folder(page, study, tmp_path):
    shutil.copy(study / "report.html", tmp_path)
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((tmp_path / "report.html").as_uri())
    saved = {}
    for kind in ("svg", "png"):
        with page.expect_download() as download:
            page.locator(f"section#axes .save [value={kind}]").first.click()
        saved[kind] = study / "figures" / download.value.suggested_filename, download.value.path()
    ours, theirs = (path.read_text("utf-8") for path in saved["svg"])
    assert shown(theirs) == shown(ours)
    assert "cohere/command-r-08-2024" in shown(theirs)
    assert "data:font/woff" in theirs
    ours, theirs = (path.read_bytes() for path in saved["png"])
    assert struct.unpack_from(">II", theirs, 16) == struct.unpack_from(">II", ours, 16)
    assert len(theirs) > len(ours) / 3  # a blank image is far smaller
