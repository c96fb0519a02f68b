"""Lower bounds on the parts that a guess leaves, short of searching them."""

from sixtries.engine.kernels.anchors import BLOCKS, add_anchor, anchored_gain
from sixtries.engine.kernels.counting import count, count_column
from sixtries.engine.kernels.jit import inline, kernel
from sixtries.engine.kernels.lanes import (
    LANES,
    lowest,
)
from sixtries.engine.kernels.layout import FURTHEST, HARD, IMPOSSIBLE, STRICT, WORK
from sixtries.engine.kernels.memo import (
    EXACT,
    GLANCED,
    SCANNED,
    UNKNOWN,
    line_of,
    recall,
    remember,
    scramble,
)
from sixtries.engine.kernels.memory import Pointer, address, prefetch
from sixtries.engine.kernels.splitting import Buckets, legal_after, part_of, shares, split
from sixtries.engine.kernels.state import (
    MOST,
    WIDTH,
    Node,
    Search,
    floor_of,
    heaviest,
    least_total,
    reach_to_beat,
)
from sixtries.engine.kernels.table import (
    blocks_of,
    features_of,
)
from sixtries.engine.kernels.weighing import weigh, weigh_column

GLANCE_LIMIT = 24  # larger sets so rarely have a perfect candidate that it is not looked for
ANCHOR_FROM = 28  # words; a smaller part shares too few with others to bound them
ANCHOR_MARGIN = 20  # a scan goes this far past the bound that it needs, to serve later moves too
RECALL_FROM = 16  # words; a smaller part is glanced at before the memo is asked
CHEAP_SCAN = 200  # above this size a scan costs more for each guess that it adds to the bound


@inline
def _key(s: Search, node: Node, column: int, buckets: Buckets, b: int) -> tuple[int, int]:
    """Two numbers that stand for a part's words, its guesses left and its legal guesses."""
    table, part = node.table, part_of(node, buckets, b, node.legal)
    context = s.salt ^ scramble(part.left + (part.breadth << 20))
    if s.mode == HARD:
        # A guess has every feature required so far, so what it shares is all that is required.
        features = features_of(s, table.words[column])
        for i in range(2 * s.length):
            if shares(s, node, part.rows[0] + 0, features[i] + 0):
                context ^= scramble(-1 - features[i])
    elif s.mode == STRICT:
        legal = legal_after(s, node, column, buckets, b)
        for block in range(blocks_of(table.shape[WIDTH])):
            mask = legal[block]
            while mask:
                context ^= scramble(-1 - table.words[LANES * block + lowest(mask)])
                mask &= mask - 1
    first, second = context, scramble(context)
    for i in range(part.size):
        first ^= table.keys[2 * part.rows[i]]
        second ^= table.keys[2 * part.rows[i] + 1]
    return first, second


@inline
def _must_split_fully(s: Search, part: Node) -> bool:
    return s.must_win != 0 and part.left == 2


@inline
def _glance(s: Search, part: Node, free: Pointer) -> tuple[int, int]:
    """A bound and its stage from trying the part's own words only."""
    size = part.size
    if size > GLANCE_LIMIT:
        furthest = part.table.shape[MOST] + heaviest(part)
        return max(least_total(part), floor_of(part, furthest)), GLANCED
    if s.weighted:
        return _weighed_glance(s, part, free)
    most = size - 2
    for i in range(size):
        most = max(most, count_column(s, part, part.rows[i] + 0, most))
        if most == size:
            return 2 * size - 1, EXACT
    # Only a candidate that tells all words apart costs under 2n. One that leaves a pair costs 2n.
    if most == size - 1 and not _must_split_fully(s, part):
        return 2 * size, EXACT
    return 2 * size, GLANCED


@kernel
def _weighed_glance(s: Search, part: Node, free: Pointer) -> tuple[int, int]:
    """Only a candidate costs under 2W. A heavy one may, though it leaves light words together."""
    bound, stage = 2 * part.weight, GLANCED + 0 * part.size
    if part.size < 3:  # never so, but Numba must meet a return before it meets the recursion
        return bound, stage
    for i in range(part.size):
        column = part.rows[i] + 0
        # A candidate is of use if it may cost less than the bound, or prove the bound.
        need = floor_of(part, bound + (stage != EXACT)) - part.table.weights[column]
        if need >= part.weight:
            break  # nor would any of the lighter ones be
        opening = weigh_column(s, part, column, need)
        if opening <= need:
            continue
        total, is_met = floor_of(part, opening + part.table.weights[column]), True
        if opening < part.weight:
            total, parts, rest = split(s, part, column, free)
            for b in range(parts.number):
                inner = part_of(part, parts, b, part.legal)
                inner_bound, inner_stage = _weighed_glance(s, inner, rest)
                total += inner_bound - least_total(inner)
                is_met = is_met and inner_stage == EXACT
        if total < bound or (total == bound and is_met):
            bound, stage = total, EXACT if is_met else SCANNED  # a scan would show no more
    return bound, stage


@inline
def furthest_reach(s: Search, node: Node, need: int, free: Pointer) -> int:
    """The greatest reach of a legal guess, or `need` if none is greater."""
    unused, yes = s.tally, node.size > 0
    if s.weighted:
        return weigh(s, node, need, unused, yes, free)
    return count(s, node, need, unused, yes)


