"""What a model is asked, what it answers, and the three ways in which it can fail."""

from collections.abc import Callable, Mapping
from dataclasses import astuple, dataclass, field, replace
from typing import Any, Literal, Protocol

Json = Mapping[str, Any]


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: Json  # a JSON schema


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: str = "{}"  # JSON as the model wrote it, so it may be broken or cut off
    id: str = ""


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None  # US dollars; None is unknown, which is not free

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            None if self.cost is None or other.cost is None else self.cost + other.cost,
        )


NOTHING_USED = Usage(cost=0.0)


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    text: str
    calls: tuple[ToolCall, ...] = ()  # those an assistant made, or the one a tool result answers
    state: Any = field(default=None, repr=False, compare=False)  # see Reply.state


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]
    tools: tuple[ToolSpec, ...] = ()
    schema: Json | None = None  # hold the reply to this JSON schema
    choices: tuple[str, ...] = ()  # hold the reply to one of these, bare or as {"guess": ...}
    seed: int | None = None  # the referee sets this and `step`
    step: int | None = None  # how many replies this game has had


@dataclass(frozen=True)
class Reply:
    """`state` is JSON that the provider wants back with the turn, such as signed thinking."""

    text: str = ""
    reasoning: str = ""
    calls: tuple[ToolCall, ...] = ()
    truncated: bool = False  # it ran into the token limit
    usage: Usage = Usage()
    dropped: tuple[str, ...] = ()  # settings that the model would not take
    state: Any = field(default=None, repr=False, compare=False)

    def as_message(self) -> Message:
        return Message("assistant", self.text, self.calls, self.state)


def rewritten(reply: Reply, change: Callable[[str], str]) -> Reply:
    """The reply with each of its texts changed. The provider's state would bring the old back."""
    calls = tuple(ToolCall(*map(change, astuple(call))) for call in reply.calls)
    new = replace(reply, text=change(reply.text), reasoning=change(reply.reasoning), calls=calls)
    return reply if new == reply else replace(new, state=None)


class Model(Protocol):
    """Anything that answers a request. Calls overlap, so keep no state of a game.

    A `name` attribute names it in results. If it is an async context manager, a run enters it
    before the first game and leaves it after the last.
    """

    async def complete(self, request: Request) -> Reply: ...


class ModelError(Exception):
    """The provider failed. The game is `errored`: it is not scored, and a resume plays it again."""


class FatalModelError(ModelError):
    """No further call can succeed (key, quota, unknown model), so the run stops at once."""


class ContextOverflowError(Exception):
    """The prompt outgrew the model's context: a forfeit, or on a game's first call an error."""
