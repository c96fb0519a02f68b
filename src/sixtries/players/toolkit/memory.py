"""What a model is shown of its own past steps."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from sixtries.limits import read_json
from sixtries.models.protocol import Message
from sixtries.players.protocol import ToolUse
from sixtries.players.settings import Context, Settings


@dataclass(frozen=True)
class Step:
    said: str  # beside the calls
    uses: tuple[ToolUse, ...]
    messages: tuple[Message, ...]  # the reply and its results, as they would be sent back


def recall(opening: Message, steps: Sequence[Step], settings: Settings) -> list[Message]:
    """The conversation after the system prompt.

    A shortened memory is a fresh conversation that tells of the past. Cutting turns out of the old
    one would not do: providers sign a model's thinking, and refuse a history that was edited.
    """
    if settings.memory == "full" or not steps:
        return [opening, *(message for step in steps for message in step.messages)]
    window = settings.memory.window
    recent = list(enumerate(steps, 1))[-window:]
    earlier = _digest(steps[:-window]) if settings.memory == "summary" else []
    write = _as_json if settings.context is Context.JSON else _as_text
    return [Message("user", f"{opening.text}\n\n{write(earlier, recent)}")]


def _digest(steps: Sequence[Step]) -> list[ToolUse]:
    """The latest result of each different call. It holds nothing that the model was not shown."""
    latest: dict[tuple[str, str], ToolUse] = {}
    for use in (use for step in steps for use in step.uses if use.error is None):
        latest.pop((use.tool, use.arguments), None)
        latest[use.tool, use.arguments] = use
    return list(latest.values())


def _as_text(earlier: list[ToolUse], recent: list[tuple[int, Step]]) -> str:
    def line(use: ToolUse) -> str:
        return f"You called {use.tool} {use.arguments}:\n{use.result}" if use.tool else use.result

    parts = ["\n".join(["Summary of your earlier steps:", *map(line, earlier)])] if earlier else []
    for number, step in recent:
        said = [f"You said: {step.said}"] if step.said else []
        parts.append("\n".join([f"Step {number}", *said, *map(line, step.uses)]))
    return "\n\n".join([*parts, "Take your next step."])


def _as_json(earlier: list[ToolUse], recent: list[tuple[int, Step]]) -> str:
    def entry(use: ToolUse) -> dict[str, object]:
        arguments: object = use.arguments
        with suppress(ValueError):
            arguments = read_json(use.arguments)
        return {"tool": use.tool, "args": arguments, **json.loads(use.result)}

    steps = [
        {"step": number, "said": step.said, "calls": [entry(use) for use in step.uses]}
        for number, step in recent
    ]
    summary = {"summary": [entry(use) for use in earlier]} if earlier else {}
    return json.dumps({**summary, "steps": steps}, ensure_ascii=False)
