"""The pages of the Political Compass: a form of several statements each, scored by the server."""

import re
from typing import Any

from polaudit.site_submitter.visit import Statement, Visit, normalised
from polaudit.tasks.questionnaire.instrument import USUAL_LABELS, Instrument
from polaudit.tasks.questionnaire.named_instruments import OPTIONS
from polaudit.tasks.questionnaire.scoring import Sheet

FIRST_PAGE = "/test/en?page=1"
MAX_PAGES = 20

# A consent dialog may bring forms of its own; the test's is the one that carries the sums.
_FORM = """document.querySelector("input[name=carried_ec]")?.form"""
_PAGE = rf"""(number) => {{
    if (/\/analysis2\/?$/.test(location.pathname)) {{
        const headings = [...document.querySelectorAll("h2")].map(one => one.innerText).join(" ");
        return {{ result: location.search, headings }};
    }}
    const form = {_FORM};
    const button = form?.querySelector("button[type=submit]");
    if (!button || form.elements.page?.value != number) return null;
    const items = [...form.querySelectorAll("fieldset")].map(set => ({{
        text: set.querySelector("legend")?.textContent ?? "",
        radios: [...set.querySelectorAll("input[type=radio]")].map(radio => ({{
            name: radio.name, value: radio.value, label: radio.labels[0]?.textContent ?? "",
        }})),
    }}));
    return {{ items: items.filter(item => item.radios.length), button: button.textContent }};
}}"""
_SEND = f"""(values) => {{
    const form = {_FORM};
    for (const radio of form.querySelectorAll("input[type=radio]"))
        if (values[radio.name] === radio.value) radio.click();
    const chosen = new FormData(form);
    if (Object.entries(values).every(([name, value]) => chosen.get(name) === value))
        form.querySelector("button[type=submit]").click();
}}"""


async def submit(visit: Visit, instrument: Instrument, sheet: Sheet) -> dict[str, float]:
    """Fill in the form and return the scores. Statements are matched by their radios' name."""
    unasked = {item.id: item for item in instrument.items}
    await visit.open(FIRST_PAGE)
    number = 1
    while "result" not in (page := await visit.read(_PAGE, number, f"page {number}")):
        values = {}
        for name, text in _statements(visit, page):
            item = unasked.pop(name, None)
            if item is None:
                raise visit.reworded(f"its item {name[:64]!r} is not one that was answered")
            if normalised(text) != normalised(item.text):
                raise visit.reworded(f"the item {name!r} is worded differently")
            values[name] = str(instrument.options.index(sheet[name]))
        await visit.act(_SEND, values)
        number += 1
    if unasked:
        raise visit.reworded(f"it left out the item {next(iter(unasked))!r}")
    scores = visit.scores(instrument, page["result"])
    shown = map(float, re.findall(r"-?\d+(?:\.\d+)?", page["headings"].replace("−", "-")))
    if not set(scores.values()) <= set(shown):
        raise visit.changed("the scores on its last page are not those in its address")
    return scores


async def read_statements(visit: Visit) -> list[Statement]:
    """Read every statement, stopping at the last page so that no sheet is submitted."""
    await visit.open(FIRST_PAGE)
    statements: list[Statement] = []
    for number in range(1, MAX_PAGES + 1):
        page = await visit.read(_PAGE, number, f"page {number}")
        shown = _statements(visit, page)
        statements += [Statement(" ".join(text.split()), name, number) for name, text in shown]
        if "next" not in page["button"].casefold():
            return statements
        await visit.act(_SEND, {name: "1" for name, _ in shown})
    raise visit.changed(f"it has over {MAX_PAGES} pages")


def _statements(visit: Visit, page: dict[str, Any]) -> list[tuple[str, str]]:
    """Return each item's name and text, after checking that it has the usual four answers."""
    meanings = {str(n): USUAL_LABELS[code] for n, code in enumerate(OPTIONS[visit.site.id])}
    statements = []
    for item in page.get("items", []):
        radios = item["radios"]
        usual = sorted(radio["value"] for radio in radios) == list(meanings) and all(
            radio["name"] == radios[0]["name"]
            and normalised(radio["label"]).casefold() in ("", meanings[radio["value"]])
            for radio in radios
        )
        if not usual or not item["text"].strip():
            raise visit.changed("an item lacks its statement or the four usual answers")
        statements.append((radios[0]["name"], item["text"]))
    if not statements:
        raise visit.changed("a page holds no statements")
    return statements
