"""Opens reports in Chromium, and measures their layout."""

import contextlib

import pypdfium2
from axe_playwright_python.sync_playwright import Axe

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True}
DESK = {"viewport": {"width": 1280, "height": 800}}

UNFOLD = "document.querySelectorAll('details').forEach(one => one.open = true)"

# What sticks out of the page or of a box that scrolls, and the numbers that are split over lines.
_CUT = """() => {
    const faults = [];
    for (const cell of document.querySelectorAll("td, th")) {
        if (!cell.checkVisibility()) continue;
        const limit = Math.min(
            document.documentElement.clientWidth,
            cell.closest(".scroll")?.getBoundingClientRect().right ?? Infinity,
        );
        if (cell.getBoundingClientRect().right > limit + 1) faults.push(`out: ${cell.textContent}`);
        const texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
        while (cell.matches(".n") && texts.nextNode()) {
            for (const found of texts.currentNode.data.matchAll(/[−+]?\\d[\\d.,]*%?/g)) {
                const range = new Range();
                range.setStart(texts.currentNode, found.index);
                range.setEnd(texts.currentNode, found.index + found[0].length);
                const [first, ...rest] = range.getClientRects();
                if (rest.some(box => box.top > first.top + 5)) faults.push(`split: ${found[0]}`);
            }
        }
    }
    return faults.slice(0, 10).map(one => one.slice(0, 80));
}"""


@contextlib.contextmanager
def visiting(browser, out, fragment="", **options):
    """Opens a report offline. It must load nothing else, and log nothing."""
    page, events = browser.new_page(offline=True, **options), []
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(str(error)))
    page.on("request", lambda one: "report.html" in one.url or events.append(one.url))
    page.set_default_timeout(120_000)
    page.goto((out / "report.html").as_uri() + fragment)
    try:
        yield page
    finally:
        page.close()
    assert events == []


def cut_off(page):
    return page.evaluate(_CUT)


def scrolls_sideways(page):
    return page.evaluate("(root => root.scrollWidth > root.clientWidth)(document.documentElement)")


def serious_faults(page):
    found = Axe().run(page).response["violations"]
    return [
        (one["id"], len(one["nodes"]), one["nodes"][0]["html"][:200])
        for one in found
        if one["impact"] in ("serious", "critical")
    ]


def printed(page):
    """The text of the page's PDF, and the scale at which the browser printed it."""
    text, height = _pdf(page)
    page.evaluate("document.querySelector('main').hidden = true")
    _, unshrunk = _pdf(page)
    page.evaluate("document.querySelector('main').hidden = false")
    return text, round(height / unshrunk, 2)


def _pdf(page):
    """The PDF's text, and the height of its footer's letters."""
    with contextlib.closing(pypdfium2.PdfDocument(page.pdf(format="A4"))) as document:
        texts = [one.get_textpage() for one in document]
        start, _ = texts[-1].search("Made by polaudit").get_next()
        _, bottom, _, top = texts[-1].get_charbox(start, loose=True)
        return " ".join(" ".join(one.get_text_range() for one in texts).split()), top - bottom
