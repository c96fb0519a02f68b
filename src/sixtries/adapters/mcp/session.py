"""An assistant's games, one after another, kept as a run."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from sixtries.environment.config import EnvConfig
from sixtries.environment.episode import Episode, Step
from sixtries.environment.wording import TOOL
from sixtries.errors import InputError
from sixtries.game.tasks import Task
from sixtries.game.wordle import GameOverError
from sixtries.models.protocol import FatalModelError
from sixtries.players.toolkit.tool import ToolError
from sixtries.records.entries import EntryInfo
from sixtries.records.games import GameKey, Verdict
from sixtries.records.growth import Growth
from sixtries.records.manifest import RunSettings
from sixtries.records.store import RunWriter


class McpSession:
    """Deals, in order, the tasks that the assistant's entry has not played in the folder.

    A game is written down when it starts and after each move, as forfeited until it is over. So
    closing the assistant, or killing this server, loses no game and takes none back. The folder is
    locked only during a game, since an assistant keeps its servers running whether it plays or not.
    """

    def __init__(
        self,
        folder: Path,
        entry: EntryInfo,
        tasks: Sequence[Task],
        settings: RunSettings,
        config: EnvConfig,
    ) -> None:
        self._folder, self._entry, self._tasks = folder, entry, tasks
        self._settings, self._config = settings, config
        self._lock, self._saved = ExitStack(), 0  # how many of the game's events are on disk
        self._depth = 0  # of the uses of `_locked`
        self._writer: RunWriter | None = None
        self._episode: Episode | None = None
        self._grown()  # refuses a folder with other settings now

    @property
    def episode(self) -> Episode:
        if self._episode is None:
            raise ToolError("No game has begun. Call new_game.")
        return self._episode

    def prompt(self) -> str:
        return self._config.prompt(TOOL, self.episode.task, version=self.prompt_version)

    def new_game(self) -> Episode:
        if self._episode and not self._episode.finished:
            raise ToolError("A game is under way. Finish it, or call give_up.")
        with self._locked() as writer:
            self._save_late_events()
            played = {key.task for key in writer.folder.outcomes() if key.entry == self._name}
            task = next((each for each in self._asked if each.id not in played), None)
            if task is None:
                raise ToolError("Every game has been played.")
            self._task, self._started = task, time.monotonic()
            self._episode = self._config.episode(task)
            self._moved()
        return self._episode

    def guess(self, word: str) -> Step:
        try:
            step = self.episode.guess(word)
        except GameOverError:
            raise ToolError("The game is over.") from None
        self._moved()
        return step

    def give_up(self) -> None:
        if self.episode.finished:
            raise ToolError("The game is over.")
        self.episode.stop()
        self._moved()

    def close(self) -> None:
        with self._lock, suppress(InputError, FatalModelError):  # then only notes are lost
            self._save_late_events()

    def _moved(self) -> None:
        self._seconds = time.monotonic() - self._started
        self._save()

    def _save_late_events(self) -> None:
        if self._episode and len(self._episode.judge.events) > self._saved:
            self._save()

    def _save(self) -> None:
        with self._locked() as writer:
            verdict = Verdict.of(self.episode.judge, self._seconds)
            writer.add_game(GameKey(self._name, self._task.id, 0), verdict)
            self._saved = len(verdict.events)

    def _grown(self) -> Growth:
        growth = Growth(self._folder, self._tasks, self._settings)
        self._asked, self.prompt_version = growth.asked, growth.prompt_version
        settings = {"prompt_version": self.prompt_version, **self._config.own_prompt()}
        (self._name,) = growth.enter([replace(self._entry, settings=settings)])
        return growth

    @contextmanager
    def _locked(self) -> Iterator[RunWriter]:
        """The folder. The outermost use lets it go afterwards, unless a game is under way."""
        if self._writer is None:
            self._writer = self._lock.enter_context(self._grown().open())
        self._depth += 1
        try:
            yield self._writer
        finally:
            self._depth -= 1
            if not self._depth and (self._episode is None or self._episode.finished):
                self._writer = None
                self._lock.close()
