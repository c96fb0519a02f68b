"""Runs the kernels on a position: memory, threads, the work limit and stopping."""

import hashlib
import math
from array import array
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from sixtries.engine.kernels import entries, memo, state
from sixtries.engine.kernels.entries import Array, Workspace
from sixtries.engine.kernels.jit import compile_for, compile_notice
from sixtries.engine.kernels.table import table_bytes
from sixtries.engine.position import Position, vocabulary
from sixtries.engine.ranking import Ranking
from sixtries.engine.threads import in_order
from sixtries.engine.values import Move, Progress, SearchStoppedError
from sixtries.errors import InputError
from sixtries.game.rules import Mode, Rules

WORK_PER_EFFORT = 2.5e9  # so that one unit of effort is about a second of one core
FALLBACK_BREADTH = 8  # moves tried once the work limit is reached; halved at each further guess
GLANCE_UP_TO = 30  # candidates; a larger position is seldom settled by one of its own
THREADS_FROM = 40  # candidates; smaller ones are settled before a thread would start
MAX_CANDIDATES, MAX_TABLE_BYTES = 65_535, 2 << 30
MODES = {Mode.NORMAL: state.NORMAL, Mode.HARD: state.HARD, Mode.STRICT: state.STRICT}


# Tries moves in order against their betas. It gives how many were refuted, and the total of the
# next if that one was not, or else -1.
TryMoves = Callable[[list[int], list[int]], tuple[int, int]]


@dataclass(frozen=True)
class _Root:
    """A position's table, which all threads read, and its moves in the order to try them."""

    position: Position
    memory: Array
    offset: int
    columns: Array
    words: Array
    floors: Array


