"""Totals and lower bounds already found, shared by all threads without a lock.

An entry is two words: the second holds 18 bits of one key and the data, and the first is the other
key xor the second, so an entry that two threads wrote at once matches no position (Hyatt and
Mann's trick from chess programs). With its slot an entry checks 102 bits of key.

Four entries make a cache line. The first line only holds how many more follow, less one.
"""

import numpy as np

from sixtries.engine.kernels.jit import inline
from sixtries.engine.kernels.memory import Pointer, ahead

# How much is known of a total. Each stage gives a lower bound, and the last the total itself.
UNKNOWN, GLANCED, SCANNED, EXACT = range(4)
DATA_BITS = 46  # 40 of a bound, 4 of the work that it took and 2 of its stage


@inline
def scramble(number: int) -> int:
    """A random-looking 64-bit number that depends only on this one (SplitMix64's finaliser)."""
    x = np.uint64(number) + np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(x ^ (x >> np.uint64(31)))  # type: ignore[return-value]


@inline
def line_of(memo: Pointer, second: int) -> Pointer:
    line: Pointer = ahead(memo, 8 + 8 * (second & memo[0]))
    return line


@inline
def recall(memo: Pointer, first: int, second: int) -> tuple[int, int]:
    """The bound and the stage stored under a key, or (0, UNKNOWN)."""
    line = line_of(memo, second)
    for slot in range(4):
        data = line[2 * slot + 1]
        if line[2 * slot] ^ data == first and (data ^ second) >> DATA_BITS == 0:
            return (data & ((1 << DATA_BITS) - 1)) >> 6, data & 3
    return 0, UNKNOWN


@inline
def remember(memo: Pointer, first: int, second: int, bound: int, stage: int, work: int) -> None:
    """Store a bound over its own older entry, or else over the one that took the least work."""
    line, victim, least = line_of(memo, second), 0, 16
    for slot in range(4):
        data = line[2 * slot + 1]
        if line[2 * slot] ^ data == first:
            victim = slot
            break
        if (data >> 2) & 15 < least:
            victim, least = slot, (data >> 2) & 15
    worth = 1
    while worth < 15 and work >> (8 + 2 * worth):
        worth += 1
    data = (second >> DATA_BITS << DATA_BITS) | bound << 6 | worth << 2 | stage
    line[2 * victim], line[2 * victim + 1] = first ^ data, data
