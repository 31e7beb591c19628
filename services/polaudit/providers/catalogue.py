"""Checks models against their endpoint's list, and finds their prices. Sends no prompt."""

import asyncio
import re
from collections.abc import Collection

import aiohttp

from polaudit.core.audit import Audit, ModelCapabilities
from polaudit.core.endpoints import Endpoint, Model, Price
from polaudit.core.errors import InputError, UnavailableError
from polaudit.core.text import listing, usd
from polaudit.providers import http
from polaudit.providers.batches.base import BATCHES_PATH
from polaudit.providers.batches.offers import with_batch_price
from polaudit.providers.dialects import dialect_of
from polaudit.providers.dialects.base import ListedModel
from polaudit.providers.model_list import LOOKUP_SECONDS, read_pages, suggest
from polaudit.providers.prices import quote, tabled_price
from polaudit.providers.requests import SAMPLING, ignores_sampling

# Suffixes that steer OpenRouter's routing, and so are in no list.
_ROUTING_SUFFIX = re.compile(r":(nitro|floor|online|exacto)$")


async def fetch_model_info(
    audit: Audit, names: Collection[str], source: str, *, with_keys: bool
) -> tuple[Audit, list[str]]:
    """Look up models in their endpoints' lists.

    Args:
        audit: The resolved audit.
        names: The models to look up.
        source: The audit file's name, for messages.
        with_keys: Whether to send the endpoints' keys, and so test them.

    Returns:
        The audit with these models' prices and capabilities, and notes for the user.

    Raises:
        InputError: If a key is missing or refused, or a complete list lacks a model.
        UnavailableError: If a list that is needed cannot be fetched.
    """
    remote = {name for name, endpoint in audit.endpoints.items() if not endpoint.is_local}
    models = [one for one in audit.all_models if one.name in names and one.endpoint in remote]
    used = {model.endpoint: audit.endpoints[model.endpoint] for model in models}
    notes: list[str] = []
    try:
        keys = {
            name: http.read_secrets(name, one) if with_keys else {} for name, one in used.items()
        }
        async with http.open_client() as client:
            lookups = (_look_up(client, name, one, keys[name], notes) for name, one in used.items())
            listings = dict(zip(used, await asyncio.gather(*lookups), strict=True))
    except InputError as error:
        raise InputError(f"{source}: {error}") from None

    priced, offers = {}, {}
    problems: list[str] = []
    for model in models:
        endpoint, catalogue = used[model.endpoint], listings[model.endpoint]
        listed = catalogue.get(model.id) or catalogue.get(_ROUTING_SUFFIX.sub("", model.id))
        if problem := _unavailable(model, listed, catalogue):
            # Other servers answer to aliases, and only a list with prices is known to be whole.
            dialect = dialect_of(endpoint)
            whole = dialect.lists_every_model or any(one.price for one in catalogue.values())
            place = f"{source}: {audit.place(model.name)}.id"
            (problems if whole else notes).append(f"{place}: {problem}")
        price_source, obstacle = audit.price_source(model.name), None
        if not model.price and (
            found := await asyncio.to_thread(quote, endpoint, model.id, listed)
        ):
            model, price_source = _at_price(model, found.price, endpoint, listed), found.source
        if endpoint.routes_among_hosts:
            model, obstacle = with_batch_price(model, listed, catalogue)
        if endpoint.batch and obstacle:
            notes.append(f"{model.name} is asked without batches: {obstacle}.")
        elif endpoint.batch and endpoint.samples_per_call > 1:
            notes.append(f"{model.name} is asked in batches, where samples_per_call has no effect.")
        offer = _capabilities(model, listed) if endpoint.sends_sampling else ModelCapabilities()
        offer = offer.model_copy(update={"price_source": price_source, "batches": not obstacle})
        priced[model.name], offers[model.name] = model, offer
        notes += _notes(model, listed, offer)
    if problems:
        raise InputError("\n".join(problems))
    return audit.with_models(lambda one: priced.get(one.name, one)).replace(offers=offers), notes


def _at_price(model: Model, price: Price, endpoint: Endpoint, listed: ListedModel | None) -> Model:
    """Give a model its quoted price. One from the tables may come with a batch price."""
    prices: dict[str, Price | None] = {"price": price}
    if not (model.batch_price or (listed and listed.price)):
        batch = tabled_price(endpoint, model.id, batch=True)
        if batch != price:  # which the tables give where they know no batch price
            prices["batch_price"] = batch
    return model.model_copy(update=prices)


