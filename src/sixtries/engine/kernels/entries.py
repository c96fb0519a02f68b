"""The kernels that Python calls. Each takes a `Workspace` and turns its arrays into pointers."""

from typing import Any, NamedTuple

import numpy as np

from sixtries.engine.kernels.jit import entry, inline, kernel
from sixtries.engine.kernels.memory import LINE, Pointer, address, ahead, start, take
from sixtries.engine.kernels.narrowing import list_moves, narrow
from sixtries.engine.kernels.search import move_total
from sixtries.engine.kernels.sieve import MAX_PEERS, SIEVE_UP_TO
from sixtries.engine.kernels.state import (
    STACK_END,
    STRIDE,
    STRONG,
    UNBOUNDED,
    WIDTH,
    Node,
    Search,
    Table,
    halted,
)
from sixtries.engine.kernels.table import (
    add_column,
    fill,
    new_table,
    pattern_at,
    table_at,
    whole,
)

Array = np.ndarray[Any, Any]


class Workspace(NamedTuple):
    """The arrays behind a `Search`. The first four are shared, and the rest are one thread's."""

    settings: Array  # feature count, mode, must win, salt
    features: Array
    memo: Array
    stop: Array
    meter: Array
    tally: Array
    stamps: Array
    stack: Array


@inline
def _aligned(memory: Array) -> Pointer:
    first: Pointer = ahead(start(memory), -address(start(memory)) & (LINE - 1))
    return first


@kernel
def _enter(w: Workspace) -> tuple[Search, Pointer]:
    length, win = w.features.shape[1] // 2, 0
    for _ in range(length):
        win = 3 * win + 2
    tile, free = take(_aligned(w.stack), 256 * LINE, np.uint8)
    peers, free = take(free, SIEVE_UP_TO * MAX_PEERS, np.uint32)
    own, free = take(free, 1024, np.int64)
    meter, settings = start(w.meter), start(w.settings)
    meter[STACK_END] = address(start(w.stack)) + w.stack.size
    search = Search(
        length,
        (length + 4) // 5,
        win,
        start(w.features),
        settings[0],
        settings[1],
        settings[2],
        settings[3],
        start(w.memo),
        start(w.stop),
        meter,
        start(w.tally),
        start(w.stamps),
        tile,
        peers,
        own,
    )
    return search, free


@kernel
def _tabulate(
    s: Search, words: Pointer, height: int, width: int, memory: Pointer
) -> tuple[Table, Pointer]:
    table = new_table(s, memory, height, width)
    for column in range(width):
        add_column(s, table, words[column] + 0, height)
    table.shape[STRONG] = width
    return table, fill(s, table)


@entry
def prepare(w: Workspace, words: Array, height: int, memory: Array, out: Array) -> tuple[int, int]:
    """Build in `memory` the table of these words, of which the first `height` are the candidates.

    `out` gets a row (column, word, reach) for each move, in the order in which to try them.
    Returns their number, and the table's offset for `try_moves`.
    """
    s, free = _enter(w)
    table, free = _tabulate(s, start(words), height, words.size, free)
    rows, legal, free = whole(table, free)
    zero = 0 * height  # not a literal: see `memory`
    node, beta = Node(table, rows, height, legal, height, zero), UNBOUNDED + zero
    moves, free = list_moves(s, node, beta, free)
    node, moves, free = narrow(s, node, moves.reaches, beta, _aligned(memory))
    listed = start(out)
    for i in range(moves.number):
        listed[3 * i], listed[3 * i + 1] = moves.columns[i], node.table.words[moves.columns[i]]
        listed[3 * i + 2] = moves.reaches[moves.columns[i]]
    return moves.number, address(node.table.shape) - address(start(memory))


@entry
def try_moves(
    w: Workspace, memory: Array, offset: int, left: int, breadth: int, columns: Array, betas: Array
) -> tuple[int, int]:
    """Try columns of a prepared table in turn, until one totals less than its beta.

    Returns how many were refuted, and that total, or -1 if there was none or the search halted.
    """
    s, free = _enter(w)
    table = table_at(s, ahead(start(memory), offset))
    rows, legal, free = whole(table, free)
    node = Node(table, rows, table.height, legal, left, breadth)
    for i in range(columns.size):
        beta = start(betas)[i]
        total = move_total(s, node, start(columns)[i] + 0, beta, free)
        if halted(s):
            return i, -1
        if total < beta:
            return i, total
    return columns.size, -1


@entry
def crowding(w: Workspace, words: Array, height: int, costs: Array, out: Array) -> None:
    """For each word, the sum of `costs[size]` over the buckets that it makes of the candidates."""
    s, free = _enter(w)
    table, _ = _tabulate(s, start(words), height, words.size, free)
    for column in range(table.shape[WIDTH]):
        cells, stride, total = ahead(table.cells, column), table.shape[STRIDE], 0
        for row in range(height):
            s.tally[pattern_at(s.planes, cells, stride * row, stride)] += 1
        for row in range(height):
            pattern = pattern_at(s.planes, cells, stride * row, stride)
            total += start(costs)[s.tally[pattern]]
            s.tally[pattern] = 0
        start(out)[column] = total
