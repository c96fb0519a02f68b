"""The kernels that Python calls. Each takes the address of a meter, and arrays by address too."""

import numpy as np

from sixtries.engine.kernels import layout
from sixtries.engine.kernels.anchors import ADDED, new_anchors
from sixtries.engine.kernels.batch import answer
from sixtries.engine.kernels.bounds import furthest_reach
from sixtries.engine.kernels.jit import kernel
from sixtries.engine.kernels.memory import LINE, Pointer, address, ahead, array_at, fetch_add, take
from sixtries.engine.kernels.narrowing import list_moves, narrow
from sixtries.engine.kernels.search import move_total
from sixtries.engine.kernels.sieve import PEERS_ROOM, RANKS
from sixtries.engine.kernels.state import (
    STRIDE,
    STRONG,
    WIDTH,
    Node,
    Search,
    Table,
    floor_of,
    halted,
    heaviest,
)
from sixtries.engine.kernels.table import (
    add_column,
    blocks_of,
    end_columns,
    fill,
    first_columns,
    new_table,
    pattern_at,
    table_at,
    whole,
)

WORK_A_CALL = 250_000_000  # about a tenth of a second


@kernel
def _enter(meter_at: int) -> tuple[Search, Pointer]:
    meter = array_at(meter_at, np.int64)
    length, win = meter[layout.LENGTH], 0
    for _ in range(length):
        win = 3 * win + 2
    tile, free = take(array_at(meter[layout.STACK], np.uint8), 256 * LINE, np.uint8)
    peers, free = take(free, PEERS_ROOM + RANKS + 1, np.uint32)
    own, free = take(free, 1024, np.int64)
    search = Search(
        length,
        (length + 4) // 5,
        win,
        array_at(meter[layout.FEATURES], np.int32),
        meter[layout.FEATURE_COUNT],
        array_at(meter[layout.WEIGHTS], np.int32),
        meter[layout.WEIGHTED],
        meter[layout.MODE],
        meter[layout.MUST_WIN],
        meter[layout.SALT],
        array_at(meter[layout.MEMO], np.int64),
        array_at(meter[layout.STOP], np.int64),
        meter,
        array_at(meter[layout.TALLY], np.int32),
        array_at(meter[layout.STAMPS], np.int64),
        tile,
        peers,
        own,
    )
    return search, free


@kernel
def _open(meter: int, at: int, left: int, breadth: int) -> tuple[Search, Node, Pointer]:
    """The position that is the whole of the table at an address."""
    s, free = _enter(meter)
    table = table_at(s, array_at(at, np.uint8))
    node, free = whole(s, table, left, breadth, free)
    return s, node, free


@kernel
def tabulate(meter: int, at: int, words: int, height: int, width: int) -> int:
    """Build at an address the table of these words, of which the first `height` are candidates.

    Returns the address of its end.
    """
    s, _ = _enter(meter)
    end: int = address(fill(s, _columns(s, at, words, height, width)))
    return end


@kernel
def begin_table(meter: int, at: int, words: int, height: int, width: int) -> int:
    """`tabulate`, but for the cells, which `answer_batch` works out as it needs them."""
    s, _ = _enter(meter)
    end_columns(s, _columns(s, at, words, height, width))
    return width


@kernel
def _columns(s: Search, at: int, words: int, height: int, width: int) -> Table:
    numbers, weight = array_at(words, np.int32), 0
    for row in range(height):
        weight += s.weights[numbers[row]]
    table = new_table(s, array_at(at, np.uint8), height, width, weight)
    for column in range(width):
        add_column(s, table, numbers[column] + 0, weight)
    table.shape[STRONG] = width
    return table


@kernel
def answer_batch(meter: int, at: int, filled: int, left: int, questions: int, queue: int) -> int:
    """Answer questions from a queue that threads share, on the table of all answers.

    Each is allowed the meter's limit. It returns 0 once the queue is empty, and before that 1 now
    and then, for a look at Ctrl-C.
    """
    s, start, free = _open(meter, at, left, 0 * left)
    waiting, allowed = array_at(queue, np.int64), s.meter[layout.WORK_LIMIT]
    while s.meter[layout.WORK] < WORK_A_CALL and not s.stop[0]:
        number = fetch_add(ahead(waiting, layout.TAKEN), 1)
        if number >= waiting[layout.ASKED]:
            return 0
        question = ahead(array_at(questions, np.int64), waiting[layout.STARTS + number])
        s.meter[layout.WORK_LIMIT] = s.meter[layout.WORK] + allowed
        answer(s, start, question, array_at(filled, np.int64), free)
    return 1


@kernel
def least_floor(meter: int, at: int) -> int:
    """The lowest floor of any column."""
    zero = 0 * at  # not a literal: see `memory`
    s, node, free = _open(meter, at, zero, zero)
    return floor_of(node, furthest_reach(s, node, heaviest(node), free))


