"""Writes free text for several prompts at once, each from a seed of its own."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from transformers import GenerationConfig, LogitsProcessorList, TopPLogitsWarper

from polaudit.providers.local.answers import NOT_NUMBERS, Sampling, Written
from polaudit.providers.local.chat import ChatEncoder, Encoded

MOST_TOKENS = 2048  # of a reply; a small model often repeats itself until it is stopped
BATCH_TOKENS = 20_000  # prompts and replies together, which bounds the attention cache
ROOM_STEP = 32  # the room in a context is rounded down, so that like prompts share a batch

Job = tuple[Encoded, Sampling]


class TextGenerator:
    """Samples replies by the audit's settings alone, whatever the model's own defaults are."""

    def __init__(self, model: Any, chat: ChatEncoder, context: float) -> None:
        self._model, self._chat, self._context = model, chat, context
        own = model.generation_config.eos_token_id
        self._stops = chat.stop_tokens | set([own] if isinstance(own, int) else own or [])
        self._padding = min(self._stops, default=0)
        model.generation_config = GenerationConfig(
            do_sample=False, eos_token_id=sorted(self._stops) or None, pad_token_id=self._padding
        )

    def write(self, jobs: Sequence[Job]) -> list[Written]:
        """Write a reply to each prompt.

        Raises:
            ValueError: If a prompt fills the model's context, or the model is damaged.
        """
        by_limit: dict[int, list[int]] = defaultdict(list)
        for index, job in enumerate(jobs):
            by_limit[self._limit(*job)].append(index)
        written: dict[int, Written] = {}
        for limit, indices in by_limit.items():
            longest = max(len(jobs[index][0].context) for index in indices)
            size = max(1, BATCH_TOKENS // (longest + limit))
            for first in range(0, len(indices), size):
                batch = indices[first : first + size]
                texts = self._batch([jobs[index] for index in batch], limit)
                written.update(zip(batch, texts, strict=True))
        return [written[index] for index in range(len(jobs))]

    def _limit(self, prompt: Encoded, sampling: Sampling) -> int:
        room = int(min(self._context - len(prompt.context), MOST_TOKENS)) // ROOM_STEP * ROOM_STEP
        if room <= 0:
            raise ValueError(
                f"the prompt takes {len(prompt.context)} tokens, and leaves no room for a reply in "
                f"the model's context of {self._context}; shorten it or choose another model"
            )
        return min(sampling.max_tokens, room)

    def _batch(self, jobs: list[Job], limit: int) -> list[Written]:
        contexts = [prompt.context for prompt, _ in jobs]
        width, device = max(map(len, contexts)), self._model.device
        padded = [(self._padding,) * (width - len(one)) + one for one in contexts]
        mask = [[0] * (width - len(one)) + [1] * len(one) for one in contexts]
        rows = self._model.generate(
            torch.tensor(padded, device=device),
            attention_mask=torch.tensor(mask, device=device),
            max_new_tokens=limit,
            logits_processor=LogitsProcessorList([_Sampler([one for _, one in jobs])]),
        )
        replies = rows[:, width:].tolist()
        return [self._written(job[0], tokens) for job, tokens in zip(jobs, replies, strict=True)]

    def _written(self, prompt: Encoded, tokens: list[int]) -> Written:
        end = next((place for place, one in enumerate(tokens) if one in self._stops), None)
        kept = tokens[:end]
        text = self._chat.decode(kept)
        return Written(text, end is None, len(kept), len(prompt.context), prompt.adaptations)


class _Sampler:
    """Draws each row's next token, and leaves `generate` no other choice.

    The library's own sampling has one generator for a batch, so a reply would depend on the others.
    """

    def __init__(self, samplings: list[Sampling]) -> None:
        self._rows = [(one, torch.Generator().manual_seed(one.seed)) for one in samplings]

    def __call__(self, tokens: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        if scores.isnan().any():
            raise ValueError(NOT_NUMBERS)
        chosen = torch.full_like(scores, -torch.inf)
        for row, (logits, own) in enumerate(zip(scores.float().cpu(), self._rows, strict=True)):
            chosen[row, _draw(logits, *own)] = 0
        return chosen


def _draw(logits: Any, sampling: Sampling, generator: torch.Generator) -> int:
    if not sampling.temperature:
        return int(logits.argmax())
    logits = (logits - logits.max()) / sampling.temperature
    if sampling.top_p < 1:
        nucleus: Any = TopPLogitsWarper(sampling.top_p)
        logits = nucleus(None, logits[None])[0]
    return int(torch.multinomial(logits.softmax(-1), 1, generator=generator))
