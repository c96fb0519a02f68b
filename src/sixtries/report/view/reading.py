"""Reading a run while another process writes it. Only what is new is read again.

Nothing here writes, or takes the run's lock.
"""

import io
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple, TypeVar

import msgspec

from sixtries.errors import InputError
from sixtries.game.board import Outcome
from sixtries.records.folder import GAMES, GRADES
from sixtries.records.games import GameKey
from sixtries.records.lines import GameLine
from sixtries.records.storage import UNREADABLE
from sixtries.review.games import NamedRun, ReviewedGame, scored
from sixtries.review.summary import GameSummary, StoredGrade
from sixtries.review.tables import GameRow, game_row

T = TypeVar("T")


class _Head(msgspec.Struct):
    entry: str
    task: str
    repeat: int
    outcome: Outcome | None = None  # a grade has none


class Line(NamedTuple):
    start: int
    size: int
    checksum: int
    outcome: Outcome | None


class Lines(NamedTuple):
    """A file that is open, with the place of each game's latest line, in their order."""

    file: BinaryIO
    places: dict[GameKey, Line]

    def read(self, key: GameKey, kind: type[T]) -> T:
        self.file.seek(self.places[key].start)
        return msgspec.json.decode(self.file.read(self.places[key].size), type=kind)


class LineIndex:
    """Of a JSON Lines file that grows, and that now and then is replaced as a whole."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self._places: dict[GameKey, Line] = {}
        self._inode, self._end, self._last = 0, 0, b""  # of what has been read

    @contextmanager
    def opened(self) -> Iterator[Lines]:
        if not self._path.exists():
            yield Lines(io.BytesIO(), {})
            return
        with self._path.open("rb", buffering=1 << 16) as file:
            with self._lock:
                self._catch_up(file)
                places = dict(self._places)
            yield Lines(file, places)

    def _catch_up(self, file: BinaryIO) -> None:
        inode, decoder = os.fstat(file.fileno()).st_ino, msgspec.json.Decoder(_Head)
        file.seek(self._end - len(self._last))
        if inode != self._inode or file.read(len(self._last)) != self._last:
            self._places, self._inode, self._end, self._last = {}, inode, file.seek(0), b""
        for line in file:
            try:
                if line.strip():
                    head = decoder.decode(line)
                    key = GameKey(head.entry, head.task, head.repeat)
                    self._places.pop(key, None)
                    self._places[key] = Line(self._end, len(line), hash(line), head.outcome)
            except UNREADABLE as error:
                if not line.endswith(b"\n"):  # it is being written
                    return
                if self._path.name == GAMES:  # a damaged grade is as good as none
                    raise _damaged(self._path, error) from None
            self._end, self._last = self._end + len(line), line


def _damaged(path: Path, error: Exception) -> InputError:
    return InputError(f"{path} has a damaged line ({error}): sixtries grade says which")


class Review(NamedTuple):
    summary: GameSummary
    row: GameRow
    checksums: tuple[int, int | None]  # of the lines that it was made from


class RunReader:
    def __init__(self, path: Path) -> None:
        self._games, self._grades = LineIndex(path / GAMES), LineIndex(path / GRADES)
        self._reviews: dict[GameKey, Review] = {}

    def outcomes(self) -> dict[GameKey, Outcome | None]:
        with self._games.opened() as games:
            return {key: line.outcome for key, line in games.places.items()}

    def game(self, run: NamedRun, key: GameKey) -> ReviewedGame | None:
        with self._games.opened() as games, self._grades.opened() as grades:
            found = key in games.places
            return _reviewed(run, key, games, grades) if found else None

    def reviews(self, run: NamedRun) -> list[Review]:
        """Of every game, in the order of the records. Their rows are not numbered."""
        reviews = {}
        with self._games.opened() as games, self._grades.opened() as grades:
            for key, line in games.places.items():
                grade = grades.places.get(key)
                checksums = line.checksum, grade.checksum if grade else None
                if (review := self._reviews.get(key)) is None or review.checksums != checksums:
                    game = _reviewed(run, key, games, grades)
                    review = self._reviews[key] = Review(game.summary, game_row(game), checksums)
                reviews[key] = review
        self._reviews = reviews
        return list(reviews.values())


def _reviewed(run: NamedRun, key: GameKey, games: Lines, grades: Lines) -> ReviewedGame:
    try:
        line, graded = games.read(key, GameLine), None
    except UNREADABLE as error:
        raise _damaged(run.folder.path / GAMES, error) from None
    record = run.folder.record_of(line, f"the game of {key.entry} on {key.task}")
    with suppress(KeyError, *UNREADABLE):
        graded = grades.read(key, StoredGrade)
    return ReviewedGame(0, run, *scored(run.folder, record, graded, run.rules))
