"""Games that the model in training plays, with the tokens that it read and wrote in them."""

import asyncio
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from typing import Any, NamedTuple

from sixtries.errors import InputError
from sixtries.evaluation.referee import Referee
from sixtries.game.board import Outcome
from sixtries.game.endings import Limits
from sixtries.game.tasks import Task, derive_seed
from sixtries.hosts.local import LocalGame
from sixtries.models.local.chat_format import prompt_text
from sixtries.models.local.generation import Generator, Sample
from sixtries.models.local.model import Batcher
from sixtries.models.local.reading import Reader
from sixtries.models.protocol import ContextOverflowError, FatalModelError, Reply, Request, Usage
from sixtries.players.protocol import Player
from sixtries.records.games import Verdict
from sixtries.training.tokens import Exchange, Thread, threads_of


@dataclass(frozen=True)
class Rollout:
    task: Task
    verdict: Verdict
    threads: list[Thread]
    logps: list[float | None]  # of the replies' tokens as vLLM sampled them; else empty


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


def roll_out(
    generator: Generator | VllmGenerator,
    player: Player,
    tasks: Sequence[Task],
    limits: Limits,
    seed: int,
) -> list[Rollout]:
    """One game for each task. They are all played at once, so that each round is one batch."""

    async def sample(requests: list[Request]) -> list[Sample | VllmSample | Exception]:
        return list(generator.sample(requests, threading.Event()))

    batcher = Batcher[Sample | VllmSample](sample, len(tasks))

    async def play(number: int, task: Task) -> Rollout:
        exchanges: list[Exchange] = []
        logps: list[float | None] = []

        async def ask(request: Request) -> tuple[Reply, float]:
            sampled = await batcher.ask(request)
            exchanges.append((sampled.prompt, sampled.written))
            logps.extend(sampled.logps if isinstance(sampled, VllmSample) else ())
            return sampled.reply, 0.0

        referee = Referee(LocalGame(task.start()), task, ask, limits, derive_seed(seed, number))
        verdict = await referee.run(player)
        if verdict.outcome is Outcome.ERRORED or not exchanges:
            raise InputError(f"a game could not be played: {verdict.error}")
        return Rollout(task, verdict, threads_of(exchanges), logps)

    async def play_all() -> list[Rollout]:
        return await asyncio.gather(*starmap(play, enumerate(tasks)))

    try:
        return asyncio.run(play_all())
    except FatalModelError as error:
        raise InputError(str(error)) from error
