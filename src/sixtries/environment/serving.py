"""What the servers share: games whose rewards hold up no other, and a run that keeps them."""

import threading
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from sixtries.engine.values import SearchStoppedError
from sixtries.environment.config import EnvConfig
from sixtries.environment.dealing import Dealer
from sixtries.environment.episode import Episode
from sixtries.environment.reporting import NO_MOVE
from sixtries.environment.rollouts import RolloutWriter
from sixtries.environment.searching import Searcher
from sixtries.environment.wording import OVER, TOOL
from sixtries.errors import InputError, check_at_least, warn
from sixtries.game.deals import redeal
from sixtries.game.endings import Limits
from sixtries.game.tasks import Task, is_held_out
from sixtries.models.protocol import FatalModelError
from sixtries.records.games import Verdict

STAGE_GAMES = 1000
FIELDS = ("id", "env_id", "variant", "seed", "split", "max_rejections", "deal")  # of a task
STOPPING = "Error: The server is stopping."


class Answer(NamedTuple):
    """A refused call pays None: 0 would replace a win for a client that keeps the last reward."""

    text: str
    facts: dict[str, Any]
    reward: float | None
    finished: bool


class Service:
    """One server's games.

    With `out`, each is added to that run when it ends, and every `stage_games` of them make a
    stage.
    """

    def __init__(
        self, config: EnvConfig, out: str | Path | None = None, stage_games: int = STAGE_GAMES
    ) -> None:
        check_at_least(1, stage_games=stage_games)
        self.config, self.searcher, self._dealer = config, Searcher(), Dealer()
        self._stage_games, self._writing, self._failing = stage_games, threading.Lock(), False
        self._writer = None if out is None else _writer_for(out, config)
        self._under_way: dict[Episode, float] = {}  # when each began

    def check(self, spec: Mapping[str, Any]) -> tuple[Task, int]:
        """Give the task that a client names, and its rejection limit, or raise InputError."""
        if strange := set(spec).difference(FIELDS):
            raise InputError(f"a task has no {min(strange)[:40]!r}: use {', '.join(FIELDS)}")
        limit = spec.get("max_rejections", self.config.options.max_rejections)
        deal = spec.get("deal", 0)
        for name, number in (("max_rejections", limit), ("deal", deal)):
            if type(number) is not int:
                raise InputError(f"{name} must be an integer")
        check_at_least(1, max_rejections=limit)
        task = self.config.catalogue.find(spec)
        return redeal(task, deal) if "deal" in spec else task, limit

    def start(self, spec: Mapping[str, Any]) -> "ServedGame":
        task, limit = self.check(spec)
        dealt = task if "deal" in spec else self._dealer.deal(task)
        return ServedGame(self, self.config.episode(dealt, limit))

    def begin(self, episode: Episode) -> None:
        """Count the game from now on. Clients also open sessions only to list the tools."""
        with self._writing:
            if self._writer is not None and not episode.finished:
                self._under_way.setdefault(episode, time.monotonic())

    def end(self, episode: Episode) -> None:
        """Keep the game, once, if it had begun. Unless it was over, it is forfeited."""
        self._dealer.ended(episode.task)
        with self._writing:
            self._keep(episode)

    def stop(self) -> None:
        """Answer the calls that wait for a search."""
        self.searcher.stop()

    def close(self) -> None:
        """Keep the open games as forfeits. To drop them would count only those that went well."""
        self.stop()
        with self._writing:
            for episode in list(self._under_way):
                self._keep(episode)
            if self._writer is not None:
                self._writer.close()
            self._writer = None

    def _keep(self, episode: Episode) -> None:
        began = self._under_way.pop(episode, None)
        if began is None or self._writer is None:
            return
        episode.stop()
        verdict = Verdict.of(episode.judge, time.monotonic() - began)
        series = "test" if is_held_out(episode.task.secret) else ""
        try:
            self._writer.add(episode.task, verdict, self._stage(self._writer), series)
            self._failing = False
        except (OSError, FatalModelError) as error:  # a full disk must not end the training
            if not self._failing:
                warn(f"games are served, but not kept in {self._writer.path}: {error}")
            self._failing = True

    def _stage(self, writer: RolloutWriter) -> str:
        first = writer.games // self._stage_games * self._stage_games
        return writer.own_stage(f"games {first + 1}-{first + self._stage_games}")


class ServedGame:
    """One client's game. Its calls must come one at a time.

    Only the call that ends the game pays, so that the sum of the calls and the last of them agree.
    A rollout that just stops is paid nothing. So the end pays the total less that of quitting at
    once, or stopping would be a way to avoid the rejection penalty.
    """

    def __init__(self, service: Service, episode: Episode) -> None:
        self._service, self.episode, self._limit = service, episode, episode.rejections_left

    def prompt(self) -> str:
        self._service.begin(self.episode)
        return self._service.config.prompt(TOOL, self.episode.task, self._limit)

    async def guess(self, word: str) -> Answer:
        service, episode = self._service, self.episode
        if episode.finished:
            return await self.refuse(OVER)
        service.begin(episode)
        result = episode.play(word)
        if episode.finished:  # before the client hears of it
            service.end(episode)
        if not await self._searched():
            return _STOPPED
        episode.pay()  # so that no later call values these moves again
        cost_of_quitting = service.config.options.rejection_penalty * self._limit
        reward = episode.total + cost_of_quitting if episode.finished else 0.0
        return Answer(TOOL.tell(episode, result), episode.facts(result), reward, episode.finished)

    async def facts(self) -> dict[str, Any]:
        """Give the facts for a call that makes no move, and so has no credit."""
        if not await self._searched():
            return _STOPPED.facts
        return self.episode.facts() | NO_MOVE

    async def refuse(self, text: str) -> Answer:
        """An answer that changes nothing. An exception would end the game for the client."""
        facts = await self.facts() | {"error": text.removeprefix("Error: ")}
        return Answer(text, facts, None, self.episode.finished)

    def close(self) -> None:
        """A game that its client leaves is forfeited."""
        self._service.end(self.episode)

    async def _searched(self) -> bool:
        try:
            await self._service.searcher.finish(self.episode)
        except SearchStoppedError:
            return False
        return True


_STOPPED = Answer(STOPPING, {"error": STOPPING.removeprefix("Error: ")}, None, True)


def _writer_for(out: str | Path, config: EnvConfig) -> RolloutWriter:
    own = config.options
    settings: dict[str, Any] = {"reward": own.reward, "rejection_penalty": own.rejection_penalty}
    settings |= config.own_prompt()
    return RolloutWriter(
        out, player="client", settings=settings, limits=Limits(own.max_rejections), served=True
    )
