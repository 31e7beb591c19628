"""What a try cost: as its response states, from the model's price, or unknown."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from polaudit.core.endpoints import Endpoint, Model
from polaudit.providers.caches import is_marked_cached
from polaudit.providers.completion import Completion
from polaudit.providers.fields import amount, at
from polaudit.providers.quirks import COST_FIELDS, LITELLM_COST_HEADER

MAX_COUNT = 10**9  # of tokens or dollars, so that sums stay finite
CHARACTERS_PER_TOKEN = 3  # errs high, for a response that counts no tokens


def token_count(value: object) -> int:
    """Read a stated number of tokens. Anything but a number counts as zero."""
    return int(min(amount(value) or 0, MAX_COUNT))


def stated_cost(usage: dict[str, Any], headers: Mapping[str, str]) -> float | None:
    """Return the cost in dollars that a response's usage or headers state, if any."""
    if is_marked_cached(headers):  # the usage is that of the call which filled the cache
        return 0
    costs = [
        cost * unit
        for path, unit in COST_FIELDS.items()
        if (cost := amount(at(usage, *path))) is not None
    ]
    if usage.get("is_byok") is True:  # then `cost` is only the router's fee
        upstream = amount(at(usage, "cost_details", "upstream_inference_cost"))
        costs = [max(costs, default=0) + (upstream or 0)]
    # LiteLLM states zero for a model whose price it does not know.
    if proxied := amount(headers.get(LITELLM_COST_HEADER)):
        costs.append(proxied)
    return min(max(costs), MAX_COUNT) if costs else None


def with_cost(done: Completion, model: Model, endpoint: Endpoint, waived: bool) -> Completion:
    """Return the completion with a cost from the model's price, if the response stated none.

    Its error stays `maybe_billed` only if the cost is still unknown.

    Args:
        done: One try, as its dialect read it.
        model: The model that was asked.
        endpoint: Its endpoint. One that takes no key is free unless the model has a price.
        waived: Whether the endpoint waives the cost of failed calls.
    """
    cost, error = done.cost_usd, done.error
    # Gateways state zero for what they do not price.
    free = is_marked_cached(done.headers) or (error and waived)
    if cost is None or (cost == 0 and model.price and not free):
        cost = _unstated_cost(done, model, endpoint)
    if error:
        ran = error.maybe_billed or bool(done.input_tokens or done.output_tokens)
        error = replace(error, maybe_billed=ran and cost is None)
    return replace(done, cost_usd=cost, error=error)


def _unstated_cost(completion: Completion, model: Model, endpoint: Endpoint) -> float | None:
    reply, price, request = completion.reply, model.price, completion.request
    counted = completion.input_tokens or completion.output_tokens
    if price and counted:
        return price.of(completion.input_tokens, completion.output_tokens)
    if reply is None or (reply["text"] is None and reply["refusal"] and not counted):
        return completion.cost_usd
    if not price:
        return None if endpoint.api_key_env else 0
    output = len(completion.raw or "") / CHARACTERS_PER_TOKEN
    if reply["finish_reason"] == "length":
        output = amount(request.get("max_tokens") or request.get("max_completion_tokens")) or output
    return price.of(len(completion.prompt) / CHARACTERS_PER_TOKEN, output)
