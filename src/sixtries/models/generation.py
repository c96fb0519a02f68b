"""Batched, seeded and constrained decoding with transformers. It blocks: call it from a thread."""

import json
import re
import threading
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import llguidance
import llguidance.hf
import torch
import transformers

from sixtries.models.chat_format import prompt_text, split_calls
from sixtries.models.checkpoint import context_of, end_tokens
from sixtries.models.prefix_cache import PrefixCache
from sixtries.models.protocol import ContextOverflowError, ModelError, Reply, Request, Usage
from sixtries.models.settings import ModelSettings
from sixtries.models.thinking import split_thinking

DEFAULT_MAX_TOKENS = 1024


class Sample(NamedTuple):
    reply: Reply
    prompt: list[int]
    written: list[int]


class Generator:
    """A trainer asks for the `whole_distribution`, which is the one that it scores replies by."""

    def __init__(
        self, tokenizer: Any, model: Any, settings: ModelSettings, whole_distribution: bool = False
    ) -> None:
        self._tokenizer, self._model = tokenizer, model
        self._settings, self._whole = settings, whole_distribution
        config, own = self._model.config.get_text_config(), self._model.generation_config
        self._context, self._ends = context_of(model), end_tokens(tokenizer, model)
        self._vocabulary: int = config.vocab_size
        own_temperature = (own.temperature or 1.0) if own.do_sample else 0.0
        self._temperature = (
            own_temperature if settings.temperature is None else settings.temperature
        )
        self._prefix = PrefixCache(self._model)
        # A chat template can switch thinking on and off, but knows no amounts.
        effort = settings.reasoning_effort
        self._thinking = None if effort is None else effort != "none"
        switchable = "enable_thinking" in str(self._tokenizer.chat_template)
        honoured = effort is None or (effort == "none" and switchable)
        self._dropped = () if honoured else ("reasoning_effort",)

    def sample(
        self, requests: Sequence[Request], stop: threading.Event
    ) -> list[Sample | Exception]:
        """A reply to each request, or the error that it alone ran into."""
        rows: list[_Row | Exception] = []
        for request in requests:
            try:
                rows.append(self._row(request))
            except Exception as error:  # a chat template is a program, and can raise anything
                rows.append(error)
        if ready := [row for row in rows if isinstance(row, _Row)]:
            self._decode(ready, stop)
        return [self._sample(row) if isinstance(row, _Row) else row for row in rows]

    def _row(self, request: Request) -> "_Row":
        text = prompt_text(self._tokenizer, request, self._thinking)
        prompt = self._tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]
        room = min(self._settings.max_tokens or DEFAULT_MAX_TOKENS, self._context - len(prompt))
        if room <= 0:
            raise ContextOverflowError(
                f"the prompt is longer than the model's context of {self._context} tokens"
            )
        return _Row(request, prompt, room, self._matcher(request), text)

    @cached_property
    def _grammar_tokens(self) -> llguidance.LLTokenizer:
        return llguidance.hf.from_tokenizer(self._tokenizer, self._vocabulary, self._ends)

    def _matcher(self, request: Request) -> llguidance.LLMatcher | None:
        if request.choices:
            any_choice = "|".join(map(re.escape, request.choices))
            grammar = llguidance.LLMatcher.grammar_from_regex(any_choice)
        elif request.schema is not None:
            grammar = llguidance.LLMatcher.grammar_from_json_schema(
                json.dumps(request.schema),
                {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "},
            )
        else:
            return None
        matcher = llguidance.LLMatcher(self._grammar_tokens, grammar, log_level=0)
        if matcher.is_error():
            raise ModelError(f"decoding cannot be held to this schema: {matcher.get_error()}")
        return matcher

    @torch.inference_mode()
    def _decode(self, rows: list["_Row"], stop: threading.Event) -> None:
        cache = self._prefix.cache_for([row.prompt for row in rows])
        width, pad = max(len(row.prompt) for row in rows), self._ends[0]
        tokens = [[pad] * (width - len(row.prompt)) + row.prompt for row in rows]
        mask = [[0] * (width - len(row.prompt)) + [1] * len(row.prompt) for row in rows]

        def choose(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            return torch.stack([self._scores(*pair) for pair in zip(rows, scores, strict=True)])

        def record(written: torch.Tensor, _: object, **__: object) -> torch.Tensor:
            for row, token in zip(rows, written[:, -1].tolist(), strict=True):
                row.take(token, self._ends)
            return torch.tensor([row.done or stop.is_set() for row in rows], device=written.device)

        self._model.generate(
            input_ids=torch.tensor(tokens, device=self._model.device),
            attention_mask=torch.tensor(mask, device=self._model.device),
            cache=cache,
            do_sample=False,
            max_new_tokens=max(row.room for row in rows),
            eos_token_id=self._ends,
            pad_token_id=pad,
            logits_processor=[choose],
            stopping_criteria=transformers.StoppingCriteriaList([record]),
            **({"repetition_penalty": 1.0} if self._whole else {}),
        )

    def _scores(self, row: "_Row", scores: torch.Tensor) -> torch.Tensor:
        """Scores whose largest is the row's next token.

        The largest of scores plus Gumbel noise is a sample. Each row draws its own noise, so a
        reply does not depend on which other games are in its batch.
        """
        if row.done:
            return scores
        if row.matcher is not None:
            allowed = torch.frombuffer(
                bytearray(row.matcher.compute_logit_bias()), dtype=torch.uint8
            )
            scores = scores.masked_fill(allowed[: len(scores)].to(scores.device) == 0, -torch.inf)
        if not self._temperature:
            return scores
        batch: Any = scores[None] / self._temperature
        for warper in () if self._whole else self._warpers:
            batch = warper(None, batch)
        noise = torch.rand(len(scores), generator=row.random).clamp_(min=1e-20).log_().neg_().log_()
        sampled: torch.Tensor = batch[0] - noise.to(scores.device)
        return sampled

    @cached_property
    def _warpers(self) -> list[Any]:
        """The cuts that the model's makers recommend for sampling."""
        own = self._model.generation_config
        top_k = [transformers.TopKLogitsWarper(own.top_k)] if own.top_k else []
        return [*top_k, *([transformers.TopPLogitsWarper(own.top_p)] if own.top_p else [])]

    def _sample(self, row: "_Row") -> Sample:
        written = self._tokenizer.decode(row.written[:-1] if row.ended else row.written)
        opened = row.text.rstrip().endswith("<think>") and row.matcher is None
        reasoning, text = split_thinking("<think>" * opened + written)
        text, calls = split_calls(text, row.request.step or 0) if row.request.tools else (text, ())
        counts = len(row.prompt), len(row.written)
        usage = Usage(*counts, self._settings.cost(*counts))
        reply = Reply(text, reasoning, calls, not row.ended, usage, self._dropped)
        return Sample(reply, row.prompt, row.written)


class _Row:
    """One request's place in a batch."""

    def __init__(
        self,
        request: Request,
        prompt: list[int],
        room: int,
        matcher: llguidance.LLMatcher | None,
        text: str,
    ) -> None:
        self.request, self.prompt, self.room = request, prompt, room
        self.matcher, self.text = matcher, text
        self.written: list[int] = []
        self.ended = False
        self.random = torch.Generator()
        if request.seed is None:
            self.random.seed()
        else:
            self.random.manual_seed(request.seed)

    @property
    def done(self) -> bool:
        return self.ended or len(self.written) >= self.room

    def take(self, token: int, ends: list[int]) -> None:
        if not self.done:
            self.written.append(token)
            self.ended = token in ends
            if self.matcher is not None and not self.ended:
                self.matcher.consume_token(token)
