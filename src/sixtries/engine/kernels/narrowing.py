"""Listing a position's moves, and dropping the guesses that it has no use for.

A feature is *live* if some candidates have it and some do not. If one guess has all the live
features of another, it tells apart all that the other does, here and on every subset. In normal
mode a set costs at least the sum of its parts, so the other, unless it may win, is *dominated*.

In hard mode a feature that all candidates have is live as well, since playing it binds later
guesses. A dominated guess may then still be best, because it binds them less: it is left out of
counting only, and dropped if another has just the same live features. In strict mode every
feature binds, and only the guesses that tell nothing are dropped.
"""

from typing import NamedTuple

import numpy as np

from sixtries.engine.kernels.counting import count, mark_candidates
from sixtries.engine.kernels.jit import inline, kernel
from sixtries.engine.kernels.lanes import LANES, above, both, load, lowest, splat
from sixtries.engine.kernels.layout import CHUNK, HARD, STRICT, WORK
from sixtries.engine.kernels.memory import Pointer, ahead, as_bytes, take
from sixtries.engine.kernels.sorting import sort_by
from sixtries.engine.kernels.state import (
    STRONG,
    WIDTH,
    Node,
    Search,
    Table,
    heaviest,
    reach_to_beat,
)
from sixtries.engine.kernels.table import (
    add_column,
    blocks_of,
    features_of,
    fill,
    holders_of,
    new_table,
    whole,
)
from sixtries.engine.kernels.weighing import weigh


class Moves(NamedTuple):
    """The guesses of a position whose floors are under some beta, lowest floor first."""

    number: int
    columns: Pointer
    reaches: Pointer  # of every column of the table, listed or not


@kernel
def _merge_by_word(table: Table, columns: Pointer, number: int, free: Pointer) -> None:
    """Merge the columns that are rows of the table, which come first, with the others.

    Ties between guesses then fall alike on the table of all answers and on a position's own.
    """
    early = 0
    while early < number and columns[early] < table.height:
        early += 1
    rows, _ = take(free, early, np.int32)
    for i in range(early):
        rows[i] = columns[i]
    taken, other = 0, early
    while taken < early:
        place = taken + other - early
        if other < number and table.words[columns[other]] < table.words[rows[taken]]:
            columns[place], other = columns[other], other + 1
        else:
            columns[place], taken = rows[taken], taken + 1


@kernel
def _list_above(node: Node, reaches: Pointer, need: int, columns: Pointer) -> int:
    """List the legal columns that reach further than `need`, and say how many there are."""
    number = 0
    for block in range(blocks_of(node.table.shape[WIDTH])):
        mask = node.legal[block]
        while mask:
            columns[number] = LANES * block + lowest(mask)
            number += reaches[columns[number]] > need
            mask &= mask - 1
    return number


@kernel
def _shortlist(node: Node, reaches: Pointer, beta: int, free: Pointer) -> tuple[Moves, Pointer]:
    columns, free = take(free, node.table.shape[WIDTH] + 1, np.int32)
    number = _list_above(node, reaches, reach_to_beat(node, beta), columns)
    sort_by(columns, number, reaches, node.weight + heaviest(node), free)
    return Moves(number, columns, reaches), free


@kernel
def list_moves(s: Search, node: Node, beta: int, free: Pointer) -> tuple[Moves, Pointer]:
    """The moves that may total less than beta. A guess that tells nothing is never one."""
    reaches, free = take(free, node.table.shape[WIDTH] + LANES, np.int32)
    need, no = reach_to_beat(node, beta), node.size < 0
    if s.weighted:
        weigh(s, node, need, reaches, no, free)
    else:
        count(s, node, need, reaches, no)
    return _shortlist(node, reaches, beta, free)


@inline
def _find_live(s: Search, node: Node, live: Pointer) -> None:
    """Set `live[feature]` to 1 or 0."""
    for feature in range(s.feature_count):
        live[feature] = 0
    for i in range(node.size):
        features = features_of(s, node.table.words[node.rows[i]])
        for j in range(2 * s.length):
            live[features[j]] += 1
    for feature in range(s.feature_count):
        live[feature] = live[feature] > 0 and (live[feature] < node.size or s.mode == HARD)


