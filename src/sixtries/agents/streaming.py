"""A provider's stream on its way to an agent, event by event."""

from collections.abc import Callable
from typing import Any

from sixtries.models.hosted.answers import document_in, ends_reply, part_of
from sixtries.models.hosted.joining import EventSplitter


class Stream:
    """It passes each event on at once, but for those from the reply's end or an error on.

    An agent acts on the end, so that waits in `rest` until the call is on record.
    """

    def __init__(self, send: Callable[[bytes], None] | None, hides_usage: bool) -> None:
        """With no `send` the whole stream waits. `hides_usage` if the agent did not ask for it."""
        self.events: list[dict[str, Any]] = []
        self.ended = False  # the reply has, though its usage may be yet to come
        self._send, self._hides_usage = send, hides_usage
        self._splitter, self._waiting = EventSplitter(), list[bytes]()

    def take(self, chunk: bytes) -> None:
        send, passed = self._send, list[bytes]()
        for block in self._splitter.take(chunk):
            if self._is_shown(block):
                (passed if self._send else self._waiting).append(block + b"\n\n")
        if send and passed and self.events:  # a comment alone does not commit us to this attempt
            send(b"".join(passed))

    def rest(self) -> bytes:
        """Return what has not been passed on, once the stream has ended."""
        last = bytes(self._splitter.unfinished)
        if last and self._is_shown(last):
            self._waiting.append(last)
        return b"".join(self._waiting)

    def _is_shown(self, block: bytes) -> bool:
        """Read an event, and tell whether the agent is to get it."""
        lines = (line[5:] for line in block.splitlines() if line.startswith(b"data:"))
        event = document_in(b"\n".join(lines))
        if event is None:
            return True
        self.events.append(event)
        if error_in(event) or ends_reply(event):
            self.ended, self._send = True, None
        return not (self._hides_usage and event.get("usage") and not event.get("choices"))


def error_in(answer: dict[str, Any]) -> object:
    """Return the error that a successful status came with, in a whole answer or an event."""
    if answer.get("type") == "error":
        return answer
    if answer.get("type") == "response.failed":
        return part_of(answer, "response", "error") or answer
    return answer.get("error")
