"""Calling styles: how tools are offered to a model, and how its calls are read."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict
from itertools import islice

from sixtries.limits import shallow
from sixtries.models.protocol import Json, Message, Reply, Request, ToolCall, ToolSpec
from sixtries.models.thinking import split_thinking
from sixtries.players.protocol import StepError
from sixtries.players.settings import Calling

FORMAT = '{"reasoning": "...", "action": {"tool": "...", "args": {...}}}'
_OPENING = re.compile(r"\{\s{0,40}(?:[\"']|reasoning|action)")
_OURS = re.compile(r"\{\W{0,40}(?:reasoning|action)")
_MOST_OBJECTS = 50  # openings that are tried in one reply, which keeps the time linear


class BadStepError(Exception):
    """A step that cannot be carried out. The message goes back to the model."""

    def __init__(self, kind: StepError, message: str) -> None:
        super().__init__(message)
        self.kind = kind


class NativeCalls:
    def request(self, messages: Sequence[Message], tools: Sequence[ToolSpec]) -> Request:
        return Request(tuple(messages), tools=tuple(tools))

    def calls(self, reply: Reply) -> Sequence[ToolCall]:
        """Return at least one call, or raise BadStepError."""
        if not reply.calls:
            raise BadStepError(StepError.NO_ACTION, "You called no tool. Call one to go on.")
        return reply.calls

    def result(self, call: ToolCall, text: str) -> Message:
        return Message("tool", text, (call,))


class JsonCalls:
    """One call a reply, written as JSON. If `enforced`, decoding is constrained to its schema."""

    def __init__(self, enforced: bool) -> None:
        self._enforced = enforced

    def request(self, messages: Sequence[Message], tools: Sequence[ToolSpec]) -> Request:
        return Request(tuple(messages), schema=_reply_schema(tools) if self._enforced else None)

    def calls(self, reply: Reply) -> Sequence[ToolCall]:
        action = _action(split_thinking(reply.text or "")[1])
        if not isinstance(action, dict) or not isinstance(action.get("tool"), str):
            raise BadStepError(StepError.NO_ACTION, f"You named no tool. Reply with {FORMAT}")
        arguments = action.get("args")
        return [ToolCall(action["tool"], json.dumps({} if arguments is None else arguments))]

    def result(self, call: ToolCall, text: str) -> Message:
        return Message("user", text)


STYLES: dict[Calling, NativeCalls | JsonCalls] = {
    Calling.NATIVE: NativeCalls(),
    Calling.SCHEMA: JsonCalls(enforced=True),
    Calling.PROMPT: JsonCalls(enforced=False),
}


def registry(tools: Sequence[ToolSpec]) -> str:
    """Write the tools as text for a system prompt."""
    return "\n".join(json.dumps(asdict(tool), ensure_ascii=False) for tool in tools)


def _action(text: str) -> object:
    """Return the reply's one action, whatever prose or code fence is around it, or None."""
    actions: list[object] = []
    end, broken = 0, False
    for opening in islice(_OPENING.finditer(text), _MOST_OBJECTS):
        if opening.start() < end:
            continue
        try:
            parsed, end = json.JSONDecoder().raw_decode(text, opening.start())
            shallow(parsed)
        except (ValueError, RecursionError):
            # Braces in the prose after a whole action do not undo it.
            broken = not actions or bool(_OURS.match(text, opening.start())) or broken
        else:
            action = parsed.get("action")
            if isinstance(action, dict):
                if action not in actions:
                    actions.append(action)
                broken = False
    if broken:
        raise BadStepError(StepError.BAD_JSON, f"That is not valid JSON. Reply with {FORMAT}")
    if len(actions) > 1:
        raise BadStepError(StepError.BAD_JSON, f"Give one action a reply, as {FORMAT}")
    return actions[0] if actions else None


def _reply_schema(tools: Sequence[ToolSpec]) -> Json:
    actions = [
        _object(tool={"type": "string", "enum": [tool.name]}, args=tool.parameters)
        for tool in tools
    ]
    action = actions[0] if len(actions) == 1 else {"anyOf": actions}
    return _object(reasoning={"type": "string"}, action=action)


def _object(**properties: Json) -> Json:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
