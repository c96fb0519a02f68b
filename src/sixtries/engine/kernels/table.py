"""A word as a set of features, and the feedback table that is built from them.

A word of L letters has 2L features: "letter x is in place i", for each place, and "letter x
occurs more than k times", for each letter that it has. The feedback for a guess says which of its
features the secret shares, and nothing else. So hard mode is "have the shared features", strict
mode adds "and lack the others", and a feature that all candidates have, or none, tells nothing.

Letter x owns features 2Lx to 2Lx + 2L - 1: first the places, then the counts.

A pattern is the feedback in base 3 (absent 0, present 1, correct 2), five tiles to a byte.
Longer words take two or three bytes, called planes.
"""

import numpy as np

from sixtries.engine.kernels.jit import inline, kernel
from sixtries.engine.kernels.lanes import LANES, both, plus, splat, spread, store
from sixtries.engine.kernels.layout import CHUNK, WORK, table_bytes
from sixtries.engine.kernels.memo import scramble
from sixtries.engine.kernels.memory import Pointer, ahead, take
from sixtries.engine.kernels.sorting import sort_by, sorting_bytes
from sixtries.engine.kernels.state import MOST, STRIDE, STRONG, UNIT, WIDTH, Node, Search, Table

_HEIGHT, _CAPACITY = 5, 6  # after the shape, so that a table can be found again from its address


@inline
def blocks_of(width: int) -> int:
    return (width + LANES - 1) >> 6


@inline
def features_of(s: Search, word: int) -> Pointer:
    features: Pointer = ahead(s.features, 2 * s.length * word)
    return features


@inline
def holders_of(s: Search, table: Table, block: int) -> Pointer:
    """Index this by 8 * feature for the mask of the block's columns that have the feature."""
    # Counts of live features are kept as further features: see `narrowing`.
    per_chunk = 8 * (s.feature_count + 2 * s.length + 1)
    holders: Pointer = ahead(table.holders, (block >> 3) * per_chunk + (block & 7))
    return holders


