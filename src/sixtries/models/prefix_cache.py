"""Reading the shared opening of a batch's prompts once, and not again in the next batch."""

import copy
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import torch
import transformers

KEPT = 4  # prefixes


class PrefixCache:
    """The rules open every prompt, and on a CPU reading them costs more than replying."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._known: dict[tuple[int, ...], Any] = {}
        # Sliding windows and recurrent layers would count the padding that follows the prefix.
        layers = transformers.DynamicCache(config=model.config).layers
        self._usable = all(type(layer) is transformers.DynamicLayer for layer in layers)

    def cache_for(self, prompts: list[list[int]]) -> tuple[int, Any]:
        """How many tokens all prompts share, and their attention cache, once for each prompt."""
        prefix = tuple(prompts[0][: _overlap(*(prompt[:-1] for prompt in prompts))])
        if not self._usable or not prefix:
            return 0, None
        overlap = {known: _overlap(known, prefix) for known in self._known}
        nearest = max(overlap, key=overlap.__getitem__, default=())
        kept = overlap.get(nearest, 0)
        if kept:
            cache = copy.deepcopy(self._known[nearest])
            cache.crop(kept - len(nearest))
        else:
            cache = transformers.DynamicCache(config=self._model.config)
        if kept < len(prefix):
            rest = torch.tensor([prefix[kept:]], device=self._model.device)
            self._model.base_model(input_ids=rest, cache=cache, use_cache=True)
            self._known = dict([*self._known.items(), (prefix, copy.deepcopy(cache))][-KEPT:])
        cache.batch_repeat_interleave(len(prompts))
        return len(prefix), cache


def _overlap(*sequences: Sequence[int]) -> int:
    columns = zip(*sequences, strict=False)
    return sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, columns))
