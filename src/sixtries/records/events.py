"""The events of a game, as the judge notes them and a run stores them."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from sixtries.game.feedback import Row
from sixtries.game.rules import Rejection
from sixtries.models.protocol import Json, Message, Reply, Request, ToolSpec
from sixtries.players.protocol import ToolUse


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
    choices: int = 0  # how many words the decoding was constrained to


class Guessed(_Event, frozen=True):
    row: Row


class Miscoloured(_Event, frozen=True):
    """The last guess as another harness showed it, in colours that do not fit the secret."""

    shown: Row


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


Event = Asked | Guessed | Miscoloured | Rejected | Overran | Used | Claimed | Noted


def results_of(events: Sequence[Event]) -> list[Row | Rejection]:
    """What came of each guess, and of each reply that was rejected."""
    return [
        event.row if isinstance(event, Guessed) else event.rejection
        for event in events
        if isinstance(event, Guessed | Rejected)
    ]


def by_step(events: Sequence[Event]) -> Iterator[list[Event]]:
    starts = Asked if any(isinstance(e, Asked) for e in events) else Guessed | Rejected | Overran
    step: list[Event] = []
    begun = False  # what comes before the first start belongs to the first step
    for event in events:
        if isinstance(event, starts):
            if begun:
                yield step
                step = []
            begun = True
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
