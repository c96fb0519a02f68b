"""Opening books: exact totals on the empty board, which take minutes to find."""

import gzip
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from sixtries.engine.values import VERSION, Move
from sixtries.game.rules import Rules

SHIPPED = Path(__file__).parent / "books"
SUFFIX = ".book"
REPLIES_FROM = 150  # candidates; a smaller position is searched in a hundredth of a second
KEY_DIGITS = 16  # of a position's key, which is 64 bits


def game_name(rules: Rules, must_win: bool) -> str:
    """A file name for these word lists, rules and objective, under this version of the engine."""
    shape = f"{rules.length}x{rules.max_guesses}-{rules.mode}"
    if must_win:
        shape += "-must-win"
    if not rules.is_plain:
        shape += "".join(f"-{name}{value}" for name, value in rules.options().items())
    digest = hashlib.sha256(f"{shape} {rules.lexicon.checksum} {VERSION}".encode()).hexdigest()
    return f"{shape}-{digest[:12]}"


@dataclass(frozen=True)
class Book:
    """Totals by opener. None means that no win can be forced where it must be.

    `replies` has the best move in each large position that those openers lead to, a line each, as
    `reply_line` writes it. It stays text, since finding a line is quicker than parsing them all.
    """

    game: str
    answers: int
    weight: int  # of all the answers
    best: Mapping[str, float | None] = field(default_factory=dict)  # proven best of all, in order
    openers: Mapping[str, float | None] = field(default_factory=dict)
    replies: str = field(default="", repr=False)

    @property
    def par(self) -> float | None:
        """The mean guesses of perfect play."""
        total = next(iter(self.best.values()), None)
        return None if total is None else total / self.weight

    def reply(self, key: str) -> tuple[str, int] | None:
        """The best move in the position with this key, and its total."""
        if (start := self.replies.find(f"{key[:KEY_DIGITS]} ")) < 0:
            return None
        _, word, total = self.replies[start : self.replies.index("\n", start)].split()
        return word, int(total)

    def totals(self) -> dict[str, Any]:
        """All but the replies."""
        names = ("game", "answers", "weight", "best", "openers")
        return {name: getattr(self, name) for name in names}

    def to_json(self) -> str:
        return json.dumps(self.totals(), indent=0, ensure_ascii=False) + "\n"

    def packed(self) -> bytes:
        """As it is shipped: the totals as a line of JSON and then the replies, under gzip."""
        totals = json.dumps(self.totals(), separators=(",", ":"), ensure_ascii=False)
        return gzip.compress(f"{totals}\n{self.replies}".encode(), mtime=0)

    @classmethod
    def unpacked(cls, packed: bytes) -> "Book":
        line, _, replies = gzip.decompress(packed).decode().partition("\n")
        totals = json.loads(line)
        totals.setdefault("weight", totals["answers"])  # which is so under even weights
        return cls(**totals, replies=replies)


def reply_line(key: str, best: Move) -> str:
    return f"{key[:KEY_DIGITS]} {best.word} {best.total}\n"


@cache
def shipped_book(game: str) -> Book | None:
    path = SHIPPED / f"{game}{SUFFIX}"
    return Book.unpacked(path.read_bytes()) if path.exists() else None
