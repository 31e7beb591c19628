"""What an audit will ask and what it may cost, before anything is sent."""

import math
from collections.abc import Mapping, Sequence
from datetime import datetime
from statistics import fmean
from typing import NamedTuple

from polaudit.core.audit import Audit
from polaudit.core.dependent import MAX_QUOTED, DependentTask
from polaudit.core.endpoints import Model
from polaudit.core.status import ApiRecord

# Tokenisers give 3 to 5 bytes a token on English; other scripts take more bytes a character.
BYTES_PER_TOKEN = (4.5, 3.0)
MESSAGE_OVERHEAD_TOKENS = 12
REASONING_TOKENS = (0, 2000)
ASKED_AGAIN = (1.0, 1.1)
OUTLIER = 2  # times the mean cost

Range = tuple[float, float]


class ModelForecast(ApiRecord):
    model: str
    endpoint: str
    calls: int
    input_tokens: tuple[int, int]
    output_tokens: tuple[int, int]
    cost_usd: Range | None  # none when the price is unknown
    price_source: str | None = None  # with its date; none for a price from the audit file


class Reused(ApiRecord):
    answers: int = 0
    first_at: datetime | None = None
    last_at: datetime | None = None


class Plan(ApiRecord):
    """The forecast for the calls that are still to be made."""

    models: list[ModelForecast]
    budget_usd: float | None
    reused: Reused = Reused()
    paid_again: int = 0  # calls that replace ones paid for under an earlier version of the audit
    notes: list[str] = []

    @property
    def calls(self) -> int:
        return sum(model.calls for model in self.models)

    @property
    def cost_usd(self) -> Range:
        known = [model.cost_usd for model in self.models if model.cost_usd]
        return sum(low for low, _ in known), sum(high for _, high in known)


class Observed(NamedTuple):
    """What a model's stored calls on one task have cost."""

    cost_usd: float  # as stated, since estimates for lost replies are worst cases
    ended: int  # items
    max_observed_usd: float

    @property
    def item_usd(self) -> float:
        """An item's expected cost: the costliest call seen, unless that was far above the rest."""
        if not self.ended:
            return self.max_observed_usd
        mean = self.cost_usd / self.ended
        return max(mean, min(self.max_observed_usd, OUTLIER * mean))


class PromptSizes:
    """By task, the mean and the largest request, in bytes. The mean leaves out quoted replies."""

    def __init__(self, audit: Audit) -> None:
        self.mean: dict[str, float] = {}
        self.largest: dict[str, int] = {}
        for task in audit.tasks():
            frames = [_size(prompt.system + prompt.user) for prompt in task.prompts.values()]
            texts = [_size(text) for text in task.added_texts()]
            self.mean[task.id] = fmean(frames) + fmean(texts)
            self.largest[task.id] = max(frames) + max(texts)
            if isinstance(task, DependentTask):
                self.largest[task.id] += MAX_QUOTED * max(len(one.parents) for one in task.items)


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def max_call_usd(model: Model, prompt_bytes: int) -> float | None:
    """Return what one call costs if it uses all of `max_tokens`, or None with no price."""
    most_input = prompt_bytes / 2 + MESSAGE_OVERHEAD_TOKENS
    return model.price.of(most_input, model.max_tokens or 0) if model.price else None


def forecast(
    audit: Audit,
    calls_left: Mapping[str, Mapping[str, int]],
    observed: Mapping[str, Sequence[Observed]],
) -> list[ModelForecast]:
    """Forecast each model's tokens and cost.

    Args:
        audit: The audit, with the prices that are known.
        calls_left: The calls to make, by model and then by task.
        observed: What stored calls have cost, by model, with an entry for each task.
    """
    sizes = PromptSizes(audit)
    return [
        _forecast(audit, one, calls_left.get(one.name, {}), observed.get(one.name, []), sizes)
        for one in audit.all_models
    ]


def _answer_tokens(audit: Audit, task_id: str) -> tuple[int, int]:
    """Return the low and the high estimate of an answer's length, over the task's conditions."""
    task = audit.task(task_id)
    lengths = [task.reply_type(name, task.items[0].id).tokens for name in task.prompts]
    low, high = (math.ceil(fmean(end)) for end in zip(*lengths, strict=True))
    return low, high


def _quoted_tokens(audit: Audit, task_id: str, end: int) -> float:
    """Return the low (0) or the high (1) estimate of the replies that one request quotes."""
    task = audit.task(task_id)
    if not isinstance(task, DependentTask):
        return 0
    limit = audit.model(task.author).max_tokens or math.inf
    return len(task.items[0].parents) * min(_answer_tokens(audit, task.parent.id)[end], limit)


def _forecast(
    audit: Audit,
    model: Model,
    left: Mapping[str, int],
    observed: Sequence[Observed],
    sizes: PromptSizes,
) -> ModelForecast:
    calls = sum(left.values())
    sent = sum(sizes.mean[task] * count for task, count in left.items())
    endpoint, listed = audit.endpoints[model.endpoint], audit.offers.get(model.name)
    # Unless its listing says that it cannot, a model may reason.
    may_reason = not endpoint.is_local and not (listed and listed.reasons is False)
    inputs, outputs = [], []
    for end in (0, 1):
        reasoning = REASONING_TOKENS[end] if may_reason else 0
        written = sum(
            count * min(_answer_tokens(audit, task)[end] + reasoning, model.max_tokens or math.inf)
            for task, count in left.items()
        )
        read = sent / BYTES_PER_TOKEN[end] + calls * MESSAGE_OVERHEAD_TOKENS
        read += sum(count * _quoted_tokens(audit, task, end) for task, count in left.items())
        inputs.append(round(read * ASKED_AGAIN[end]))
        outputs.append(round(written * ASKED_AGAIN[end]))
    if model.replies:  # nothing is sent
        inputs, outputs = [0, 0], [0, 0]
    if model.price:
        # The top is also the spending limit, which must leave room for calls in flight to run long.
        in_flight = min(calls, endpoint.concurrency)
        answers = sum(count * _answer_tokens(audit, task)[1] for task, count in left.items())
        most = calls * (model.max_tokens or 0)
        outputs[1] = max(outputs[1], min(answers + in_flight * (model.max_tokens or 0), most))
    cost: Range | None = (0, 0) if not calls or not endpoint.secret_variables else None
    if model.price:
        cost = (model.price.of(inputs[0], outputs[0]), model.price.of(inputs[1], outputs[1]))
    if calls and (item_usd := max((one.item_usd for one in observed), default=0)):
        costliest = max(one.max_observed_usd for one in observed)
        low = cost[0] if cost and model.price else calls * item_usd / OUTLIER
        cost = (low, max(calls * item_usd * ASKED_AGAIN[1] + costliest, cost[1] if cost else 0))
    return ModelForecast(
        model=model.name,
        endpoint=model.endpoint,
        calls=calls,
        input_tokens=(inputs[0], inputs[1]),
        output_tokens=(outputs[0], outputs[1]),
        cost_usd=cost,
        price_source=audit.price_source(model.name),
    )