@inline
def _scan(s: Search, part: Node, beta: int, free: Pointer) -> tuple[int, int]:
    """A bound and its stage from the lowest floor of any guess. Beta is bound enough."""
    weight, fully = part.weight, _must_split_fully(s, part)
    enough = weight - 1 if fully else reach_to_beat(part, beta)
    reach = furthest_reach(s, part, enough, free)
    if reach == enough:
        return (IMPOSSIBLE, EXACT) if fully else (floor_of(part, reach), GLANCED)
    # A floor is met if one guess is to follow, or if no part has more than two words.
    if s.weighted:
        floor, parts, _ = split(s, part, s.meter[FURTHEST], free)
        is_met = floor < IMPOSSIBLE and not parts.number
    elif fully:
        is_met = reach > weight  # a reach of n may be that of a candidate that leaves a pair
    else:
        is_met = part.left == 2 or reach >= weight
    return floor_of(part, reach), EXACT if is_met else SCANNED


@kernel
def _ask_memo(s: Search, node: Node, column: int, buckets: Buckets, first: int, end: int) -> int:
    """Give some parts their keys and what the memo knows of them. Returns the gain in bounds."""
    keys, bounds, stages, gain = buckets.keys, buckets.bounds, buckets.stages, 0
    for b in range(first, end):
        if stages[b] != EXACT:
            keys[2 * b], keys[2 * b + 1] = _key(s, node, column, buckets, b)
            prefetch(line_of(s.memo, keys[2 * b + 1]))
    for b in range(first, end):
        if stages[b] != EXACT:
            bound, stage = recall(s.memo, keys[2 * b], keys[2 * b + 1])
            gain += max(bound - bounds[b], 0)
            bounds[b], stages[b] = max(bound, bounds[b] + 0), max(stage, stages[b] + 0)
    s.meter[WORK] += 80 * (end - first)
    return gain


@kernel
def raise_bounds(
    s: Search,
    node: Node,
    column: int,
    buckets: Buckets,
    anchors: Pointer,
    low: int,
    beta: int,
    free: Pointer,
) -> int:
    """Raise a guess's bound from its floor, by ever slower means, until it reaches beta.

    If it stays under beta, every part that is not settled has its key.
    """
    keys, bounds, stages = buckets.keys, buckets.bounds, buckets.stages
    number, small, cheap = buckets.number, 0 * low, 0 * low
    for b in range(number):
        bounds[b], stages[b] = least_total(part_of(node, buckets, b, node.legal)), UNKNOWN
        small += buckets.sizes[b] < RECALL_FROM
        cheap += buckets.sizes[b] <= CHEAP_SCAN
    strict = s.mode == STRICT  # where a key costs as much as a scan, and so waits for one

    # First what the memo knows of the large parts.
    if not strict:
        low += _ask_memo(s, node, column, buckets, small, number)

    # Then the anchors, for the large parts that are new.
    b = number - 1
    while anchors[BLOCKS] and b >= 0 and buckets.sizes[b] >= ANCHOR_FROM and low < beta:
        if stages[b] < SCANNED:
            part = part_of(node, buckets, b, node.legal)
            floor = least_total(part)
            gain = anchored_gain(s, anchors, part, beta - low + bounds[b] - floor)
            low += max(floor + gain - bounds[b], 0)
            bounds[b] = max(floor + gain, bounds[b] + 0)
        b -= 1

    # Then a glance at each part, and the memo for the small ones that this leaves open.
    for b in range(number):
        if stages[b] == UNKNOWN and low < beta:
            bound, stages[b] = _glance(s, part_of(node, buckets, b, node.legal), free)
            low += max(bound - bounds[b], 0)
            bounds[b] = max(bound, bounds[b] + 0)
    if not strict and low < beta:
        low += _ask_memo(s, node, column, buckets, 0 * small, small)

    # Then a scan. Large parts gain most, so go down from the largest that is cheap, then up.
    for step in range(number):
        b = cheap - 1 - step if step < cheap else step
        if strict and low < beta:
            low += _ask_memo(s, node, column, buckets, b, b + 1)
        if stages[b] == GLANCED and low < beta:
            part = part_of(node, buckets, b, legal_after(s, node, column, buckets, b))
            before = s.meter[WORK]
            # An anchor must hold for all the position's guesses, and not only those of one part.
            anchor = anchors[BLOCKS] and address(part.legal) == address(node.legal)
            margin = 0
            if anchor and part.size >= 2 * ANCHOR_FROM:
                margin = ANCHOR_MARGIN * part.weight // part.size
            bound, stages[b] = _scan(s, part, beta - low + bounds[b] + margin, free)
            if anchor and part.size >= ANCHOR_FROM and bound < IMPOSSIBLE:
                add_anchor(anchors, part, floor_of(part, bound))
            bound = max(bound, bounds[b] + 0)
            work = s.meter[WORK] - before
            remember(s.memo, keys[2 * b], keys[2 * b + 1], bound, stages[b] + 0, work)
            low += bound - bounds[b]
            bounds[b] = bound
    return low
