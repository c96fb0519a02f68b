"""A worker, which keeps nothing that matters, and what it is sent of this machine's disk."""

import asyncio
import pickle
import sys
import tempfile
from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ray import cloudpickle

from sixtries.engine import can_grade
from sixtries.engine.book import game_name
from sixtries.engine.store import DiskCache
from sixtries.errors import InputError, describe
from sixtries.evaluation.plan import Plan, PlannedGame
from sixtries.files import users_modules
from sixtries.game.rules import Rules
from sixtries.models.local.model import LocalModel
from sixtries.models.protocol import ContextOverflowError, ModelError, Reply, Request
from sixtries.models.settings import ModelSettings
from sixtries.records.events import Event
from sixtries.records.games import GameKey, Verdict
from sixtries.version import __version__

MOST_RESULTS = 20_000  # of the engine's cache, for each set of rules
# Errors travel as results, since Ray would wrap a raised one in its traceback.
Answer = tuple[Reply, float] | Exception
News = tuple[list[Event], Request | Verdict | InputError]  # what happened, and what comes next


@dataclass(frozen=True)
class Payload:
    """An object with the user's code that it needs, and the engine's results for its rules."""

    version: str
    pickled: bytes
    results: dict[str, list[tuple[str, Any]]]

    @classmethod
    def of(cls, thing: object, rules: Iterable[Rules], must_win: bool = False) -> "Payload":
        modules = [sys.modules[name] for name in users_modules()]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            pickled = cloudpickle.dumps(thing)
        except Exception as error:  # a user's object can hold anything
            raise InputError(f"a player cannot be sent to a worker: {describe(error)}") from error
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)
        games = {game_name(each, must_win) for each in rules if can_grade(each)}
        return cls(
            __version__, pickled, {game: DiskCache(game).items(MOST_RESULTS) for game in games}
        )

    def open(self) -> Any:
        if self.version != __version__:
            raise InputError(f"a worker has sixtries {__version__}: install {self.version} there")
        for game, results in self.results.items():  # a book that was made here is among them
            DiskCache(game).put_all(results)
        try:
            return pickle.loads(self.pickled)
        except ImportError as error:
            raise InputError(f"a worker has no module {error.name}: install it there") from error


def read_folder(folder: Path) -> Iterable[tuple[str, bytes]]:
    """A model's own files, without the checkpoints of its training."""
    return ((file.name, file.read_bytes()) for file in folder.iterdir() if file.is_file())


@dataclass(frozen=True)
class Checkpoint:
    """An in-process model: a name on the hub, or the files of a folder."""

    source: str
    settings: ModelSettings
    files: dict[str, Any]  # references to their bytes, in Ray's object store


@dataclass
class _Game:
    events: list[Event] = field(default_factory=list)
    next: asyncio.Queue[Request | Verdict | InputError] = field(default_factory=asyncio.Queue)
    answers: asyncio.Queue[Answer] = field(default_factory=asyncio.Queue)
    asking: asyncio.Lock = field(default_factory=asyncio.Lock)
    playing: asyncio.Task[None] | None = None

    async def ask(self, request: Request) -> tuple[Reply, float]:
        """Shielded, so that a call that the player gave up on still takes its own answer."""
        answer = await asyncio.shield(self._exchange(request))
        if isinstance(answer, Exception):
            raise answer
        return answer

    async def _exchange(self, request: Request) -> Answer:
        async with self.asking:
            self.next.put_nowait(request)
            return await self.answers.get()


class Worker:
    def __init__(self) -> None:
        self._stack = AsyncExitStack()
        self._games: dict[GameKey, _Game] = {}
        self._models: list[LocalModel] = []

    async def set_up(self, payload: Payload, checkpoints: list[Checkpoint]) -> InputError | None:
        try:
            self._plan: Plan = payload.open()
            self._entries = {entry.name: entry for entry in self._plan.entries}
            self._tasks = {task.id: task for task in self._plan.tasks}
            for each in checkpoints:
                self._models.append(LocalModel(await self._place(each), each.settings))
            for part in (self._plan.host, *self._models):
                if isinstance(part, AbstractAsyncContextManager):
                    await self._stack.enter_async_context(part)
        except InputError as error:
            return InputError(f"on a Ray worker: {error}")
        return None

    async def start(self, key: GameKey, has_model: bool) -> News:
        game = self._games[key] = _Game()
        planned = PlannedGame(self._entries[key.entry], self._tasks[key.task], key.repeat)

        async def play() -> None:
            ask = game.ask if has_model else None
            try:
                game.next.put_nowait(await self._plan.play(planned, ask, game.events.append))
            except Exception as error:
                game.next.put_nowait(InputError(str(error)))

        game.playing = asyncio.create_task(play())
        return await self._news(key)

    async def answer(self, key: GameKey, answer: Answer) -> News:
        self._games[key].answers.put_nowait(answer)
        return await self._news(key)

    async def abandon(self, key: GameKey) -> None:
        if (game := self._games.pop(key, None)) and game.playing:
            game.playing.cancel()

    async def complete(self, model: int, request: Request) -> Reply | Exception:
        try:
            return await self._models[model].complete(request)
        except (ModelError, ContextOverflowError, InputError) as error:
            return error

    async def close(self) -> None:
        playing = [game.playing for game in self._games.values() if game.playing]
        for each in playing:
            each.cancel()
        await asyncio.gather(*playing, return_exceptions=True)
        await self._stack.aclose()

    async def _news(self, key: GameKey) -> News:
        game = self._games[key]
        coming = await game.next.get()
        if not isinstance(coming, Request):
            self._games.pop(key, None)
        events = game.events.copy()
        game.events.clear()
        return events, coming

    async def _place(self, checkpoint: Checkpoint) -> str:
        if not checkpoint.files:
            return checkpoint.source
        folder = self._stack.enter_context(tempfile.TemporaryDirectory(prefix="sixtries-"))
        for name, content in checkpoint.files.items():
            Path(folder, name).write_bytes(await content)
        return folder
