"""An assistant's games, one after another, kept as a run."""

import time
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from sixtries.environment.episode import Episode, Step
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
    closing the assistant, or killing this server, loses no game and takes none back.
    """

    def __init__(
        self, folder: Path, manifest: Manifest, tasks: Sequence[Task], reward: str
    ) -> None:
        check_resumable(folder, manifest)
        self.folder, self._manifest, self._reward = folder, manifest, reward
        self._tasks = deque(tasks)
        self._stack = ExitStack()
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
        if self._writer is None:  # only now, as assistants start their servers whether used or not
            self._open()
        if not self._tasks:
            raise ToolError("Every game has been played.")
        self._save()  # what was done since the last game's last move
        self._task, self._started = self._tasks.popleft(), time.monotonic()
        self._episode = Episode(self._task, self._reward, self._manifest.settings.max_rejections)
        self._events: list[records.Event] = []
        self._ending = Ending.RETURNED
        self._save()
        return self._episode

    def guess(self, word: str) -> Step:
        if self.episode.finished:
            self._events.append(records.Overran(word[:MAX_ECHO]))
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
        self._events.append(records.Used(use))

    def close(self) -> None:
        with self._stack:
            self._save()

    def _open(self) -> None:
        lexicons = {each.variant.rules.lexicon for each in self._tasks}
        self._writer = self._stack.enter_context(
            open_for_writing(self.folder, self._manifest, lexicons)
        )
        played = {record.task for record in self._writer.folder.games()}
        self._tasks = deque(each for each in self._tasks if each.id not in played)

    def _save(self, *events: records.Event) -> None:
        if self._writer is None or self._episode is None:
            return
        if events or not self._events:
            self._seconds = time.monotonic() - self._started
        self._events += events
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
        self._writer.games.append(record)
