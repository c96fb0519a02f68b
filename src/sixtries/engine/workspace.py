"""The memory that kernels work in, and their entries as methods that take and give arrays."""

import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np

from sixtries.engine.kernels import layout
from sixtries.engine.native import Kernels
from sixtries.engine.position import Position, vocabulary
from sixtries.engine.threads import Call
from sixtries.errors import InputError
from sixtries.game.lexicon import LENGTHS, Lexicon
from sixtries.game.rules import Mode, Rules

Array = np.ndarray[Any, Any]

WORK_PER_EFFORT = 2.5e9  # so that one unit of effort is about a second of one core
MEMO_LINES = 1 << 20  # of four entries each, 64 MB in all
SPARE_STACK = 64 << 20  # bytes, beyond those for tables
SCRATCH = 1 << 20  # bytes; more than a kernel takes for itself before it reads a table
MAX_CANDIDATES, MAX_TABLE_BYTES = 65_535, 2 << 30
MODES = {Mode.NORMAL: layout.NORMAL, Mode.HARD: layout.HARD, Mode.STRICT: layout.STRICT}


@dataclass(frozen=True)
class Root:
    """A position's table, which all threads read, and moves in the order in which to try them."""

    position: Position
    table: int  # an address in the workspace that made it
    columns: Array
    words: Array
    floors: Array


class Workspace:
    """One thread's arrays. Its memory holds a narrowed table, a whole one, and then the stack."""

    def __init__(self, kernels: Kernels, size: int) -> None:
        self._kernels, self.size = kernels, size
        self._memory = np.empty(size + 64, np.uint8)
        self._start = on_a_line(self._memory.ctypes.data)
        self._patterns = np.zeros((2, 3 ** LENGTHS[-1]), np.int64)  # paged in only where used
        self._meter, self._total = np.zeros(layout.SLOTS, np.int64), np.zeros(1, np.int64)
        self._meter[[layout.TALLY, layout.STAMPS]] = [each.ctypes.data for each in self._patterns]
        self._meter[layout.STACK_END] = self._start + size
        self._at, self._total_at = self._meter.ctypes.data, self._total.ctypes.data
        self._table = self._start

    def begin(self, settings: Array, call: Call) -> None:
        self._meter[layout.LENGTH :] = settings
        self._meter[layout.STOP], self._meter[layout.STACK] = call.address, self._start

    def allow(self, work: float) -> None:
        """Begin to try the moves of a root. The search halts once it has done this much work."""
        self._meter[layout.ANCHORS] = 0
        self._meter[layout.WORK], self._meter[layout.WORK_LIMIT] = 0, int(min(work, 2**62))

    def tabulate(self, position: Position, words: Array) -> None:
        """Make the table of these guesses, of which the first must be the candidates."""
        size = len(position.candidates)
        # Before its cells are filled, a narrowed table's memory also holds the lists that sort it.
        room = table_bytes(position.rules, size, len(words)) + 64 * len(words) + SCRATCH
        self._table = on_a_line(self._start + room)
        self._meter[layout.STACK] = self._start  # for the scratch space of this one call
        end = self._kernels.tabulate(self._at, self._table, words.ctypes.data, size, len(words))
        self._meter[layout.STACK] = on_a_line(end)
        self._listed = np.empty(1 + 3 * len(words), np.int64)

    def begin_table(self, at: int, words: Array, height: int) -> None:
        """Make a table but for its cells, in memory that is not this workspace's."""
        self._kernels.begin_table(self._at, at, words.ctypes.data, height, len(words))

    def answer(self, table: int, filled: Array, left: int, questions: Array, queue: Array) -> bool:
        """Answer some of a batch's questions, and say whether any may be left."""
        batch = (questions.ctypes.data, queue.ctypes.data)
        return bool(self._kernels.answer_batch(self._at, table, filled.ctypes.data, left, *batch))

    def least_floor(self) -> int:
        return self._kernels.least_floor(self._at, self._table)

    def order_moves(
        self, position: Position, beta: int, narrow_from: int, among: int = layout.UNBOUNDED
    ) -> Root:
        """See `kernels.entries`. Once a table is narrowed, the whole one is gone."""
        listed = self._listed
        number = self._kernels.order_moves(
            self._at, self._table, among, beta, narrow_from, self._start, listed.ctypes.data
        )
        if (table := int(listed[0])) != self._table:
            self._meter[layout.STACK] = self._table
        columns, words, floors = listed[1 : 1 + 3 * number].reshape(-1, 3).T.copy()
        return Root(position, table, columns, words, floors)

    def try_moves(self, root: Root, breadth: int, moves: Array, betas: Array) -> tuple[int, int]:
        """How many of the moves were refuted, and the total of the next one, or else -1."""
        left = min(root.position.left, len(root.position.candidates) + 1)
        columns, self._total[0] = root.columns[moves], -1
        tried = (len(columns), columns.ctypes.data, betas.ctypes.data, self._total_at)
        refuted = self._kernels.try_moves(self._at, root.table, left, breadth, *tried)
        return refuted, int(self._total[0])

    def crowding(self, weights: Array, costs: Array, width: int) -> Array:
        sums = np.empty(width, np.int64)
        arrays = [each.ctypes.data for each in (weights, costs, sums)]
        self._kernels.crowding(self._at, self._table, *arrays)
        return sums


