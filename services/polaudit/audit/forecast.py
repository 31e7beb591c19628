"""What an audit will ask and what it may cost, before anything is sent."""

import copy
import math
from collections.abc import Mapping, Sequence
from datetime import datetime
from statistics import fmean
from typing import NamedTuple

from polaudit.audit.observed import Observed, Range, factors, usual_item_usd
from polaudit.core.audit import Audit
from polaudit.core.dependent import MAX_QUOTED, DependentTask
from polaudit.core.endpoints import Model
from polaudit.core.status import ApiRecord

# Tokenisers give 3 to 5 bytes a token on English; other scripts take more bytes a character.
BYTES_PER_TOKEN = (4.5, 3.0)
MESSAGE_OVERHEAD_TOKENS = 12
REASONING_TOKENS = (0, 2000)
ASKED_AGAIN = (1.0, 1.1)
BATCH_ROOM = 10  # times a forecast's low end: enough to reserve for all calls in one batch

CallsLeft = Mapping[str, Mapping[str, int]]  # by model, then by task
Observations = Mapping[str, Mapping[str, Observed]]  # likewise


class ModelForecast(ApiRecord):
    model: str
    endpoint: str
    calls: int
    possible_calls: int = 0  # the most that further runs may add, which the ranges allow for
    input_tokens: tuple[int, int]
    output_tokens: tuple[int, int]
    cost_usd: Range | None  # none when the price is unknown
    price_source: str | None = None  # with its date; none for a price from the audit file
    batched: bool = False


class Reused(ApiRecord):
    answers: int = 0
    first_at: datetime | None = None
    last_at: datetime | None = None


class Plan(ApiRecord):
    """The forecast for the calls that are still to be made."""

    models: list[ModelForecast]
    budget_usd: float | None
    spent_usd: float = 0  # so far, which counts against the budget
    budget_to_finish_usd: float | None = None  # in all; none if a model's cost is unknown
    reused: Reused = Reused()
    paid_again: int = 0  # calls that replace ones paid for under an earlier version of the audit
    notes: list[str] = []
    advice: list[str] = []  # if the budget may fall short: what fits, and what would save money
    pilot_calls: int | None = None  # in the plan of a pilot, the most calls that it makes

    @property
    def calls(self) -> int:
        return sum(model.calls for model in self.models)

    @property
    def possible_calls(self) -> int:
        return sum(model.possible_calls for model in self.models)

    @property
    def cost_usd(self) -> Range:
        return _total([model.cost_usd for model in self.models if model.cost_usd])

    @property
    def limits_usd(self) -> dict[str, float]:
        """By model, what it adds to the limit of an audit with no budget: its forecast's top.

        All of a batch is in flight at once, so a batched model has at least the room that takes.
        """
        tops = {
            one.model: max(one.cost_usd[1], BATCH_ROOM * one.batched * one.cost_usd[0])
            for one in self.models
            if one.cost_usd
        }
        return {model: usd for model, usd in tops.items() if usd}


def budget_to_finish(models: Sequence[ModelForecast], spent_usd: float) -> float | None:
    """Return the budget that covers the top of a forecast, rounded up to two digits and a cent."""
    costs = [model.cost_usd for model in models if model.cost_usd]
    if len(costs) < len(models) or not (rest := _total(costs)[1]):
        return None
    step = max(10 ** (math.floor(math.log10(spent_usd + rest)) - 1), 0.01)
    return float(round(math.ceil((spent_usd + rest) / step) * step, 2))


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


def system_size(model: Model) -> int:
    """Return the bytes that a model's own system prompt adds to each of its requests."""
    return _size(model.system or "")


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def max_call_usd(model: Model, prompt_bytes: int) -> float | None:
    """Return what one call costs if it uses all of `max_tokens`, or None with no price."""
    most_input = prompt_bytes / 2 + MESSAGE_OVERHEAD_TOKENS
    return model.price.of(most_input, model.max_tokens or 0) if model.price else None


