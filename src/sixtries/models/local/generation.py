"""Batched, seeded and constrained decoding with transformers. It blocks: call it from a thread."""

import io
import json
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import llguidance
import llguidance.hf
import torch
import transformers
from PIL import Image

from sixtries.models.local.chat_format import checked_prompt
from sixtries.models.local.checkpoint import context_of, end_tokens, processor_of
from sixtries.models.local.prefix_cache import PrefixCache
from sixtries.models.local.reading import Reader
from sixtries.models.protocol import (
    ContextOverflowError,
    ModelError,
    Reply,
    Request,
    Usage,
    guess_schema,
)
from sixtries.models.settings import NO_SYSTEM_ROLE, ModelSettings

DEFAULT_MAX_TOKENS = 1024


class Sample(NamedTuple):
    reply: Reply
    prompt: list[int]
    written: list[int]
    # For a trainer, if the decoding was constrained: for each token written, a byte for each token
    # of the vocabulary, which is 0 if that one was forbidden there.
    allowed: Sequence[bytes] = ()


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
        self.sees = hasattr(model.config, "vision_config")
        self._prefix = PrefixCache(self._model)
        self._flags_met: dict[bytes, bytes] = {}  # few differ, so each is kept once
        # A chat template can switch thinking on and off, but knows no amounts.
        effort = settings.reasoning_effort
        self._thinking = None if effort is None else effort != "none"
        switchable = "enable_thinking" in str(self._tokenizer.chat_template)
        honoured = effort is None or (effort == "none" and switchable)
        self._dropped: tuple[str, ...] = () if honoured else ("reasoning_effort",)
        if settings.extra_body:
            self._dropped += ("extra_body",)
        self.reader = Reader(tokenizer, self._thinking)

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
        ready = [row for row in rows if isinstance(row, _Row)]
        # Each family lays pictures out in a batch in its own way, so those rows go one by one.
        batches = [[row for row in ready if not row.seen], *([row] for row in ready if row.seen)]
        for batch in filter(None, batches):
            self._decode(batch, stop)
        return [self._sample(row) if isinstance(row, _Row) else row for row in rows]

    def _row(self, request: Request) -> "_Row":
        text, kept_role = checked_prompt(self._tokenizer, request, self._thinking)
        self.reader.check(bool(request.tools))
        seen = self._seen(text, request) if request.pictures else {}
        if seen:
            prompt = seen.pop("input_ids")[0].tolist()
        else:
            prompt = self._tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]
        own_limit = self._settings.max_tokens or DEFAULT_MAX_TOKENS
        room = min(own_limit, request.reply_limit or own_limit, self._context - len(prompt))
        if room <= 0:
            raise ContextOverflowError(
                f"the prompt is longer than the model's context of {self._context} tokens"
            )
        seed = torch.Generator().seed() if request.seed is None else request.seed
        dice = torch.Generator(self._model.device).manual_seed(seed)
        return _Row(request, prompt, room, self._matcher(request), text, kept_role, dice, seen)

    def _seen(self, text: str, request: Request) -> dict[str, Any]:
        """The model's input for a prompt with pictures."""
        images = [Image.open(io.BytesIO(each.png)).convert("RGB") for each in request.pictures]
        options = {"add_special_tokens": False, "return_tensors": "pt"}
        made = self._processor(text=[text], images=[images], **options)
        del made["attention_mask"]
        return dict(made.to(self._model.device, self._model.dtype))

    @cached_property
    def _processor(self) -> Any:
        return processor_of(self._model)

    @cached_property
    def _grammar_tokens(self) -> llguidance.LLTokenizer:
        return llguidance.hf.from_tokenizer(self._tokenizer, self._vocabulary, self._ends)

    def _matcher(self, request: Request) -> llguidance.LLMatcher | None:
        if request.choices and request.schema is None:
            any_choice = "|".join(map(re.escape, request.choices))
            grammar = llguidance.LLMatcher.grammar_from_regex(any_choice)
        elif request.schema is not None:
            choices, schema = request.choices, request.schema
            grammar = llguidance.LLMatcher.grammar_from_json_schema(
                json.dumps(guess_schema(choices, schema) if choices else schema),
                {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "},
            )
        else:
            return None
        matcher = llguidance.LLMatcher(self._grammar_tokens, grammar, log_level=0)
        if matcher.is_error():
            raise ModelError(
                f"decoding cannot be constrained to this schema: {matcher.get_error()}"
            )
        return matcher

    @torch.inference_mode()
    def _decode(self, rows: list["_Row"], stop: threading.Event) -> None:
        cache = None if self.sees else self._prefix.cache_for([row.prompt for row in rows])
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
            **rows[0].seen,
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
            flags = row.matcher.compute_logit_bias()
            if self._whole:
                row.allowed.append(self._flags_met.setdefault(flags, flags))
            allowed = torch.frombuffer(bytearray(flags), dtype=torch.uint8)
            scores = scores.masked_fill(allowed[: len(scores)].to(scores.device) == 0, -torch.inf)
        if not self._temperature:
            return scores
        batch: Any = scores[None] / self._temperature
        for warper in () if self._whole else self._warpers:
            batch = warper(None, batch)
        uniform = torch.rand(len(scores), generator=row.random, device=scores.device)
        sampled: torch.Tensor = batch[0] - uniform.clamp_(min=1e-20).log_().neg_().log_()
        return sampled

    @cached_property
    def _warpers(self) -> list[Any]:
        """The cuts that the model's makers recommend for sampling."""
        own = self._model.generation_config
        top_k = [transformers.TopKLogitsWarper(own.top_k)] if own.top_k else []
        top_p = self._settings.top_p or own.top_p
        return [*top_k, *([transformers.TopPLogitsWarper(top_p)] if top_p else [])]

    def _sample(self, row: "_Row") -> Sample:
        cut = len(row.written) - row.ended
        written, end = (
            self._tokenizer.decode(each) for each in (row.written[:cut], row.written[cut:])
        )
        # Constrained decoding leaves no room for a thought or a marker, whatever the prompt opens.
        read = (
            Reply(written) if row.matcher else self.reader.read(row.request, row.text, written, end)
        )
        counts = len(row.prompt), len(row.written)
        thought = self._tokenizer(read.reasoning, add_special_tokens=False, verbose=False).input_ids
        usage = Usage(*counts, self._settings.cost(*counts), min(len(thought), counts[1]))
        dropped = self._dropped if row.kept_role else (*self._dropped, NO_SYSTEM_ROLE)
        reply = replace(read, truncated=not row.ended, usage=usage, dropped=dropped)
        return Sample(reply, row.prompt, row.written, row.allowed)


@dataclass
class _Row:
    """One request's place in a batch."""

    request: Request
    prompt: list[int]
    room: int
    matcher: llguidance.LLMatcher | None
    text: str
    kept_role: bool  # whether the chat template took the system message as one
    random: torch.Generator
    seen: dict[str, Any]  # further inputs, for its pictures
    written: list[int] = field(default_factory=list)
    allowed: list[bytes] = field(default_factory=list)
    ended: bool = False

    @property
    def done(self) -> bool:
        return self.ended or len(self.written) >= self.room

    def take(self, token: int, ends: list[int]) -> None:
        if not self.done:
            self.written.append(token)
            self.ended = token in ends
            if self.matcher is not None and not self.ended:
                self.matcher.consume_token(token)
