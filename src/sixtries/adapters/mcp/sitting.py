"""An assistant's games, one after another, kept as a run."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from sixtries.environment.episode import Episode, Step
from sixtries.errors import InputError
from sixtries.game.board import MAX_ECHO
from sixtries.game.feedback import Row
from sixtries.game.tasks import Task
from sixtries.players.protocol import ToolUse
from sixtries.players.toolkit.tool import ToolError
from sixtries.runs import records
from sixtries.runs.folder import RunWriter, check_resumable, open_for_writing
from sixtries.runs.manifest import Manifest
from sixtries.runs.records import Ending, GameRecord


class Sitting:
    """Deals the tasks that the folder lacks, in order.

    A game is written down when it starts and after each move, as forfeited until it is over. So
    closing the assistant, or killing this server, loses no game and takes none back. The folder is
    held only during a game, since an assistant keeps its servers running whether it plays or not.
    """

    def __init__(
        self, folder: Path, manifest: Manifest, tasks: Sequence[Task], reward: str
    ) -> None:
        check_resumable(folder, manifest)
        self.folder, self._manifest, self._reward = folder, manifest, reward
        self._tasks = tasks
        self._held, self._unsaved = ExitStack(), False
        self._writer: RunWriter | None = None
        self._episode: Episode | None = None

    @property
    def episode(self) -> Episode:
        if self._episode is None:
            raise ToolError("No game has begun. Call new_game.")
        return self._episode

    def new_game(self) -> Episode:
        if self._episode and not self._episode.finished:
            raise ToolError("A game is under way. Finish it, or call give_up.")
        with self._holding() as writer:
            self._write(writer)  # what was done after the last game's end
            played = {record.task for record in writer.folder.games()}
            if (task := next((t for t in self._tasks if t.id not in played), None)) is None:
                raise ToolError("Every game has been played.")
            self._task, self._started = task, time.monotonic()
            self._episode = Episode(task, self._reward, self._manifest.settings.max_rejections)
            self._events: list[records.Event] = []
            self._ending, self._seconds, self._unsaved = Ending.RETURNED, 0.0, True
            self._write(writer)
        return self._episode

    def guess(self, word: str) -> Step:
        if self.episode.finished:
            self._add(records.Overran(word[:MAX_ECHO]))
            raise ToolError("The game is over.")
        step = self.episode.guess(word)
        if not self.episode.rejections_left:
            self._ending = Ending.REJECTION_LIMIT
        result = step.result
        self._save(records.Guessed(result) if isinstance(result, Row) else records.Rejected(result))
        return step

    def give_up(self) -> None:
        if self.episode.finished:
            raise ToolError("The game is over.")
        self.episode.stop()
        self._ending = Ending.GAVE_UP
        self._save()

    def note(self, use: ToolUse) -> None:
        self._add(records.Used(use))

    def close(self) -> None:
        with self._held, suppress(InputError):  # if the folder is busy, only notes are lost
            if self._unsaved:
                with self._holding() as writer:
                    self._write(writer)

    def _add(self, *events: records.Event) -> None:
        self._events += events
        self._unsaved = True

    def _save(self, *events: records.Event) -> None:
        self._add(*events)
        self._seconds = time.monotonic() - self._started
        with self._holding() as writer:
            self._write(writer)

    @contextmanager
    def _holding(self) -> Iterator[RunWriter]:
        """The folder, which is let go afterwards unless a game is under way."""
        if self._writer is None:
            lexicons = {each.variant.rules.lexicon for each in self._tasks}
            opening = open_for_writing(self.folder, self._manifest, lexicons)
            self._writer = self._held.enter_context(opening)
        try:
            yield self._writer
        finally:
            if self._episode is None or self._episode.finished:
                self._writer = None
                self._held.close()

    def _write(self, writer: RunWriter) -> None:
        if not self._unsaved:
            return
        ((entry, info),) = self._manifest.entries.items()
        record = GameRecord(
            entry,
            self._task.id,
            repeat=0,
            player=info.player,
            model=info.model,
            variant=self._task.variant.id,
            secret=self._task.secret,
            outcome=self.episode.outcome,
            rows=self.episode.board.rows,
            ending=self._ending,
            error=None,
            seconds=self._seconds,
            events=tuple(self._events),
        )
        writer.games.append(record)
        self._unsaved = False
