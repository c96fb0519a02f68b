"""The guess of greatest entropy is the one whose buckets have the least sum of P log P."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

MOST_WEIGHT = 1 << 20  # a heavier position is scaled down to about this, to keep its table small


def entropy_costs(weights: Sequence[int]) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    """Give the weights to add up, and P log P for each sum P that they can have."""
    unit = -(-sum(weights) // MOST_WEIGHT)
    scaled = np.maximum(np.round(np.divide(weights, unit)), 1).astype(np.int32)
    sums = np.arange(scaled.sum() + 1)
    return scaled, sums * np.log2(np.maximum(sums, 1))
