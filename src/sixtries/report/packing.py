"""Data for the page. As compressed Base64 it is small, is read on demand, and cannot be markup."""

import base64
import heapq
import zlib
from collections import Counter, defaultdict

from sixtries.models.encoding import encode

CHUNK = 250  # games that the page unpacks together
Interest = tuple[float, ...]


def pack(value: object) -> str:
    return base64.b64encode(zlib.compress(encode(value))).decode()


class Chunks:
    """A value for each game, packed as they come."""

    def __init__(self) -> None:
        self._packed: list[str] = []
        self._waiting: list[object] = []

    def add(self, value: object) -> None:
        self._waiting.append(value)
        if len(self._waiting) == CHUNK:
            self._packed.append(pack(self._waiting))
            self._waiting = []

    def lines(self) -> list[str]:
        return [*self._packed, pack(self._waiting)]


class Transcripts:
    """As many as fit in `room` bytes. Entries share it evenly, each with its most telling games."""

    def __init__(self, room: float) -> None:
        self.offered = 0
        self._room, self._used = room, 0
        self._kept: defaultdict[str, list[tuple[Interest, str]]] = defaultdict(list)
        self._sizes: Counter[str] = Counter()
        self._dropped: dict[str, Interest] = {}  # the most telling that did not fit

    def offer(self, game: int, entry: str, interest: Interest, transcript: object) -> None:
        self.offered += 1
        if interest < self._dropped.get(entry, ()):
            return
        line = f"{game}:{pack(transcript)}"
        if len(line) > self._room:
            return
        heapq.heappush(self._kept[entry], (interest, line))
        self._grow(entry, len(line))
        while self._used > self._room:
            ((largest, _),) = self._sizes.most_common(1)
            self._dropped[largest], line = heapq.heappop(self._kept[largest])
            self._grow(largest, -len(line))

    def lines(self) -> list[str]:
        """Each as `GAME:PACKED`."""
        return [line for kept in self._kept.values() for _, line in kept]

    def _grow(self, entry: str, size: int) -> None:
        self._sizes[entry] += size
        self._used += size
