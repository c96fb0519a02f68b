"""The record of a game: facts alone. Faults, grades and statistics are derived from it."""

from dataclasses import dataclass
from typing import NamedTuple

from msgspec import Struct, structs

from sixtries.game.board import Outcome
from sixtries.game.endings import Ending
from sixtries.game.feedback import Row, not_winning
from sixtries.models.protocol import NOTHING_USED, Message, Reply, Usage
from sixtries.records.events import Asked, Event, by_step, exchanges
from sixtries.records.judge import Judge


class Source(Struct, frozen=True, kw_only=True):
    """Where an imported game was read, and what else its log says."""

    format: str
    where: str  # the file, and the place in it
    marks: tuple[str, ...]  # by which a later import knows the game
    date: str | None = None
    tokens: int | None = None  # in and out, if the log has only their sum
    wrong_feedback: int = 0  # rows that the player was shown in wrong colours


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """How a game went: its record, less who played and which task it was."""

    outcome: Outcome = Outcome.ERRORED
    ending: Ending = Ending.ERROR
    error: str | None
    rows: tuple[Row, ...] = ()
    seconds: float = 0.0
    events: tuple[Event, ...] = ()
    secret: str = ""  # if a web page chose it, and has shown it
    source: Source | None = None

    @classmethod
    def of(cls, judge: Judge, seconds: float) -> "Verdict":
        return cls(
            outcome=judge.outcome,
            ending=judge.ending or Ending.RETURNED,
            error=judge.error,
            rows=judge.board.rows,
            seconds=seconds,
            events=tuple(judge.events),
        )


class GameKey(NamedTuple):
    entry: str
    task: str
    repeat: int


class GameRecord(Struct, frozen=True, omit_defaults=True):
    entry: str
    task: str
    repeat: int
    player: str
    model: str | None
    variant: str
    secret: str  # empty if a web page chose it and never showed it
    outcome: Outcome
    rows: tuple[Row, ...]
    ending: Ending
    error: str | None
    seconds: float
    events: tuple[Event, ...]
    source: Source | None = None
    given: int = 0  # of its rows, those that were on the board from the start
    theme: str | None = None  # of a puzzle

    def __post_init__(self) -> None:
        """Only the outcome tells a win from a row that lies have coloured all green."""
        wrong = len(self.rows) - (self.outcome in (Outcome.WON, Outcome.ANSWERED))
        if any(row.won for row in self.rows[:wrong]):
            rows = (*map(not_winning, self.rows[:wrong]), *self.rows[wrong:])
            structs.force_setattr(self, "rows", rows)

    @property
    def guesses(self) -> tuple[Row, ...]:
        """The rows that the player made."""
        return self.rows[self.given :]

    @property
    def misled(self) -> bool:
        return bool(self.source and self.source.wrong_feedback)

    @property
    def key(self) -> GameKey:
        return GameKey(self.entry, self.task, self.repeat)

    @property
    def replies(self) -> list[Reply]:
        return [event.reply for event in self.events if isinstance(event, Asked)]

    @property
    def usage(self) -> Usage:
        """Unknown, and not nothing, if the model was called elsewhere, as over MCP."""
        start = Usage() if self.player in ("mcp", "client") or self.source else NOTHING_USED
        return sum((reply.usage for reply in self.replies), start)

    @property
    def tokens(self) -> int | None:
        usage = self.usage
        unknown = self.source.tokens if self.source else None if usage.cost is None else 0
        return usage.tokens or unknown

    def steps(self) -> list[list[Event]]:
        """The events of each model call, or for a player with no model of each attempt."""
        return list(by_step(self.events))

    def prompts(self) -> list[tuple[Message, ...]]:
        """The messages of each model call, in full."""
        return [request.messages for request, _ in exchanges(self.events)]
