"""A run's grades on disk. They are derived, so a file that cannot be read is as good as none."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct

from sixtries.errors import InputError
from sixtries.review.grades import GradedGame
from sixtries.review.outlook import Outlook
from sixtries.runs.folder import GRADES, RunFolder
from sixtries.runs.lines import read_lines
from sixtries.runs.records import GameKey, GameRecord


class Graded(Struct, frozen=True):
    entry: str
    task: str
    repeat: int
    engine: int  # its version
    game: GradedGame
    outlooks: tuple[Outlook, ...] = ()  # one for each move
    effort: float | None = None  # JSON stores no limit as null, but then nothing is unproven

    @property
    def key(self) -> GameKey:
        return GameKey(self.entry, self.task, self.repeat)

    def is_of(self, record: GameRecord) -> bool:
        """False if the game was deleted and played again since."""
        rows = tuple((move.guess, move.feedback) for move in self.game.moves)
        return rows == record.rows and len(self.outlooks) in (0, len(rows))


def read_grades(folder: RunFolder) -> dict[GameKey, Graded]:
    return {graded.key: graded for graded in _readable(folder)}


def _readable(folder: RunFolder) -> Iterator[Graded]:
    with suppress(InputError):
        yield from read_lines(folder.path / GRADES, Graded)
