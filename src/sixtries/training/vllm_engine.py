"""Sampling with vLLM, which holds its own copy of the model on each GPU that trains."""

import math
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import torch
import transformers
from trl.import_utils import is_vllm_available

from sixtries.errors import InputError
from sixtries.models.local.chat_format import prompt_text
from sixtries.models.local.reading import Reader
from sixtries.models.protocol import ContextOverflowError, Reply, Request, Usage
from sixtries.players.presets import ModelPlayer
from sixtries.players.settings import Calling

GIB = 2**30
BYTES_A_WEIGHT = 2
ROOM = 1.5  # times the weights: what is suggested for them, the attention cache and the rest


def check_vllm(player: ModelPlayer) -> None:
    if player.info.settings.get("calling") == Calling.SCHEMA:
        raise InputError("--vllm samples under no schema: use --calling native or prompt")
    if not is_vllm_available():
        raise InputError('--vllm needs the vllm extra: run pip install ".[train,vllm]"')


def check_memory(parameters: int, share: float, gpu_bytes: int) -> None:
    """Refuse a share of the GPU that cannot even hold the weights, before vLLM starts."""
    weights = BYTES_A_WEIGHT * parameters
    if weights < share * gpu_bytes:
        return
    if ROOM * weights + weights > gpu_bytes:  # the trainer has a copy too
        cure = "drop --vllm, or use a larger GPU"
    else:
        cure = f"use --vllm-memory {math.ceil(100 * ROOM * weights / gpu_bytes) / 100}"
    raise InputError(
        f"--vllm-memory {share} is {share * gpu_bytes / GIB:.1f} GiB of this GPU, and the "
        f"model's weights alone take {weights / GIB:.1f}: {cure}"
    )


def rename_weights(engine: Any, model: Any) -> None:
    """Make TRL's VLLMGeneration send each weight under the name that it has in the checkpoint.

    Of a checkpoint that can also see, such as Qwen3.5's, we load and train the language model
    alone. vLLM builds the whole of it, in which the same weights have longer names.
    """
    prefixes = _prefixes(model)
    if not prefixes:
        return
    named_weights = engine._iter_named_params

    def renamed() -> Iterator[tuple[str, torch.Tensor]]:
        for name, weight in named_weights():
            ours = next(prefix for prefix in prefixes if name.startswith(prefix))
            yield prefixes[ours] + name.removeprefix(ours), weight

    engine._iter_named_params = renamed


def _prefixes(model: Any) -> dict[str, str]:
    """Map the model's parts to their names in its checkpoint. A whole model needs no map."""
    config = transformers.AutoConfig.from_pretrained(model.name_or_path, trust_remote_code=False)
    can_see = type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
    if not can_see or type(config) is type(model.config):
        return {}
    kind: Any = transformers.AutoModelForImageTextToText
    with torch.device("meta"):  # which takes no memory
        whole = kind.from_config(config)
    body = next(part for part in whole.modules() if type(part) is type(model.get_decoder()))
    pairs = [
        (model.get_decoder(), body),
        (model.get_output_embeddings(), whole.get_output_embeddings()),
    ]
    return {_prefix(model, ours): _prefix(whole, theirs) for ours, theirs in pairs}


def _prefix(model: Any, part: Any) -> str:
    return next(f"{name}." for name, module in model.named_modules() if module is part)


class VllmSample(NamedTuple):
    reply: Reply
    prompt: list[int]
    written: list[int]
    logps: list[float | None]


@dataclass(frozen=True)
class VllmGenerator:
    """Samples from the vLLM engine of a TRL trainer, with the prompts and reading of `eval`."""

    engine: Any  # TRL's VLLMGeneration, which holds the temperature and the cap on a reply
    tokenizer: Any
    reader: Reader
    thinking: bool | None
    ends: Sequence[int]

    def sample(
        self, requests: Sequence[Request], stop: threading.Event
    ) -> list[VllmSample | Exception]:
        texts = [prompt_text(self.tokenizer, request, self.thinking) for request in requests]
        prompts = self.tokenizer(texts, add_special_tokens=False, verbose=False).input_ids
        context = self.engine.max_model_length
        fitting = [number for number, prompt in enumerate(prompts) if len(prompt) < context]
        overflow = ContextOverflowError(f"the prompt is longer than vLLM's {context} tokens")
        found: list[VllmSample | Exception] = [overflow] * len(requests)
        _, replies, scores, *_ = self.engine.generate([prompts[n] for n in fitting], None, 1)
        for number, written, logps in zip(fitting, replies, scores or (), strict=True):
            prompt, ended = prompts[number], written[-1] in self.ends
            cut = len(written) - ended
            said, end = map(self.tokenizer.decode, (written[:cut], written[cut:]))
            reply = self.reader.read(requests[number], texts[number], said, end)
            reply = replace(reply, truncated=not ended, usage=Usage(len(prompt), len(written)))
            found[number] = VllmSample(reply, prompt, list(written), [each[0] for each in logps])
        return found
