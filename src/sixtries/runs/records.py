"""The record of a game: facts alone. Faults, grades and statistics are derived from it."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

from sixtries.game.board import Outcome
from sixtries.game.feedback import Row
from sixtries.game.rules import Rejection
from sixtries.models.protocol import NOTHING_USED, Json, Message, Reply, Request, ToolSpec, Usage
from sixtries.players.protocol import ToolUse


class Ending(StrEnum):
    """Why play stopped. With the board over, the outcome stands whatever this is."""

    RETURNED = "returned"  # the player stopped by itself
    GAVE_UP = "gave_up"
    REJECTION_LIMIT = "rejection_limit"
    STEP_LIMIT = "step_limit"
    CONTEXT_OVERFLOW = "context_overflow"
    ERROR = "error"


class _Event(Struct, frozen=True, omit_defaults=True, tag=str.lower):
    pass


class Asked(_Event, frozen=True):
    """One model call, which starts a step.

    Its prompt is the first `kept` messages of the last call's prompt and reply, then `messages`.
    `tools` and `schema` are stored when they change.
    """

    kept: int
    messages: tuple[Message, ...]
    reply: Reply
    seconds: float
    tools: tuple[ToolSpec, ...] | None = None
    schema: Json | None = None
    choices: int = 0  # how many words the decoding was held to


class Guessed(_Event, frozen=True):
    row: Row


class Rejected(_Event, frozen=True):
    rejection: Rejection


class Overran(_Event, frozen=True):
    """A guess after the end, which was refused."""

    word: str


class Used(_Event, frozen=True):
    """A tool call. It follows the events that the call brought about."""

    use: ToolUse


class Claimed(_Event, frozen=True):
    won: bool


class Noted(_Event, frozen=True):
    text: str


Event = Asked | Guessed | Rejected | Overran | Used | Claimed | Noted


class GameKey(NamedTuple):
    entry: str
    task: str
    repeat: int


class GameRecord(Struct, frozen=True):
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

    @property
    def key(self) -> GameKey:
        return GameKey(self.entry, self.task, self.repeat)

    @property
    def replies(self) -> list[Reply]:
        return [event.reply for event in self.events if isinstance(event, Asked)]

    @property
    def usage(self) -> Usage:
        return sum((reply.usage for reply in self.replies), NOTHING_USED)

    def steps(self) -> list[list[Event]]:
        """The events of each model call, or for a player with no model of each attempt."""
        return list(by_step(self.events))

    def prompts(self) -> list[tuple[Message, ...]]:
        """The messages of each model call, in full."""
        return [request.messages for request, _ in exchanges(self.events)]


def by_step(events: Sequence[Event]) -> Iterator[list[Event]]:
    starts = Asked if any(isinstance(e, Asked) for e in events) else Guessed | Rejected | Overran
    step: list[Event] = []
    for event in events:
        if isinstance(event, starts) and any(isinstance(e, starts) for e in step):
            yield step
            step = []
        step.append(event)
    if step:
        yield step


def exchanges(events: Sequence[Event]) -> Iterator[tuple[Request, Reply]]:
    """Each model call with its whole prompt and its tools, which `Asked` stores as changes."""
    before: tuple[Message, ...] = ()
    tools: tuple[ToolSpec, ...] = ()
    for asked in (event for event in events if isinstance(event, Asked)):
        messages = (*before[: asked.kept], *asked.messages)
        tools = tools if asked.tools is None else asked.tools
        yield Request(messages, tools), asked.reply
        before = (*messages, asked.reply.as_message())
