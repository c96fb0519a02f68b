"""Scoring many threads in one row, with none padded, and with every shared prefix read once.

The threads form a prefix tree, whose nodes are laid out depth first. A token attends to its
ancestors alone, at its own position, so its log-probability is the one that a padded batch gives.
"""

from collections.abc import Iterator, Sequence
from os.path import commonprefix
from typing import Any

import torch
import transformers
from transformers.integrations.sdpa_attention import sdpa_attention_forward

from sixtries.models.local.checkpoint import attends_to_all
from sixtries.training.loading import without_peft
from sixtries.training.scoring import Predictions
from sixtries.training.tokens import Thread

ATTENTION = "prefix_tree"
BLOCK = 128  # tokens that attend in one call: a whole row would cost its square
# In bfloat16 a CPU compiles and keeps a kernel for each size of matrix. With every size allowed,
# that fragments the heap, and a long run grows by gigabytes and slows down.
ROUND = 32

Block = tuple[torch.Tensor, torch.Tensor]  # the nodes that its tokens see, and which sees which


def can_pack(model: Any) -> bool:
    """True for a model with plain attention, in one process on a CPU. A GPU has TRL's kernels."""
    model = without_peft(model)
    return bool(
        model.device.type == "cpu"
        and not torch.distributed.is_initialized()
        and not model.is_activation_checkpointing  # which would attend again, in the plain way
        and attends_to_all(model)
        and model.is_backend_compatible()
        and model.config._attn_implementation == "sdpa"
    )


def reply_logps(model: Any, threads: Sequence[Thread]) -> torch.Tensor:
    """The log-probability of each token that has mask 1, in the order of the threads."""
    logits, rows, tokens = packed_predictions(model, threads)
    return torch.log_softmax(logits, -1, dtype=torch.float32)[rows, tokens]


def packed_predictions(model: Any, threads: Sequence[Thread]) -> Predictions:
    tree = _Tree(threads)
    nodes, wanted = torch.tensor([pair for each in tree.targets for pair in each]).T
    distinct, rows = nodes.unique(return_inverse=True)
    model.set_attn_implementation(ATTENTION)
    try:
        logits = model(
            input_ids=torch.tensor([tree.tokens]),
            position_ids=torch.tensor([tree.positions]),
            logits_to_keep=torch.nn.functional.pad(distinct, (0, -len(distinct) % ROUND)),
            use_cache=False,
            blocks=list(tree.blocks()),
        ).logits[0]
    finally:
        model.set_attn_implementation("sdpa")
    return Predictions(logits, rows, wanted)


class _Tree:
    def __init__(self, threads: Sequence[Thread]) -> None:
        self.tokens: list[int] = []
        self.positions: list[int] = []
        # For each thread: a node, and the token that should follow it.
        self.targets: list[list[tuple[int, int]]] = [[] for _ in threads]
        self._ends: list[int] = []  # a node's descendants run from it up to here
        path: list[int] = []
        for number, thread in sorted(enumerate(threads), key=lambda each: each[1].tokens[:-1]):
            read = thread.tokens[:-1]
            shared = len(commonprefix([[self.tokens[node] for node in path], read]))  # noqa: RUF071
            path[shared:] = range(len(self.tokens), len(self.tokens) + len(read) - shared)
            self.tokens += read[shared:]
            self.positions += range(shared, len(read))
            self._ends += [0] * (len(read) - shared)
            for node, token, learned in zip(path, thread.tokens[1:], thread.mask[1:], strict=True):
                self._ends[node] = len(self.tokens)
                if learned:
                    self.targets[number].append((node, token))
        while len(self.tokens) % ROUND:  # a filler sees only itself, and nothing sees it
            self.tokens.append(0)
            self.positions.append(0)
            self._ends.append(len(self.tokens))

    def blocks(self) -> Iterator[Block]:
        nodes, ends = torch.arange(len(self.tokens)), torch.tensor(self._ends)
        for queries in torch.split(nodes[:, None], BLOCK):
            sees = (nodes <= queries) & (queries < ends)
            seen = sees.any(0)
            yield nodes[seen], sees[None, None, :, seen]


def _attend(
    module: Any, query: Any, key: Any, value: Any, _: Any, *, blocks: list[Block], **options: Any
) -> tuple[torch.Tensor, None]:
    parts = [
        sdpa_attention_forward(
            module, part, key.index_select(2, seen), value.index_select(2, seen), sees, **options
        )[0]
        for part, (seen, sees) in zip(query.split(BLOCK, 2), blocks, strict=True)
    ]
    return torch.cat(parts, 1), None


transformers.AttentionInterface.register(ATTENTION, _attend)
