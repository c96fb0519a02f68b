"""Into how many buckets guesses split a set. Most of a search is spent here.

A guess that makes k buckets of n words costs at least 3n - k: every word pays for the guess, and
a bucket of m words pays at least 2m - 1 more. If the guess is a candidate, one bucket is a win
and pays nothing. So a guess's *reach* is k, plus one for a candidate, and its *floor* 3n - reach.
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
    ones,
    plus,
    splat,
    store,
)
from sixtries.engine.kernels.memory import Pointer, ahead, prefetch
from sixtries.engine.kernels.state import STAMP, STRONG, WIDTH, WORK, Node, Search
from sixtries.engine.kernels.table import (
    block_cells,
    blocks_of,
    column_cells,
    first_columns,
    pattern_at,
)

BYTE_COUNT = 250  # the most words whose buckets a lane can count


@inline
def count_column(s: Search, node: Node, column: int, need: int) -> int:
    """The column's buckets if they are more than `need`, else a number from them up to `need`."""
    cells, stamp = column_cells(s, node.table, column), s.meter[STAMP] + 1
    buckets, seen = node.size, 0
    while seen < node.size and buckets > need:
        pattern = pattern_at(s.planes, cells, node.rows[seen])
        buckets -= s.stamps[pattern] == stamp
        s.stamps[pattern] = stamp
        seen += 1
    s.meter[STAMP] = stamp
    s.meter[WORK] += 3 * seen + 10
    return buckets


@inline
def _count_block(s: Search, node: Node, block: int, wanted: int, need: int) -> Lanes:
    """`count_column` for 64 columns at once: a word that repeats an earlier pattern adds no bucket.

    It stops as soon as no wanted lane can end above `need`.
    """
    cells, rows, tile, size = block_cells(s, node.table, block), node.rows, s.tile, node.size
    upcoming = block_cells(s, node.table, block + 1)
    # Words go in pairs. An odd one pairs with itself, which the count allows for from the start.
    buckets, limit, i = splat(size + (size & 1)), splat(need), 0
    while i < size:
        at_a, at_b = LANES * rows[i], LANES * rows[min(i + 1, size - 1)]
        prefetch(ahead(upcoming, at_a))
        prefetch(ahead(upcoming, at_b))
        a = store(ahead(tile, LANES * i), load(ahead(cells, at_a)))
        b = store(ahead(tile, LANES * (i + 1)), load(ahead(cells, at_b)))
        a_repeats, b_repeats = splat(0), equal(a, b)
        for j in range(i):
            earlier = load(ahead(tile, LANES * j))
            a_repeats = either(a_repeats, equal(a, earlier))
            b_repeats = either(b_repeats, equal(b, earlier))
        buckets = plus(buckets, plus(a_repeats, b_repeats))
        i += 2
        if not above(buckets, limit) & wanted:
            break
    s.meter[WORK] += i * (i + 16) // 2 + 20
    return buckets


@kernel
def _count_long_block(s: Search, node: Node, block: int, wanted: int, need: int) -> None:
    """`_count_block` for patterns of two or three planes. The counts are left in the tile."""
    cells, planes = block_cells(s, node.table, block), s.planes
    middle, last = LANES, (planes - 1) * LANES  # the same plane, if there are two
    buckets, i = splat(node.size), 1
    while i < node.size and above(buckets, splat(need)) & wanted:
        word = ahead(cells, LANES * planes * node.rows[i])
        a, b, c = load(word), load(ahead(word, middle)), load(ahead(word, last))
        repeats = splat(0)
        for j in range(i):
            word = ahead(cells, LANES * planes * node.rows[j])
            same = both(equal(a, load(word)), equal(b, load(ahead(word, middle))))
            repeats = either(repeats, both(same, equal(c, load(ahead(word, last)))))
        buckets = plus(buckets, repeats)
        i += 1
    s.meter[WORK] += 2 * i * (i + 4) + 20
    store(s.tile, buckets)


@inline
def _vector_pays(s: Search, node: Node, wanted: int) -> bool:
    """A block costs about n * n / 2 cycles for each plane, and a single column 2n."""
    lanes: int = ones(wanted)
    return node.size <= BYTE_COUNT and node.size * s.planes <= 4 * lanes


@kernel
def count(s: Search, node: Node, need: int, counts: Pointer, best_only: bool) -> int:
    """The most buckets that a legal guess makes, or `need` if none makes more.

    Unless `best_only`, each column's buckets also go into `counts`: exactly if they are more
    than `need`, and else as a number between them and `need`.
    """
    table, most = node.table, need
    width = table.shape[STRONG if best_only else WIDTH]
    for block in range(blocks_of(width)):
        if best_only:
            need = most
            if most >= node.size:
                break
        # A column cannot split a subset into more buckets than it split the whole table.
        ceilings = load(ahead(table.ceilings, LANES * block))
        wanted = above(ceilings, splat(min(need, 254))) & node.legal[block]
        wanted &= first_columns(width, block)
        if not best_only:
            for lane in range(LANES):
                counts[LANES * block + lane] = min(need, table.ceilings[LANES * block + lane])
        if not wanted:
            continue
        in_lanes = _vector_pays(s, node, wanted)
        if in_lanes:
            if s.planes == 1:
                store(s.tile, _count_block(s, node, block, wanted, need))
            else:
                _count_long_block(s, node, block, wanted, need)
            if best_only:
                wanted &= above(load(s.tile), splat(need))
        while wanted:
            lane = lowest(wanted)
            wanted &= wanted - 1
            column = LANES * block + lane
            buckets = s.tile[lane] + 0 if in_lanes else count_column(s, node, column, need)
            most = max(most, buckets)
            if not best_only:
                counts[column] = buckets
    s.meter[WORK] += blocks_of(width) * (4 if best_only else 200)
    return most


@kernel
def count_candidates(s: Search, node: Node, need: int) -> int:
    """The most buckets that one of the candidates makes, or `need` if none makes more."""
    for i in range(node.size):
        if need >= node.size:
            break
        need = max(need, count_column(s, node, node.rows[i] + 0, need))
    return need
