"""Joins a stream's runs of text into one event each.

OpenAI's formats send an event for every token. A client spends about 0.2 ms on each, so one core
could read only a few thousand tokens a second, and we show none of them before the reply is whole.
"""

import json
import re
from collections import defaultdict
from typing import Any

from sixtries.models.hosted.answers import document_in, part_of

_BETWEEN_EVENTS = re.compile(rb"\r?\n\r?\n")
_EVENT = re.compile(rb"(event:[^\n]*\n)?data:([^\n]*)")
_CHAT_TEXTS = {"content", "reasoning", "reasoning_content"}
_RESPONSE_TEXTS = tuple(
    f"response.{kind}.delta" for kind in ("output_text", "reasoning_text", "reasoning_summary_text")
)
_PLACE = ("type", "item_id", "content_index", "summary_index")


class EventSplitter:
    """It finds whole server-sent events in bytes that come in any pieces."""

    def __init__(self) -> None:
        self.unfinished = bytearray()

    def take(self, chunk: bytes) -> list[bytes]:
        """Return the events that this piece completes, without the blank line after each."""
        self.unfinished += chunk
        if b"\n" not in chunk:
            return []
        *blocks, rest = _BETWEEN_EVENTS.split(bytes(self.unfinished))
        self.unfinished = bytearray(rest)
        return blocks


class Joiner:
    """Takes the bytes of server-sent events, and gives those that the client should read."""

    def __init__(self) -> None:
        self._splitter = EventSplitter()
        self._place: object = None  # what the run's text belongs to
        self._name = b""
        self._first: dict[str, Any] = {}
        self._pieces: defaultdict[str, list[str]] = defaultdict(list)  # by field

    def take(self, chunk: bytes) -> bytes:
        return b"".join(map(self._take_event, self._splitter.take(chunk)))

    def finish(self) -> bytes:
        return self._end_run() + self._splitter.unfinished

    def _take_event(self, block: bytes) -> bytes:
        found = _EVENT.fullmatch(block)
        event = document_in(found[2]) if found else None
        place, texts = _texts_in(event or {})
        if not (found and event and texts):
            return self._end_run() + block + b"\n\n"
        ended = b""
        if place != self._place:
            ended = self._end_run()
            self._place, self._name, self._first = place, found[1] or b"", event
        for field, text in texts.items():
            self._pieces[field].append(text)
        return ended

    def _end_run(self) -> bytes:
        if self._place is None:
            return b""
        holder = part_of(self._first, "choices", 0, "delta") or self._first
        holder.update({field: "".join(pieces) for field, pieces in self._pieces.items()})
        self._place = None
        self._pieces.clear()
        return self._name + b"data: " + json.dumps(self._first).encode() + b"\n\n"


def _texts_in(event: dict[str, Any]) -> tuple[object, dict[str, str]]:
    """Where an event's text belongs, and the text by its field. One that says more has none."""
    if event.get("type") in _RESPONSE_TEXTS and isinstance(event.get("delta"), str):
        return [event.get(field) for field in _PLACE], {"delta": event["delta"]}
    choice = part_of(event, "choices", 0)
    delta = part_of(choice, "delta")
    says_more = part_of(choice, "finish_reason") or event.get("error") or event.get("usage")
    if says_more or not isinstance(delta, dict):
        return None, {}
    said = {field: value for field, value in delta.items() if value and field != "role"}
    if said.keys() <= _CHAT_TEXTS and all(isinstance(value, str) for value in said.values()):
        return [choice.get("index"), *said], said
    return None, {}
