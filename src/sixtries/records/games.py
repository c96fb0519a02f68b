"""The record of a game: facts alone. Faults, grades and statistics are derived from it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from sixtries.game.board import Board, Outcome
from sixtries.game.endings import Ending
from sixtries.game.feedback import Row
from sixtries.game.rules import Rules
from sixtries.game.tasks import Task
from sixtries.models.protocol import NOTHING_USED, Message, Reply, Usage
from sixtries.records.entries import EntryInfo
from sixtries.records.events import Asked, Event, by_step, exchanges
from sixtries.records.judge import Judge


class Source(Struct, frozen=True, kw_only=True):
    """Where an imported game was read, and what else its log says."""

    format: str
    where: str  # the file, and the place in it
    marks: tuple[str, ...]  # checksums of the file's path and bytes, which a later import knows
    log: str = ""  # the same for all versions of that file; format 2 has none, and other marks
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


@dataclass(frozen=True, kw_only=True)
class GameRecord:
    entry: str  # its name in the run
    info: EntryInfo = field(repr=False)
    task: Task
    repeat: int
    outcome: Outcome
    guesses: tuple[Row, ...]  # the player's own, after any that the task gave
    ending: Ending
    error: str | None
    seconds: float
    events: tuple[Event, ...]
    source: Source | None = None

    @classmethod
    def of(cls, key: GameKey, info: EntryInfo, task: Task, verdict: Verdict) -> "GameRecord":
        return cls(
            entry=key.entry,
            info=info,
            task=replace(task, secret=verdict.secret) if verdict.secret else task,
            repeat=key.repeat,
            outcome=verdict.outcome,
            guesses=verdict.rows[len(task.given) :],
            ending=verdict.ending,
            error=verdict.error,
            seconds=verdict.seconds,
            events=verdict.events,
            source=verdict.source,
        )

    @property
    def player(self) -> str:
        return self.info.player

    @property
    def model(self) -> str | None:
        return self.info.model

    @property
    def variant(self) -> str:
        return self.task.variant.id

    @property
    def rules(self) -> Rules:
        return self.task.variant.rules

    @property
    def secret(self) -> str:
        """The secret, which is empty if a web page chose it and never showed it."""
        return self.task.secret

    @property
    def rows(self) -> tuple[Row, ...]:
        return self.task.given + self.guesses

    @property
    def board(self) -> Board:
        """The board as the game left it."""
        return Board(self.rules, self.rows)

    @property
    def played(self) -> bool:
        """Whether it counts as play. An errored game does not."""
        return self.outcome is not Outcome.ERRORED

    @property
    def misled(self) -> bool:
        """Whether the player was shown wrong colours, so that its moves cannot be graded."""
        return bool(self.source and self.source.wrong_feedback)

    @property
    def key(self) -> GameKey:
        return GameKey(self.entry, self.task.id, self.repeat)

    @property
    def replies(self) -> list[Reply]:
        return [event.reply for event in self.events if isinstance(event, Asked)]

    @cached_property
    def usage(self) -> Usage:
        """What its calls used. The cost is unknown if the model was called elsewhere."""
        replies = self.replies
        start = NOTHING_USED if self.info.origin.metered(len(replies)) else Usage()
        return start.plus_all(reply.usage for reply in replies)

    @property
    def tokens(self) -> int | None:
        """Its tokens in and out, or None if they are unknown."""
        usage = self.usage
        if usage.tokens or usage.cost is not None:
            return usage.tokens
        return self.source.tokens if self.source else None

    def steps(self) -> list[list[Event]]:
        """The events of each model call, or for a player with no model of each attempt."""
        return list(by_step(self.events))

    def prompts(self) -> list[tuple[Message, ...]]:
        """The messages of each model call, in full."""
        return [request.messages for request, _ in exchanges(self.events)]
