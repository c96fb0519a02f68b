"""The loss of a batch, for a CPU: no padding, a shared opening read once, logits for replies only.

The threads are laid in one row as a tree. A token sees those on its own path, at their own
positions, so the result is that of the padded batch.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import torch

from sixtries.training.tokens import Thread

ROW = 1024  # tokens, after which a new tree is begun: attention costs the square of a row


def reply_losses(model: Any, threads: Sequence[Thread]) -> torch.Tensor:
    """Minus the log-probability of each token that has mask 1."""
    return torch.cat([tree.losses(model) for tree in _trees(threads)])


def _trees(threads: Sequence[Thread]) -> Iterator["_Tree"]:
    tree = _Tree()
    for thread in threads:
        if tree.tokens and len(tree.tokens) + len(thread.tokens) > ROW:
            yield tree
            tree = _Tree()
        tree.add(thread)
    yield tree


class _Tree:
    def __init__(self) -> None:
        self.tokens: list[int] = []
        self._positions: list[int] = []
        self._nodes: dict[tuple[int, int], int] = {}  # by parent and token
        self._paths: list[list[int]] = []
        self._targets: list[tuple[int, int]] = []  # a node, and the token that should follow it

    def add(self, thread: Thread) -> None:
        path, node = [], -1
        for position, token in enumerate(thread.tokens[:-1]):
            node = self._nodes.setdefault((node, token), len(self.tokens))
            if node == len(self.tokens):
                self.tokens.append(token)
                self._positions.append(position)
            if thread.mask[position + 1]:
                self._targets.append((node, thread.tokens[position + 1]))
            path.append(node)
        self._paths.append(path)

    def losses(self, model: Any) -> torch.Tensor:
        size = len(self.tokens)
        sees = torch.zeros(size, size, dtype=torch.bool)
        for path in map(torch.tensor, self._paths):
            sees[path[:, None], path] = True
        nodes, wanted = torch.tensor(self._targets).T
        logits = model(
            input_ids=torch.tensor([self.tokens]),
            position_ids=torch.tensor([self._positions]),
            attention_mask=torch.where(sees.tril(), 0.0, torch.finfo().min)[None, None],
            logits_to_keep=nodes,
            use_cache=False,
        ).logits
        return torch.nn.functional.cross_entropy(logits[0], wanted, reduction="none")
