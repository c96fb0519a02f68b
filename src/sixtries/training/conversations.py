"""Supervised conversations as JSON Lines: writing them, and reading them back.

Trainers differ in what they can be told not to learn, so a line says the same in two ways.
`prompt` and `completion` are exactly what `eval` sends, and only the completion is learned.
In `messages` any reply may be learned, so the user tells of the moves that are only context.

In a line that has only `messages`, a reply with `"weight": 0` is context.
"""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from sixtries.errors import InputError
from sixtries.files import expanded
from sixtries.models.local.chat_format import chat_tools, chat_turn
from sixtries.models.protocol import Message, ToolCall, ToolSpec
from sixtries.players.teacher import MoveKind
from sixtries.training.lessons import Call


@dataclass(frozen=True)
class Conversation:
    messages: tuple[Message, ...]
    tools: tuple[ToolSpec, ...]
    learned: tuple[int, ...]  # the places of the replies to imitate
    opening: int = 0  # how many messages come before the game: instructions, examples

    def to_json(self) -> dict[str, Any]:
        """A line for one from `conversations_of`, which puts no context after a learned reply."""
        prompt, completion = self.messages[: self.learned[0]], self.messages[self.learned[0] :]
        retold = [*prompt[: self.opening], *_without_replies(prompt[self.opening :])]
        line = {
            "messages": [*_weighted(retold, 0), *_weighted(completion, 1)],
            "prompt": [chat_turn(message) for message in prompt],
            "completion": [chat_turn(message) for message in completion],
        }
        return line | ({"tools": chat_tools(self.tools)} if self.tools else {})


def _weighted(messages: Sequence[Message], weight: int) -> list[dict[str, Any]]:
    turns = map(chat_turn, messages)
    return [turn | {"weight": weight} if turn["role"] == "assistant" else turn for turn in turns]


def _without_replies(messages: Sequence[Message]) -> Sequence[Message]:
    """The messages as one turn of the user's, if any of them is a reply."""
    if not _has_replies(messages):
        return messages
    told: list[str] = []
    for message in messages:
        if message.role != "assistant":
            told.append(message.text)
            continue
        if message.text:
            told.append(f"You said: {message.text}")
        told += [f"You called {call.name} {call.arguments}" for call in message.calls]
    return [Message("user", "\n\n".join(told))]


def _has_replies(messages: Sequence[Message]) -> bool:
    return any(message.role == "assistant" for message in messages)


def conversations_of(
    calls: Sequence[Call], opener_share: float, chance: random.Random
) -> list[Conversation]:
    """Calls that continue one another make one conversation.

    A fresh request starts another, and so does the call after a reply that is not to be learned.
    Of the replies with a fixed opener, which are soon learned, only a share counts.
    """
    found: list[Conversation] = []
    for call in calls:
        wanted = chance.random() < opener_share if call.kind is MoveKind.FIXED else True
        if call.kind is MoveKind.BAD or not wanted:
            continue
        learned: tuple[int, ...] = (len(call.prompt),)
        if found and _continues(call, found[-1]):
            learned = found.pop().learned + learned
        messages = (*call.prompt, call.reply.as_message())
        found.append(Conversation(messages, call.tools, learned, call.opening))
    return found


def _continues(call: Call, earlier: Conversation) -> bool:
    """Whether the call's prompt goes on from that conversation, with no other reply between."""
    known = len(earlier.messages)
    same = call.tools == earlier.tools and call.prompt[:known] == earlier.messages
    return same and not _has_replies(call.prompt[known:])


class _Function(msgspec.Struct):
    name: str
    arguments: str | dict[str, Any] = "{}"
    description: str | None = None
    parameters: dict[str, Any] = {}


class _Tool(msgspec.Struct):
    """A tool on offer, or a call of one."""

    function: _Function
    id: str = ""


class _Message(msgspec.Struct):
    role: Literal["system", "user", "assistant", "tool"]
    content: str | None = None
    weight: Annotated[int, msgspec.Meta(ge=0, le=1)] | None = None
    tool_calls: list[_Tool] | None = None
    tool_call_id: str | None = None
    name: str | None = None

    def read(self) -> Message:
        calls = tuple(_call(each) for each in self.tool_calls or ())
        if self.role == "tool":
            calls = (ToolCall(self.name or "", id=self.tool_call_id or ""),)
        return Message(self.role, self.content or "", calls)


class _Line(msgspec.Struct):
    messages: list[_Message]
    tools: list[_Tool] | None = None
    # Files from elsewhere use these names for plain text too.
    prompt: list[_Message] | str | None = None
    completion: list[_Message] | str | None = None

    def read(self) -> Conversation:
        """Raises ValueError if the line has both forms, and only one of them was edited."""
        offered = (each.function for each in self.tools or ())
        tools = tuple(
            ToolSpec(each.name, each.description or "", each.parameters) for each in offered
        )
        given, first, opening = self.messages, 1, 0
        if isinstance(self.prompt, list) and isinstance(self.completion, list):
            opening = _shared_opening(*map(_read_all, (given, self.prompt, self.completion)))
            given, first = [*self.prompt, *self.completion], max(1, len(self.prompt))
        learned = tuple(
            place
            for place, message in enumerate(given)
            if place >= first and message.role == "assistant" and message.weight != 0
        )
        return Conversation(tuple(_read_all(given)), tools, learned, opening)


def _read_all(messages: Sequence[_Message]) -> list[Message]:
    return [message.read() for message in messages]


def _shared_opening(
    messages: list[Message], prompt: list[Message], completion: list[Message]
) -> int:
    """How many messages come before the prompt's last turn, or before the one that retells it."""
    opening = max(0, len(messages) - len(completion) - 1)
    rest = prompt[opening:]
    if _has_replies(rest):  # the retelling is not compared, so that its wording can change
        rest = messages[opening : opening + 1]
    if messages != [*prompt[:opening], *rest, *completion]:
        raise ValueError("its messages are not its prompt and completion")
    return opening


def read_conversations(path: Path) -> list[Conversation]:
    """The conversations of a JSON Lines file, each with at least one reply to learn."""
    try:
        with expanded(path).open("rb") as file:
            encoding = json.detect_encoding(file.read(4))
        with expanded(path).open(encoding=encoding) as lines:
            found = list(_parse(path, lines))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from error
    except UnicodeError as error:
        raise InputError(f"{path} is not Unicode text: save it as UTF-8") from error
    if not found:
        raise InputError(f"{path} holds no conversations: make some with export conversations")
    return found


def _parse(path: Path, lines: Iterator[str]) -> Iterator[Conversation]:
    for number, text in enumerate(lines, 1):
        if not text.strip():
            continue
        try:
            line = msgspec.json.decode(text, type=_Line, strict=False)  # pandas writes 1.0
        except (msgspec.DecodeError, RecursionError) as error:
            cure = 'write one {"messages": [...]} a line, as export conversations does'
            raise InputError(f"{path}, line {number}: {error}; {cure}") from error
        try:
            conversation = line.read()
        except ValueError as error:
            cure = "change both alike, or remove the prompt and the completion"
            raise InputError(f"{path}, line {number}: {error}; {cure}") from error
        if not conversation.learned:
            raise InputError(f"{path}, line {number} has no assistant reply to learn: remove it")
        yield conversation


def _call(made: _Tool) -> ToolCall:
    given = made.function.arguments
    arguments = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
    return ToolCall(made.function.name, arguments, made.id)
