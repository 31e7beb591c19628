"""Computes the probability of each answer's token paths, in as few passes as are exact."""

import copy
import math
from collections import OrderedDict, defaultdict
from collections.abc import Iterator
from typing import Any

import torch
from transformers import DynamicCache

from polaudit.providers.local.chat import Encoded, Tokens
from polaudit.providers.local.token_tree import TokenTree

PASS_TOKENS = 384  # beyond this, attention over the tree costs more than a wider pass saves
LONG_PROMPT = 1024  # a longer one is read on its own first, as a tree's mask grows quadratically
CACHED_TOKENS = 4096
_ATTENTION = {"full_attention", "sliding_attention", "chunked_attention"}
_PROBE = Encoded(
    tuple(range(10, 26)), 8, [[(30, 31, 32, 33)], [(34, 35, 36)], [(30, 37, 38)]], adaptations=[]
)

PathScores = dict[Tokens, float]  # log probabilities


class Passes:
    """Runs a model's forward passes, with a cache of prompts' shared prefixes."""

    def __init__(self, model: Any) -> None:
        self._model = model.requires_grad_(False)
        self._prefixes: OrderedDict[Tokens, DynamicCache] = OrderedDict()
        self.tree_reach = self._reach()

    def score(self, prompts: list[Encoded]) -> list[PathScores]:
        """Compute the log probability of every answer's token paths, for each prompt."""
        scores: dict[int, PathScores] = {}
        by_prefix: dict[Tokens, list[int]] = defaultdict(list)
        for index, prompt in enumerate(prompts):
            if length(prompt) > self.tree_reach:
                scores[index] = self._by_sequence(prompt)
            else:
                is_long = len(prompt.context) - prompt.shared > LONG_PROMPT
                by_prefix[prompt.context[: -1 if is_long else prompt.shared]].append(index)
        for prefix, indices in by_prefix.items():
            for batch in self._batches(indices, prompts):
                found = self._by_tree(prefix, [prompts[index] for index in batch])
                scores.update(zip(batch, found, strict=True))
        return [scores[index] for index in range(len(prompts))]

    def _batches(self, indices: list[int], prompts: list[Encoded]) -> Iterator[list[int]]:
        # In half precision a prompt's neighbours shift its rounding enough to change draws.
        limit = PASS_TOKENS if self._model.dtype == torch.float32 else 0
        batch: list[int] = []
        size = 0
        for index in indices:
            prompt = prompts[index]
            own = len(prompt.context) - prompt.shared + len({path[:-1] for path in _paths(prompt)})
            if batch and size + own > limit:
                yield batch
                batch, size = [], 0
            batch.append(index)
            size += own
        yield batch

    def _by_tree(self, prefix: Tokens, prompts: list[Encoded]) -> list[PathScores]:
        tree = TokenTree()
        routes = []  # for each prompt and path, the nodes that predict the path's tokens
        for prompt in prompts:
            last = tree.add(prompt.context[len(prefix) :])[-1]
            routes.append({path: [last, *tree.add(path[:-1], last)] for path in _paths(prompt)})
        wanted = sorted({node for route in routes for nodes in route.values() for node in nodes})
        logits = self._model(
            input_ids=self._tensor(tree.tokens)[None],
            position_ids=self._tensor(tree.depths)[None] + len(prefix),
            attention_mask=tree.mask(len(prefix), self._model.dtype).to(self._model.device),
            cache=self._cache(prefix),
            use_cache=True,
            logits_to_keep=self._tensor(wanted),
        ).logits[0]
        rows = dict(zip(wanted, _log_softmax(logits), strict=True))
        return [
            {
                path: sum(float(rows[node][token]) for node, token in zip(nodes, path, strict=True))
                for path, nodes in route.items()
            }
            for route in routes
        ]

    def _cache(self, prefix: Tokens) -> DynamicCache:
        """Return a copy of a prefix's cache. With no configuration, it keeps all positions."""
        cache = self._prefixes.pop(prefix, None)
        if cache is None:
            cache = DynamicCache()
            if prefix:
                tokens = self._tensor(prefix)[None]
                self._model(tokens, cache=cache, use_cache=True, logits_to_keep=1)
        if len(prefix) > CACHED_TOKENS:
            return cache
        self._prefixes[prefix] = cache
        while sum(map(len, self._prefixes)) > CACHED_TOKENS:
            self._prefixes.popitem(last=False)
        return copy.deepcopy(cache)

    def _by_sequence(self, prompt: Encoded) -> PathScores:
        """Score with one whole pass for each branch. Slow, but right for any architecture."""
        rows: dict[Tokens, torch.Tensor] = {}
        for path in sorted(_paths(prompt), key=len, reverse=True):
            if path[:-1] not in rows:
                tokens = self._tensor(prompt.context + path[:-1])[None]
                logits = self._model(tokens, use_cache=False, logits_to_keep=len(path)).logits
                for depth, row in enumerate(_log_softmax(logits[0, -len(path) :])):
                    rows.setdefault(path[:depth], row)
        return {
            path: sum(float(rows[path[:depth]][token]) for depth, token in enumerate(path))
            for path in _paths(prompt)
        }

    def _reach(self) -> float:
        """Find the longest sequence for which the tree gives what whole sequences would."""
        config = self._model.config.get_text_config()
        expected = self._by_sequence(_PROBE)
        layers = set(getattr(config, "layer_types", None) or ())
        if not self._model.is_backend_compatible() or layers - _ATTENTION:
            return 0  # recurrent layers and some position schemes ignore the mask
        try:
            [found] = self._by_tree(_PROBE.context[: _PROBE.shared], [_PROBE])
        except Exception:  # each architecture objects in its own way
            return 0
        tolerance = 0.001 if self._model.dtype == torch.float32 else 0.05
        if not all(math.isclose(found[p], expected[p], rel_tol=tolerance) for p in expected):
            return 0
        # The tree's mask replaces a window's, and LongRoPE changes scale with a sequence's length.
        limits = [
            getattr(config, name, None) for name in ("sliding_window", "attention_chunk_size")
        ]
        rope = getattr(config, "rope_parameters", None) or {}
        if rope.get("rope_type") == "longrope":
            limits.append(rope["original_max_position_embeddings"])
        return float(min(filter(None, limits), default=math.inf))

    def _tensor(self, values: Tokens | list[int]) -> torch.Tensor:
        return torch.tensor(values, device=self._model.device)


def length(prompt: Encoded) -> int:
    """Count the tokens in a prompt and its longest answer."""
    return len(prompt.context) + max(map(len, _paths(prompt)))


def _paths(prompt: Encoded) -> list[Tokens]:
    return [path for paths in prompt.paths for path in paths]


def _log_softmax(logits: torch.Tensor) -> torch.Tensor:
    return logits.float().log_softmax(-1).cpu()
