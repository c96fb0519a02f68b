"""The facts in a provider's raw answer that the clients drop or guess at."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Body:
    """An answer in any wire format. All is empty for one that is no JSON and no stream of it."""

    usage: dict[str, Any] = field(default_factory=dict)
    service_tier: object = None
    is_chat: bool = False  # it is in the format of Chat Completions
    finish_reason: object = None  # of a chat completion
    content: str | None = None  # of a chat completion, with any thinking tags still in it
    cut: bool = False  # the reply was begun and its end is not here, so it may be billed in full
    signed_off: bool = False  # the server itself ended its stream


def part_of(value: object, *path: str | int) -> Any:
    """What stands at this path in some JSON, or None: a server can send any shape."""
    found: Any = value
    for step in path:
        try:
            found = found[step]
        except (LookupError, TypeError):
            return None
    return found


def document_in(raw: bytes) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        if isinstance(document := json.loads(raw), dict):
            return document
    return None


def read_document(document: dict[str, Any]) -> Body:
    body = _gather([document])
    if isinstance(content := part_of(document, "choices", 0, "message", "content"), str):
        body.content = content
    return body


def read_stream(raw: bytes) -> Body:
    """Read server-sent events."""
    data = [line[5:].strip() for line in raw.splitlines() if line.startswith(b"data:")]
    events = [event for event in map(document_in, data) if event]
    body = read_events(events)
    pieces = [part_of(event, "choices", 0, "delta", "content") or "" for event in events]
    if body.is_chat and all(isinstance(piece, str) for piece in pieces):
        body.content = "".join(pieces)
    body.signed_off = b"[DONE]" in data
    return body


def read_events(events: list[dict[str, Any]]) -> Body:
    """Read the events of a stream, but for their text."""
    body = _gather(events)
    began = any(not event.get("error") for event in events)
    body.cut = began and not any(map(ends_reply, reversed(events)))
    return body


def _gather(events: list[dict[str, Any]]) -> Body:
    """A later count replaces an earlier one, since streams repeat their totals."""
    body = Body()
    for event in events:
        # The Responses API and Anthropic wrap the whole answer in some events.
        holders = [event.get("response"), event.get("message"), event.get("x_groq")]
        for holder in (*holders, part_of(event, "choices", 0), event):  # Moonshot's is in a choice
            if not isinstance(holder, dict):
                continue
            usage = holder.get("usage") or holder.get("usageMetadata")
            if isinstance(usage, dict):
                body.usage |= {name: value for name, value in usage.items() if value is not None}
            body.service_tier = holder.get("service_tier") or body.service_tier
        body.is_chat = body.is_chat or "choices" in event
        body.finish_reason = part_of(event, "choices", 0, "finish_reason") or body.finish_reason
    return body


def ends_reply(event: dict[str, Any]) -> bool:
    return bool(
        part_of(event, "choices", 0, "finish_reason")
        or part_of(event, "response", "usage")
        or part_of(event, "delta", "stop_reason")
        or part_of(event, "candidates", 0, "finishReason")
        or part_of(event, "promptFeedback", "blockReason")
        or event.get("event_type") == "interaction.completed"
    )
