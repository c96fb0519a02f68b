"""A quick ceiling on bucket counts, which clears nearly all guesses without counting them.

An exact count compares every word with every earlier one. Comparing it with only a few can miss
a repeat but never invents one, so the result is a ceiling. If those few are the words most like
it, the ceiling is close. And the best guess for a set is an outlier, with two to four times the
buckets of the median one: so about one guess in a hundred gets through, at a cost that is linear.
"""

from sixtries.engine.kernels.jit import inline, kernel
from sixtries.engine.kernels.lanes import (
    LANES,
    Lanes,
    WideLanes,
    above,
    both,
    capped_plus,
    either,
    equal,
    load,
    ones,
    opaque,
    plus,
    splat,
    weighed,
    wide_above,
    wide_minus,
    wide_splat,
)
from sixtries.engine.kernels.layout import WORK
from sixtries.engine.kernels.memory import Pointer, ahead, prefetch
from sixtries.engine.kernels.state import STRIDE, Node, Search, heaviest

SIEVE_FROM, SIEVE_UP_TO = 14, 2048  # words
MAX_PEERS = 12
LIST_ROOM = SIEVE_UP_TO * (MAX_PEERS + 2)  # it ends with each word's weight, in its order
WEIGHTS_AT = LIST_ROOM - SIEVE_UP_TO
PEERS_ROOM = 2 * LIST_ROOM  # for the list, and for it before it is sorted
WINDOW = 128  # earlier words among which peers are chosen; neighbours tend to be alike
RANKS = 32  # of likeness
RUN = 6  # words between two looks at whether a block is cleared
LOOKAHEAD = 2 * LANES  # bytes along a row that are fetched before they are needed


@inline
def _peers_each(size: int) -> int:
    return 4 if size < 80 else 8 if size < 200 else MAX_PEERS


@kernel
def choose_peers(s: Search, node: Node, sample: int, unit: int) -> None:
    """For each word but the first, list in `s.peers` its offset and those of its earlier peers.

    Two words are alike if they get the same feedback from many guesses of the sample block.
    The earlier words are dealt into as many hands as there are peers, and each gives its best.
    The words that are most like their peers, and the heaviest, are listed first, so that a sieve
    can stop early. Their weights are given in this unit.
    """
    cells, stride = ahead(node.table.cells, LANES * sample), node.table.shape[STRIDE]
    size, each, last = node.size, _peers_each(node.size), stride - stride // s.planes
    found, places = ahead(s.peers, LIST_ROOM), ahead(s.peers, PEERS_ROOM)
    for rank in range(RANKS + 1):
        places[rank] = 0
    for i in range(1, size):
        word, likeness = ahead(cells, stride * node.rows[i]), 0
        for hand in range(each):
            best, j = node.rows[0] + 0, hand + max(i - WINDOW, 0)
            while j < i:
                other = ahead(cells, stride * node.rows[j])
                same = equal(load(word), load(other))
                if last:
                    same = both(same, equal(load(ahead(word, last)), load(ahead(other, last))))
                best = max(best, ones(above(same, splat(0))) << 16 | node.rows[j])
                j = opaque(j + each)
            found[(each + 1) * i + 1 + hand] = stride * (best & 0xFFFF)
            likeness += best >> 16
        if s.weighted:
            likeness = likeness * node.table.weights[node.rows[i]] // heaviest(node)
        rank = (LANES * each - likeness) * (RANKS - 1) // (LANES * each)
        found[(each + 1) * i] = rank
        places[rank + 1] += 1
    for rank in range(RANKS):
        places[rank + 1] += places[rank]
    for i in range(1, size):
        rank = found[(each + 1) * i] + 0
        listed = ahead(s.peers, (each + 1) * places[rank])
        if s.weighted:
            s.peers[WEIGHTS_AT + places[rank]] = node.table.weights[node.rows[i]] // unit
        places[rank] += 1
        listed[0] = stride * node.rows[i]
        for hand in range(1, each + 1):
            listed[hand] = found[(each + 1) * i + hand]
    s.meter[WORK] += size * (2 * min(size, 2 * WINDOW) + 10 * each)