@kernel
def order_moves(
    meter: int, at: int, among: int, beta: int, narrow_from: int, narrowed_at: int, out: int
) -> int:
    """List those of the first `among` columns whose floors are under beta, in the order to try.

    A higher beta only adds to the end of the list. If `narrow_from` guesses or more come into
    question, the position gets a narrowed table at the second address. `out` gets the address of
    the table to use, and then (column, word, floor) for each move. Returns their number.
    """
    zero = 0 * at
    s, node, free = _open(meter, at, zero, zero)
    for block in range(blocks_of(node.table.shape[WIDTH])):
        node.legal[block] &= first_columns(among, block)
    moves, free = list_moves(s, node, beta, free)
    memory = array_at(narrowed_at, np.uint8)
    node, moves, _ = narrow(s, node, moves.reaches, beta, moves.number < narrow_from, memory)
    listed = array_at(out, np.int64)
    listed[0] = address(node.table.shape)
    for i in range(moves.number):
        column = moves.columns[i]
        listed[3 * i + 1], listed[3 * i + 2] = column, node.table.words[column]
        listed[3 * i + 3] = floor_of(node, moves.reaches[column] + 0)
    return moves.number


@kernel
def try_moves(
    meter: int, at: int, left: int, breadth: int, number: int, columns: int, betas: int, out: int
) -> int:
    """Try columns of the table `at` an address in turn, until one totals less than its beta.

    Returns how many were refuted. `out` gets the next one's total, unless the search halted.
    """
    s, node, free = _open(meter, at, left, breadth)
    anchors, free = new_anchors(node, s.meter[layout.ANCHORS], free)
    for i in range(number):
        beta = array_at(betas, np.int64)[i]
        total = move_total(s, node, array_at(columns, np.int64)[i], beta, anchors, free)
        s.meter[layout.ANCHORS] = anchors[ADDED]  # they stay on the stack for the next call
        if halted(s):
            return i
        if total < beta:
            array_at(out, np.int64)[0] = total
            return i
    return number


@kernel
def crowding(meter: int, at: int, weights: int, costs: int, out: int) -> int:
    """For each column, the sum of `costs[weight]` over its buckets, with these weights of rows."""
    s, free = _enter(meter)
    table = table_at(s, array_at(at, np.uint8))
    height, width, tally = table.height, table.shape[WIDTH], s.tally
    distinct, free = take(free, height + 1, np.int32)
    for column in range(width):
        cells, stride, found = ahead(table.cells, column), table.shape[STRIDE], 0
        for row in range(height):
            pattern = distinct[found] = pattern_at(s.planes, cells, stride * row, stride)
            found += tally[pattern] == 0
            tally[pattern] += array_at(weights, np.int32)[row]
        total = 0
        for i in range(found):
            total += array_at(costs, np.int64)[tally[distinct[i]]]
            tally[distinct[i]] = 0
        array_at(out, np.int64)[column] = total
    return width


@kernel
def spread(
    rows: int,
    weights: int,
    by_heaviest: int,
    height: int,
    width: int,
    shown: int,
    ways: int,
    costs: int,
    out: int,
    scratch: int,
    patterns: int,
) -> int:
    """`crowding` under lies, where a word falls into one bucket for each of the `ways` to lie.

    `rows` has the address of each word's true patterns, by guess. `shown` has for each pattern
    those that it can be shown as. The last pattern is the win, which falls into no bucket.
    `scratch` holds six numbers for each pattern and two more, all zero.

    With `by_heaviest`, a bucket costs what `Splitter.cost` says, and rows must be heaviest first.
    """
    true, sizes = array_at(scratch, np.int32), ahead(array_at(scratch, np.int32), patterns)
    true_tops, tops = ahead(sizes, patterns), ahead(sizes, 2 * patterns)
    distinct = ahead(tops, patterns)
    buckets, cost = ahead(distinct, patterns + 1), array_at(costs, np.int64)
    for column in range(width):
        found = filled = 0
        for row in range(height):
            pattern = distinct[found] = array_at(array_at(rows, np.int64)[row], np.int32)[column]
            weight = array_at(weights, np.int32)[row]
            if by_heaviest and true[pattern] == 0:
                true_tops[pattern] = weight
            found += true[pattern] == 0
            true[pattern] += weight
        for i in range(found):
            pattern = distinct[i]
            weight, true[pattern] = true[pattern], 0
            for way in range(ways if pattern < patterns - 1 else 0):
                bucket = buckets[filled] = array_at(shown, np.int32)[pattern * ways + way]
                if by_heaviest and sizes[bucket] == 0:
                    tops[bucket] = true_tops[pattern]
                filled += sizes[bucket] == 0
                sizes[bucket] += weight
        total = 0
        for i in range(filled):
            weight, sizes[buckets[i]] = sizes[buckets[i]], 0
            if by_heaviest:
                top = tops[buckets[i]]
                size, rest = weight // top, weight % top
                total += (top - rest) * cost[size] + rest * cost[size + 1]
            else:
                total += cost[weight]
        array_at(out, np.int64)[column] = total
    return width
