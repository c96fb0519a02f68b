"""Splitting a set by a guess into parts, and the guesses that are legal in each."""

from typing import NamedTuple

import numpy as np

from sixtries.engine.kernels.jit import inline, kernel
from sixtries.engine.kernels.lanes import (
    LANES,
    above,
    both,
    either,
    load,
    minus,
    splat,
    spread,
    store,
)
from sixtries.engine.kernels.layout import IMPOSSIBLE, NORMAL, STRICT, WORK
from sixtries.engine.kernels.memory import Pointer, ahead, as_bytes, take
from sixtries.engine.kernels.state import (
    STRIDE,
    WIDTH,
    Node,
    Search,
    Table,
    floor_of,
)
from sixtries.engine.kernels.table import (
    blocks_of,
    features_of,
    first_columns,
    holders_of,
    pattern_at,
)


class Buckets(NamedTuple):
    """The parts of three words or more that a guess leaves, smallest first."""

    number: int
    rows: Pointer  # all parts' rows, end to end
    starts: Pointer
    sizes: Pointer
    weights: Pointer
    bounds: Pointer
    stages: Pointer
    keys: Pointer  # two for each part
    legal: Pointer  # the masks of the part that was last visited


@inline
def new_buckets(node: Node, number: int, free: Pointer) -> tuple[Buckets, Pointer]:
    """Room for so many parts of a position, and what stays free."""
    rows, free = take(free, node.size, np.uint16)
    starts, free = take(free, number, np.int32)
    sizes, free = take(free, number, np.int32)
    weights, free = take(free, number, np.int32)
    bounds, free = take(free, number, np.int64)
    stages, free = take(free, number, np.int32)
    keys, free = take(free, 2 * number, np.int64)
    legal, free = take(free, blocks_of(node.table.shape[WIDTH]), np.int64)
    return Buckets(number, rows, starts, sizes, weights, bounds, stages, keys, legal), free


@inline
def weight_of(s: Search, table: Table, rows: Pointer, size: int) -> int:
    if not s.weighted:
        return size
    weight = 0
    for i in range(size):
        weight += table.weights[rows[i]]
    return weight


@kernel
def split(s: Search, node: Node, column: int, free: Pointer) -> tuple[int, Buckets, Pointer]:
    """Play a guess. Returns its floor, the parts that may cost more than it allows, and `free`."""
    size, tally = node.size, s.tally
    cells, stride = ahead(node.table.cells, column), node.table.shape[STRIDE]
    patterns, free = take(free, size, np.int32)
    distinct, free = take(free, size + 1, np.int32)
    ranks, free = take(free, size, np.uint16)
    parts, free = new_buckets(node, size // 3, free)
    rows, starts, sizes, weights = parts.rows, parts.starts, parts.sizes, parts.weights
    s.meter[WORK] += 8 * size + 100

    # Count the words that give each pattern.
    found = 0
    for i in range(size):
        pattern = pattern_at(s.planes, cells, stride * node.rows[i], stride)
        rank = tally[pattern]
        patterns[i], ranks[i], distinct[found], tally[pattern] = pattern, rank, pattern, rank + 1
        found += rank == 0
    opening, won = found, node.table.weights[column] + 0 if tally[s.win] else 0
    if s.weighted:
        opening = 0
        for i in range(size):
            opening += node.table.weights[node.rows[i]] * (ranks[i] == 0)
    floor = floor_of(node, opening + won)

    # Give each pattern a range of `rows`, and list those that are not settled by their size.
    # With one guess to follow, one word of a part is found and the rest lost: its least total.
    number, end = 0, 0
    for i in range(found):
        part, tally[distinct[i]] = tally[distinct[i]], end
        if part > 2 and node.left > 2:
            at = number
            while at and sizes[at - 1] > part:
                sizes[at], starts[at] = sizes[at - 1], starts[at - 1]
                at -= 1
            sizes[at], starts[at] = part, end
            number += 1
        end += part
    for i in range(size):
        rows[tally[patterns[i]] + ranks[i]] = node.rows[i]
    for b in range(number):
        weights[b] = weight_of(s, node.table, ahead(rows, starts[b]), sizes[b] + 0)

    if node.left == 1:  # a word that is not found now costs 2
        floor = 2 * node.weight - won
    if s.must_win and (won < node.weight if node.left == 1 else node.left == 2 and found < size):
        floor = IMPOSSIBLE
    for i in range(found):
        tally[distinct[i]] = 0
    bounds, stages, keys, legal = parts.bounds, parts.stages, parts.keys, parts.legal
    return floor, Buckets(number, rows, starts, sizes, weights, bounds, stages, keys, legal), free


@inline
def part_of(node: Node, buckets: Buckets, b: int, legal: Pointer) -> Node:
    """The position that follows when the secret is in bucket b."""
    size = buckets.sizes[b] + 0
    # Guessing its words in turn takes `size` guesses at most, so a higher limit changes nothing.
    left = min(node.left - 1, size)
    breadth = (node.breadth + 1) >> 1
    rows, weight = ahead(buckets.rows, buckets.starts[b]), buckets.weights[b] + 0
    return Node(node.table, rows, size, weight, legal, left, breadth)


@inline
def shares(s: Search, node: Node, row: int, feature: int) -> int:
    return (holders_of(s, node.table, row >> 6)[8 * feature] >> (row & 63)) & 1


@kernel
def legal_after(s: Search, node: Node, column: int, buckets: Buckets, b: int) -> Pointer:
    """The masks of the columns that may follow this one when the secret is in bucket b.

    They are the position's own, at the same address, if the feedback binds no guess.
    """
    if s.mode == NORMAL:
        return node.legal
    table, legal, blocks = node.table, buckets.legal, blocks_of(node.table.shape[WIDTH])
    features, row = features_of(s, table.words[column]), buckets.rows[buckets.starts[b]] + 0
    shared, dropped = 0, splat(0)
    for i in range(2 * s.length):
        shared |= shares(s, node, row, features[i] + 0) << i
    for chunk in range((blocks + 7) >> 3):
        holders, masks = as_bytes(holders_of(s, table, 8 * chunk)), ahead(node.legal, 8 * chunk)
        allowed = load(as_bytes(masks))
        for i in range(2 * s.length):
            have = load(ahead(holders, LANES * features[i]))
            if (shared >> i) & 1:
                allowed = both(allowed, have)
            elif s.mode == STRICT:
                allowed = both(allowed, minus(splat(255), have))
        store(as_bytes(ahead(legal, 8 * chunk)), allowed)
        lost = minus(load(as_bytes(masks)), allowed)
        dropped = either(dropped, both(lost, spread(first_columns(8 * blocks, chunk))))
    s.meter[WORK] += 4 * blocks + 50
    return legal if above(dropped, splat(0)) else node.legal
