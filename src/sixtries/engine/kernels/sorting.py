"""A stable sort by small whole numbers, such as reaches and weights."""

import numpy as np

from sixtries.engine.kernels.jit import inline, kernel
from sixtries.engine.kernels.memory import Pointer, take


@inline
def sorting_bytes(number: int) -> int:
    """More than `sort_by` takes from the stack."""
    return 12 * number + 2048


@kernel
def sort_by(items: Pointer, number: int, keys: Pointer, top: int, free: Pointer) -> None:
    """Sort by `keys[item]`, which is from 0 to `top`, greatest first.

    It counts by one digit of the keys at a time, and a digit has about as many values as there
    are items. So under even weights one pass nearly always does it.
    """
    bits = 8
    while number >> bits:
        bits += 1
    places, free = take(free, (1 << bits) + 1, np.int32)
    unsorted, free = take(free, number, np.int32)
    shift, mask = 0, (1 << bits) - 1
    while number > 1 and top >> shift:
        highest = min(top >> shift, mask)
        for digit in range(highest + 2):
            places[digit] = 0
        for i in range(number):
            unsorted[i] = items[i]
            places[highest + 1 - (keys[items[i]] >> shift & mask)] += 1
        for digit in range(highest + 1):
            places[digit + 1] += places[digit]
        for i in range(number):
            digit = highest - (keys[unsorted[i]] >> shift & mask)
            items[places[digit]] = unsorted[i]
            places[digit] += 1
        shift += bits