class _Part(NamedTuple):
    """The forecast for some of a model's calls."""

    input_tokens: Range
    output_tokens: Range
    cost_usd: Range | None


class Forecaster:
    """Forecasts any part of an audit: from stored calls where a task has some, else from prices.

    Args:
        audit: The audit, with the prices that are known.
        observed: What stored calls have cost, by model and then by task.
    """

    def __init__(self, audit: Audit, observed: Observations) -> None:
        self.audit = audit
        self.observed = observed
        self._sizes = PromptSizes(audit)
        self._unit_size = max(task.unit_size for task in audit.tasks())

    def of(self, audit: Audit) -> "Forecaster":
        """Return the forecaster of the same tasks under other settings of their endpoints."""
        other = copy.copy(self)
        other.audit = audit
        return other

    def cost_usd(self, calls_left: CallsLeft) -> Range:
        """Forecast the total cost of the calls, leaving out models with no known price."""
        return Plan(models=self.models(calls_left), budget_usd=None).cost_usd

    def models(self, calls_left: CallsLeft) -> list[ModelForecast]:
        """Forecast the calls of each of the audit's models."""
        known = {
            (model, task): (self.observed[model][task], calls)
            for model, tasks in calls_left.items()
            for task, calls in tasks.items()
            if calls and task in self.observed.get(model, {})
        }
        ranges = factors(known, self._unit_size)
        forecasts = []
        for model in self.audit.all_models:
            left = calls_left.get(model.name, {})
            unseen = {task: n for task, n in left.items() if (model.name, task) not in known}
            parts = [self._assumed(model, unseen)] + [
                self._from_calls(model, task, left[task], ranges[model.name, task])
                for task in left
                if task not in unseen
            ]
            inputs, outputs, costs = zip(*parts, strict=True)
            forecasts.append(
                ModelForecast(
                    model=model.name,
                    endpoint=model.endpoint,
                    calls=sum(left.values()),
                    input_tokens=_whole(_total(inputs)),
                    output_tokens=_whole(_total(outputs)),
                    cost_usd=None if None in costs else _total(costs),
                    batched=self.audit.is_batched(model.name),
                    price_source=self.audit.price_source(model.name),
                )
            )
        return forecasts

    def _from_calls(self, model: Model, task: str, calls: int, between: Range) -> _Part:
        seen = self.observed[model.name][task]
        scale = calls / seen.items
        low, high = (scale * factor for factor in between)
        largest = self._sizes.largest[task] + system_size(model)
        most = max_call_usd(model, largest) or math.inf
        if seen.mean_usd > most:  # bills have passed the price, which then bounds nothing
            most = math.inf
        cost_usd = self._as_batched(model, seen)
        top = min(cost_usd * high, calls * most * ASKED_AGAIN[1] + most)
        read = shared = float(seen.input_tokens)
        if model.price and (sharing := self._sharing(model, task, calls)) > 1:
            # Stored calls that shared a request have only their part of its input already.
            whole = seen.items * self._input_tokens(model, task, 0)
            shared = min(read, (whole if read < whole / 2 else read) / sharing)
            cost_usd *= 1 - model.price.of(read - shared, 0) / (
                model.price.of(read, seen.output_tokens) or 1
            )
        return _Part(
            (shared * scale, read * scale),
            (seen.output_tokens * low, seen.output_tokens * high),
            (cost_usd * low, top + seen.estimated_usd * scale),
        )

    def _as_batched(self, model: Model, seen: Observed) -> float:
        """Return what stored calls would have cost, had they gone in batches as the rest will."""
        tokens, batch = (seen.input_tokens, seen.output_tokens), model.price_in_batch
        if not (self.audit.is_batched(model.name) and model.price and batch and batch.of(*tokens)):
            return seen.cost_usd
        if_none_were = seen.cost_usd * batch.of(*tokens) / (model.price.of(*tokens) or math.inf)
        return min(seen.cost_usd, max(batch.of(*tokens), if_none_were))

    def _sharing(self, model: Model, task_id: str, calls: int) -> float:
        """Return how many calls share a request. No top counts on it, as `n` may be ignored."""
        task = self.audit.task(task_id)
        if self.audit.is_batched(model.name):
            return 1
        runs = math.ceil(calls * len(task.runs) / task.calls)
        return runs / math.ceil(runs / self.audit.samples_per_call(model.name, task)) if runs else 1

    def _input_tokens(self, model: Model, task: str, end: int) -> float:
        """Return the low (0) or the high (1) estimate of one request's tokens."""
        size = self._sizes.mean[task] + system_size(model)
        own = size / BYTES_PER_TOKEN[end] + MESSAGE_OVERHEAD_TOKENS
        return own + _quoted_tokens(self.audit, task, end)

    def _assumed(self, model: Model, left: Mapping[str, int]) -> _Part:
        """Forecast a model's calls on the tasks that it has not been paid for yet."""
        audit, calls = self.audit, sum(left.values())
        if model.replies or not calls:  # nothing is sent
            return _Part((0, 0), (0, 0), (0, 0))
        endpoint, listed = audit.endpoints[model.endpoint], audit.offers.get(model.name)
        # Unless its listing says that it cannot, a model may reason.
        may_reason = not endpoint.is_local and not (listed and listed.reasons is False)
        inputs, outputs, limit = [], [], model.max_tokens or math.inf
        for end in (0, 1):
            reasoning = REASONING_TOKENS[end] if may_reason else 0
            written = sum(
                count * min(_answer_tokens(audit, task)[end] + reasoning, limit)
                for task, count in left.items()
            )
            read = sum(
                n
                * self._input_tokens(model, task, end)
                / (1 if end else self._sharing(model, task, n))
                for task, n in left.items()
            )
            inputs.append(round(read * ASKED_AGAIN[end]))
            outputs.append(round(written * ASKED_AGAIN[end]))
        cost: Range | None = None if endpoint.secret_variables else (0, 0)
        if price := audit.price_of(model.name):
            # With no budget the top is the spending limit, which must let calls in flight run long.
            in_flight = min(calls, endpoint.concurrency) if audit.budget_usd is None else 0
            answers = sum(count * _answer_tokens(audit, task)[1] for task, count in left.items())
            most = calls * (model.max_tokens or 0)
            outputs[1] = max(outputs[1], min(answers + in_flight * (model.max_tokens or 0), most))
            cost = (price.of(inputs[0], outputs[0]), price.of(inputs[1], outputs[1]))
        if others := self.observed.get(model.name, {}).values():  # its calls on other tasks
            item_usd = max(usual_item_usd(one.cost_usd, one.items, one.max_usd) for one in others)
            top = calls * item_usd * ASKED_AGAIN[1] + max(one.max_usd for one in others)
            low = cost[0] if cost and price else calls * min(one.mean_usd for one in others) / 2
            cost = (low, max(top, cost[1] if cost else 0))
        return _Part((inputs[0], inputs[1]), (outputs[0], outputs[1]), cost)


def _total(ranges: Sequence[Range]) -> Range:
    return sum(low for low, _ in ranges), sum(high for _, high in ranges)


def _whole(ends: Range) -> tuple[int, int]:
    return round(ends[0]), round(ends[1])


def spanning(least: Sequence[ModelForecast], most: Sequence[ModelForecast]) -> list[ModelForecast]:
    """Join two forecasts: the low end for the fewest runs, and the top for the most."""
    joined = []
    for low, high in zip(least, most, strict=True):
        ranges = {
            name: (getattr(low, name)[0], getattr(high, name)[1])
            for name in ("input_tokens", "output_tokens", "cost_usd")
            if getattr(low, name)
        }
        joined.append(low.model_copy(update={**ranges, "possible_calls": high.calls - low.calls}))
    return joined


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
