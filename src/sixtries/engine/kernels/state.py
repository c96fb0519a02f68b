"""What every kernel is handed: the rules, one thread's state, and the position at hand."""

from typing import NamedTuple

from sixtries.engine.kernels.jit import inline
from sixtries.engine.kernels.layout import STACK_END, WORK, WORK_LIMIT
from sixtries.engine.kernels.memory import Pointer, address


class Search(NamedTuple):
    length: int  # letters in a word
    planes: int  # bytes in a feedback pattern
    win: int  # the pattern of all greens
    features: Pointer  # 2 * length for each accepted word
    feature_count: int
    weights: Pointer  # of each accepted word, if it is a candidate
    weighted: int  # 0 if they are all 1
    mode: int
    must_win: int
    salt: int  # sets these rules apart from others in the memo
    memo: Pointer
    stop: Pointer  # set by another thread
    meter: Pointer
    tally: Pointer  # a number for each pattern; all zero between uses
    stamps: Pointer  # for each pattern, when it was last seen
    tile: Pointer  # room for one block of 256 words
    peers: Pointer  # room for the sieve
    own: Pointer  # room for a mask of each block that holds candidates


class Table(NamedTuple):
    """The feedback of some guesses (columns) on some candidates (rows), in blocks of 64 columns.

    The first columns are the candidates themselves, so row r and column r are the same word.
    """

    height: int
    shape: Pointer
    words: Pointer  # the word of each column
    ceilings: Pointer  # on the column's reach over any subset, but for a win; 255 is no limit
    weights: Pointer  # of each row
    keys: Pointer  # two random numbers for each row
    holders: Pointer  # for each feature, the columns that have it
    cells: Pointer  # by row, then plane, then column


# The slots of a shape: the columns; how many of the first suffice for counting; the highest
# ceiling; the bytes from one row to the next; the weight that a step of a ceiling stands for.
WIDTH, STRONG, MOST, STRIDE, UNIT = range(5)


class Node(NamedTuple):
    """A position: some rows of a table, and the columns that may be played."""

    table: Table
    rows: Pointer  # heaviest first
    size: int
    weight: int  # of all its rows
    legal: Pointer  # a mask for each block
    left: int  # guesses, the next one included
    breadth: int  # moves to try; 0 is all of them, and anything else gives only an upper bound


@inline
def heaviest(node: Node) -> int:
    return node.table.weights[node.rows[0]] + 0


@inline
def least_total(node: Node) -> int:
    """No position costs less: its heaviest word is found at once, and all the others next."""
    return 2 * node.weight - heaviest(node)


@inline
def floor_of(node: Node, reach: int) -> int:
    """The floor of a guess with this reach, and also the reach of a guess with this floor."""
    return 3 * node.weight - reach


@inline
def reach_to_beat(node: Node, beta: int) -> int:
    """A guess that reaches no further totals beta or more, or else tells nothing."""
    return max(floor_of(node, beta), heaviest(node))


@inline
def halted(s: Search) -> bool:
    """True once the search must unwind. It stays true, and nothing computed after it is kept."""
    return s.meter[WORK] > s.meter[WORK_LIMIT] or s.stop[0] != 0


@inline
def room(s: Search, free: Pointer) -> int:
    """Bytes left on the stack."""
    used: int = address(free)
    return s.meter[STACK_END] - used
