"""What a try cost: as its response states, from the model's price, or unknown."""

from dataclasses import replace
from typing import Any

from polaudit.core.endpoints import Endpoint, Model
from polaudit.providers.caches import is_marked_cached
from polaudit.providers.completion import Completion
from polaudit.providers.fields import amount, at, mapping, prompt_of
from polaudit.providers.quirks import COST_FIELDS, LITELLM_COST_HEADER

MAX_COUNT = 10**9  # of tokens or dollars, so that sums stay finite
CHARACTERS_PER_TOKEN = 3  # on the dear side, for a response that counts no tokens


def read_usage(into: Completion, body: dict[str, Any]) -> None:
    """Takes the tokens and the cost that the response states."""
    usage = mapping(body.get("usage"))
    into.input_tokens = _count(usage.get("prompt_tokens"))
    into.reasoning_tokens = _count(at(usage, "completion_tokens_details", "reasoning_tokens"))
    # Some vendors bill reasoning on top of `completion_tokens`, and count it only in the total.
    into.output_tokens = max(
        _count(usage.get("completion_tokens")),
        _count(usage.get("total_tokens")) - into.input_tokens,
        into.reasoning_tokens,
    )
    costs = [
        cost * unit
        for path, unit in COST_FIELDS.items()
        if (cost := amount(at(usage, *path))) is not None
    ]
    if usage.get("is_byok") is True:  # then `cost` is only the router's fee
        upstream = amount(at(usage, "cost_details", "upstream_inference_cost"))
        costs = [max(costs, default=0) + (upstream or 0)]
    # LiteLLM states zero for a model whose price it does not know.
    if proxied := amount(into.headers.get(LITELLM_COST_HEADER)):
        costs.append(proxied)
    into.cost_usd = min(max(costs), MAX_COUNT) if costs else None
    if is_marked_cached(into.headers):  # the usage is that of the call which filled the cache
        into.cost_usd = 0


def _count(value: object) -> int:
    return int(min(amount(value) or 0, MAX_COUNT))


def settle_cost(completion: Completion, model: Model, endpoint: Endpoint) -> None:
    """Prices a try that states no cost. CallError stays `maybe_billed` only if none is known."""
    trouble = completion.error
    # Gateways state zero for what they do not price. OpenRouter does waive a failed call.
    waived = is_marked_cached(completion.headers) or (trouble and endpoint.dialect == "openrouter")
    if completion.cost_usd is None or (completion.cost_usd == 0 and model.price and not waived):
        completion.cost_usd = _unstated_cost(completion, model, endpoint)
    if trouble:
        worked = trouble.maybe_billed or bool(completion.input_tokens or completion.output_tokens)
        completion.error = replace(trouble, maybe_billed=worked and completion.cost_usd is None)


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
    return price.of(len(prompt_of(request)) / CHARACTERS_PER_TOKEN, output)
