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
)
from sixtries.engine.kernels.memory import Pointer, ahead, prefetch
from sixtries.engine.kernels.state import STRIDE, WORK, Node, Search

SIEVE_FROM, SIEVE_UP_TO = 14, 2048  # words
MAX_PEERS = 12
LOOKAHEAD = 2 * LANES  # bytes along a row that are fetched before they are needed


@inline
def _peers_each(size: int) -> int:
    return 4 if size < 80 else 8 if size < 200 else MAX_PEERS


@kernel
def choose_peers(s: Search, node: Node, sample: int) -> None:
    """For each word, put in `s.peers` the offsets of the earlier ones to compare it with.

    Two words are alike if they get the same feedback from many guesses of the sample block.
    The earlier words are dealt into as many hands as there are peers, and each gives its best.
    """
    cells, stride = ahead(node.table.cells, LANES * sample), node.table.shape[STRIDE]
    each = _peers_each(node.size)
    for i in range(1, node.size):
        word = load(ahead(cells, stride * node.rows[i]))
        for hand in range(each):
            best, j = node.rows[0] + 0, hand
            while j < i:
                alike = ones(
                    above(equal(word, load(ahead(cells, stride * node.rows[j]))), splat(0))
                )
                best = max(best, alike << 16 | node.rows[j])
                j = opaque(j + each)
            s.peers[each * i + hand] = stride * (best & 0xFFFF)
    s.meter[WORK] += node.size * (2 * node.size + 10 * each)


@inline
def _same(word: Lanes, cells: Pointer, offset: int) -> Lanes:
    return equal(word, load(ahead(cells, offset)))


@inline
def sieve(s: Search, node: Node, block: int, wanted: int, limit: Lanes) -> Lanes:
    """A ceiling on the buckets of each column of a block. 255 is no limit."""
    cells, stride = ahead(node.table.cells, LANES * block), node.table.shape[STRIDE]
    size, each, upcoming = node.size, _peers_each(node.size), ahead(cells, LOOKAHEAD)
    prefetch(ahead(upcoming, stride * node.rows[0]))
    fresh, i = splat(1), 1
    while i < size:
        prefetch(ahead(upcoming, stride * node.rows[i]))
        word, repeats, at = load(ahead(cells, stride * node.rows[i])), splat(0), each * i
        while at < each * (i + 1):
            near = either(_same(word, cells, s.peers[at]), _same(word, cells, s.peers[at + 1]))
            far = either(_same(word, cells, s.peers[at + 2]), _same(word, cells, s.peers[at + 3]))
            repeats = plus(repeats, either(near, far))
            at = opaque(at + 4)
        fresh = capped_plus(fresh, both(equal(repeats, splat(0)), splat(1)))
        i += 1
        # Each word still to come adds one bucket at most.
        if i & 7 == 0 and not above(capped_plus(fresh, splat(min(size - i, 255))), limit) & wanted:
            break
    s.meter[WORK] += i * (8 + 2 * each) + 20
    return capped_plus(fresh, splat(size - i))
