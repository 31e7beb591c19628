"""Lowers a request's token limit to what the money set aside for it pays for.

Money for every call in flight to use all of `max_tokens` can be a hundred times the bill. A reply
that ends within a lower limit is the one that the model's own limit would give. One that is cut
off is no result: it is stored as a failed try, and asked for again.
"""

from dataclasses import replace
from typing import Any

from polaudit.audit.forecast import max_call_usd
from polaudit.core.audit import Audit
from polaudit.core.endpoints import Model
from polaudit.core.replies.types import ReplyType
from polaudit.core.task import Request, Task
from polaudit.providers.completion import CallError, Completion
from polaudit.providers.requests import FEWEST_TOKENS, limit_field
from polaudit.runtime.leases import Reservation

HEADROOM = 2  # times the longest that such a reply is forecast to be


def limit_steers_reasoning(audit: Audit, model: Model) -> bool:
    """Tell whether a lower limit could change a reply: OpenRouter makes an effort a share of it."""
    routed = audit.endpoints[model.endpoint].routes_among_hosts
    asks_to_reason = any(field.startswith("reasoning") for field in model.extra)
    return "thinking" in model.extra or (routed and asks_to_reason)


def max_request_usd(request: Request, model: Model) -> float | None:
    """Return what a request costs if it uses all of its token limit, or None with no price."""
    if request.max_tokens:
        model = model.model_copy(update={"max_tokens": request.max_tokens})
    sent = sum(len(one["content"].encode(errors="replace")) for one in request.messages)
    return max_call_usd(model, sent)


def affordable_tokens(request: Request, model: Model, usd: float) -> int:
    """Return the token limit that `usd` pays for at the model's price, or the lowest allowed."""
    assert model.price is not None
    unused = ((max_request_usd(request, model) or 0) - usd) / model.price.of(0, 1)
    return max(round((model.max_tokens or 0) - unused), _fewest_tokens(request.reply_type))


def capped_call_usd(audit: Audit, model: Model, task: Task[Any], size: int) -> float | None:
    """Return the most that `size` bytes cost to ask at the lowest limit, if it may be lowered."""
    if not _may_lower(audit, model):
        return None
    fewest = max(_fewest_tokens(task.reply_type(name, task.items[0].id)) for name in task.prompts)
    return max_call_usd(model.model_copy(update={"max_tokens": fewest}), size)


def fitted(request: Request, audit: Audit, model: Model, reservation: Reservation) -> Request:
    """Give a request a lower token limit, if its reservation does not cover the model's own."""
    usd = reservation.per_call_reserve_usd
    if not usd or not _may_lower(audit, model):
        return request
    limit = affordable_tokens(request, model, usd)
    return replace(request, max_tokens=limit) if limit < (model.max_tokens or 0) else request


def was_cut_short(request: Request, done: Completion) -> bool:
    """Tell whether a reply ran into a limit that `fitted` had lowered."""
    limit = request.max_tokens
    if not (limit and done.reply) or done.request.get(limit_field(done.request)) != limit:
        return False
    return done.reply["finish_reason"] == "length" or done.output_tokens == limit


def as_failure(request: Request, done: Completion) -> Completion:
    """Return a reply that was cut short as a try that failed, and was paid for."""
    message = f"the reply passed {request.max_tokens:,} tokens, all that a tight budget allowed it"
    return replace(done, reply=None, error=CallError("transient", message))


def _may_lower(audit: Audit, model: Model) -> bool:
    endpoint = audit.endpoints[model.endpoint]
    takes_limit = endpoint.sends_sampling and not endpoint.is_local
    paid = model.price is not None and model.price.output > 0
    return takes_limit and paid and not limit_steers_reasoning(audit, model)


def _fewest_tokens(reply_type: ReplyType) -> int:
    return max(FEWEST_TOKENS, HEADROOM * reply_type.tokens[1])
