"""Draws by weight, in whole numbers, so that they are the same on every platform.

Runs and datasets name their tasks by seed, so nothing here may change what a seed gives.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from random import Random
from typing import overload

from sixtries.game.lexicon import Lexicon

STRIDES_TRIED = 50  # on each side of the golden section


class WeightedRound(Sequence[str]):
    """A round has each word as often as its weight says, and any stretch of it is a fair sample.

    The words lie on a circle, each as wide as its weight. The round walks that in strides of about
    the golden section, which meet every place once, and a word again as late as can be.

    >>> "".join(WeightedRound("abc", [4, 3, 1], start=0))
    'aababcab'
    """

    def __init__(self, words: Sequence[str], weights: Sequence[int], start: int) -> None:
        self._words, self._ends, self._start = words, list(accumulate(weights)), start
        self._stride = _stride(len(self))

    def __len__(self) -> int:
        return self._ends[-1]

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        place = (self._start + range(len(self))[index] * self._stride) % len(self)
        return self._words[bisect_right(self._ends, place)]


def _stride(circle: int) -> int:
    """Choose the stride, of those that meet every place, whose steps are spread most evenly."""
    golden = (math.isqrt(5 * circle * circle) - circle) // 2
    near = range(max(1, golden - STRIDES_TRIED), golden + STRIDES_TRIED)
    coprime = (stride for stride in near if math.gcd(stride, circle) == 1)
    return min(coprime, key=lambda stride: _unevenness(circle, stride))


def _unevenness(circle: int, stride: int) -> int:
    """Add up the terms of the continued fraction. A large one means that steps come in clumps."""
    total = 0
    while stride:
        total += circle // stride
        circle, stride = stride, circle % stride
    return total


def draw(words: Sequence[str], lexicon: Lexicon, dice: Random) -> str:
    """Draw one of these answers, or of a board's candidates, by its weight."""
    if not lexicon.is_weighted:
        return dice.choice(words)
    return dice.choices(words, lexicon.weights_of(words))[0]
