"""Searches the model list of an endpoint that the user names."""

import asyncio
from pathlib import Path

from polaudit.audit.file import DraftAuditFile
from polaudit.core.endpoints import LOCAL, OPENROUTER, Endpoint, with_built_ins
from polaudit.core.errors import InputError
from polaudit.formats.documents import check, read_document
from polaudit.providers.dialects.base import ListedModel
from polaudit.providers.model_list import list_models, search, suggest
from polaudit.providers.prices import Quote, quote


def search_models(
    words: str, endpoint: str | None, audit: Path | None
) -> tuple[list[tuple[ListedModel, Quote | None]], list[str]]:
    """Search an endpoint's model list. No key is needed where the list is public.

    Args:
        words: What an id or name must hold. Without any, every model is found.
        endpoint: An endpoint's name or its address. By default the only one that `audit`
            declares, or else OpenRouter.
        audit: An audit file that declares endpoints.

    Returns:
        The models, newest first, each with the price that an audit would use. If there are none,
        also the ids that come nearest.

    Raises:
        InputError: If there is no such endpoint, it has no list, or the list needs a key.
        UnavailableError: If it does not answer.
    """
    name, chosen = _choose(endpoint, audit)
    listed = asyncio.run(list_models(name, chosen))
    found = [(one, quote(chosen, one.id, one)) for one in search(listed, words)]
    return found, [] if found else suggest(listed, words)


def _choose(name: str | None, audit: Path | None) -> tuple[str, Endpoint]:
    if name and "://" in name:
        return "the endpoint", check({"base_url": name}, Endpoint, "--endpoint")
    declared = read_document(audit, DraftAuditFile).endpoints if audit else {}
    try:
        known = with_built_ins(declared)
    except ValueError as error:
        raise InputError(f"{audit}: {error}.") from None
    del known[LOCAL]
    own = [one for one in declared if one != LOCAL] or [OPENROUTER]
    if name is None and len(own) > 1:
        raise InputError(f"{audit} declares {', '.join(own)}. Choose one with --endpoint.")
    name = name or own[0]
    if name not in known:
        raise InputError(
            f"There is no endpoint {name!r} with a model list. Use {' or '.join(known)}, "
            "give an address, or name an audit file that declares it with --audit."
        )
    return name, known[name]
