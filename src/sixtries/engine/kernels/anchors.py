"""Bounds on a set from the sets like it that were scanned before.

The moves of one position leave much the same large parts: two guesses that differ in a rare letter
leave parts that differ in a few words. An *anchor* is a scanned set Q with a ceiling r on its
reach. A guess makes at most r buckets of the words that a set P shares with Q, and one for each
other word. So P costs at least 2|P| - 1 + shared - r, and finding that takes a hundredth of a scan.
Under weights the same holds of the shared words' weight, with P's least total for 2|P| - 1.

Anchors belong to one position and one thread. They lie in blocks of 64, a lane for each: two lines
of their reaches, and then a line for each row of the table, which has the row's weight where the
anchor holds it. Weights that pass a byte are divided by a unit.
"""

import numpy as np

from sixtries.engine.kernels.jit import inline, kernel
from sixtries.engine.kernels.lanes import (
    LANES,
    WIDE_MAX,
    capped_plus,
    load,
    lowest,
    splat,
    store,
    wide_above,
    wide_load,
    wide_minus,
    wide_plus,
    wide_splat,
    wide_store,
    widened,
)
from sixtries.engine.kernels.layout import WORK
from sixtries.engine.kernels.memory import Pointer, ahead, as_bytes, take
from sixtries.engine.kernels.state import Node, Search, heaviest

ANCHORS_FROM = 100  # words in a position; a smaller one has too few parts to scan
MAX_BLOCKS, MAX_BYTES = 32, 1 << 20
ADDED, BLOCKS, UNIT = range(3)  # the slots of the header


@inline
def _block_bytes(node: Node) -> int:
    return LANES * (node.table.height + 2)


@inline
def _block(anchors: Pointer, node: Node, block: int) -> Pointer:
    lines: Pointer = ahead(as_bytes(anchors), LANES + block * _block_bytes(node))
    return lines


@kernel
def new_anchors(node: Node, added: int, free: Pointer) -> tuple[Pointer, Pointer]:
    """Room for a position's anchors, with `added` there from before, and what stays free."""
    blocks = min(MAX_BLOCKS, MAX_BYTES // _block_bytes(node)) * (node.size >= ANCHORS_FROM)
    anchors, free = take(free, (LANES + blocks * _block_bytes(node)) >> 3, np.int64)
    anchors[ADDED], anchors[BLOCKS], anchors[UNIT] = added, blocks, (heaviest(node) + 254) // 255
    return anchors, free


@kernel
def add_anchor(anchors: Pointer, part: Node, reach: int) -> None:
    """Once there is no room, the oldest block makes way."""
    if not anchors[BLOCKS] or reach // anchors[UNIT] >= WIDE_MAX:
        return
    lines = _block(anchors, part, (anchors[ADDED] >> 6) % anchors[BLOCKS])
    lane, unit = anchors[ADDED] & 63, anchors[UNIT]
    if lane == 0:
        for line in range(part.table.height + 2):
            store(ahead(lines, LANES * line), splat(0))
    reaches, _ = take(lines, LANES, np.uint16)
    reaches[lane] = (reach + unit - 1) // unit
    for i in range(part.size):
        weight = part.table.weights[part.rows[i]] + 0
        lines[LANES * (part.rows[i] + 2) + lane] = weight // unit if unit > 1 else weight
    anchors[ADDED] += 1


@kernel
def anchored_gain(s: Search, anchors: Pointer, part: Node, enough: int) -> int:
    """How far above its least total the best anchor puts the part. It stops at `enough`."""
    gain, used = 0, (anchors[ADDED] + 63) >> 6
    gains, _ = take(s.tile, LANES, np.uint16)
    for back in range(min(used, anchors[BLOCKS])):
        lines = _block(anchors, part, (used - 1 - back) % anchors[BLOCKS])
        by_row, shared, counted = ahead(lines, 2 * LANES), wide_splat(0), splat(0)
        if s.weighted:
            for i in range(part.size):
                shared = wide_plus(shared, widened(load(ahead(by_row, LANES * part.rows[i]))))
        else:
            for i in range(part.size):
                counted = capped_plus(counted, load(ahead(by_row, LANES * part.rows[i])))
            shared = widened(counted)
        s.meter[WORK] += 2 * part.size + 20
        over = wide_store(s.tile, wide_minus(shared, wide_load(lines)))
        better = wide_above(over, wide_splat(gain))
        while better:
            lane, better = lowest(better), better & (better - 1)
            gain = max(gain, gains[lane] + 0)
        if gain * anchors[UNIT] >= enough:
            break
    return gain * anchors[UNIT]
