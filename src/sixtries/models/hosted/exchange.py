"""One attempt at a call: how long it may be silent, and the bytes that come back."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

from sixtries.limits import MAX_BODY_BYTES
from sixtries.models.hosted.answers import Body, document_in, read_document, read_stream

MOST_TIMEOUTS = 12  # the length of an answer that keeps coming; some servers pad a silence for ever
OVERTAKING = 2.0  # seconds; calls that leave so close together can arrive in any order
NEWS_A_TIMEOUT = 20  # how often an answer tells the calls behind it that the server is at work
GATEWAY_TIMEOUTS = (504, 524)  # the model behind the gateway may go on writing
OLLAMAS_MARK = b'"fp_ollama"'  # in every answer of its Chat Completions

current: ContextVar["Exchange"] = ContextVar("exchange")


class Exchange:
    """While it is current, the connection reports to it.

    A server that answers one request at a time keeps the others waiting in silence. So until its
    own answer begins, an exchange takes the answers to earlier calls as signs of life too.
    """

    def __init__(self, server: str, timeout: float) -> None:
        self.amend: Callable[[dict[str, Any]], bool] | None = None  # says if it changed the request
        self.replay: bytes | None = None  # an answer to give the client, in place of a call
        self.joins = True  # whether the client gets a stream's runs of text as one event each
        self.sent = False
        self.status: int | None = None  # once the server has begun to answer
        self.read_whole = False
        self.refused: str | None = None  # why we broke the answer off
        self.met_ollama = False
        self._timeout, self._loop = timeout, asyncio.get_running_loop()
        self._line, self._deadline = _line_at(self._loop, server), asyncio.timeout(timeout)
        self._raw, self._sent_at, self._next_news = bytearray(), self._loop.time(), 0.0
        self._began_at: float | None = None

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        """Raises TimeoutError after too long a silence."""
        token = current.set(self)
        self._line.add(self)
        try:
            async with self._deadline:
                yield
        finally:
            self._line.remove(self)
            current.reset(token)

    def leave(self) -> None:
        """A request goes out. What an earlier one of this exchange received is forgotten."""
        self.sent, self.status, self.read_whole = True, None, False
        self._raw, self._sent_at, self._began_at = bytearray(), self._loop.time(), None
        self._next_news = self._sent_at + self._timeout / NEWS_A_TIMEOUT

    def receive(self, chunk: bytes) -> None:
        """Keep a piece of the answer, or break the answer off."""
        self._raw += chunk
        if len(self._raw) > MAX_BODY_BYTES:
            self.refused = f"the answer is over {MAX_BODY_BYTES >> 20} MB"
        elif self._began_at is None and OLLAMAS_MARK in chunk:
            self.met_ollama, self.refused = True, "it is Ollama's"
        self.hear()

    def hear(self) -> None:
        """More of the answer has come."""
        now = self._loop.time()
        if self._began_at is None:
            self._began_at = now
        elif now > self._began_at + MOST_TIMEOUTS * self._timeout:
            self.refused = f"the answer went on for over {MOST_TIMEOUTS} times --timeout"
        if self.refused:
            raise OverflowError(self.refused)
        self._extend(now)
        if now >= self._next_news:
            self._next_news = now + self._timeout / NEWS_A_TIMEOUT
            for other in self._line:
                if other._began_at is None and self._sent_at < other._sent_at + OVERTAKING:
                    other._extend(now)

    @property
    def accepted(self) -> bool:
        """Whether the server has begun a successful answer."""
        return self.status is not None and 200 <= self.status < 300

    @property
    def unanswered(self) -> bool:
        """Whether the request arrived and its answer was lost, so that it may be billed."""
        return self.sent and self.status in (None, *GATEWAY_TIMEOUTS)

    @property
    def received(self) -> bool:
        """Whether any bytes have come over our connection."""
        return bool(self._raw)

    def document(self) -> bytes | None:
        """The answer, if it was successful and came whole as one piece of JSON."""
        if self.accepted and self.read_whole and self._raw[:100].lstrip().startswith(b"{"):
            return bytes(self._raw)
        return None

    def body(self) -> Body:
        raw = bytes(self._raw)
        if self.refused:
            return Body(cut=True)
        if document := document_in(raw):
            return read_document(document)
        if b"data:" in raw:
            return read_stream(raw)
        return Body(cut=self.accepted and not self.read_whole)

    def _extend(self, now: float) -> None:
        if not self._deadline.expired():
            self._deadline.reschedule(now + self._timeout)


@lru_cache(maxsize=256)
def _line_at(loop: asyncio.AbstractEventLoop, server: str) -> set[Exchange]:
    """The open exchanges with a server, of all its models."""
    return set()
