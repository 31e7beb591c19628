"""The local models of one process, and the provider that answers for each."""

import asyncio
import json
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import JsonValue

from polaudit.core.calls import Reply
from polaudit.core.digest import digest
from polaudit.core.endpoints import LOCAL, Model
from polaudit.core.replies.answer_sets import AnswerSet
from polaudit.core.task import Request
from polaudit.providers.completion import CallError, Completion, Provider
from polaudit.providers.local import pinning
from polaudit.providers.local.answers import Distribution, Sampling, Written, chances, draw
from polaudit.providers.local.base_models import plain_question
from polaudit.providers.local.scheduler import BatchScheduler, Weights


class LocalModels:
    """Call `pin` first; the other methods take the model that it returns.

    `pin`, `download_bytes` and `fetch` block. No process starts before `start` or a question.

    Args:
        earlier: The models whose answers the result folder already holds.
    """

    def __init__(self, earlier: Sequence[Model] = ()) -> None:
        # Only 0.1.0 left `completion` unset for a base model. Its answers keep their prompt.
        self._as_chat = {(one.name, one.revision) for one in earlier if one.completion is None}
        self._scheduler = BatchScheduler()
        self._pinned: dict[tuple[str, str | None], pinning.Pinned] = {}  # by id and revision

    def pin(self, model: Model, base: Path) -> Model:
        """Return the model with its revision: the hub's commit, or a hash of a folder's files.

        A folder is relative to `base`. Its `id` stays as written, so that results name no private
        path and a project can be moved without asking everything again.

        A model without a chat template gets `completion`, unless the audit says otherwise.
        """
        pinned = pinning.pin(model.id, model.revision, base)
        self._pinned[model.id, pinned.revision] = pinned
        model = model.model_copy(update={"revision": pinned.revision})
        is_chat = pinned.has_chat_template or (model.name, model.revision) in self._as_chat
        if model.completion is None and not is_chat:
            return model.model_copy(update={"completion": True})
        return model

    def download_bytes(self, model: Model) -> int:
        """Return how many bytes `fetch` would download."""
        snapshots = self._pinned[model.id, model.revision].snapshots
        return sum(size for snapshot in snapshots for size in snapshot.missing.values())

    def fetch(self, model: Model) -> None:
        """Download the model's missing files. Raises UnavailableError if that fails."""
        for snapshot in self._pinned[model.id, model.revision].snapshots:
            snapshot.fetch()

    def start(self) -> None:
        """Start the worker, which takes seconds to import torch, while other things get ready."""
        self._scheduler.start()

    def provider(self, model: Model) -> Provider:
        """Return the provider that answers for a model."""
        pinned = self._pinned[model.id, model.revision]
        weights = replace(pinned.weights, completion=bool(model.completion))
        return _LocalProvider(model, weights, self._scheduler)

    def close(self) -> None:
        """End the worker at once. Requests that still wait get an error."""
        self._scheduler.close()


class _LocalProvider(Provider):
    def __init__(self, model: Model, weights: Weights, scheduler: BatchScheduler) -> None:
        self._model = model
        self._weights = weights
        self._scheduler = scheduler
        self._temperature = 1 if model.temperature is None else model.temperature
        self._top_p = model.top_p or 1

    async def complete(self, request: Request, seed: int) -> Completion:
        model, answers = self._model, request.reply_type.answer_set
        plain = plain_question(request) if model.completion else None
        messages, wanted = plain or (request.messages, answers)
        body: dict[str, JsonValue] = {
            "model": model.id,
            "revision": model.revision,
            "messages": [dict(message) for message in messages],
            "temperature": self._temperature,
            "top_p": self._top_p,
            "seed": seed,
        }
        # One seed for a whole run would push all of its answers the same way.
        own_seed = digest(seed, model.revision, request.messages)
        sampling = Sampling(
            self._temperature, self._top_p, model.max_tokens or sys.maxsize, int(own_seed[:15], 16)
        )
        found = await asyncio.wrap_future(
            self._scheduler.submit(self._weights, messages, wanted or sampling)
        )
        if isinstance(found, CallError):
            return Completion(body, error=found, cost_usd=0)
        done = Completion(
            body,
            served_model=f"{model.id}@{model.revision}",
            host=LOCAL,
            adaptations=list(found.adaptations),
            input_tokens=found.input_tokens,
            cost_usd=0,
        )
        if isinstance(found, Written):
            finish = "length" if found.cut_off else "stop"
            reply = Reply(text=found.text, finish_reason=finish, refusal=None)
            return replace(done, reply=reply, output_tokens=found.output_tokens)
        assert answers
        return self._with_draw(done, found, answers, own_seed)

    def _with_draw(
        self, done: Completion, found: Distribution, answers: AnswerSet, seed: str
    ) -> Completion:
        index = draw(chances(found.log_probabilities, self._temperature, self._top_p), seed)
        valid = answers.values()
        shares = (float(f"{share:.4g}") for share in chances(found.log_probabilities))
        return replace(
            done,
            reply=Reply(text=answers.reply(valid[index]), finish_reason="stop", refusal=None),
            raw=json.dumps({"distribution": dict(zip(valid, shares, strict=True))}),
            output_tokens=found.output_tokens[index],
            valid_probability=found.valid_probability,
        )
