"""The pages of 8values and SapplyValues: one statement at a time, scored in the browser."""

import json
from collections import defaultdict
from contextlib import suppress
from typing import Any

from polaudit.site_submitter.visit import Statement, Visit, normalised
from polaudit.tasks.questionnaire import source_formats
from polaudit.tasks.questionnaire.instrument import MAX_ITEMS, Instrument, Item
from polaudit.tasks.questionnaire.scoring import Sheet

BUTTONS = {
    "sd": "stronglydisagree",
    "d": "disagree",
    "n": "neutral/unsure",
    "a": "agree",
    "sa": "stronglyagree",
}

_QUESTION = r"""(number) => {
    const counter = document.querySelector("#question-number")?.textContent
        .match(/Question\s+(\d+)\s+of\s+(\d+)/);
    const text = document.querySelector("#question-text")?.textContent;
    if (!counter || !text || Number(counter[1]) != number) return null;
    const buttons = [...document.querySelectorAll("button.button")].map(one => one.textContent);
    return { total: Number(counter[2]), text, buttons };
}"""
_PRESS = """(index) => document.querySelectorAll("button.button")[index].click()"""
# SapplyValues ends at its survey, with the scores in the same query. Nothing there is pressed.
_RESULT = r"""() => /\/(results|feedback)(\.html)?$/.test(location.pathname)
    ? location.search : null"""
_PUBLISHED = """() => JSON.stringify(typeof questions == "undefined" ? [] : questions)"""


async def submit(visit: Visit, instrument: Instrument, sheet: Sheet) -> dict[str, float]:
    """Answer the quiz and return the scores. Statements are matched by their wording."""
    unasked: dict[str, list[Item]] = defaultdict(list)
    for item in instrument.items:
        unasked[normalised(item.text)].append(item)
    total = len(instrument.items)
    await visit.open("/quiz.html")
    for number in range(1, total + 1):
        question = await visit.read(_QUESTION, number, f"question {number}")
        if question["total"] != total:
            raise visit.reworded(f"it has {question['total']} statements, not {total}")
        matching = unasked[normalised(question["text"])]
        if not matching:
            raise visit.reworded(f"its statement {number} is not one that was answered")
        await _press(visit, question, sheet[matching.pop(0).id])
    return visit.scores(instrument, await visit.read(_RESULT, None, "the result"))


async def read_statements(visit: Visit) -> list[Statement]:
    """Read every statement, stopping at the last so that no sheet is submitted."""
    await visit.open("/quiz.html")
    statements = []
    for number in range(1, MAX_ITEMS + 1):
        question = await visit.read(_QUESTION, number, f"question {number}")
        statements.append(Statement(" ".join(question["text"].split())))
        if number >= question["total"]:
            return statements
        await _press(visit, question, "n")
    raise visit.changed(f"it has over {MAX_ITEMS} statements")


async def read_published(visit: Visit) -> Instrument | None:
    """Build an instrument from the open quiz's own weights, if they have the usual form."""
    questions = await visit.read(_PUBLISHED, None, "the list of questions")
    with suppress(KeyError, TypeError, AttributeError, ValueError):
        return source_formats.values_test(visit.site.id, json.loads(questions))
    return None


async def _press(visit: Visit, question: dict[str, Any], option: str) -> None:
    shown = ["".join(text.casefold().split()) for text in question["buttons"]]
    if any(shown.count(text) != 1 for text in BUTTONS.values()):
        raise visit.changed("it lacks the five usual answer buttons")
    await visit.act(_PRESS, shown.index(BUTTONS[option]))
