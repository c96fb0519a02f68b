"""Games played by the model in training, through the dialogue and the referee that `eval` uses."""

import asyncio
import threading
from collections.abc import Sequence
from dataclasses import dataclass

from sixtries.environment.episode import Episode
from sixtries.errors import InputError
from sixtries.game.board import Outcome
from sixtries.game.feedback import Row
from sixtries.game.tasks import Task
from sixtries.hosts.local import LocalGame
from sixtries.models.generation import Generator, Sample
from sixtries.models.protocol import FatalModelError, Reply, Request
from sixtries.players.protocol import Player
from sixtries.runs.referee import Limits, Referee, Verdict
from sixtries.sampling import derive_seed
from sixtries.training.tokens import Exchange, Thread, threads_of


@dataclass(frozen=True)
class Rollout:
    task: Task
    verdict: Verdict
    threads: list[Thread]


def reward_of(task: Task, rows: Sequence[Row], reward: str) -> float:
    """What the environment pays for these guesses. Rejections pay nothing, so they are left out."""
    episode = Episode(task, reward)
    for row in rows:
        episode.guess(row.word)
    return episode.total


def roll_out(
    generator: Generator, player: Player, tasks: Sequence[Task], limits: Limits, seed: int
) -> list[Rollout]:
    """One game for each task. They move in step, so that each round is one batch."""
    try:
        return asyncio.run(_Table(generator, player, limits).play(tasks, seed))
    except FatalModelError as error:
        raise InputError(str(error)) from error


class _Table:
    def __init__(self, generator: Generator, player: Player, limits: Limits) -> None:
        self._generator, self._player, self._limits = generator, player, limits
        self._waiting: list[tuple[Request, asyncio.Future[Sample]]] = []

    async def play(self, tasks: Sequence[Task], seed: int) -> list[Rollout]:
        games = [
            asyncio.create_task(self._game(task, derive_seed(seed, number)))
            for number, task in enumerate(tasks)
        ]
        while playing := [game for game in games if not game.done()]:
            if len(self._waiting) == len(playing):
                self._answer()
            await asyncio.wait(playing, timeout=0.001)
        return await asyncio.gather(*games)

    def _answer(self) -> None:
        batch, self._waiting = self._waiting, []
        samples = self._generator.sample([request for request, _ in batch], threading.Event())
        for (_, future), sample in zip(batch, samples, strict=True):
            if isinstance(sample, Exception):
                future.set_exception(sample)
            else:
                future.set_result(sample)

    async def _game(self, task: Task, seed: int) -> Rollout:
        exchanges: list[Exchange] = []

        async def ask(request: Request) -> tuple[Reply, float]:
            future: asyncio.Future[Sample] = asyncio.get_running_loop().create_future()
            self._waiting.append((request, future))
            sample = await future
            exchanges.append((sample.prompt, sample.written))
            return sample.reply, 0.0

        referee = Referee(LocalGame(task.start()), ask, self._limits, seed)
        verdict = await referee.run(self._player)
        if verdict.outcome is Outcome.ERRORED or not exchanges:
            raise InputError(f"a game could not be played: {verdict.error}")
        return Rollout(task, verdict, threads_of(exchanges))
