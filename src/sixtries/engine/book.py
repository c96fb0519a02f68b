"""Opening books: exact totals on the empty board, which take minutes to find."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path

from sixtries.engine.values import VERSION
from sixtries.game.rules import Rules

SHIPPED = Path(__file__).parent / "books"


def game_name(rules: Rules, must_win: bool) -> str:
    """A file name for these word lists, rules and objective, under this version of the engine."""
    shape = f"{rules.length}x{rules.max_guesses}-{rules.mode}" + "-must-win" * must_win
    digest = hashlib.sha256(f"{shape} {rules.lexicon.checksum} {VERSION}".encode()).hexdigest()
    return f"{shape}-{digest[:12]}"


@dataclass(frozen=True)
class Book:
    """Totals by opener. None means that no win can be forced where it must be."""

    game: str
    answers: int
    best: Mapping[str, int | None] = field(default_factory=dict)  # proven best of all, in order
    openers: Mapping[str, int | None] = field(default_factory=dict)

    @property
    def par(self) -> float | None:
        """The mean guesses of perfect play."""
        total = next(iter(self.best.values()), None)
        return None if total is None else total / self.answers

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=0, ensure_ascii=False) + "\n"


@cache
def shipped_book(game: str) -> Book | None:
    path = SHIPPED / f"{game}.json"
    return Book(**json.loads(path.read_text("utf-8"))) if path.exists() else None
