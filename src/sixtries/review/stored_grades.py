"""A run's grades on disk."""

from collections.abc import Container
from contextlib import suppress
from dataclasses import replace

import msgspec
from msgspec import Struct, field, structs

from sixtries.game.board import Board
from sixtries.records.folder import GRADES, RunFolder
from sixtries.records.games import GameKey, GameRecord
from sixtries.records.lines import LineKey
from sixtries.records.storage import READ_BUFFER, UNREADABLE, write_lines
from sixtries.review.alternatives import Alternatives
from sixtries.review.grades import GradedGame, GradedMove


class StoredGrade(Struct, frozen=True):
    entry: str
    task: str
    repeat: int
    engine: int  # its version
    game: GradedGame
    alternatives: tuple[Alternatives, ...] = field(default=(), name="outlooks")  # of each move
    effort: float | None = None  # JSON stores no limit as null, but then nothing is unproven
    explained: bool = False  # format 1 has no causes, and charges a probe with faults

    @property
    def key(self) -> GameKey:
        return GameKey(self.entry, self.task, self.repeat)

    def is_of(self, record: GameRecord) -> bool:
        """Whether these grades are this game's, which may have been played again since."""
        rows = tuple((move.guess, move.feedback) for move in self.game.moves)
        return rows == tuple(map(tuple, record.guesses)) and len(self.alternatives) in (
            0,
            len(rows),
        )


class StoredGrades:
    """A run's grades. They are derived, so what cannot be read is as good as none.

    Each is decoded when it is asked for, since its line takes a fraction of the memory.
    """

    def __init__(self, folder: RunFolder) -> None:
        self._lines: dict[GameKey, bytes] = {}
        with suppress(FileNotFoundError), (folder.path / GRADES).open("rb", READ_BUFFER) as file:
            for line in file:
                with suppress(*UNREADABLE):
                    self._lines[msgspec.json.decode(line, type=LineKey).key] = line

    def get(self, key: GameKey) -> StoredGrade | None:
        try:
            return msgspec.json.decode(self._lines[key], type=StoredGrade)
        except (KeyError, *UNREADABLE):
            return None


def forget_grades(folder: RunFolder, keys: Container[GameKey]) -> None:
    """Drop the grades of games that are about to be replaced."""
    grades = StoredGrades(folder)
    kept = (grades.get(key) for key in folder.outcomes() if key not in keys)
    write_lines(folder.path / GRADES, filter(None, kept))


def grades_for(record: GameRecord, stored: StoredGrade | None) -> StoredGrade | None:
    """The stored grades, if they are still this record's, with the fields that old ones lack.

    Old ones keep their labels, since new ones would take a search.
    """
    if stored is None or not stored.is_of(record):
        return None
    if stored.game.labelling > 1:
        return stored
    moves = list(map(_with_its_own_loss_as_fair, stored.game.moves))
    if not stored.explained:
        boards = (Board(record.rules, record.rows[:number]) for number in range(len(moves)))
        moves = [move.explained(board, board) for move, board in zip(moves, boards, strict=True)]
    return structs.replace(stored, game=replace(stored.game, moves=tuple(moves)), explained=True)


def _with_its_own_loss_as_fair(move: GradedMove) -> GradedMove:
    return replace(move, fair_loss=move.loss, fair_best=move.best, fair_candidates=move.candidates)
