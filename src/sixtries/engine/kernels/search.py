"""Branch and bound over guesses."""

from sixtries.engine.kernels.anchors import new_anchors
from sixtries.engine.kernels.bounds import raise_bounds
from sixtries.engine.kernels.jit import inline, kernel
from sixtries.engine.kernels.layout import IMPOSSIBLE, UNBOUNDED, WORK, WORK_LIMIT
from sixtries.engine.kernels.memo import EXACT, SCANNED, remember
from sixtries.engine.kernels.memory import Pointer
from sixtries.engine.kernels.narrowing import Moves, list_moves, narrow
from sixtries.engine.kernels.splitting import legal_after, part_of, split
from sixtries.engine.kernels.state import WIDTH, Node, Search, floor_of, halted, room
from sixtries.engine.kernels.table import bytes_for

NARROWING_COST = 400  # in words split by a move


@inline
def fits(s: Search, node: Node, free: Pointer) -> bool:
    """Whether the stack has room for a table of this position, and for all its scratch lists."""
    width = node.table.shape[WIDTH]
    return room(s, free) > bytes_for(s, node.size, width) + 128 * width + (4 << 20)


@inline
def _narrowing_pays(node: Node, moves: Moves, beta: int) -> bool:
    """Whether enough moves remain to be refuted for a table of the position's own to save work."""
    enough = 1 + NARROWING_COST // node.size
    return (
        not node.breadth
        and enough < moves.number
        and floor_of(node, moves.reaches[moves.columns[enough]] + 0) < beta
    )


@kernel
def move_total(
    s: Search, node: Node, column: int, beta: int, anchors: Pointer, free: Pointer
) -> int:
    """The total of playing this column if that is under beta, else a lower bound of beta or more.

    Once `halted`, the result means nothing.
    """
    total, buckets, free = split(s, node, column, free)
    if total < beta:
        total = raise_bounds(s, node, column, buckets, anchors, total, beta, free)

    # Search the parts that are still open, smallest first, so the largest has least slack.
    for b in range(buckets.number):
        if total >= beta:
            break
        if buckets.stages[b] == EXACT:
            continue
        part = part_of(node, buckets, b, legal_after(s, node, column, buckets, b))
        if not fits(s, part, free):
            s.meter[WORK_LIMIT] = -1
        if halted(s):
            return beta
        low, before = buckets.bounds[b] + 0, s.meter[WORK]
        budget = beta - total + low  # the part must come in under this for the guess to matter
        moves, rest = list_moves(s, part, budget, free)
        own_anchors, rest = new_anchors(part, 0 * low, rest)

        best, tried, narrowed = budget, 0, budget < 0  # false, but not a literal
        while tried < moves.number and best > low and (tried < part.breadth or not part.breadth):
            move = moves.columns[tried] + 0
            if floor_of(part, moves.reaches[move] + 0) >= best:
                break
            value = move_total(s, part, move, best, own_anchors, rest)
            if halted(s):
                return beta
            best, tried = min(best, value), tried + 1
            # The first move is often best, and then shows how many others need a look.
            if not narrowed and best > low and _narrowing_pays(part, moves, best):
                part, moves, rest = narrow(s, part, moves.reaches, best, narrowed, rest)
                own_anchors, rest = new_anchors(part, 0 * low, rest)  # its rows have changed
                tried, narrowed = 0, True
        if best > UNBOUNDED // 2:  # no move had a total, though any would have done
            best = IMPOSSIBLE
        stage = EXACT if best < budget or best == IMPOSSIBLE else SCANNED
        first, second = buckets.keys[2 * b], buckets.keys[2 * b + 1]
        remember(s.memo, first, second, best, stage, s.meter[WORK] - before)
        total += best - low
    return min(total, IMPOSSIBLE)
