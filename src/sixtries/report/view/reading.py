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
from msgspec.structs import replace

from sixtries.errors import InputError
from sixtries.game.board import Outcome
from sixtries.records.folder import GAMES, GRADES
from sixtries.records.games import GameKey
from sixtries.records.lines import GameLine, LineKey
from sixtries.records.storage import UNREADABLE
from sixtries.review.games import NamedRun, ReviewedGame
from sixtries.review.stored_grades import StoredGrade, grades_for
from sixtries.review.tables import GameRow, game_row

T = TypeVar("T")


class _Head(LineKey):
    outcome: Outcome | None = None  # a grade has none


class LinePlace(NamedTuple):
    start: int
    size: int
    checksum: int
    outcome: Outcome | None


class Lines(NamedTuple):
    """A file that is open, with the place of each game's latest line, in their order."""

    file: BinaryIO
    places: dict[GameKey, LinePlace]

    def read(self, key: GameKey, kind: type[T]) -> T:
        self.file.seek(self.places[key].start)
        return msgspec.json.decode(self.file.read(self.places[key].size), type=kind)


class LineIndex:
    """Of a JSON Lines file that grows, and that now and then is replaced as a whole."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self._places: dict[GameKey, LinePlace] = {}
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
                    key = head.key
                    self._places.pop(key, None)
                    self._places[key] = LinePlace(self._end, len(line), hash(line), head.outcome)
            except UNREADABLE as error:
                if not line.endswith(b"\n"):  # it is being written
                    return
                if self._path.name == GAMES:  # a damaged grade is as good as none
                    raise _damaged(self._path, error) from None
            self._end, self._last = self._end + len(line), line


def _damaged(path: Path, error: Exception) -> InputError:
    return InputError(f"{path} has a damaged line ({error}): sixtries grade says which")


class _Kept(NamedTuple):
    row: GameRow
    checksums: tuple[int, int | None]  # of the lines that it was made from


class RunReader:
    def __init__(self, path: Path) -> None:
        self._games, self._grades = LineIndex(path / GAMES), LineIndex(path / GRADES)
        self._kept: dict[GameKey, _Kept] = {}

    def outcomes(self) -> dict[GameKey, Outcome | None]:
        with self._games.opened() as games:
            return {key: line.outcome for key, line in games.places.items()}

    def game(self, run: NamedRun, key: GameKey) -> ReviewedGame | None:
        with self._games.opened() as games, self._grades.opened() as grades:
            found = key in games.places
            return _reviewed(run, key, games, grades) if found else None

    def rows(self, run: NamedRun) -> list[GameRow]:
        """A row for every game, in the order of the records. They are not numbered."""
        fresh = {}
        with self._games.opened() as games, self._grades.opened() as grades:
            for key, line in games.places.items():
                grade, kept = grades.places.get(key), self._kept.get(key)
                checksums = line.checksum, grade.checksum if grade else None
                if kept is None or kept.checksums != checksums:
                    kept = _Kept(game_row(_reviewed(run, key, games, grades)), checksums)
                fresh[key] = self._kept[key] = kept
        self._kept = fresh
        return [
            replace(kept.row, run=run.name, entry=run.entries[key.entry])
            for key, kept in fresh.items()
        ]


def _reviewed(run: NamedRun, key: GameKey, games: Lines, grades: Lines) -> ReviewedGame:
    try:
        line, graded = games.read(key, GameLine), None
    except UNREADABLE as error:
        raise _damaged(run.folder.path / GAMES, error) from None
    record = run.folder.record_of(line, f"the game of {key.entry} on {key.task}")
    with suppress(KeyError, *UNREADABLE):
        graded = grades.read(key, StoredGrade)
    return ReviewedGame(0, run, record, grades_for(record, graded))
