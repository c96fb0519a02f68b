"""Into how many buckets guesses split a set. Most of a search is spent here.

A guess that makes k buckets of n words costs at least 3n - k: every word pays for the guess, and
a bucket of m words pays at least 2m - 1 more. If the guess is a candidate, one bucket is a win
and pays nothing. So a guess's *reach* is k, plus one for a candidate, and its *floor* 3n - reach.

Under weights that sum to W, a bucket of weight P pays at least 2P less its heaviest word. So the
reach is the sum of each bucket's heaviest word, plus a candidate's own weight, and the floor is
3W - reach. `weighing` finds that.
"""

from sixtries.engine.kernels.jit import inline, kernel
from sixtries.engine.kernels.lanes import (
    LANES,
    Lanes,
    above,
    both,
    either,
    equal,
    load,
    lowest,
    minus,
    ones,
    opaque,
    plus,
    splat,
    spread,
    store,
)
from sixtries.engine.kernels.layout import STAMP, WORK
from sixtries.engine.kernels.memory import Pointer, ahead, prefetch
from sixtries.engine.kernels.sieve import LOOKAHEAD, SIEVE_FROM, SIEVE_UP_TO, choose_peers, sieve
from sixtries.engine.kernels.state import STRIDE, STRONG, WIDTH, Node, Search
from sixtries.engine.kernels.table import blocks_of, first_columns, pattern_at

BYTE_COUNT = 250  # the most words whose buckets a lane can count


@inline
def count_column(s: Search, node: Node, column: int, need: int) -> int:
    """The column's buckets if they are more than `need`, else a number from them up to `need`."""
    cells, stride = ahead(node.table.cells, column), node.table.shape[STRIDE]
    buckets, seen, stamp = node.size, 0, s.meter[STAMP] + 1
    while seen < node.size and buckets > need:
        pattern = pattern_at(s.planes, cells, stride * node.rows[seen], stride)
        buckets -= s.stamps[pattern] == stamp
        s.stamps[pattern] = stamp
        seen += 1
    s.meter[STAMP] = stamp
    s.meter[WORK] += 4 * seen + 20
    return buckets


@inline
def _count_byte_column(s: Search, node: Node, column: int) -> int:
    """The buckets of a column of one plane. Marks are only written, so no step waits."""
    cells, stride, marks = ahead(node.table.cells, column), node.table.shape[STRIDE], s.tile
    for line in range(4):
        store(ahead(marks, LANES * line), splat(0))
    for i in range(node.size):
        marks[cells[stride * node.rows[i]]] = 1
    buckets = 0
    for line in range(4):
        buckets += ones(above(load(ahead(marks, LANES * line)), splat(0)))
    s.meter[WORK] += 2 * node.size + 30
    return buckets


@inline
def _count_block(s: Search, node: Node, block: int, wanted: int, limit: Lanes) -> Lanes:
    """`count_column` for 64 columns at once: a word that repeats an earlier pattern adds no bucket.

    It stops as soon as no wanted lane can end above its limit.
    """
    cells, stride = ahead(node.table.cells, LANES * block), node.table.shape[STRIDE]
    rows, tile, size = node.rows, s.tile, node.size
    # Words go in pairs. An odd one pairs with itself, which the count allows for from the start.
    buckets, i = splat(size + (size & 1)), 0
    while i < size:
        at_a, at_b = stride * rows[i], stride * rows[min(i + 1, size - 1)]
        prefetch(ahead(cells, at_a + LOOKAHEAD))
        prefetch(ahead(cells, at_b + LOOKAHEAD))
        a = store(ahead(tile, LANES * i), load(ahead(cells, at_a)))
        b = store(ahead(tile, LANES * (i + 1)), load(ahead(cells, at_b)))
        a_matches, b_matches, at = splat(0), equal(a, b), 0
        while at < LANES * i:
            x, y = load(ahead(tile, at)), load(ahead(tile, at + LANES))
            a_matches = plus(a_matches, either(equal(a, x), equal(a, y)))
            b_matches = plus(b_matches, either(equal(b, x), equal(b, y)))
            at = opaque(at + 2 * LANES)  # unrolled any further, this would run out of registers
        fresh = plus(equal(a_matches, splat(0)), equal(b_matches, splat(0)))  # -1 for each
        buckets = minus(buckets, plus(fresh, splat(2)))
        i += 2
        if not above(buckets, limit) & wanted:
            break
    s.meter[WORK] += i * (i + 16) * 2 // 3 + 30
    return buckets


