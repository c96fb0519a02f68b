"""Keeping a run's folder up to date for `sixtries view`, while its games are played."""

import threading
from collections import defaultdict, deque
from concurrent.futures import Future
from contextlib import closing, suppress
from pathlib import Path
from typing import Self

from sixtries.game.tasks import Task
from sixtries.records.events import Asked, Event
from sixtries.records.folder import GRADES
from sixtries.records.games import GameKey, GameRecord
from sixtries.records.live import BEAT_SECONDS, DRAFT, LIVE, GameInPlay, Live, Tally, write_live
from sixtries.records.storage import Appender
from sixtries.report.terminal.progress import Observer
from sixtries.review.stored_grades import StoredGrade

MOST_SHOWN = 48  # games in play


class Broadcast(Observer):
    """The games only change values in memory. A thread writes them down, on its own clock.

    So the work is the same whether or not anyone follows, however fast the games go.
    """

    def __init__(self, folder: Path, *, grading: bool) -> None:
        self._folder, self._grading = folder, grading
        self._tallies: defaultdict[str, Tally] = defaultdict(Tally)
        self._games: dict[GameKey, GameInPlay] = {}
        self._grades: deque[StoredGrade] = deque()
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._beat, name="sixtries-live", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._thread.join()
        for name in (LIVE, DRAFT):
            with suppress(OSError):
                (self._folder / name).unlink()

    def kept(self, record: GameRecord) -> None:
        self._tallies[record.entry].count(record)
        self._tallies[record.entry].usage += record.usage

    def started(self, game: GameKey, task: Task) -> None:
        self._games[game] = GameInPlay(game, task.variant.id, task.given, len(task.given))

    def happened(self, game: GameKey, event: Event) -> None:
        if game in self._games:  # a user's player can leave a task behind that goes on noting
            self._games[game].take(event)
        if isinstance(event, Asked):
            self._tallies[game.entry].usage += event.reply.usage

    def finished(self, record: GameRecord) -> None:
        self._tallies[record.entry].count(record)

    def closed(self, game: GameKey) -> None:
        """The game is no longer in play, whether it was finished or not."""
        self._games.pop(game, None)

    def graded(self, done: Future[StoredGrade | None]) -> None:
        """Any grade that is not stored here is stored when the games are over."""
        if not done.cancelled() and not done.exception() and (grade := done.result()):
            self._grades.append(grade)

    def _beat(self) -> None:
        while not self._ended.wait(BEAT_SECONDS):
            games = list(self._games.values())
            live = Live(dict(self._tallies), len(games), games[:MOST_SHOWN], self._grading)
            with suppress(OSError):  # a full disk is the runner's to report
                write_live(self._folder, live)
                self._store_grades()

    def _store_grades(self) -> None:
        if self._grades:
            with closing(Appender(self._folder / GRADES)) as file:
                for _ in range(len(self._grades)):
                    file.append(self._grades.popleft())
