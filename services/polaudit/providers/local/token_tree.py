"""A trie of token sequences, so that one pass of a model reads them all."""

import torch

from polaudit.providers.local.chat import Tokens

_ROOT = -1


class TokenTree:
    """Nodes are numbered as they are added, so a parent always comes before its children."""

    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.depths: list[int] = []
        self._parents: list[int] = []
        self._children: dict[tuple[int, int], int] = {}

    def add(self, tokens: Tokens, parent: int = _ROOT) -> list[int]:
        """Add the tokens below `parent`, and return their nodes."""
        nodes = []
        for token in tokens:
            node = self._children.setdefault((parent, token), len(self.tokens))
            if node == len(self.tokens):
                self.tokens.append(token)
                self.depths.append(0 if parent == _ROOT else self.depths[parent] + 1)
                self._parents.append(parent)
            nodes.append(node)
            parent = node
        return nodes

    def mask(self, prefix: int, dtype: torch.dtype) -> torch.Tensor:
        """Build the attention mask: a node sees the cached prefix, its ancestors and itself."""
        size = len(self.tokens)
        mask = torch.full((size, prefix + size), torch.finfo(dtype).min, dtype=dtype)
        mask[:, :prefix] = 0
        for node, parent in enumerate(self._parents):
            if parent != _ROOT:
                mask[node] = mask[parent]
            mask[node, prefix + node] = 0
        return mask[None, None]
