"""A game that was kept as a chat. Its guesses are read as we read any model's."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from sixtries.errors import InputError
from sixtries.game.feedback import score
from sixtries.game.letters import fold
from sixtries.game.rules import Rejection
from sixtries.game.typed_rows import colours_in
from sixtries.importing.logged import LoggedTurn, Taken, answered_replies_in, check_attempts
from sixtries.limits import read_json
from sixtries.models.protocol import Message, Reply, ToolCall
from sixtries.models.thinking import split_thinking
from sixtries.players.markup import lone_word
from sixtries.players.parsing import bracketed_answer, final_answer, last_line_answer

ROLES: dict[str, Any] = {
    **dict.fromkeys(("assistant", "model", "ai", "gpt", "player", "agent", "bot"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human", "game", "env", "environment"), "user"),
    **dict.fromkeys(("tool", "function"), "tool"),
}

_TAGGED = re.compile(r"<(answer|guess)>([^<]{0,80})</\1>", re.IGNORECASE)
_REFUSAL = re.compile(
    r"\binvalid(?: (?:word|guess|move|input|format|length|action)\b|\s*(?:[.!:,]|$))"
    r"|\bnot (?:a |an )(?:valid|real|word|accepted)|\bnot valid\b|\bwas rejected\b"
    r"|\bnot in (?:the |my |our )?(?:word ?list|dictionary)",
    re.IGNORECASE,
)
_GUESSING = re.compile("guess|submit", re.IGNORECASE)  # in the name of a tool


def is_message(item: Any) -> bool:
    return isinstance(item, dict) and ("role" in item or {"from", "value"} <= item.keys())


def message_of(wire: Any) -> Message:
    """Read a message in the form of OpenAI, Anthropic, Gemini or ShareGPT."""
    if not is_message(wire):
        raise InputError(f"its transcript has an item that is no message: {str(wire)[:40]!r}")
    role = str(wire.get("role") or wire.get("from")).lower()
    if role not in ROLES:
        raise InputError(f"its transcript has the role {role[:20]!r}: write assistant or user")
    content = next(filter(None, map(wire.get, ("content", "parts", "value", "text"))), "")
    parts = content if isinstance(content, list) else [content]
    calls = wire.get("tool_calls")
    made = [*_calls(calls if isinstance(calls, list) else []), *_calls(parts)]
    return Message(ROLES[role], "\n".join(filter(None, map(_text, parts))), tuple(made))


def _text(part: Any) -> str:
    if not isinstance(part, dict):
        return str(part)
    inner = part.get("text") or part.get("content") or ""
    return "\n".join(map(_text, inner)) if isinstance(inner, list) else str(inner)


def _calls(parts: Sequence[Any]) -> Iterator[ToolCall]:
    for part in parts:
        call = part.get("function", part) if isinstance(part, dict) else None
        if isinstance(call, dict) and "name" in call:
            given = call.get("arguments", call.get("input", {}))
            arguments = given if isinstance(given, str) else json.dumps(given)
            yield ToolCall(str(call["name"]), arguments, str(part.get("id", "")))


def turns_of(wire: Sequence[Any], secret: str) -> list[LoggedTurn]:
    """Read each reply's guess, and from the message after it what became of that guess."""
    check_attempts(len(wire) // 2)
    exchanges = answered_replies_in(map(message_of, wire))
    turns: list[LoggedTurn] = []
    rows_so_far: list[str] = []
    for number, (told, said, answers) in enumerate(exchanges, 1):
        reasoning, text = split_thinking(said.text)
        reply = Reply(text, reasoning, said.calls)
        answer = "\n".join(each.text for each in answers)
        words = _guesses_in(reply, answer, len(secret))
        if not answer and turns and fold(secret) in (each.guess for each in turns[-2:]):
            words = []  # a last word after the win
        if not words:
            turns.append(LoggedTurn(None, reply=reply, told=told))
        for place, word in enumerate(words):
            own = answers[place].text if len(words) == len(answers) > 1 else answer
            turn = _answered(word, own, fold(secret), rows_so_far, number)
            turns.append(turn if place else turn._replace(reply=reply, told=told))
    return turns


def _guesses_in(reply: Reply, answer: str, length: int) -> list[str]:
    """List a reply's guesses. One that should have a guess and has none gives an empty word."""
    if reply.calls:
        words = [_argument(call.arguments) for call in reply.calls if _GUESSING.search(call.name)]
        if not words and colours_in(answer, length):  # so it plays a word, whatever its name
            words = list(filter(None, (_argument(call.arguments) for call in reply.calls)))
        return words
    tagged = _TAGGED.findall(reply.text)
    if tagged:
        return [fold(lone_word(tagged[-1][1]) or "")]
    for word in _readings(reply):
        if word and isinstance(word, str):
            return [fold(word)]
    return [""]


def _readings(reply: Reply) -> Iterator[str | Rejection]:
    """Yield what each parser makes of a reply, the surest first."""
    yield final_answer(reply)
    yield _argument(reply.text)
    yield last_line_answer(reply)
    yield bracketed_answer(reply.text)


def _argument(text: str) -> str:
    try:
        given = read_json(text.strip().removeprefix("```json").strip("`"))
    except ValueError:
        return ""
    word = given.get("guess") or given.get("word") if isinstance(given, dict) else None
    return fold(word) if isinstance(word, str) else ""


def _answered(word: str, answer: str, secret: str, before: list[str], number: int) -> LoggedTurn:
    """Tell from the game's answer whether it took a guess. `before` gains the row that it shows."""
    rows = colours_in(re.sub(re.escape(word) or "$^", " ", answer, flags=re.I), len(secret))
    if len(rows) > len(before) and rows[: len(before)] == before:  # it shows the whole board
        rows = rows[len(before) :]
    true = score(word, secret) if len(word) == len(secret) else None
    if _REFUSAL.search(answer) and true not in rows:
        return LoggedTurn(word, taken=Taken.REFUSED)
    if not rows or (true is None and rows == before):
        return LoggedTurn(word, taken=Taken.UNKNOWN if word else Taken.REFUSED)
    if true is None:
        cure = "add a column of the guesses"
        raise InputError(f"no guess can be read in reply {number}, yet it got colours: {cure}")
    before.append(true if true in rows else rows[-1])
    return LoggedTurn(word, before[-1])
