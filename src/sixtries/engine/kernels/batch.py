"""Many small questions in one call, all on the one table of every answer by every guess.

Most positions that play reaches are settled in less time than Python takes to set up a search.
Here a question is the rows of a board, one or more, and then a guess to value or a number of best
moves to find. It gets the very answer that `solver` gives, or none if it takes too much work.
"""

import numpy as np

from sixtries.engine.kernels import layout
from sixtries.engine.kernels.anchors import BLOCKS, new_anchors
from sixtries.engine.kernels.bounds import raise_bounds
from sixtries.engine.kernels.jit import inline, kernel
from sixtries.engine.kernels.layout import NARROW_FROM, UNBOUNDED, WORK, WORK_LIMIT
from sixtries.engine.kernels.memo import EXACT, remember
from sixtries.engine.kernels.memory import Pointer, address, ahead, fetch_add, take
from sixtries.engine.kernels.narrowing import list_moves, narrow
from sixtries.engine.kernels.search import fits, move_total
from sixtries.engine.kernels.splitting import (
    Buckets,
    legal_after,
    new_buckets,
    part_of,
    split,
    weight_of,
)
from sixtries.engine.kernels.state import WIDTH, Node, Search, floor_of, halted, least_total
from sixtries.engine.kernels.table import blocks_of, features_of, fill_row, holders_of

# The slots of a leader. Leaders are in order of their totals, and a candidate wins a tie.
TOTAL, WORD, CANNOT_WIN = range(3)
SLOTS = 3


@kernel
def answer(s: Search, start: Node, question: Pointer, filled: Pointer, free: Pointer) -> None:
    """Write the answer into the question, as `layout` has it, or leave its size at 0."""
    depth, column, places = question[layout.DEPTH], question[layout.GUESS], question[layout.PLACES]
    steps = ahead(question, layout.STEPS)
    out = ahead(steps, 2 * depth)

    # Follow the board's rows. Its last leaves one part of the position before, which is this one.
    node = before = start
    played = steps[0]
    last, free = new_buckets(start, 0 * depth, free)
    for step in range(depth):
        before, played = node, steps[2 * step]
        last, free = _follow(s, before, played, steps[2 * step + 1], free)
        if not _is_legal(before, played) or not last.sizes[0]:
            return
        legal = legal_after(s, before, played, last, 0 * step)
        size, weight = last.sizes[0] + 0, last.weights[0] + 0
        node = Node(start.table, last.rows, size, weight, legal, before.left - 1, start.breadth)

    if 0 < question[layout.SKIPPED_FROM] <= node.size:
        return

    # A row of the table is worked out when it is first needed. Two threads may both write it.
    for i in range(node.size):
        if not fetch_add(ahead(filled, node.rows[i]), 0):
            fill_row(s, node.table, node.rows[i] + 0)
            fetch_add(ahead(filled, node.rows[i]), 1)

    if not places:
        if not _is_legal(node, column):
            return
        total, parts, free = split(s, node, column, free)
        out[0] = _settle(s, node, column, parts, total, free)
    elif node.size <= 2:
        out[0], out[1] = least_total(node), node.table.words[node.rows[0]]
        if places > 1 and node.size > 1:
            return
    else:
        total = least_total(node)  # which is all there is to it on the last guess
        if node.left > 1:
            total = _settle(s, before, played, last, total, free)
        leaders, free = _new_leaders(places, free)
        _find_leaders(s, node, total, leaders, places, free)
        for place in range(places):
            out[2 * place] = leaders[SLOTS * place + TOTAL]
            out[2 * place + 1] = leaders[SLOTS * place + WORD]
    if not halted(s):
        question[layout.SIZE], question[layout.WEIGHT] = node.size, node.weight


@inline
def _is_legal(node: Node, column: int) -> bool:
    return (node.legal[column >> 6] >> (column & 63)) & 1 != 0


@kernel
def _follow(
    s: Search, node: Node, column: int, shared: int, free: Pointer
) -> tuple[Buckets, Pointer]:
    """The one part whose words have just these features of the guess."""
    part, free = new_buckets(node, 1 + 0 * column, free)
    features, fitting = features_of(s, node.table.words[column]), s.own
    for block in range(blocks_of(node.table.height)):
        holders, mask = holders_of(s, node.table, block), -1
        for i in range(2 * s.length):
            have = holders[8 * features[i]]
            mask &= have if (shared >> i) & 1 else ~have
        fitting[block] = mask
    size = 0
    for i in range(node.size):
        row = part.rows[size] = node.rows[i]
        size += (fitting[row >> 6] >> (row & 63)) & 1
    part.starts[0], part.sizes[0] = 0, size
    part.weights[0] = weight_of(s, node.table, part.rows, size)
    return part, free


