"""`counting` under uneven weights.

A set lists its words heaviest first. So a word adds its weight to a guess's reach if it opens a new
bucket, and nothing if it repeats the pattern of an earlier word. A lane starts at the set's whole
weight and takes off each repeat, which at every step leaves a ceiling on the reach.

Such a lane has 16 bits. If the set weighs more than that, weights are divided by a *unit* and
rounded down. A lane is then only a ceiling, and the few guesses that pass it are counted singly.
"""

import numpy as np

from sixtries.engine.kernels.counting import BYTE_COUNT, mark_candidates
from sixtries.engine.kernels.jit import inline, kernel
from sixtries.engine.kernels.lanes import (
    LANES,
    WIDE_MAX,
    Lanes,
    WideLanes,
    above,
    both,
    either,
    equal,
    load,
    lowest,
    ones,
    opaque,
    splat,
    spread,
    store,
    weighed,
    wide_above,
    wide_minus,
    wide_splat,
    wide_store,
)
from sixtries.engine.kernels.layout import FURTHEST, STAMP, WORK
from sixtries.engine.kernels.memory import Pointer, ahead, as_bytes, prefetch, take
from sixtries.engine.kernels.sieve import (
    LOOKAHEAD,
    SIEVE_FROM,
    SIEVE_UP_TO,
    choose_peers,
    weighing_sieve,
)
from sixtries.engine.kernels.state import STRIDE, STRONG, UNIT, WIDTH, Node, Search, heaviest
from sixtries.engine.kernels.table import blocks_of, first_columns, pattern_at


@inline
def weigh_column(s: Search, node: Node, column: int, need: int) -> int:
    """The weight of the words that open a bucket, as `count_column` gives their number."""
    cells, stride = ahead(node.table.cells, column), node.table.shape[STRIDE]
    opening, seen, stamp = node.weight, 0, s.meter[STAMP] + 1
    while seen < node.size and opening > need:
        row = node.rows[seen]
        pattern = pattern_at(s.planes, cells, stride * row, stride)
        opening -= node.table.weights[row] * (s.stamps[pattern] == stamp)
        s.stamps[pattern] = stamp
        seen += 1
    s.meter[STAMP] = stamp
    s.meter[WORK] += 4 * seen + 20
    return opening


@inline
def _repeats_earlier(s: Search, node: Node, cells: Pointer, i: int) -> Lanes:
    """255 in the lanes where word i has the pattern of an earlier one. Call it for each in turn."""
    stride, matches, j = node.table.shape[STRIDE], splat(0), 0
    word = ahead(cells, stride * node.rows[i])
    prefetch(ahead(word, LOOKAHEAD))
    a = store(ahead(s.tile, LANES * i), load(word))
    if s.planes == 1:
        while j < i:
            matches = either(matches, equal(a, load(ahead(s.tile, LANES * j))))
            j = opaque(j + 1)
        return matches
    middle = stride // s.planes
    last = stride - middle  # the middle plane again, if there are only two
    b, c = load(ahead(word, middle)), load(ahead(word, last))
    while j < i:
        word = ahead(cells, stride * node.rows[j])
        same = both(equal(a, load(word)), equal(b, load(ahead(word, middle))))
        matches = either(matches, both(same, equal(c, load(ahead(word, last)))))
        j = opaque(j + 1)
    return matches


@inline
def _weigh_block(
    s: Search, node: Node, block: int, wanted: int, limit: WideLanes, whole: int, scaled: Pointer
) -> WideLanes:
    """`weigh_column` for 64 columns. It stops as soon as no wanted lane is above its limit."""
    cells, opening, i = ahead(node.table.cells, LANES * block), wide_splat(whole), 1
    store(s.tile, load(ahead(cells, node.table.shape[STRIDE] * node.rows[0])))
    while i < node.size:
        opening = wide_minus(opening, weighed(_repeats_earlier(s, node, cells, i), scaled[i] + 0))
        i += 1
        if i & 1 and not wide_above(opening, limit) & wanted:
            break
    s.meter[WORK] += i * (i * s.planes + 20) * 2 // 3 + 30
    return opening


