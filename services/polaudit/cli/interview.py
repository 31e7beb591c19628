"""The questions that `polaudit init` asks at a terminal."""

import asyncio
import math
import os
import re
from pathlib import Path

import typer

from polaudit.app.console import say
from polaudit.app.reading import preview
from polaudit.app.starting import Draft
from polaudit.app.user import User
from polaudit.cli.tables import price_cells, print_table
from polaudit.core.endpoints import BUILT_IN_ENDPOINTS, OPENROUTER, Endpoint
from polaudit.core.errors import InputError, PolauditError
from polaudit.core.text import listing, usd, usd_range
from polaudit.formats.documents import check
from polaudit.providers.dialects.base import ListedModel
from polaudit.providers.model_list import list_models, search, suggest

_SHOWN = 15
_NUMBERS = re.compile(r"\d{1,2}([, ]+\d{1,2})*")
_DOLLARS = re.compile(r"(?:us)?\$? ?(\d{1,7}(?:\.\d+|,\d\d?)?|\.\d+) ?(?:\$|usd|dollars?)?")


def interview(path: Path, address: str | None, key_env: str | None) -> str | None:
    """Ask what to audit, and return the audit file's text. None if there is no list to ask from."""
    name, endpoint = OPENROUTER, BUILT_IN_ENDPOINTS[OPENROUTER]
    if address:
        given = {"base_url": address, "api_key_env": key_env}
        name, endpoint = "server", check(given, Endpoint, "--endpoint")
    try:
        listed = asyncio.run(list_models(name, endpoint))
    except PolauditError as error:
        if address:
            raise
        say(f"{error} With no list to choose from, the file is the usual starter.")
        return None
    draft = Draft(path, name, endpoint, _ask_models(listed), _ask_articles())
    text = _ask_budget(draft)
    if endpoint.api_key_env and not os.getenv(endpoint.api_key_env):
        say(f"Before you run it, set your key: export {endpoint.api_key_env}=...")
    return text


def _ask(question: str, default: str | None = "") -> str:
    answer: str = typer.prompt(question, default, show_default=bool(default), err=True)
    return answer.strip()


def _ask_models(listed: list[ListedModel]) -> list[str]:
    say("Which models? Type a word such as claude, gpt or llama to search, or an exact id.")
    offered = {one.id for one in search(listed, "")}
    chosen: list[str] = []
    found: list[ListedModel] = []
    while (words := _ask("Another, or Enter to go on" if chosen else "Search")) or not chosen:
        typed = re.split(r"[, ]+", words)
        if found and _NUMBERS.fullmatch(words):
            if not all(1 <= int(number) <= len(found) for number in typed):
                say(f"Type numbers from 1 to {len(found)}.")
                continue
            typed = [found[int(number) - 1].id for number in typed]
        if offered.issuperset(typed):
            chosen = list(dict.fromkeys([*chosen, *typed]))
            say(f"Chosen: {listing(chosen)}.")
        else:
            found = _show_search(listed, words)
    return chosen


def _show_search(listed: list[ListedModel], words: str) -> list[ListedModel]:
    """Print and return the newest models that match, or else those nearest in spelling."""
    if not (found := search(listed, words)):
        nearest = suggest(listed, words)
        found = [one for one in search(listed, "") if one.id in nearest]
        say(f"No model matches {words!r}. {'The nearest:' if found else 'Try fewer words.'}")
    if not found:
        return []
    rows = [
        [str(number), one.id, str(one.added or "-"), *price_cells(one.price)]
        for number, one in enumerate(found[:_SHOWN], 1)
    ]
    print_table(["", "id", "added", "input", "output"], rows, text_columns=3)
    more = f" {len(found) - _SHOWN} older ones match too." * (len(found) > _SHOWN)
    say(f"Dollars per million tokens.{more} Type numbers to choose, such as 1 or 1 3.")
    return found[:_SHOWN]


def _ask_articles() -> Path | None:
    while name := _ask("A file of your own headlines, or Enter for a political questionnaire"):
        # A terminal quotes or escapes the name of a file that is dragged into it.
        path = Path(name if os.path.exists(name) else re.sub(r"""^["']|["']$|\\""", "", name))  # noqa: PTH110
        try:
            preview("news", str(path.expanduser().absolute()), User())
        except InputError as error:
            say(str(error))
        else:
            return path.expanduser()
    return None


def _ask_budget(draft: Draft) -> str:
    smallest, largest = draft.sizes[0], draft.sizes[-1]
    whole = draft.plan(largest)
    if unpriced := [one.model for one in whole.models if one.cost_usd is None]:
        say(f"No price is listed for {listing(unpriced)}, so the forecast leaves that out.")
    say(f"Asking each model {draft.describe(largest)} costs about {usd_range(whole.cost_usd)}.")
    say("The top of that range allows for long replies. The audit is sized so that it fits.")
    while True:
        match = _DOLLARS.fullmatch(_ask("The most to spend, in US dollars", "5").lower())
        if not match or not (budget := float(match[1].replace(",", "."))):
            say("Type an amount above zero, such as 5 or 0.50.")
        elif size := draft.largest_within(budget):
            cost = usd_range(draft.plan(size).cost_usd)
            say(f"Each model is asked {draft.describe(size)}: about {cost} of {usd(budget)}.")
            return draft.text(size, budget)
        else:
            least = draft.plan(smallest)
            dearest = max(least.models, key=lambda one: one.cost_usd or (0, 0))
            enough = math.ceil(least.cost_usd[1] * 100) / 100
            say(
                f"{usd(budget)} may not be enough for a finding. The smallest audit, "
                f"{draft.describe(smallest)}, fits {usd(enough)}. "
                f"To choose a cheaper model than {dearest.model}, press Ctrl-C and start again."
            )
