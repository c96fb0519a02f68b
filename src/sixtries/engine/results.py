"""What searches have found, so that none is made twice: not by two threads, nor by two runs."""

import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import astuple
from functools import lru_cache
from typing import TYPE_CHECKING

from sixtries.engine.store import DiskCache
from sixtries.engine.threads import POLL_SECONDS, Call, after_fork
from sixtries.engine.values import Move
from sixtries.game.feedback import Row

if TYPE_CHECKING:
    from sixtries.engine.position import Position

WORTH_STORING = 0.01  # seconds; a quicker search is as cheap to repeat as to write down
STORED_FROM = 50  # candidates; smaller positions are not looked for on disk
MAX_REMEMBERED = 100_000  # results held in memory for each game

Moves = tuple[Move, ...]
Asked = tuple[tuple[Row, ...], str | int]

_under_way: dict[tuple[str, str], threading.Event] = {}  # by game and key
after_fork(_under_way.clear)


class Results:
    """Answers to questions about the positions of one game, in memory and in the store.

    An exact answer serves everyone. An inexact one serves only at the effort that found it.
    """

    def __init__(self, game: str, store: DiskCache | None, effort: float) -> None:
        self._game, self._store, self._inexact = game, store, f" at effort {float(effort)}"
        self._found = _found_in(game, store and str(store.path))
        # What batches found, by a board's rows and what was asked. None is what they gave up on.
        self.by_board = _by_board_in(game, store and str(store.path))

    def keep_by_board(self, answers: Iterable[tuple[Asked, Moves | None]]) -> None:
        if len(self.by_board) > MAX_REMEMBERED:
            self.by_board.clear()
        for (rows, asked), moves in answers:
            self.by_board[rows, asked] = moves
            if moves and isinstance(asked, int):  # the first of several is also the best of one
                self.by_board[rows, 1] = moves[:1]

    def known(self, position: "Position", question: str) -> Moves | None:
        exact_key = f"{position.key} {question}"
        store = self._store if len(position.candidates) >= STORED_FROM else None
        for key in (exact_key, exact_key + self._inexact):
            if moves := self._found.get(key):
                return moves
            if store and (saved := store.get(key)):
                return self.keep(
                    key,
                    tuple(position.move(word, total, exact) for word, total, _, exact, *_ in saved),
                    False,
                )
        return None

    def unproven(self, position: "Position") -> bool:
        """Whether the best move was searched for, and never proven."""
        best = f"{position.key} best "
        found = [moves for key, moves in self._found.copy().items() if key.startswith(best)]
        return bool(found) and not any(moves[0].exact for moves in found)

    def once(
        self, position: "Position", question: str, search: Callable[[], Moves], call: Call
    ) -> Moves:
        """Search for an answer that is not `known`, or wait for the thread that is doing so."""
        key, mine = f"{position.key} {question}", threading.Event()
        name = (self._game, key + self._inexact)
        while (other := _under_way.setdefault(name, mine)) is not mine:
            other.wait(POLL_SECONDS)
            call.check()
        try:
            if moves := self._found.get(key) or self._found.get(key + self._inexact):
                return moves
            started = time.monotonic()
            moves = search()
            key += "" if moves[0].exact else self._inexact
            slow = time.monotonic() > started + WORTH_STORING
            return self.keep(key, moves, slow and len(position.candidates) >= STORED_FROM)
        finally:
            del _under_way[name]
            mine.set()

    def keep(self, key: str, moves: Moves, on_disk: bool) -> Moves:
        """Returns the answer that is kept under the key, which may be an earlier one."""
        if on_disk and self._store:
            self._store.put(key, [astuple(move) for move in moves])
        if len(self._found) > MAX_REMEMBERED:
            self._found.clear()
        return self._found.setdefault(key, moves)


@lru_cache(maxsize=16)
def _found_in(game: str, cache_file: str | None) -> dict[str, Moves]:
    return {}


@lru_cache(maxsize=16)
def _by_board_in(game: str, cache_file: str | None) -> dict[Asked, Moves | None]:
    return {}
