"""Model replies, written down before they are used, so that none is paid for twice."""

import hashlib
from collections.abc import Container
from pathlib import Path

from msgspec import Struct

from sixtries.models.protocol import Reply, Request
from sixtries.runs.lines import encode, read_lines
from sixtries.runs.records import GameKey

WASTED = ""  # in place of a fingerprint: an attempt that was paid for and gave no reply


class Journalled(Struct, frozen=True):
    game: GameKey
    step: int
    request: str  # a fingerprint: a reply is only used again for the very same request
    reply: Reply
    seconds: float


def fingerprint(request: Request) -> str:
    asked = [(message.role, message.text, message.calls) for message in request.messages]
    whole = encode([asked, request.tools, request.schema, request.choices])
    return hashlib.blake2b(whole, digest_size=8).hexdigest()


def read_journal(path: Path, played: Container[GameKey]) -> dict[GameKey, list[Journalled]]:
    """The replies of each game that has not been played to its end, and all wasted attempts."""
    pending: dict[GameKey, list[Journalled]] = {}
    for line in read_lines(path, Journalled):
        if line.game not in played or line.request == WASTED:
            pending.setdefault(line.game, []).append(line)
    return pending