@inline
def pattern_at(planes: int, cells: Pointer, at: int, stride: int) -> int:
    """The feedback whose first plane is `cells[at]`."""
    pattern = cells[at] + 0
    if planes > 1:
        pattern += 243 * cells[at + (stride >> 1 if planes == 2 else stride // 3)]
    if planes > 2:
        pattern += 243 * 243 * cells[at + stride - stride // 3]
    return pattern


_table_bytes = inline(table_bytes)


@inline
def bytes_for(s: Search, height: int, capacity: int) -> int:
    return _table_bytes(s.planes, s.feature_count, height, capacity)


@kernel
def table_at(s: Search, memory: Pointer) -> Table:
    """The table that `new_table` began at this address."""
    shape, free = take(memory, 8, np.int64)
    height, capacity = shape[_HEIGHT], shape[_CAPACITY]
    words, free = take(free, capacity, np.int32)
    ceilings, free = take(free, capacity, np.uint8)
    weights, free = take(free, height, np.int32)
    keys, free = take(free, 2 * height, np.int64)
    per_chunk = 8 * (s.feature_count + 2 * s.length + 1)
    holders, free = take(free, (capacity // CHUNK + 1) * per_chunk, np.int64)
    return Table(height, shape, words, ceilings, weights, keys, holders, free)


@inline
def new_table(s: Search, memory: Pointer, height: int, capacity: int, most: int) -> Table:
    """A table with no columns yet. Add the candidates, then other guesses, then `fill` it.

    No column's ceiling may be above `most`.
    """
    shape, _ = take(memory, 8, np.int64)
    shape[WIDTH], shape[STRONG], shape[MOST] = 0, 0, 0
    shape[UNIT] = 1 + most // 254 if s.weighted else 1
    shape[_HEIGHT], shape[_CAPACITY] = height, capacity
    return table_at(s, memory)


@inline
def add_column(s: Search, table: Table, word: int, ceiling: int) -> None:
    column = table.shape[WIDTH]
    holders = holders_of(s, table, column >> 6)
    if column % CHUNK == 0:
        for i in range(8 * (s.feature_count + 2 * s.length + 1)):
            holders[i] = 0
    features = features_of(s, word)
    for i in range(2 * s.length):
        holders[8 * features[i]] |= 1 << (column & 63)
    steps = (ceiling + table.shape[UNIT] - 1) // table.shape[UNIT] if s.weighted else ceiling
    table.words[column], table.ceilings[column] = word, min(steps, 255)
    if column < table.height:
        table.weights[column] = s.weights[word]
    table.shape[WIDTH], table.shape[MOST] = column + 1, max(table.shape[MOST], ceiling)


@kernel
def fill(s: Search, table: Table) -> Pointer:
    """Work out the keys and the cells, and return the memory after the table."""
    end_columns(s, table)
    for row in range(table.height):
        fill_row(s, table, row)
    s.meter[WORK] += table.shape[WIDTH] * (table.height * s.length // 4 + 20)
    free: Pointer = ahead(table.cells, table.height * table.shape[STRIDE])
    return free


@kernel
def end_columns(s: Search, table: Table) -> None:
    """Make all of a table but its cells."""
    width = table.shape[WIDTH]
    # An odd number of lines spreads rows over the cache.
    table.shape[STRIDE] = LANES * (blocks_of(width) | 1) * s.planes
    for row in range(table.height):
        table.keys[2 * row] = scramble(2 * table.words[row])
        table.keys[2 * row + 1] = scramble(2 * table.words[row] + 1)
    for column in range(width, blocks_of(width) * LANES):
        table.ceilings[column] = 0


@kernel
def fill_row(s: Search, table: Table, row: int) -> None:
    """Work out the feedback of every column on one candidate."""
    length, stride, secret = s.length, table.shape[STRIDE], features_of(s, table.words[row])
    plane = stride // s.planes
    for block in range(blocks_of(table.shape[WIDTH])):
        holders = holders_of(s, table, block)
        out = ahead(table.cells, row * stride + LANES * block)
        if length == 5:  # the same code, unrolled by the compiler
            _score_block(holders, secret, length & 5, s.tile, out, plane)
        else:
            _score_block(holders, secret, length, s.tile, out, plane)


@inline
def _score_block(
    holders: Pointer, secret: Pointer, length: int, scratch: Pointer, out: Pointer, plane: int
) -> None:
    """The feedback of 64 guesses on one secret: the rule of `game.score`, a guess to a bit."""
    coloured, _ = take(scratch, length, np.int64)
    for i in range(length):
        coloured[i] = holders[8 * secret[i]]
    # Each letter of the secret that is not green turns its leftmost grey copy yellow.
    for j in range(length):
        unmatched, letter = ~holders[8 * secret[j]], secret[j] - j
        for i in range(length):
            yellow = unmatched & holders[8 * (letter + i)] & ~coloured[i]
            coloured[i] |= yellow
            unmatched &= ~yellow
    for first in range(0, length, 5):
        pattern, weight = splat(0), 1
        for i in range(first, min(first + 5, length)):
            pattern = plus(pattern, both(spread(coloured[i]), splat(weight)))
            pattern = plus(pattern, both(spread(holders[8 * secret[i]]), splat(weight)))
            weight *= 3
        store(ahead(out, first // 5 * plane), pattern)


@inline
def first_columns(count: int, block: int) -> int:
    """The mask, in one block, of the table's first `count` columns."""
    inside = count - block * LANES
    return -1 if inside >= LANES else (1 << max(inside, 0)) - 1


@kernel
def whole(s: Search, table: Table, left: int, breadth: int, free: Pointer) -> tuple[Node, Pointer]:
    """The position of all rows and all columns, and what stays free."""
    rows, free = take(free, table.height, np.uint16)
    legal, free = take(free, blocks_of(table.shape[WIDTH]), np.int64)
    for block in range(blocks_of(table.shape[WIDTH])):
        legal[block] = first_columns(table.shape[WIDTH], block)
    # These stay taken, since a root's anchors lie just beyond and must last from call to call.
    order, free = take(free, table.height, np.int32)
    scratch, free = take(free, sorting_bytes(table.height), np.uint8)
    weight, top = 0, 0
    for row in range(table.height):
        order[row], weight, top = row, weight + table.weights[row], max(top, table.weights[row])
    if s.weighted:
        sort_by(order, table.height, table.weights, top, scratch)
    for row in range(table.height):
        rows[row] = order[row]
    return Node(table, rows, table.height, weight, legal, left, breadth), free