@inline
def _covered(s: Search, table: Table, word: int, live: Pointer, also: int, wanted: Pointer) -> bool:
    """Whether a column has all the word's live features, and the feature `also` unless it is -1."""
    features, number = features_of(s, word), 0
    for i in range(2 * s.length):
        wanted[number] = features[i]
        number += live[features[i]]
        if number == s.length == i + 1:  # no other word has all its letters in their places
            return False
    wanted[number] = also
    number += also >= 0
    for chunk in range((table.shape[WIDTH] + CHUNK - 1) // CHUNK):
        holders = as_bytes(holders_of(s, table, 8 * chunk))
        columns = splat(255)
        for i in range(number):
            columns = both(columns, load(ahead(holders, LANES * wanted[i])))
        if above(columns, splat(0)):
            return True
    return False


@inline
def _list_candidates(s: Search, node: Node, columns: Pointer) -> None:
    """List the position's own columns in the table's order, whatever their weights."""
    number = 0
    for block in range(mark_candidates(s, node)):
        mask = s.own[block]
        while mask:
            columns[number], number, mask = (
                LANES * block + lowest(mask),
                number + 1,
                mask & (mask - 1),
            )


@inline
def _highest_ceiling(s: Search, node: Node, reaches: Pointer) -> int:
    if not s.weighted:
        return node.size
    most = 0
    for column in range(node.table.shape[WIDTH]):
        most = max(most, reaches[column] + 0)
    return most


@kernel
def narrow(
    s: Search, node: Node, reaches: Pointer, beta: int, moves_only: bool, free: Pointer
) -> tuple[Node, Moves, Pointer]:
    """The same position, and its moves, on a table of its own that holds only what it can use.

    Its columns are sorted by reach, which puts guesses of like strength in one block and lets
    `count` skip the weak blocks, or leave them early. With `moves_only` the position keeps its
    table, and only its moves are thinned out and put in that order.
    """
    old, size = node.table, node.size
    capacity = old.shape[WIDTH]
    kept_reaches, free = take(free, capacity, np.int32)
    origins, free = take(free, capacity, np.int32)
    table = new_table(s, free, size, capacity, _highest_ceiling(s, node, reaches))
    top = node.weight + heaviest(node)  # no guess reaches further
    # Until the table is filled, the place of its cells is free.
    columns, scratch = take(table.cells, capacity + 1, np.int32)
    lively, scratch = take(scratch, capacity, np.int32)
    live, scratch = take(scratch, s.feature_count, np.int32)
    wanted, scratch = take(scratch, 2 * s.length + 1, np.int32)
    _find_live(s, node, live)

    # The candidates, which are always kept. A reach of 0 marks them as done.
    _list_candidates(s, node, columns)
    sort_by(columns, size, reaches, top, scratch)
    for i in range(size):
        ceiling = reaches[columns[i]] - old.weights[columns[i]]
        add_column(s, table, old.words[columns[i]] + 0, ceiling)
        kept_reaches[i], origins[i], reaches[columns[i]] = reaches[columns[i]], columns[i], 0

    # The others, in an order that puts a guess before those that it dominates.
    need = reach_to_beat(node, beta) if moves_only else heaviest(node)
    number = _list_above(node, reaches, need, columns)
    _merge_by_word(old, columns, number, scratch)
    for i in range(number):
        features, lively[columns[i]] = features_of(s, old.words[columns[i]]), 0
        for j in range(2 * s.length):
            lively[columns[i]] += live[features[j]]
    sort_by(columns, number, lively, 2 * s.length, scratch)
    sort_by(columns, number, reaches, top, scratch)
    s.meter[WORK] += 150 * number + 5000

    # Keep the undominated. Hard mode goes round again for one of each kind among the rest.
    for again in range(2 if s.mode == HARD else 1):
        dominated = 0
        for i in range(number):
            column, word = columns[i] + 0, old.words[columns[i]] + 0
            as_lively = s.feature_count + lively[column]
            if s.mode != STRICT and _covered(
                s, table, word, live, as_lively if again else -1, wanted
            ):
                columns[dominated] = column
                dominated += 1
            else:
                place = table.shape[WIDTH]
                add_column(s, table, word, reaches[column] + 0)
                kept_reaches[place], origins[place] = reaches[column], column
                holders_of(s, table, place >> 6)[8 * as_lively] |= 1 << (place & 63)
        number = dominated
        if not again:
            table.shape[STRONG] = table.shape[WIDTH]

    free = table.cells if moves_only else fill(s, table)
    narrowed, free = whole(s, table, node.left, node.breadth, free)
    moves, free = _shortlist(narrowed, kept_reaches, beta, free)
    if not moves_only:
        return narrowed, moves, free
    for i in range(moves.number):
        column = moves.columns[i]
        moves.columns[i], reaches[origins[column]] = origins[column], kept_reaches[column]
    return node, Moves(moves.number, moves.columns, reaches), free
