"""What a model is asked, what it answers, and the three ways in which it can fail."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, astuple, dataclass, field, replace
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
    reasoning_tokens: int = 0  # among the output
    cached_tokens: int = 0  # among the input
    billed: bool = field(default=False, compare=False)  # no price of ours can redo the cost

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return self.plus_all([other])

    def plus_all(self, others: Iterable["Usage"]) -> "Usage":
        """The sum of this and many, without the sums on the way."""
        read, written, cost = self.input_tokens, self.output_tokens, self.cost
        reasoning, cached, billed = self.reasoning_tokens, self.cached_tokens, self.billed
        for each in others:
            read += each.input_tokens
            written += each.output_tokens
            cost = None if cost is None or each.cost is None else cost + each.cost
            reasoning += each.reasoning_tokens
            cached += each.cached_tokens
            billed = billed or each.billed
        return Usage(read, written, cost, reasoning, cached, billed)


UNNAMED = "unnamed"  # the tool of a call in which not even a name could be read
NO_PICTURES = "this model takes no pictures: use one that does, or drop the setting that sends them"
NOTHING_USED = Usage(cost=0.0)
# For each attempt that gave no reply, what the provider counted, or None if we gave up first.
Wasted = tuple[Usage | None, ...]


@dataclass(frozen=True)
class Picture:
    png: bytes = field(repr=False)
    rows: int | None = None  # if it is of a board, how many of its rows are coloured

    @property
    def size(self) -> tuple[int, int]:
        """Width and height, from the file's header."""
        return int.from_bytes(self.png[16:20]), int.from_bytes(self.png[20:24])


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    text: str
    calls: tuple[ToolCall, ...] = ()  # those an assistant made, or the one a tool result answers
    _: KW_ONLY
    pictures: tuple[Picture, ...] = ()  # in a user's turn
    state: Any = field(default=None, repr=False, compare=False)  # see Reply.state

    @property
    def parts(self) -> tuple[Picture | str, ...]:
        """In the order in which a model gets them."""
        return (*self.pictures, *filter(None, [self.text]))


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]
    tools: tuple[ToolSpec, ...] = ()
    schema: Json | None = None  # constrain the reply to this JSON schema
    choices: tuple[str, ...] = ()  # or to one of these: bare, or as `guess_schema` has it
    seed: int | None = None  # the referee sets this and `step`
    step: int | None = None  # how many replies this game has had
    retry: bool = True  # false if the caller makes any further attempts itself
    # The most tokens that a spending cap can pay for in this reply. It lowers the model's own
    # limit and changes nothing else: a request that cannot be made within it raises `NoRoom`.
    reply_limit: int | None = None

    @property
    def pictures(self) -> list[Picture]:
        return [picture for message in self.messages for picture in message.pictures]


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
    wasted: Wasted = field(default=(), repr=False, compare=False)  # on the way to this reply
    served_model: str | None = None  # the id that the server gave

    def as_message(self) -> Message:
        return Message("assistant", self.text, self.calls, state=self.state)


def guess_schema(choices: Sequence[str], other: Json | None) -> Json:
    """Of an object whose `guess` is one of the choices, after the fields of any other schema."""
    fields = {
        **(other or {}).get("properties", {}),
        "guess": {"type": "string", "enum": [*choices]},
    }
    return {
        "type": "object",
        "properties": fields,
        "required": [*fields],
        "additionalProperties": False,
    }


def rewritten(reply: Reply, change: Callable[[str], str]) -> Reply:
    """The reply with each of its texts changed. The provider's state would bring the old back."""
    calls = tuple(ToolCall(*map(change, astuple(call))) for call in reply.calls)
    new = replace(reply, text=change(reply.text), reasoning=change(reply.reasoning), calls=calls)
    return reply if new == reply else replace(new, state=None)


def opens_with_user(messages: Sequence[Message]) -> bool:
    """Few models but OpenAI's will speak first, with only instructions before them."""
    return next((each.role for each in messages if each.role != "system"), None) == "user"


def without_system_role(messages: Sequence[Message]) -> Sequence[Message]:
    """For a model that has no such role: the instructions open the first user turn."""
    if not messages or messages[0].role != "system":
        return messages
    if not opens_with_user(messages):
        return [Message("user", messages[0].text), *messages[1:]]
    return [replace(messages[1], text=f"{messages[0].text}\n\n{messages[1].text}"), *messages[2:]]


class Model(Protocol):
    """Anything that answers a request. Calls overlap, so keep no state of a game.

    A `name` attribute names it in results; our own models declare more, as a `ModelInfo`. If it is
    an async context manager, a run enters it before the first game and leaves it after the last.
    """

    async def complete(self, request: Request) -> Reply: ...


@dataclass(frozen=True, kw_only=True)
class Relayed(Request):
    """An outside agent's request. The fields of `Request` are only our reading of it.

    So it is sent by its own means, and no stored reply can answer it.
    """

    send: Callable[[Model, "Relayed"], Awaitable[Reply]]
    most_read: int  # tokens
    own_limit: int | None  # on the tokens of a reply
    replies: int  # that it asks for at once


class CallError(Exception):
    """A call gave no reply. The provider may charge for its attempts all the same."""

    wasted: Wasted = ()


class NoRoom(CallError):
    """The call needs more than it was allowed: ask again, with a reply limit of at least `tokens`.

    With none, the limit will do, but an answer has been paid for and thrown away.
    """

    def __init__(self, tokens: int = 0) -> None:
        super().__init__(tokens)
        self.tokens = tokens


class ModelError(CallError):
    """The provider failed. The game is `errored`: it is not scored, and a resume plays it again."""


class FatalModelError(ModelError):
    """No further call can succeed (key, quota, unknown model), so the run stops at once."""


class ContextOverflowError(CallError):
    """The prompt outgrew the model's context: a forfeit, or on a game's first call an error."""

    def on_the_first_call(self) -> ModelError:
        """Return the error for a first call, where the settings are at fault and not the play."""
        cure = "shorten it, lower --max-tokens, or give the model more context"
        return ModelError(f"the first prompt does not fit: {self} ({cure})")


class Declined(CallError):
    """The server refuses an outside agent's request. The agent is told, and may ask otherwise."""

    def __init__(self, status: int, body: bytes, cause: CallError) -> None:
        super().__init__(str(cause))
        self.status, self.body, self.cause = status, body, cause
