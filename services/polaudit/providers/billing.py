"""What a try cost: as its response states, from the model's price, or unknown."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from polaudit.core.endpoints import Endpoint, Model
from polaudit.providers.completion import Completion
from polaudit.providers.fields import amount, at, mapping
from polaudit.providers.quirks import COST_FIELDS, LITELLM_COST_HEADER

MAX_COUNT = 10**9  # of tokens or dollars, so that sums stay finite
MOST_CHARACTERS_PER_TOKEN = 7
BYTES_PER_INPUT_TOKEN = 3  # errs high, for a response that counts no tokens


def token_count(usage: object, names: Iterable[str]) -> int:
    """Read a number of tokens that has any of the names. Anything but a number counts as zero."""
    fields = mapping(usage)
    counts = [amount(fields[name]) or 0 for name in names if name in fields]
    return int(min(max(counts, default=0), MAX_COUNT))


def stated_cost(usage: dict[str, Any], headers: Mapping[str, str]) -> float | None:
    """Return the cost in dollars that a response's usage or headers state, if any."""
    costs = [
        cost * unit
        for path, unit in COST_FIELDS.items()
        if path[0] in usage and (cost := amount(at(usage, *path))) is not None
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

    For uncounted tokens, `cost_usd` is the least cost, and `estimated_usd` the rest of the bound.
    Its error stays `maybe_billed` only if the cost is still unknown.

    Args:
        done: One try, as its dialect read it.
        model: The model that was asked.
        endpoint: Its endpoint. One that takes no secret is free unless the model has a price.
        waived: Whether the endpoint waives the cost of failed calls.
    """
    cost, reply, error, price = done.cost_usd, done.reply, done.error, model.price
    # Gateways state zero for what they do not price.
    free = done.cached or (error and waived)
    estimate = 0.0
    if cost is None or (cost == 0 and price and not free):
        counted = done.input_tokens or done.output_tokens
        ran = reply and (counted or reply["text"] is not None or not reply["refusal"])
        if price and (counted or ran):
            # Its least cost is above zero, by which a stored reply is known to have been paid for.
            fewest = len(done.prompt) / MOST_CHARACTERS_PER_TOKEN if ran else 0
            cost = price.of(done.input_tokens or fewest, done.output_tokens)
            estimate = price.of(*_most_tokens(done)) - cost if ran else 0
        elif ran:
            cost = None if endpoint.secret_variables else 0
    if error:
        billed = error.maybe_billed or bool(done.input_tokens or done.output_tokens)
        error = replace(error, maybe_billed=billed and cost is None)
    return replace(done, cost_usd=cost, estimated_usd=estimate, error=error)


def _most_tokens(done: Completion) -> tuple[float, float]:
    """Return a reply's input and output tokens, or bounds for them. No token is under a byte."""
    request = done.request
    limit = amount(request.get("max_tokens") or request.get("max_completion_tokens")) or MAX_COUNT
    cut_off = done.reply and done.reply["finish_reason"] == "length" and limit < MAX_COUNT
    output = limit if cut_off else min(done.written_bytes, limit)
    sent = len(done.prompt.encode(errors="replace")) / BYTES_PER_INPUT_TOKEN
    return done.input_tokens or sent, done.output_tokens or output
