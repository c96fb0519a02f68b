"""What a run that is under way tells those who follow it: its counts, and its games in play.

The file is rewritten twice a second and deleted at the end. One that has grown old was left by a
process that was killed.
"""

import time
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from sixtries.game.board import Outcome
from sixtries.game.feedback import Row
from sixtries.models.encoding import encode
from sixtries.models.protocol import NOTHING_USED, Usage
from sixtries.records.events import Asked, Event, Guessed, Rejected
from sixtries.records.games import GameKey, GameRecord
from sixtries.records.storage import UNREADABLE

LIVE, DRAFT = ".live.json", ".live.draft"
BEAT_SECONDS = 0.5
SILENT_SECONDS = 5  # after which the run is taken to have stopped
MOST_SAID = 1500  # characters from the end of a reply, and of its reasoning


class Tally(Struct):
    """An entry's games so far. `usage` counts the games in play as well."""

    won: int = 0
    played: int = 0
    unscored: int = 0  # among the played; they are neither won nor lost
    errored: int = 0
    error: str | None = None  # the latest
    usage: Usage = NOTHING_USED

    def count(self, record: GameRecord) -> None:
        if record.outcome is Outcome.ERRORED:
            self.errored, self.error = self.errored + 1, record.error
        else:
            self.played, self.won = self.played + 1, self.won + (record.outcome is Outcome.WON)
            self.unscored += not record.task.kind.has_luck


class GameInPlay(Struct):
    """It does not hold the secret."""

    key: GameKey
    variant: str
    rows: tuple[Row, ...]
    given: int = 0  # of the rows
    calls: int = 0
    rejected: int = 0
    rejection: str | None = None  # of the latest attempt
    reasoning: str = ""  # of the latest reply
    reply: str = ""

    def take(self, event: Event) -> None:
        match event:
            case Asked(reply=reply):
                calls = [f"{call.name}({call.arguments})" for call in reply.calls]
                self.reasoning = _end_of(reply.reasoning)
                self.reply = _end_of("\n".join([reply.text, *calls]).strip())
                self.calls += 1
            case Guessed(row):
                self.rows, self.rejection = (*self.rows, row), None
            case Rejected(rejection):
                self.rejected, self.rejection = self.rejected + 1, str(rejection)


class Live(Struct):
    entries: dict[str, Tally]
    in_play: int
    games: list[GameInPlay]  # of those, the ones that began first
    grading: bool  # whether finished games are graded meanwhile


def _end_of(text: str) -> str:
    return text if len(text) <= MOST_SAID else f"…{text[-MOST_SAID:]}"


def write_live(folder: Path, live: Live) -> None:
    """It is not synced to the disk, since nothing is lost with it."""
    (folder / DRAFT).write_bytes(encode(live))
    (folder / DRAFT).replace(folder / LIVE)


def was_killed(folder: Path) -> bool:
    """Tell whether the last process that played games there ended without tidying up."""
    return (folder / LIVE).exists() and read_live(folder) is None


def read_live(folder: Path) -> Live | None:
    """None unless a process is playing games there now."""
    with suppress(OSError, *UNREADABLE):
        if time.time() - (folder / LIVE).stat().st_mtime < SILENT_SECONDS:
            return msgspec.json.decode((folder / LIVE).read_bytes(), type=Live)
    return None
