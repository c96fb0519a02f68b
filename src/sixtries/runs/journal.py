"""Model replies, written down before they are used, so that none is paid for twice."""

import hashlib
from collections.abc import Container
from pathlib import Path

from msgspec import Struct

from sixtries.models.encoding import encode_request
from sixtries.models.protocol import Reply, Request
from sixtries.runs.lines import read_lines
from sixtries.runs.records import GameKey

# In place of a fingerprint, for attempts that gave no reply, or none that was used.
WASTED = ""  # its usage is what the provider counted
UNCOUNTED = "?"  # it timed out or broke off; its usage is the most that it can have used, if known


class Journalled(Struct, frozen=True):
    game: GameKey
    step: int
    request: str  # a fingerprint: a reply is only used again for the very same request
    reply: Reply
    seconds: float


def fingerprint(request: Request) -> str:
    return hashlib.blake2b(encode_request(request), digest_size=8).hexdigest()


def read_journal(path: Path, played: Container[GameKey]) -> dict[GameKey, list[Journalled]]:
    """The replies of each game that has not been played to its end, and all failed attempts."""
    pending: dict[GameKey, list[Journalled]] = {}
    for line in read_lines(path, Journalled):
        if line.game not in played or line.request in (WASTED, UNCOUNTED):
            pending.setdefault(line.game, []).append(line)
    return pending
