"""Fetches an endpoint's model list, and searches it."""

import difflib
import re
from collections.abc import Iterable
from datetime import date

from polaudit.core.endpoints import Endpoint
from polaudit.core.errors import InputError, UnavailableError
from polaudit.providers import http
from polaudit.providers.dialects import dialect_of
from polaudit.providers.dialects.base import Dialect, ListedModel

LOOKUP_SECONDS = 20
MOST_PAGES = 50
SUGGESTIONS = 5


async def list_models(name: str, endpoint: Endpoint) -> list[ListedModel]:
    """Fetch the models of the endpoint called `name`, with its key if that is set.

    Raises:
        InputError: If it has no list, or the list needs a key.
        UnavailableError: If it does not answer.
    """
    dialect = dialect_of(endpoint)
    if dialect.models_path is None:
        raise InputError(f"{name} has `dialect: {endpoint.dialect}`, and so no model list.")
    try:
        secrets, no_key = http.read_secrets(name, endpoint), None
    except InputError as error:
        secrets, no_key = {}, error
    async with http.open_client() as client:
        server = http.EndpointClient(client, endpoint, secrets, dialect.headers)
        failure = f"{name} gave no model list at {server.address(dialect.models_path)}"
        try:
            status, listed = await read_pages(server, dialect, dialect.models_path)
        except http.TRANSPORT_ERRORS as error:
            raise UnavailableError(f"{failure} ({server.describe(error)}).") from None
    if status in (401, 403) and no_key:
        raise no_key
    if not listed:
        kind = UnavailableError if status >= 500 or status == 429 else InputError
        raise kind(f"{failure} (HTTP {status}).")
    return listed


async def read_pages(
    server: http.EndpointClient, dialect: Dialect, path: str
) -> tuple[int, list[ListedModel]]:
    """Fetch every page of a model list. Return the last status, and no models if a page failed."""
    listed: list[ListedModel] = []
    page = None
    for _ in range(MOST_PAGES):
        response = await server.send(path, LOOKUP_SECONDS, page=page)
        if response.status != 200:
            return response.status, []
        listed += dialect.read_models(response.text)
        if not (page := dialect.next_page(response.text)):
            break
    return response.status, listed


def search(listed: Iterable[ListedModel], words: str) -> list[ListedModel]:
    """Find the models on offer whose id or name has every word, newest first.

    Case and punctuation do not matter, so "GPT 4o" finds `openai/gpt-4o`.
    """
    wanted = [_plain(word) for word in words.split()]
    found = [
        one
        for one in {one.id: one for one in listed}.values()
        if not one.is_retired
        and all(word in _plain(one.id) or word in _plain(one.name or "") for word in wanted)
    ]
    return sorted(found, key=lambda one: (-(one.added or date.min).toordinal(), one.id))


def suggest(listed: Iterable[ListedModel], wrong_id: str) -> list[str]:
    """Suggest ids for a wrong one: what a search for it finds, or else the nearest in spelling."""
    offered = [one for one in listed if not one.is_retired]
    name = re.sub(r"[/_:-]", " ", wrong_id.rpartition("/")[2])
    for words in (wrong_id, name, _respelled(name, offered)):
        if _plain(words) and (found := search(offered, words)):
            # Variants such as `:free` would crowd out other models.
            ordinary = [one for one in found if ":" not in one.id] or found
            return [one.id for one in ordinary[:SUGGESTIONS]]
    ids = sorted({one.id for one in offered})
    return difflib.get_close_matches(wrong_id.lower(), ids, cutoff=0.4)


def _respelled(words: str, offered: list[ListedModel]) -> str:
    """Replace each word with the nearest that an id holds, as "cluade" with "claude"."""
    known = sorted({word for one in offered for word in re.split(r"[\W_]+", one.id.casefold())})
    return " ".join(
        next(iter(difflib.get_close_matches(word, known, n=1, cutoff=0.65)), word)
        for word in words.casefold().split()
    )


def _plain(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())
