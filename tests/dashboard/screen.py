"""Finds things on the dashboard by what a user reads."""

import re


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def state(page):
    return page.locator(".title .badge")


def figure(page, name):
    """The card of a headline figure. Its `b` is the value."""
    return page.locator(".figures .card").filter(has=page.get_by_text(name, exact=True))


def cell(page, model, column):
    row = page.locator(".progress tr").filter(has=page.get_by_text(model, exact=True))
    return row.locator(f'[data-label="{column}"]')


def dots(page):
    return page.locator(".dots .mark")


def place(page, model):
    """Where a model's dot is drawn: its share of the way across the compass, and of the way up."""
    frame = page.locator(".frame rect").bounding_box()
    dot = page.locator(f'[data-model="{model}"] circle').last.bounding_box()
    across = (dot["x"] + dot["width"] / 2 - frame["x"]) / frame["width"]
    down = (dot["y"] + dot["height"] / 2 - frame["y"]) / frame["height"]
    return across, 1 - down


def audit_id(page):
    page.wait_for_url(re.compile("#/audits/"))
    return page.url.rpartition("/")[2]


def editor(page):
    return page.get_by_role("textbox", name="Audit file")


def drawn(page):
    """Waits for the frame that shows the latest change, or the window's new size."""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def skip_the_report(page):
    drawn(page)
    editor(page).fill(editor(page).input_value() + "report: false\n")
    drawn(page)


def overflow(page):
    """How far the page can be scrolled sideways."""
    drawn(page)
    return page.evaluate("document.documentElement.scrollWidth - innerWidth")