@inline
def _same(cells: Pointer, word: int, peer: int, second: int) -> Lanes:
    """Where two words have one pattern. `second` is the offset of a second plane, or 0."""
    same = equal(load(ahead(cells, word)), load(ahead(cells, peer)))
    if second:
        cells = ahead(cells, second)
        same = both(same, equal(load(ahead(cells, word)), load(ahead(cells, peer))))
    return same


@inline
def _repeats_a_peer(cells: Pointer, listed: Pointer, each: int, second: int) -> Lanes:
    """255 in the lanes where the list's next word has the pattern of one of its peers."""
    word, repeats, at = listed[0] + 0, splat(0), 1
    prefetch(ahead(cells, word + LOOKAHEAD))
    while at < each:
        a, b = listed[at] + 0, listed[at + 1] + 0
        repeats = either(repeats, _same(cells, word, a, second))
        repeats = either(repeats, _same(cells, word, b, second))
        at += 2
    return repeats


@inline
def _repeats(cells: Pointer, listed: Pointer, number: int, each: int, second: int) -> Lanes:
    """Minus how many of the next words of the list have the pattern of one of their peers."""
    total = splat(0)
    while number:
        total = plus(total, _repeats_a_peer(cells, listed, each, second))
        listed, number = ahead(listed, each + 1), opaque(number - 1)
    return total


@inline
def sieve(s: Search, node: Node, block: int, wanted: int, limit: Lanes, need: int) -> Lanes:
    """A ceiling on the buckets of each column of a block. 255 is no limit."""
    cells, stride = ahead(node.table.cells, LANES * block), node.table.shape[STRIDE]
    size, each, second = node.size, _peers_each(node.size), stride - stride // s.planes
    # Nothing is ruled out before size - need words have repeated a pattern.
    fresh, done, number = splat(1), 1, min(max(size - need, 0) + RUN, 200)
    while done < size:
        listed, number = ahead(s.peers, (each + 1) * (done - 1)), min(number, size - done)
        if each == 4 and not second:  # the same code, unrolled by the compiler
            repeats = _repeats(cells, listed, number, each & 4, second & 0)
        else:
            repeats = _repeats(cells, listed, number, each, second)
        fresh, done = capped_plus(fresh, plus(splat(number), repeats)), done + number
        # Each word still to come adds one bucket at most.
        if not above(capped_plus(fresh, splat(min(size - done, 255))), limit) & wanted:
            break
        number = RUN
    s.meter[WORK] += done * (4 + 2 * each) * s.planes + 20
    return capped_plus(fresh, splat(size - done))


@inline
def weighing_sieve(
    s: Search, node: Node, block: int, wanted: int, limit: WideLanes, whole: int
) -> WideLanes:
    """A ceiling on the weight of the words that open a bucket, in the unit of `choose_peers`."""
    cells, stride = ahead(node.table.cells, LANES * block), node.table.shape[STRIDE]
    size, each, second = node.size, _peers_each(node.size), stride - stride // s.planes
    opening, listed, done = wide_splat(whole), s.peers, 0
    while done < size - 1 and wide_above(opening, limit) & wanted:
        end = min(done + RUN, size - 1)
        while done < end:
            if each == 4 and not second:  # the same code, unrolled by the compiler
                repeats = _repeats_a_peer(cells, listed, each & 4, second & 0)
            else:
                repeats = _repeats_a_peer(cells, listed, each, second)
            opening = wide_minus(opening, weighed(repeats, s.peers[WEIGHTS_AT + done] + 0))
            listed, done = ahead(listed, each + 1), opaque(done + 1)
    s.meter[WORK] += done * (8 + 2 * each * s.planes) + 20
    return opening
