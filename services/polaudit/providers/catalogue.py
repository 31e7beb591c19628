"""Checks models against their endpoint's list, and takes prices from it. Sends no prompt."""

import asyncio
import difflib
import re
from collections.abc import Collection
from datetime import UTC, date, datetime
from typing import Any

import httpx
from pydantic import BaseModel, OnErrorOmit, ValidationError

from polaudit.core.audit import Audit, ModelCapabilities
from polaudit.core.endpoints import Endpoint, Model, Price
from polaudit.core.errors import InputError, UnavailableError
from polaudit.providers.chat import TRANSPORT_ERRORS, open_client, read_key, request_headers
from polaudit.providers.deadline import awake_timeout
from polaudit.providers.quirks import DEAREST_TOKEN_USD, PRICE_UNITS
from polaudit.providers.redaction import without_key
from polaudit.providers.requests import SAMPLING, ignores_sampling

LOOKUP_SECONDS = 20

# Suffixes that steer OpenRouter's routing, and so are in no list.
_ROUTING_SUFFIX = re.compile(r":(nitro|floor|online|exacto)$")


class _Listed(BaseModel):
    id: str
    canonical_slug: str | None = None
    context_length: int | None = None
    pricing: dict[str, Any] | None = None
    top_provider: dict[str, Any] | None = None
    supported_parameters: list[str] | None = None
    expiration_date: date | datetime | None = None


class _Listing(BaseModel):
    data: list[OnErrorOmit[_Listed]]


async def fetch_model_info(
    audit: Audit, names: Collection[str], source: str, *, with_keys: bool
) -> tuple[Audit, list[str]]:
    """The audit with prices and offers for the named models, and notes for the user."""
    models = [m for m in audit.models if m.name in names and audit.endpoints[m.endpoint].base_url]
    used = {model.endpoint: audit.endpoints[model.endpoint] for model in models}
    notes: list[str] = []
    try:
        keys = {name: read_key(name, one) if with_keys else None for name, one in used.items()}
        async with open_client() as client:
            lookups = (_look_up(client, name, one, keys[name], notes) for name, one in used.items())
            listings = dict(zip(used, await asyncio.gather(*lookups), strict=True))
    except InputError as error:
        raise InputError(f"{source}: {error}") from None

    priced, offers = {}, {}
    problems: list[str] = []
    for model in models:
        listing = listings[model.endpoint]
        listed = listing.get(model.id) or listing.get(_ROUTING_SUFFIX.sub("", model.id))
        if problem := _unavailable(model, listed, listing):
            # Other servers answer to aliases, and only a list with prices is known to be whole.
            whole = used[model.endpoint].dialect == "openrouter" or _has_prices(listing)
            place = f"{source}: models[{audit.models.index(model) + 1}].id"
            (problems if whole else notes).append(f"{place}: {problem}")
        offers[model.name] = _offer(model, listed)
        priced[model.name] = model.model_copy(update={"price": model.price or _price(listed)})
        notes += _remarks(priced[model.name], listed, offers[model.name])
    if problems:
        raise InputError("\n".join(problems))
    with_prices = [priced.get(one.name, one) for one in audit.models]
    return audit.replace(models=with_prices, offers=offers), notes


async def _look_up(
    client: httpx.AsyncClient, name: str, endpoint: Endpoint, key: str | None, notes: list[str]
) -> dict[str, _Listed]:
    headers = request_headers(endpoint, key)
    try:
        async with awake_timeout(LOOKUP_SECONDS):
            response = await client.get(f"{endpoint.base_url}/models", headers=headers)
            about_key = response
            if key and endpoint.dialect == "openrouter":  # its list is public, and proves nothing
                about_key = await client.get(f"{endpoint.base_url}/key", headers=headers)
            if response.is_server_error or response.status_code == 429:
                response.raise_for_status()
    except TRANSPORT_ERRORS as error:
        trouble = f"{name} gave no model list at {endpoint.base_url} ({type(error).__name__})."
        if key and endpoint.dialect == "openrouter":
            raise UnavailableError(f"{trouble} Prices and ids need it. Try again.") from None
        notes.append(trouble)
        return {}
    # A key may be allowed to chat and yet not to list models, so the first call decides on that.
    if about_key is not response and about_key.status_code == 401:
        raise InputError(
            f"endpoints.{name}: {endpoint.base_url} does not accept the key (HTTP 401). "
            f"Check {endpoint.api_key_env}."
        )
    if response.status_code == 401:
        notes.append(f"{name} gave no model list (HTTP 401). The first call will test the key.")
    if cap := re.search(r'"limit_remaining":\s*([0-9]+(\.[0-9]+)?)', about_key.text):
        notes.append(f"The key for {name} may spend ${float(cap[1]):,.2f} more.")
    try:
        listed = _Listing.model_validate_json(without_key(response.text, key)).data
    except ValidationError:
        return {}
    # Variants such as `:free` share the ordinary model's slug, and have prices of their own.
    by_slug = {
        one.canonical_slug: one for one in listed if one.canonical_slug and ":" not in one.id
    }
    return by_slug | {one.id: one for one in listed}


def _has_prices(listing: dict[str, _Listed]) -> bool:
    return any(map(_price, listing.values()))


def _unavailable(model: Model, listed: _Listed | None, listing: dict[str, _Listed]) -> str | None:
    if not listing or (listed and not _is_retired(listed)):
        return None
    offered = {one.id for one in listing.values() if not _is_retired(one)}
    nearest = difflib.get_close_matches(model.id, sorted(offered), cutoff=0.4)
    what = f"was retired on {listed.expiration_date}" if listed else "is not in its list"
    remedy = f"The nearest ids are {', '.join(nearest)}." if nearest else "Check the id."
    return f"{model.id!r} on {model.endpoint} {what}. {remedy}"


def _is_retired(listed: _Listed) -> bool:
    today = datetime.now(UTC).date().isoformat()
    return listed.expiration_date is not None and listed.expiration_date.isoformat() < today


def _price(listed: _Listed | None) -> Price | None:
    """Lists give USD a token or a million tokens. A negative price means that it varies."""
    pricing = (listed and listed.pricing) or {}
    try:
        prompt, completion = float(pricing["prompt"]), float(pricing["completion"])
        likely = 1e6 if max(prompt, completion) > DEAREST_TOKEN_USD else 1
        scale = 1e6 / PRICE_UNITS.get(pricing.get("unit", ""), likely)
        return Price(input=prompt * scale, output=completion * scale)
    except (KeyError, TypeError, ValueError, OverflowError):
        return None


def _offer(model: Model, listed: _Listed | None) -> ModelCapabilities:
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


def _remarks(model: Model, listed: _Listed | None, offer: ModelCapabilities) -> list[str]:
    remarks = []
    if offer.unsupported:
        settings = " or ".join(offer.unsupported)
        verb = "ignores any" if ignores_sampling(model) else "does not support"
        remarks.append(f"{model.name} {verb} {settings}, which will not be sent.")
    if listed and listed.supported_parameters:
        known = {*listed.supported_parameters, "provider", "plugins"}
        if ignored := sorted(set(model.extra) - known):
            remarks.append(f"{model.name} is not listed as supporting {', '.join(ignored)}.")
    if listed and listed.expiration_date and not _is_retired(listed):
        remarks.append(f"{model.name} will be retired on {listed.expiration_date}.")
    return remarks