@inline
def _count_long_block(s: Search, node: Node, block: int, wanted: int, limit: Lanes) -> Lanes:
    """`_count_block` for patterns of two or three planes."""
    cells, stride = ahead(node.table.cells, LANES * block), node.table.shape[STRIDE]
    middle = stride // s.planes
    last = stride - middle  # the middle plane again, if there are only two
    buckets, i = splat(node.size), 1
    while i < node.size and above(buckets, limit) & wanted:
        word = ahead(cells, stride * node.rows[i])
        a, b, c = load(word), load(ahead(word, middle)), load(ahead(word, last))
        matches, j = splat(0), 0
        while j < i:
            word = ahead(cells, stride * node.rows[j])
            same = both(equal(a, load(word)), equal(b, load(ahead(word, middle))))
            matches = plus(matches, both(same, equal(c, load(ahead(word, last)))))
            j = opaque(j + 1)
        buckets = minus(buckets, plus(equal(matches, splat(0)), splat(1)))
        i += 1
    s.meter[WORK] += 2 * i * (i + 8) + 30
    return buckets


@inline
def mark_candidates(s: Search, node: Node) -> int:
    """Put in `s.own` the masks of the set's own columns, and say how many blocks that takes."""
    blocks = blocks_of(node.table.height)
    for block in range(blocks):
        s.own[block] = 0
    for i in range(node.size):
        s.own[node.rows[i] >> 6] |= 1 << (node.rows[i] & 63)
    return blocks


@kernel
def count(s: Search, node: Node, need: int, reaches: Pointer, best_only: bool) -> int:
    """The greatest reach of a legal guess, or `need`, which is 1 or more, if none is greater.

    Unless `best_only`, each legal column's reach also goes into `reaches`: exactly if it is above
    `need`, and else as a number between it and `need`.
    """
    table, size, most = node.table, node.size, need
    width, own_blocks = table.shape[STRONG if best_only else WIDTH], mark_candidates(s, node)
    # The sieve takes some setting up, so it waits until two blocks have had to be counted.
    can_sieve = s.planes <= 2 and SIEVE_FROM <= size <= SIEVE_UP_TO and (best_only or need > 1)
    counted = 0
    # A narrowed table has its strongest guesses just after the candidates, so start there.
    blocks = blocks_of(width)
    first = min(own_blocks, blocks) - 1
    for step in range(blocks):
        block = first + step if first + step < blocks else first + step - blocks
        if best_only:
            need = most
            if most >= size + (block < own_blocks):
                continue
        own = s.own[block] if block < own_blocks else 0
        limit = plus(splat(min(need, 254)), spread(own))  # a candidate needs one bucket fewer

        # Rule lanes out: a column splits a subset into no more buckets than the whole table.
        ceilings = load(ahead(table.ceilings, LANES * block))
        wanted = above(ceilings, limit) & node.legal[block] & first_columns(width, block)
        if can_sieve and counted >= 2 and ones(wanted) > 2:
            ceilings = sieve(s, node, block, wanted, limit, need)
            wanted &= above(ceilings, limit)
        if not best_only:
            store(s.tile, minus(ceilings, spread(own)))
            for lane in range(LANES):
                reaches[LANES * block + lane] = min(need, s.tile[lane] + 0)
        if not wanted:
            continue
        counted += 1
        if can_sieve and counted == 2:
            choose_peers(s, node, block, 1 + 0 * block)

        # Count the rest. A block costs about n * n / 2 cycles for each plane, and a column 2n.
        in_lanes = size <= BYTE_COUNT and size <= 3 * ones(wanted)
        if in_lanes:
            if s.planes == 1:
                counts = _count_block(s, node, block, wanted, limit)
            else:
                counts = _count_long_block(s, node, block, wanted, limit)
            if best_only:
                wanted &= above(counts, limit)
            store(s.tile, counts)
        while wanted:
            lane = lowest(wanted)
            column, bonus, wanted = LANES * block + lane, (own >> lane) & 1, wanted & (wanted - 1)
            if in_lanes:
                buckets = s.tile[lane] + 0
            elif s.planes == 1:
                buckets = _count_byte_column(s, node, column)
            else:
                buckets = count_column(s, node, column, need - bonus)
            most = max(most, buckets + bonus)
            if not best_only:
                reaches[column] = buckets + bonus
    s.meter[WORK] += blocks_of(width) * (8 if best_only else 200)
    return most