@kernel
def _settle(s: Search, node: Node, column: int, parts: Buckets, floor: int, free: Pointer) -> int:
    """Raise a floor by all that these parts cost beyond it. Each part is allowed the whole work."""
    no_anchors, free = take(free, 2, np.int64)
    no_anchors[BLOCKS] = 0
    total = raise_bounds(s, node, column, parts, no_anchors, floor, UNBOUNDED + 0 * floor, free)
    one = 1 + 0 * floor  # not a literal: see `memory`
    for b in range(parts.number):
        if parts.stages[b] == EXACT:
            continue
        part = part_of(node, parts, b, legal_after(s, node, column, parts, b))
        low, before = parts.bounds[b] + 0, s.meter[WORK]
        best, rest = _new_leaders(one, free)
        # The best move nearly always has the lowest floor, and shows how many more need a look.
        _try_moves(s, part, part, 0 * low, low + 1, low, best, one, rest)
        if best[TOTAL] > low + 1:
            _try_moves(s, part, part, low + 1, best[TOTAL], low + 1, best, one, rest)
        if halted(s):
            break
        first, second = parts.keys[2 * b], parts.keys[2 * b + 1]
        remember(s.memo, first, second, best[TOTAL], EXACT, s.meter[WORK] - before)
        s.meter[WORK_LIMIT] += s.meter[WORK] - before
        total += best[TOTAL] - low
    return total


@kernel
def _find_leaders(
    s: Search, node: Node, total: int, leaders: Pointer, places: int, free: Pointer
) -> None:
    """The best moves of a position whose total is known."""
    last, zero = ahead(leaders, SLOTS * (places - 1)), 0 * total
    if places == 1:
        last[TOTAL] = total + 1
    if places == 1 or node.left == 1:  # a candidate that is as good as any other ends the search
        own, free = _own_words(node, free)
        beta = UNBOUNDED if node.left == 1 else total + 1
        _try_moves(s, node, own, zero, beta, total, leaders, places, free)
        if last[TOTAL] == total or node.left == 1:
            return
    beta = total + 1 + (places > 1) * node.weight // node.size
    _try_moves(s, node, node, zero, beta, total, leaders, places, free)
    bar = last[TOTAL] + last[CANNOT_WIN]
    if bar > beta:
        _try_moves(s, node, node, beta, min(bar, UNBOUNDED), total, leaders, places, free)


@kernel
def _own_words(node: Node, free: Pointer) -> tuple[Node, Pointer]:
    """The position with only its candidates as legal guesses."""
    legal, free = take(free, blocks_of(node.table.shape[WIDTH]), np.int64)
    for block in range(blocks_of(node.table.shape[WIDTH])):
        legal[block] = 0
    for i in range(node.size):
        legal[node.rows[i] >> 6] |= 1 << (node.rows[i] & 63)
    return Node(node.table, node.rows, node.size, node.weight, legal, node.left, node.breadth), free


@inline
def _new_leaders(places: int, free: Pointer) -> tuple[Pointer, Pointer]:
    leaders, free = take(free, SLOTS * places, np.int64)
    for place in range(places):
        leaders[SLOTS * place + TOTAL], leaders[SLOTS * place + WORD] = UNBOUNDED, -1
        leaders[SLOTS * place + CANNOT_WIN] = 0
    return leaders, free


@kernel
def _try_moves(
    s: Search,
    node: Node,
    among: Node,
    floors_from: int,
    floors_under: int,
    least: int,
    leaders: Pointer,
    places: int,
    free: Pointer,
) -> None:
    """Try those legal guesses of `among` that have such floors. None can total under `least`.

    With one place, the first of equal moves keeps it.
    """
    if not fits(s, node, free):
        s.meter[WORK_LIMIT] = -1
    if halted(s):
        return
    moves, free = list_moves(s, among, floors_under, free)
    if address(among.legal) == address(node.legal):
        few = moves.number * node.size < NARROW_FROM
        node, moves, free = narrow(s, node, moves.reaches, floors_under, few, free)
    anchors, free = new_anchors(node, 0 * least, free)
    last = ahead(leaders, SLOTS * (places - 1))
    for i in range(moves.number):
        column = moves.columns[i] + 0
        floor = floor_of(node, moves.reaches[column] + 0)
        if floor < floors_from:
            continue
        floor = least if node.left == 1 else max(floor, least)  # a floor assumes a further guess
        if floor >= last[TOTAL] + last[CANNOT_WIN]:
            break
        cannot_win = _cannot_win(node, column) if places > 1 else 0
        beta = last[TOTAL] + (cannot_win < last[CANNOT_WIN])
        if floor < beta:
            total = move_total(s, node, column, beta, anchors, free)
            if halted(s):
                return
            if total < beta:
                _place(leaders, places, total, node.table.words[column] + 0, cannot_win)


@inline
def _cannot_win(node: Node, column: int) -> int:
    found = 0
    for i in range(node.size):
        found += node.rows[i] == column
    return 1 - found


@inline
def _place(leaders: Pointer, places: int, total: int, word: int, cannot_win: int) -> None:
    """Put a move among the leaders, after those that it ties with. The last one drops out."""
    at = SLOTS * (places - 1)
    while at:
        ahead_of_it = ahead(leaders, at - SLOTS)
        if 2 * ahead_of_it[TOTAL] + ahead_of_it[CANNOT_WIN] <= 2 * total + cannot_win:
            break
        for slot in range(SLOTS):
            leaders[at + slot] = ahead_of_it[slot]
        at -= SLOTS
    leaders[at + TOTAL], leaders[at + WORD], leaders[at + CANNOT_WIN] = total, word, cannot_win