class Solver:
    """Searches positions of one game. It keeps no results, beyond the memo that all share."""

    def __init__(self, rules: Rules, must_win: bool, threads: int, stop: "array[int]") -> None:
        load_kernels()
        self._stop = np.frombuffer(stop, np.int64)
        self._vocabulary, self._threads = vocabulary(rules.lexicon), threads
        self._length = rules.length
        self._helping: _Root | None = None
        identity = f"{rules.lexicon.checksum} {rules.mode} {must_win}".encode()
        salt = int.from_bytes(hashlib.sha256(identity).digest()[:8], signed=True)
        self._settings = np.array(
            [self._vocabulary.feature_count, MODES[rules.mode], must_win, salt], np.int64
        )

    def best_moves(
        self,
        position: Position,
        count: int,
        effort: float,
        resume: Progress | None = None,
        on_progress: Callable[[Progress], None] | None = None,
        helpers: tuple[int, TryMoves] | None = None,
    ) -> tuple[Move, ...]:
        """Up to `count` moves, best first, for a position with a guess left.

        If no move forces a win that must be forced, the result is one move with no total. `helpers`
        is how many calls to make at once of other solvers' `try_moves`, which has no work limit.
        """
        size, words = len(position.candidates), self._vocabulary.words
        if size == 1:
            return (Move(words[position.candidates[0]], 1, 1, True),)
        if count == 1 and size <= GLANCE_UP_TO and position.left > 2:
            own = self._prepare(replace(position, legal=position.candidates))
            # Such a floor is met, no other kind of guess goes under 2n, and candidates win ties.
            if own.floors[0] <= 2 * size:
                return (Move(words[own.words[0]], int(own.floors[0]), size, True),)
        root = self._prepare(position)
        # A floor assumes that a guess can follow, so it bounds nothing on the last one.
        floors = root.floors if position.left > 1 else np.zeros_like(root.floors)
        ranking = Ranking(floors, root.columns < size, count, resume, on_progress)
        if helpers:
            width, elsewhere = helpers
            list(in_order(lambda _: _work_through(ranking, elsewhere), range(width), width))
        else:
            self._search(root, ranking, 0, effort * WORK_PER_EFFORT)
        leaders, exact = ranking.leaders, ranking.complete
        if not exact:
            tried = slice(max(FALLBACK_BREADTH, count))
            fallback = Ranking(floors[tried], root.columns[tried] < size, count)
            self._search(root, fallback, FALLBACK_BREADTH, math.inf)
            found = {move: total for total, move in fallback.leaders + leaders}
            leaders = sorted((total, move) for move, total in found.items())[:count]
        moves = [Move(words[root.words[move]], total, size, exact) for total, move in leaders]
        return tuple(moves) or (Move(words[root.words[0]], None, size, exact),)

    def try_moves(self, position: Position, moves: list[int], betas: list[int]) -> tuple[int, int]:
        """Help another solver with the position, whose moves it numbers as this one does."""
        if self._helping is None or self._helping.position.key != position.key:
            self._helping = self._prepare(position)
        with self._trying(self._helping, 0, math.inf) as attempt:
            return attempt(moves, betas)

    def entropy_guess(self, position: Position) -> str:
        """The guess whose buckets have the least sum of m log m, which is the greatest entropy."""
        words, size = position.columns(), len(position.candidates)
        sizes = np.arange(size + 1)
        # Whole numbers add up alike in any order, so that equal splits tie exactly.
        costs = np.round(sizes * np.log2(np.maximum(sizes, 1)) * 2**24).astype(np.int64)
        sums = np.empty(len(words), np.int64)
        with self._workspace(self._table_bytes(position)) as workspace:
            entries.crowding(workspace, words, size, costs, sums)
        return self._vocabulary.words[int(words[sums.argmin()])]

    def _prepare(self, position: Position) -> _Root:
        words, size = position.columns(), len(position.candidates)
        room = self._table_bytes(position)
        # Before its cells are filled, the table's memory also holds the lists that sort it.
        memory = np.empty(room + 64 * len(words) + (1 << 16), np.uint8)
        listed = np.empty((len(words), 3), np.int64)
        with self._workspace(room) as workspace:
            number, offset = entries.prepare(workspace, words, size, memory, listed)
        columns, words, reaches = listed[:number].T
        return _Root(position, memory, offset, columns, words, 3 * size - reaches)

    def _search(self, root: _Root, ranking: Ranking, breadth: int, work: float) -> None:
        """Try moves on all threads until the ranking is complete or the work is spent."""
        size = len(root.position.candidates)
        threads = self._threads if size >= THREADS_FROM else 1

        def share(_: int) -> None:
            with self._trying(root, breadth, work / threads) as attempt:
                _work_through(ranking, attempt)

        list(in_order(share, range(threads), threads))
        if self._stop[0]:
            raise SearchStoppedError

    @contextmanager
    def _trying(self, root: _Root, breadth: int, work: float) -> Iterator[TryMoves]:
        left = min(root.position.left, len(root.position.candidates) + 1)
        with self._workspace(self._table_bytes(root.position)) as workspace:
            workspace.meter[state.WORK_LIMIT] = int(min(work, 2**62))
            yield lambda moves, betas: entries.try_moves(
                workspace,
                root.memory,
                root.offset,
                left,
                breadth,
                root.columns[moves],
                np.array(betas, np.int64),
            )

    def _table_bytes(self, position: Position) -> int:
        size, planes = len(position.candidates), (self._length + 4) // 5
        needed = table_bytes(planes, self._vocabulary.feature_count, size, len(position.legal))
        if size > MAX_CANDIDATES or needed > MAX_TABLE_BYTES:
            raise InputError(
                f"{size:,} candidates by {len(position.legal):,} guesses is more than the engine"
                " can hold: use shorter word lists"
            )
        return needed

    @contextmanager
    def _workspace(self, table: int) -> Iterator[Workspace]:
        """Arrays for one thread, with stack for a chain of tables that starts with this size."""
        wanted, patterns = 2 * table + (64 << 20), 3**self._length
        try:
            stack = _idle_stacks.pop()
        except IndexError:
            stack = np.empty(0, np.uint8)
        if len(stack) < wanted:
            stack = np.empty(wanted, np.uint8)
        yield Workspace(
            self._settings,
            self._vocabulary.features,
            _memo(),
            self._stop,
            np.zeros(4, np.int64),
            np.zeros(patterns, np.int32),
            np.zeros(patterns, np.int64),
            stack,
        )
        _idle_stacks.append(stack)


def _work_through(ranking: Ranking, attempt: TryMoves) -> None:
    """Take batches of moves until none is left, or the work is spent."""
    while len(moves := ranking.batch()):
        while len(moves):
            refuted, total = attempt(moves.tolist(), ranking.betas(moves).tolist())
            if total >= 0:
                ranking.settle(moves[: refuted + 1], total)
            else:
                ranking.settle(moves[:refuted])
                if refuted < len(moves):
                    return
            moves = moves[refuted + 1 :]


_idle_stacks: list[Array] = []  # memory that is already paged in is much the faster to use


@cache
def _memo() -> Array:
    """One memo for the process. Keys include the rules, so all games can share it."""
    words = np.zeros(8 * memo.LINES + 8, np.int64)
    skip = -words.ctypes.data % 64 // 8
    return words[skip : skip + 8 * memo.LINES]


@cache
def load_kernels() -> None:
    """Compile the kernels or load them from disk, in this thread, where Ctrl-C can reach."""
    numbers, wide, raw = np.zeros(0, np.int32), np.zeros(0, np.int64), np.zeros(0, np.uint8)
    table = np.zeros((0, 0), np.int64)
    workspace = Workspace(wide, table.astype(np.int32), wide, wide, wide, numbers, wide, raw)
    with compile_notice():
        compile_for(entries.prepare, workspace, numbers, 0, raw, table)
        compile_for(entries.try_moves, workspace, raw, 0, 0, 0, wide, wide)
        compile_for(entries.crowding, workspace, numbers, 0, wide, wide)
