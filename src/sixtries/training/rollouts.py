"""Games that the model in training plays, with the tokens that it read and wrote in them."""

import asyncio
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import starmap

from sixtries.errors import InputError
from sixtries.evaluation.referee import Referee
from sixtries.game.board import Board, Outcome
from sixtries.game.endings import Limits
from sixtries.game.tasks import Task, derive_seed
from sixtries.hosts.local import LocalGame
from sixtries.models.local.generation import Generator, Sample
from sixtries.models.local.model import Batcher
from sixtries.models.protocol import FatalModelError, Reply, Request
from sixtries.players.protocol import Player
from sixtries.records.games import Verdict
from sixtries.training.tokens import Exchange, Thread, threads_of
from sixtries.training.vllm_engine import VllmGenerator, VllmSample


@dataclass(frozen=True)
class Rollout:
    task: Task
    verdict: Verdict
    threads: list[Thread]
    reply_lengths: list[int]  # in tokens
    logps: list[float | None]  # of the replies' tokens as vLLM sampled them; else empty

    def guesses(self) -> Iterator[tuple[Board, str]]:
        """Give each word that the model played, with the board that it was played on."""
        board = self.task.board
        for row in self.verdict.rows[len(board.rows) :]:
            yield board, row.word
            board = board.after(row)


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

    # These games wait for nothing but the model, so all have asked again by the next batch.
    batcher = Batcher[Sample | VllmSample](sample, len(tasks), gather_seconds=0)

    async def play(number: int, task: Task) -> Rollout:
        exchanges: list[Exchange] = []
        logps: list[float | None] = []

        async def ask(request: Request) -> tuple[Reply, float]:
            sampled = await batcher.ask(request)
            if isinstance(sampled, VllmSample):
                exchanges.append(Exchange(sampled.prompt, sampled.written))
                logps.extend(sampled.logps)
            else:
                exchanges.append(Exchange(sampled.prompt, sampled.written, sampled.allowed))
            return sampled.reply, 0.0

        referee = Referee(LocalGame(task.start()), task, ask, limits, derive_seed(seed, number))
        verdict = await referee.run(player)
        if verdict.outcome is Outcome.ERRORED or not exchanges:
            raise InputError(f"a game could not be played: {verdict.error}")
        lengths = [len(exchange.reply) for exchange in exchanges]
        return Rollout(task, verdict, threads_of(exchanges), lengths, logps)

    async def play_all() -> list[Rollout]:
        return await asyncio.gather(*starmap(play, enumerate(tasks)))

    try:
        return asyncio.run(play_all())
    except FatalModelError as error:
        raise InputError(str(error)) from error
