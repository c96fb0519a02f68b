"""One call of an agent to its model: what it sent, and the answer on its way back."""

import asyncio
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sixtries.agents.formats.protocol import WireFormat
from sixtries.models.encoding import encode

JSON, EVENTS = "application/json", "text/event-stream"
NOTICEABLE_DELAY = 1.0  # seconds


class Head(NamedTuple):
    status: int
    content_type: str


@dataclass
class AgentCall:
    """The answer is queued, so that an agent which reads slowly holds up no provider."""

    wire: WireFormat
    raw: bytes
    body: dict[str, Any]
    headers: dict[str, str]  # those that are passed on
    arrived: float = field(default_factory=time.monotonic)
    left: float | None = None  # when its last attempt did
    troubled: bool = False  # an attempt has failed, or its stream has to wait for the whole reply
    opened: bool = False  # the agent has been told that a stream follows
    begun: bool = False  # some of the reply is on its way, so there can be no other attempt
    abandoned: bool = False  # the agent hung up before it had the whole answer
    released: bool = False  # all of the answer is on its way
    answer_id: str = ""
    _held: tuple[Head, bytes] | None = None
    _parts: asyncio.Queue[tuple[Head, bytes] | None] = field(default_factory=asyncio.Queue)

    @property
    def own_limit(self) -> int | None:
        """The most tokens that the agent allows the reply."""
        limits = (self.body.get(name) for name in self.wire.limit_fields)
        return min((each for each in limits if type(each) is int and each > 0), default=None)

    @property
    def held_up(self) -> bool:
        """Whether the agent has had to wait longer than it would for a sound server of its own."""
        return self.troubled or (self.left or time.monotonic()) - self.arrived > NOTICEABLE_DELAY

    def leave(self) -> None:
        """An attempt goes out."""
        self.left = time.monotonic()

    def keep_alive(self) -> None:
        """Send a comment, so that the agent's client goes on waiting for a stream that is held."""
        self.opened = True
        self._parts.put_nowait((Head(200, EVENTS), b":\n\n"))

    def send_now(self, events: bytes) -> None:
        """Pass on a part of a stream."""
        self.opened = self.begun = True
        self._parts.put_nowait((Head(200, EVENTS), events))

    def hold(self, head: Head, rest: bytes) -> None:
        """Keep the rest of the answer until `release`, in place of that of an earlier attempt."""
        self._held = head, rest

    def release(self) -> None:
        """Let the agent have the rest. It can act on that, so the call must be on record by now."""
        self.released = True
        self._parts.put_nowait(self._held)

    def refuse(self, status: int, message: str, code: str) -> None:
        self.hold(Head(status, JSON), encode(self.wire.write_error(message, code)))
        self.release()

    def close(self) -> None:
        self._parts.put_nowait(None)

    async def answer(self) -> AsyncIterator[tuple[Head, bytes]]:
        while (part := await self._parts.get()) is not None:
            yield part
