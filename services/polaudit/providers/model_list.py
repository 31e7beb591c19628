"""Fetches an endpoint's model list, and searches it."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from polaudit.core.endpoints import Endpoint, Price
from polaudit.core.errors import InputError, UnavailableError
from polaudit.providers import http
from polaudit.providers.dialects import DIALECTS
from polaudit.providers.dialects.base import ListedModel

LOOKUP_SECONDS = 20
SUGGESTIONS = 5


@dataclass(frozen=True)
class FoundModel:
    """A model that an endpoint offers. What its list does not state is None."""

    id: str
    name: str | None
    price: Price | None
    added: date | None  # to the list, which may be after its release
    retires: date | None


async def list_models(name: str, endpoint: Endpoint) -> list[ListedModel]:
    """Fetch the models of the endpoint called `name`, with its key if that is set.

    Raises:
        InputError: If it has no list, or the list needs a key.
        UnavailableError: If it does not answer.
    """
    dialect = DIALECTS[endpoint.dialect]
    try:
        key, no_key = http.read_key(name, endpoint), None
    except InputError as error:
        key, no_key = None, error
    failure = f"{name} gave no model list at {endpoint.base_url}{dialect.models_path}"
    async with http.open_client() as client:
        server = http.EndpointClient(client, endpoint, dialect.headers(key))
        try:
            response = await server.send(dialect.models_path, LOOKUP_SECONDS)
        except http.TRANSPORT_ERRORS as error:
            raise UnavailableError(f"{failure} ({type(error).__name__}).") from None
    if response.status in (401, 403) and no_key:
        raise no_key
    if not (listed := dialect.read_models(response.text)):
        raise InputError(f"{failure} (HTTP {response.status}).")
    return listed


def search(listed: Iterable[ListedModel], words: str) -> list[FoundModel]:
    """Find the models on offer whose id or name has every word, newest first.

    Case and punctuation do not matter, so "GPT 4o" finds `openai/gpt-4o`.
    """
    wanted = [_plain(word) for word in words.split()]
    found = [
        FoundModel(one.id, one.name, one.price, one.added, one.retires)
        for one in {one.id: one for one in listed}.values()
        if not one.is_retired
        and all(word in _plain(one.id) or word in _plain(one.name or "") for word in wanted)
    ]
    return sorted(found, key=lambda one: (-(one.added or date.min).toordinal(), one.id))


def suggest(listed: Iterable[ListedModel], wrong_id: str) -> list[str]:
    """Suggest ids for a wrong one: what a search for it finds, or else the nearest in spelling."""
    offered = [one for one in listed if not one.is_retired]
    for words in (wrong_id, re.sub(r"[/_:-]", " ", wrong_id.rpartition("/")[2])):
        if _plain(words) and (found := search(offered, words)):
            # Variants such as `:free` would crowd out other models.
            ordinary = [one for one in found if ":" not in one.id] or found
            return [one.id for one in ordinary[:SUGGESTIONS]]
    ids = sorted({one.id for one in offered})
    return difflib.get_close_matches(wrong_id.lower(), ids, cutoff=0.4)


def _plain(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())
