"""The engine as its users see it: boards in, moves out, and no search made twice."""

import time
from array import array
from collections.abc import Callable
from contextlib import closing
from dataclasses import astuple
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any

from sixtries.engine.book import game_name, shipped_book
from sixtries.engine.store import Store
from sixtries.engine.threads import cores, in_order, interruptibly
from sixtries.engine.values import Farm, Move, Progress, SearchStoppedError
from sixtries.errors import InputError
from sixtries.game.board import Board
from sixtries.game.rules import Rules

if TYPE_CHECKING:
    from sixtries.engine.position import Position
    from sixtries.engine.solver import Solver

DEFAULT_EFFORT = 10.0
WORTH_STORING = 0.02  # seconds; a quicker search is as cheap to repeat as to write down
SAVE_SECONDS = 1  # between saves of a long proof's progress
STORED_FROM = 12  # candidates; smaller positions are not looked for on disk
OVERLAP_FROM = 500  # candidates; the parts of a smaller position are valued one by one
MAX_REMEMBERED = 100_000  # results held in memory for each game

Moves = tuple[Move, ...]


class Engine:
    """Exact values and best moves under one set of rules. Any thread may call it.

    Every remaining answer counts as equally likely. A lost game costs one guess more than the
    limit, or with `must_win` is forbidden. `effort` limits the work spent on one position, in
    units of about a second of one core; past it a move is marked inexact. `math.inf` lifts it.
    Without `stored`, the engine uses no opening book and no disk cache.

    An engine is cheap to make: those with equal rules share what they have found.
    """

    def __init__(
        self,
        rules: Rules,
        *,
        effort: float = DEFAULT_EFFORT,
        threads: int | None = None,
        must_win: bool = False,
        stored: bool = True,
    ) -> None:
        if not effort >= 0:
            raise InputError(f"the effort must be 0 or more, not {effort}")
        if threads is not None and threads < 1:
            raise InputError(f"the number of threads must be 1 or more, not {threads}")
        self.rules, self.effort, self.must_win = rules, effort, must_win
        self.threads = threads or cores()
        self.game = game_name(rules, must_win)
        self.book = shipped_book(self.game) if stored else None
        self.store = Store(self.game) if stored else None
        self._found = _found_in(self.game, self.store and str(self.store.path))
        self.farm: Farm | None = None
        self._stop = array("q", [0])  # kernels poll this

    def best_guess(self, board: Board) -> str:
        """The best guess. If exact, it depends on the board alone. Ties go to a candidate."""
        return self.best_move(board).word

    def best_move(self, board: Board) -> Move:
        return self.best_moves(board, 1)[0]

    def best_moves(self, board: Board, count: int) -> Moves:
        """Up to `count` moves, best first, less those that another guess makes redundant.

        The empty board gives no more than its book holds. If a win must be forced and cannot be,
        the result is one move with no total.
        """
        candidates = self._candidates(board)
        if count < 1:
            raise InputError(f"the number of moves must be 1 or more, not {count}")
        if len(candidates) == 1:
            return (Move(candidates[0], 1, 1, True),)
        if not board.rows and (best := self._best_openers()):
            return tuple(Move(word, total, len(candidates), True) for word, total in best)[:count]
        position = _position(board, candidates)
        return self._call(lambda: self._best(position, count))

    def evaluate(self, board: Board, word: str) -> Move:
        """What one legal guess costs. The effort applies to each position that it can lead to."""
        candidates = self._candidates(board)
        if refusal := board.refusal(word):
            raise InputError(str(refusal))
        if self.book and not board.rows and word in self.book.openers:
            return Move(word, self.book.openers[word], len(candidates), True)
        position = _position(board, candidates)

        def search() -> Moves:
            if self.farm and not board.rows:
                return (self._on_farm(Engine._evaluate_opener, word),)
            return (self._evaluate(position, word),)

        return self._call(lambda: self._once(position, word, search))[0]

    def entropy_guess(self, board: Board) -> str:
        """The legal guess of greatest entropy. Ties go to a candidate, then by the alphabet."""
        candidates = self._candidates(board)
        if len(candidates) <= 2:
            return candidates[0]
        position, solver = _position(board, candidates), self._solver
        key = f"{position.key} by entropy"
        found = self._found.get(key) or (Move(solver.entropy_guess(position), None, 0, False),)
        return self._remember(key, found)[0].word

    def prove_openers(
        self, count: int, on_progress: Callable[[Progress], None] | None = None
    ) -> Moves:
        """The best first moves, found by search whatever the effort, and kept as the game's book.

        Progress is saved as it goes, so that a call that was cut short is resumed by the next.
        """
        board, store, key = Board(self.rules), self.store, f"progress to the best {count} openers"
        position = _position(board, self._candidates(board))
        saved = store.get(key) if store else None
        saved_at = time.monotonic()

        def report(progress: Progress) -> None:
            nonlocal saved_at
            if store and (
                time.monotonic() > saved_at + SAVE_SECONDS or progress.done == progress.moves
            ):
                store.put(key, astuple(progress))
                saved_at = time.monotonic()
            if on_progress:
                on_progress(progress)

        resume = saved and Progress(saved[0], saved[1], tuple(map(tuple, saved[2])))
        elsewhere = partial(self._on_farm, Engine._try_openers)
        helpers = (self.farm.width, elsewhere) if self.farm else None
        moves = self._call(
            lambda: self._solver.best_moves(position, count, float("inf"), resume, report, helpers)
        )
        if store and len(moves) >= len(store.get("best openers") or ()):
            store.put("best openers", [(move.word, move.total) for move in moves])
        return moves

    def stop(self) -> None:
        """From any thread: make this engine's calls, now and later, raise `SearchStoppedError`.

        Ctrl-C during a call does the same. Other engines go on.
        """
        self._stop[0] = 1

    def _on_farm(self, work: Callable[..., Any], *arguments: object) -> Any:
        assert self.farm is not None
        return self.farm.call(lambda: bool(self._stop[0]), work, *arguments)

    def _evaluate_opener(self, word: str) -> Move:
        return self.evaluate(Board(self.rules), word)

    def _try_openers(self, moves: list[int], betas: list[int]) -> tuple[int, int]:
        board = Board(self.rules)
        return self._solver.try_moves(_position(board, self._candidates(board)), moves, betas)

    def _candidates(self, board: Board) -> tuple[str, ...]:
        if self._stop[0]:
            raise SearchStoppedError
        if board.rules != self.rules:
            raise ValueError("the board has other rules than the engine")
        if board.over:
            raise InputError("the game is over: there is no move to make")
        for row in board.rows:
            if row.word not in self.rules.lexicon.accepted:
                raise InputError(str(board.refusal(row.word)))
        if not (words := board.candidates().words):
            raise InputError("no accepted word fits these rows: check their colours")
        return words

    def _best_openers(self) -> list[tuple[str, int | None]]:
        if self.book and self.book.best:
            return list(self.book.best.items())
        return (self.store and self.store.get("best openers")) or []

    @cached_property
    def _solver(self) -> "Solver":
        from sixtries.engine.solver import Solver

        return Solver(self.rules, self.must_win, self.threads, self._stop)

    def _call(self, search: Callable[[], Moves]) -> Moves:
        _ = self._solver  # compiled in this thread, where Ctrl-C can reach it
        return interruptibly(search, self.stop)

    def _best(self, position: "Position", count: int) -> Moves:
        return self._once(
            position, f"best {count}", lambda: self._solver.best_moves(position, count, self.effort)
        )

    def _evaluate(self, position: "Position", word: str) -> Move:
        size = len(position.candidates)
        total, exact = size, True
        # Each part uses all threads, but not while it is set up: a second one fills those gaps.
        at_once = min(self.threads, 2) if size >= OVERLAP_FROM else 1
        with closing(in_order(self._value, position.after(word), at_once)) as parts:
            for rest, proven in parts:
                if rest is None:  # one part that is lost settles the guess
                    return Move(word, None, size, proven)
                total, exact = total + rest, exact and proven
        return Move(word, total, size, exact)

    def _value(self, position: "Position") -> tuple[int | None, bool]:
        """The position's total, and whether that is exact."""
        if position.left == 0:
            return (None if self.must_win else len(position.candidates)), True
        if len(position.candidates) == 1:
            return 1, True
        best = self._best(position, 1)[0]
        return best.total, best.exact

    def _once(self, position: "Position", question: str, search: Callable[[], Moves]) -> Moves:
        """The answer from memory, else from disk, else by search. An inexact one is by effort."""
        exact_key = f"{position.key} {question}"
        keys = (exact_key, f"{exact_key} at effort {float(self.effort)}")
        store = self.store if len(position.candidates) >= STORED_FROM else None
        for key in keys:
            if moves := self._found.get(key):
                return moves
            if store and (saved := store.get(key)):
                return self._remember(key, tuple(Move(*move) for move in saved))
        started = time.monotonic()
        moves = search()
        key = keys[not moves[0].exact]
        if store and time.monotonic() - started > WORTH_STORING:
            store.put(key, [astuple(move) for move in moves])
        return self._remember(key, moves)

    def _remember(self, key: str, moves: Moves) -> Moves:
        if len(self._found) > MAX_REMEMBERED:
            self._found.clear()
        return self._found.setdefault(key, moves)


@lru_cache(maxsize=16)
def _found_in(game: str, cache_file: str | None) -> dict[str, Moves]:
    return {}


def _position(board: Board, candidates: tuple[str, ...]) -> "Position":
    from sixtries.engine.position import Position

    return Position.of(board, candidates)