_idle: list[Workspace] = []  # memory that is already paged in is much the faster to use


def workspace(
    kernels: Kernels, position: Position, must_win: bool, call: Call
) -> AbstractContextManager[Workspace]:
    """With room for the position's tables, and for a chain of smaller ones below them."""
    wanted = 3 * table_bytes(position.rules, len(position.candidates), len(position.legal))
    return _borrowed(kernels, wanted, position.rules, must_win, call)


def batch_workspace(
    kernels: Kernels, rules: Rules, call: Call
) -> AbstractContextManager[Workspace]:
    """With room for small positions alone. A batch gives up on one that does not fit."""
    return _borrowed(kernels, 0, rules, False, call)


@contextmanager
def _borrowed(
    kernels: Kernels, wanted: int, rules: Rules, must_win: bool, call: Call
) -> Iterator[Workspace]:
    try:
        space = _idle.pop()
    except IndexError:
        space = None
    if space is None or space.size < wanted + SPARE_STACK:
        space = Workspace(kernels, wanted + 2 * SPARE_STACK)
    settings, _held = _settings(rules, must_win)
    space.begin(settings, call)
    try:
        yield space
    finally:
        _idle.append(space)


def bytes_needed(lexicon: Lexicon, size: int, width: int) -> int:
    """More than a table of so many candidates and guesses takes."""
    features = vocabulary(lexicon).feature_count
    return layout.table_bytes((lexicon.length + 4) // 5, features, size, width)


def table_bytes(rules: Rules, size: int, width: int) -> int:
    needed = bytes_needed(rules.lexicon, size, width)
    if size > MAX_CANDIDATES or needed > MAX_TABLE_BYTES:
        raise InputError(
            f"{size:,} candidates by {width:,} guesses is more than the engine can hold:"
            " use shorter word lists"
        )
    return needed


@lru_cache(maxsize=16)
def _settings(rules: Rules, must_win: bool) -> tuple[Array, tuple[Array, ...]]:
    """The end of a meter, and the arrays that it points to, which its user must keep alive."""
    words = vocabulary(rules.lexicon)
    identity = f"{rules.lexicon.checksum} {rules.mode} {must_win}".encode()
    salt = int.from_bytes(hashlib.sha256(identity).digest()[:8], signed=True)
    shared = (words.features, words.weights, memo())
    weighted = rules.lexicon.is_weighted
    numbers = [rules.length, words.feature_count, MODES[rules.mode], must_win, weighted, salt]
    return np.array([*numbers, *(each.ctypes.data for each in shared)], np.int64), shared


@cache
def memo() -> Array:
    """One memo for the process. Keys include the rules, so all games can share it."""
    words = np.zeros(8 * MEMO_LINES + 16, np.int64)
    aligned = words[-words.ctypes.data % 64 // 8 :]
    aligned[0] = MEMO_LINES - 1
    return aligned


def on_a_line(address: int) -> int:
    return (address + 63) & -64