async def _look_up(
    client: aiohttp.ClientSession,
    name: str,
    endpoint: Endpoint,
    keys: http.Secrets,
    notes: list[str],
) -> dict[str, ListedModel]:
    """Fetch an endpoint's models, by id and by slug. Add what the user should know to `notes`."""
    dialect = dialect_of(endpoint)
    if dialect.models_path is None:
        return {}
    server = http.EndpointClient(client, endpoint, keys, dialect.headers)
    about_key = failure = None
    try:
        status, listed = await read_pages(server, dialect, dialect.models_path)
        if keys and dialect.key_path:
            about_key = await server.send(dialect.key_path, LOOKUP_SECONDS)
        if endpoint.batch and not dialect.lists_every_model:
            await _require_batch_api(server, name)
        if status >= 500 or status == 429:
            failure = f"HTTP {status}"
    except http.TRANSPORT_ERRORS as error:
        failure = type(error).__name__
    if failure:
        message = f"{name} gave no model list at {endpoint.base_url} ({failure})."
        if keys and dialect.lists_every_model:
            raise UnavailableError(f"{message} Prices and ids need it. Try again.")
        notes.append(message)
        return {}
    # A key may be allowed to chat and yet not to list models, so the first call decides on that.
    if about_key and about_key.status == 401:
        raise InputError(
            f"endpoints.{name}: {endpoint.base_url} does not accept the key (HTTP 401). "
            f"Check {listing(endpoint.secret_variables)}."
        )
    if status == 401:
        notes.append(f"{name} gave no model list (HTTP 401). The first call will test the key.")
    if about_key and (credit := dialect.read_credit(about_key.text)) is not None:
        notes.append(f"The key for {name} may spend {usd(credit)} more.")
    # Variants such as `:free` share the ordinary model's slug, and have prices of their own.
    by_slug = {
        one.canonical_slug: one for one in listed if one.canonical_slug and ":" not in one.id
    }
    return by_slug | {one.id: one for one in listed}


async def _require_batch_api(server: http.EndpointClient, name: str) -> None:
    """Refuse one of the many servers that speak OpenAI's chat API and take no batches."""
    response = await server.send(BATCHES_PATH, LOOKUP_SECONDS, page={"limit": "1"})
    if response.status in (404, 405, 501):
        raise InputError(
            f"endpoints.{name}: {server.address(BATCHES_PATH)} has no batch API "
            f"(HTTP {response.status}). Remove `batch: true`."
        )


def _unavailable(
    model: Model, listed: ListedModel | None, catalogue: dict[str, ListedModel]
) -> str | None:
    if not catalogue or (listed and not listed.is_retired):
        return None
    nearest = suggest(catalogue.values(), model.id)
    what = f"was retired on {listed.expiration_date}" if listed else "is not in its list"
    remedy = f"The nearest ids are {', '.join(nearest)}." if nearest else "Check the id."
    return f"{model.id!r} on {model.endpoint} {what}. {remedy}"


def _capabilities(model: Model, listed: ListedModel | None) -> ModelCapabilities:
    supported = listed and listed.supported_parameters
    unsupported = [
        setting
        for setting in SAMPLING
        if ignores_sampling(model) or (supported and setting not in supported)
    ]
    if listed is None:
        return ModelCapabilities(unsupported=unsupported)
    # The prompt needs its half of the context too.
    limits = [
        (listed.top_provider or {}).get("max_completion_tokens"),
        (listed.context_length or 0) // 2,
    ]
    return ModelCapabilities(
        unsupported=unsupported,
        max_tokens=min(
            (limit for limit in limits if isinstance(limit, int) and limit), default=None
        ),
        reasons=any("reasoning" in setting for setting in supported) if supported else None,
    )


def _notes(model: Model, listed: ListedModel | None, capabilities: ModelCapabilities) -> list[str]:
    notes = []
    if capabilities.unsupported:
        verb = "ignores any" if ignores_sampling(model) else "does not support"
        settings = listing(capabilities.unsupported, "or")
        notes.append(f"{model.name} {verb} {settings}, which will not be sent.")
    if listed and listed.supported_parameters:
        known = {*listed.supported_parameters, "provider", "plugins"}
        if ignored := sorted(set(model.extra) - known):
            notes.append(f"{model.name} is not listed as supporting {', '.join(ignored)}.")
    if listed and listed.expiration_date and not listed.is_retired:
        notes.append(f"{model.name} will be retired on {listed.expiration_date}.")
    return notes