@kernel
def weigh(
    s: Search, node: Node, need: int, reaches: Pointer, best_only: bool, free: Pointer
) -> int:
    """`count` under uneven weights. A column of the greatest reach is left in the meter."""
    table, size, most, top = node.table, node.size, need, heaviest(node)
    width, own_blocks = table.shape[STRONG if best_only else WIDTH], mark_candidates(s, node)
    can_sieve = s.planes <= 2 and SIEVE_FROM <= size <= SIEVE_UP_TO and (best_only or need > top)
    unit = 1 + (node.weight + top) // WIDE_MAX
    whole, bonus = (node.weight + unit - 1) // unit, (top + unit - 1) // unit
    opened, free = take(free, LANES, np.uint16)
    scaled, free = take(free, size, np.uint16)
    for i in range(size):
        scaled[i] = table.weights[node.rows[i]] // unit
    counted, limits_for, wide_limit, byte_limit = 0, -1, 0, 0
    blocks = blocks_of(width)
    first = min(own_blocks, blocks) - 1
    for step in range(blocks):
        block = first + step if first + step < blocks else first + step - blocks
        own = s.own[block] if block < own_blocks else 0
        wanted = node.legal[block] & first_columns(width, block)
        if best_only:
            need = most
        if need != limits_for:
            limits_for, wide_limit = need, min(need // unit, WIDE_MAX)
            byte_limit = min(need // table.shape[UNIT], 254)

        # Rule lanes out: a column reaches no further on a subset than on the whole table.
        ceilings = load(ahead(table.ceilings, LANES * block))
        wanted &= own | (above(ceilings, splat(byte_limit)) if need < node.weight else 0)
        if not best_only:
            for lane in range(LANES):
                ceiling = table.ceilings[LANES * block + lane] * table.shape[UNIT]
                reaches[LANES * block + lane] = min(need, ceiling)
        if not wanted:
            continue
        limit = wide_splat(wide_limit)
        if own:  # a candidate adds its own weight, which is at most that of the heaviest
            limit = wide_minus(limit, weighed(spread(own), bonus))

        # The sieve clears most lanes, and a block that still has many is counted whole.
        opening, asked, is_exact = wide_splat(whole), wanted, False
        if can_sieve and counted >= 2 and ones(wanted) > 2:
            opening = weighing_sieve(s, node, block, wanted, limit, whole)
            wanted &= wide_above(opening, limit)
        if wanted:
            counted += 1
            if can_sieve and counted == 2:
                choose_peers(s, node, block, unit)
            if size <= BYTE_COUNT and size <= 6 * ones(wanted):
                opening = _weigh_block(s, node, block, wanted, limit, whole, scaled)
                wanted, is_exact = wanted & wide_above(opening, limit), unit == 1
        if best_only and not wanted:
            continue
        wide_store(as_bytes(opened), opening)
        if not best_only:
            for lane in range(LANES):
                column = LANES * block + lane
                reaches[column] = min(reaches[column] + 0, opened[lane] * unit)
            cleared = asked & own & ~wanted
            while cleared:
                lane, cleared = lowest(cleared), cleared & (cleared - 1)
                reaches[LANES * block + lane] = min(need, opened[lane] * unit + top)
        while wanted:
            lane, wanted = lowest(wanted), wanted & (wanted - 1)
            column = LANES * block + lane
            reach = table.weights[column] + 0 if (own >> lane) & 1 else 0
            if is_exact:
                reach += opened[lane]
            else:
                reach += weigh_column(s, node, column, (most if best_only else need) - reach)
            if reach > most:
                most, s.meter[FURTHEST] = reach, column
            if not best_only:
                reaches[column] = reach
    s.meter[WORK] += blocks * (8 if best_only else 200)
    return most
