"""The proxy reads a wire format for the record, and writes it for an agent."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from pydantic_ai.usage import RequestUsage

from sixtries.models.protocol import Json, Reply, Request


@dataclass(frozen=True)
class Question:
    """An agent's request in our terms."""

    request: Request  # its messages, tools and schema
    stop: tuple[str, ...] = ()  # texts at which the reply is to end
    # The names of what else in it would change the reply, such as `temperature`.
    unread: tuple[str, ...] = ()


class WireFormat(Protocol):
    """Its readers take any JSON, since neither an agent nor a server need keep to the format."""

    name: str
    path: str  # after `/v1/`
    limit_fields: tuple[str, ...]  # in which a request can limit the tokens of its reply

    def read_request(self, body: Json, earlier: Request) -> Question:
        """`earlier` has the turns that the server keeps, if the request goes on from an answer."""

    def read_answer(self, document: Json) -> Reply:
        """Return what a whole answer says, without its usage."""

    def read_events(self, events: Sequence[Json]) -> Reply:
        """Return what the events of a streamed answer say, without its usage."""

    def read_usage(self, usage: Json) -> RequestUsage:
        """Read an answer's `usage` object. The input includes all that a cache gave or took."""

    def write_answer(self, reply: Reply, model: str, answer_id: str) -> Json:
        """Return the whole answer that a server would give for this reply, with its usage."""

    def write_stream(self, reply: Reply, model: str, answer_id: str, body: Json) -> bytes:
        """Return the same as server-sent events, in answer to the request `body`."""

    def write_error(self, message: str, code: str) -> Json:
        """Return the body of an answer with a status of 400 to 499."""
