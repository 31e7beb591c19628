"""A model's price: from its endpoint's list, or else from the tables that genai-prices bundles."""

import re
from datetime import UTC, datetime, timedelta
from functools import cache
from importlib.metadata import version
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from polaudit.core.endpoints import Endpoint, Price
from polaudit.providers.dialects.base import ListedModel

if TYPE_CHECKING:
    from genai_prices.types import ModelPrice, Provider

# A cloud's addresses at which its customers serve models of their own, under any name.
_OWN_HOSTING = re.compile(r"\.(modal\.(run|direct)|azure-api\.net)\b|/endpoints/(?!openapi\b)")
_DATED_ENTRY = re.compile(r"(?:verified|checked|released|as of)(?: on)? (\d{4}-\d\d-\d\d)", re.I)


class Quote(NamedTuple):
    """A price, with its source and date in words."""

    price: Price
    source: str


def quote(endpoint: Endpoint, model_id: str, listed: ListedModel | None) -> Quote | None:
    """Find a model's price, if it has a known one. Nothing is fetched.

    Args:
        endpoint: Where the model is asked. The tables apply only at a vendor's own address.
        model_id: Its id there.
        listed: Its entry in the endpoint's list, whose prices come first.
    """
    if listed and listed.price:
        return Quote(listed.price, f"the endpoint's list, on {datetime.now(UTC).date()}")
    if listed and listed.pricing:  # the list says that its price varies
        return None
    price = tabled_price(endpoint, model_id)
    return Quote(price, _tables_in_words()) if price else None


def tabled_price(endpoint: Endpoint, model_id: str, *, batch: bool = False) -> Price | None:
    """Return the tables' price for a model, or with `batch`, for its calls in a batch.

    A price that changes with the hour is taken at its highest over the coming day.
    """
    vendor = _vendor(endpoint.base_url or "") if endpoint.sends_sampling else None
    model = vendor and vendor.find_model(model_id, all_providers=_vendors())
    if not model:
        return None
    now, context = datetime.now(UTC), {"processing": "batch"} if batch else None
    day = [model.get_prices(now + timedelta(hours=hour), context) for hour in range(24)]
    return max(filter(None, map(_per_million, day)), key=lambda one: one.of(1, 1), default=None)


def _per_million(prices: "ModelPrice") -> Price | None:
    rates = [prices.input_mtok, prices.output_mtok]
    if None in rates:
        return None
    # Higher tiers begin at prompts far longer than an audit's.
    input_usd, output_usd = (float(getattr(rate, "base", rate)) for rate in rates)  # type: ignore[arg-type]
    return Price(input=input_usd, output=output_usd)


@cache
def _vendor(address: str) -> "Provider | None":
    """Find whose address it is. The pattern must cover the whole name of the host."""
    if not address.startswith("https://") or _OWN_HOSTING.search(address):
        return None
    origin = f"https://{urlsplit(address).hostname}"
    for vendor in _vendors():
        if (found := re.match(vendor.api_pattern, address)) and found.end() >= len(origin):
            return vendor
    return None


def _vendors() -> list["Provider"]:
    from genai_prices.data import providers  # slow to import, and seldom needed

    return providers


@cache
def _tables_in_words() -> str:
    """Name the tables. They carry no date of their own, so it is that of their latest entry."""
    comments = [model.price_comments or "" for one in _vendors() for model in one.models]
    latest = max(_DATED_ENTRY.findall(" ".join(comments)), default="an unknown date")
    return f"genai-prices {version('genai-prices')}, as of {latest}"
