"""The search under lies, where a guess leads each word to one of several positions by chance.

A total is then a mean over the lies, and no whole number. Small positions are solved by branch and
bound. In the others each guess is rated by the sizes of the positions that it can lead to.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from sixtries.engine.entropy import entropy_costs
from sixtries.engine.native import load_kernels
from sixtries.engine.position import Numbers, vocabulary
from sixtries.engine.values import SearchStoppedError
from sixtries.errors import InputError
from sixtries.game.feedback import score
from sixtries.game.lexicon import Lexicon
from sixtries.game.lies import MARKS

Words = tuple[str, ...]
Totals = NDArray[np.float64]

MAX_CELLS = 1 << 26  # in the table of lies, and in the rows of patterns that are kept
UNIT = 2**24  # the kernel adds whole numbers, so that equal splits tie exactly
TIE = 1e-9  # of the heaviest word
SHRINK_POWER = 1.04  # a rough choice: at 1, estimates ran 0.06 a game too high under one lie
_DIGITS = str.maketrans("".join(MARKS), "012")


class Splitter:
    """How guesses split sets of words. A pattern is a row's colours as a number in base 3."""

    def __init__(self, lexicon: Lexicon, lies: int) -> None:
        self.lexicon, length = lexicon, lexicon.length
        self.ways, self._patterns = math.comb(length, lies) * 2**lies, 3**length
        if self.ways * self._patterns > MAX_CELLS:
            raise InputError(
                f"{lies} lies in {length} letters are more than the engine can hold:"
                " use fewer, or --no-grade"
            )
        self._shown = _shown_patterns(length, lies)
        self._row = lru_cache(MAX_CELLS // len(lexicon.guesses))(vocabulary(lexicon).patterns)
        self._shown_for = lru_cache(4096)(lambda true: self._shown[_number(true)].tolist())

    def parts(self, words: Words, guess: str) -> Counter[Words]:
        """The sets that can be left, each with the number of rows of colours that leave it."""
        buckets: defaultdict[int, list[str]] = defaultdict(list)
        for word in words:
            for pattern in self._shown_for(score(guess, word)) if word != guess else ():
                buckets[pattern].append(word)
        return Counter(map(tuple, buckets.values()))

    def cost(self, words: Words, by_size: Callable[[int], float]) -> float:
        """What a set costs, given what so many words of weight 1 would.

        It counts as so many copies of its heaviest word as make up its weight, which keeps the
        chance of a win at once. Between two whole numbers of those the cost runs straight.
        """
        if not self.lexicon.is_weighted:
            return by_size(len(words))
        weights = self.lexicon.weights_of(words)
        top = max(weights)
        size, rest = divmod(sum(weights), top)
        return (top - rest) * by_size(size) + rest * by_size(size + 1)

    def least_total(self, words: Words, left: int) -> float:
        """The heaviest word is found at once and the others next. A loss costs one more guess."""
        return self.cost(words, _floor_by_size(left))

    def estimated_total(self, words: Words, left: int) -> float:
        return self.cost(words, self.estimates_by_size(left))

    def estimates_by_size(self, left: int) -> Callable[[int], float]:
        return lambda size: size * self.estimate(size, left)

    def sums(
        self, words: Words, by_size: Callable[[int], float], stopped: Callable[[], bool]
    ) -> Totals:
        """For each accepted guess, the sum of the `cost` of its parts, a mean over lies."""
        weights = np.array(self.lexicon.weights_of(words), np.int32)
        costs = np.array([0, *map(by_size, range(1, len(words) + 2))], np.float64)
        return self._spread(words, weights, self.lexicon.is_weighted, costs, stopped)

    def crowding(self, words: Words, stopped: Callable[[], bool]) -> Totals:
        """For each accepted guess, a sum that is the lower the greater its entropy."""
        weights, costs = entropy_costs(self.lexicon.weights_of(words))
        sums = self._spread(words, weights, False, costs, stopped)
        numbers = vocabulary(self.lexicon).numbers
        sums[[numbers[word] for word in words]] += costs[weights]  # a win is a bucket of one word
        return sums

    def _spread(
        self,
        words: Words,
        weights: Numbers,
        by_heaviest: bool,
        costs: Totals,
        stopped: Callable[[], bool],
    ) -> Totals:
        order, width = np.argsort(-weights, kind="stable"), len(self.lexicon.guesses)
        rows, weights = [self._row(words[place]) for place in order], weights[order]
        addresses = np.array([row.ctypes.data for row in rows], np.int64)
        dearest = float((costs[1:] / np.arange(1, len(costs))).max())  # for a weight of 1
        unit = min(UNIT, int(2**62 / (int(weights.sum()) * self.ways * max(dearest, 1))))
        whole = np.round(costs * unit).astype(np.int64)
        sums, scratch = np.empty(width, np.int64), np.zeros(6 * self._patterns + 2, np.int32)
        set_of = addresses.ctypes.data, weights.ctypes.data, by_heaviest, len(rows), width
        lies = self._shown.ctypes.data, self.ways
        arrays = [each.ctypes.data for each in (whole, sums, scratch)]
        load_kernels(stopped).spread(*set_of, *lies, *arrays, self._patterns)
        return np.asarray(sums / (unit * self.ways), np.float64)

    def estimate(self, size: float, left: int) -> float:
        """The mean guesses that so many words need, if each guess keeps a fixed share of them."""
        if left == 0 or size <= 2:
            return 2 - 1 / size if left else 1.0
        return 1 + (1 - 1 / size) * self.estimate(1 + (size - 2) * self._kept, left - 1)

    @cached_property
    def _kept(self) -> float:
        """The share of the other answers that the best opener leaves beside the secret."""
        answers = self.lexicon.answers[:: 1 + len(self.lexicon.answers) // 300]

        def pairs(size: int) -> int:
            return size * (size - 1)

        share = self.sums(answers, pairs, lambda: False).min() / max(1, self.cost(answers, pairs))
        return float(share**SHRINK_POWER)


@lru_cache(maxsize=8)
def splitter(lexicon: Lexicon, lies: int) -> Splitter:
    return Splitter(lexicon, lies)


def _number(feedback: str) -> int:
    return int(feedback.translate(_DIGITS), 3)


def _shown_patterns(length: int, lies: int) -> Numbers:
    """For each true pattern, all that it can be shown as."""
    true, weights = np.arange(3**length, dtype=np.int32), [3**place for place in range(length)]
    lie = {
        (weight, shift): ((true // weight + shift) % 3 - true // weight % 3) * weight
        for weight, shift in product(weights, (1, 2))
    }
    columns = [
        sum((lie[each] for each in zip(places, shifts, strict=True)), true)
        for places in combinations(weights, lies)
        for shifts in product((1, 2), repeat=lies)
    ]
    return np.stack(columns, axis=1)


class WorkSpentError(Exception):
    """The position is too large to solve within the work that is allowed."""


class ExactSearch:
    """Its memo is its own, so that whether it ends within its work depends on nothing else."""

    def __init__(self, split: Splitter, work: float, stopped: Callable[[], bool]) -> None:
        self._split, self._work, self._stopped = split, work, stopped
        self._memo: dict[tuple[Words, int], float] = {}

    def best(self, words: Words, left: int, count: int) -> list[tuple[float, str]]:
        """The lowest totals, with their guesses. Ties go to a candidate, then to the earlier."""
        leaders: list[tuple[float, str]] = []
        weights = self._split.lexicon.weights_of(words)
        weight, tie = sum(weights), TIE * max(weights)

        def beta() -> float:
            return leaders[-1][0] - tie if len(leaders) == count else math.inf

        def attempt(guess: str) -> None:
            if (total := self.total_after(words, guess, left, beta())) < beta():
                leaders.append((round(total, 9), guess))
                leaders.sort(key=lambda leader: leader[0])
                del leaders[count:]

        for guess in words:
            attempt(guess)
        if beta() > 2 * weight:  # no guess that cannot win goes under two for each word
            self._spend(len(words) * len(self._split.lexicon.guesses) // 40)
            totals = weight + self._split.sums(words, _floor_by_size(left - 1), self._stopped)
            hopeful = np.flatnonzero(totals < beta())
            for number in hopeful[totals[hopeful].argsort(kind="stable")].tolist():
                if totals[number] >= beta():
                    break
                if (guess := self._split.lexicon.guesses[number]) not in words:
                    attempt(guess)
        return leaders

    def total_after(self, words: Words, guess: str, left: int, beta: float = math.inf) -> float:
        """The total when this guess comes first, or else some number from beta up to it."""
        self._spend(len(words) * (self._split.ways + 10))
        parts, ways = self._split.parts(words, guess), self._split.ways
        floor = _floor_by_size(left - 1)
        floors = {part: self._split.cost(part, floor) for part in parts}
        rest: float = sum(n * floors[part] for part, n in parts.items()) / ways
        total: float = self._split.lexicon.weight_of(words) + rest
        for part in sorted(parts, key=len, reverse=True):
            if total >= beta or is_trivial(len(part), left - 1):
                break
            if (part, left) not in self._memo:
                self._memo[part, left] = self.best(part, left - 1, 1)[0][0]
            total += parts[part] * (self._memo[part, left] - floors[part]) / ways
        return total

    def _spend(self, steps: int) -> None:
        self._work -= steps
        if self._stopped():
            raise SearchStoppedError
        if self._work < 0:
            raise WorkSpentError


def _floor_by_size(left: int) -> Callable[[int], float]:
    return lambda size: 2 * size - 1 if left else size


def is_trivial(size: int, left: int) -> bool:
    """Whether the floor is the total."""
    return size <= 2 or left <= 1
