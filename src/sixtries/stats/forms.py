"""The ways in which the values of many games become one figure.

The secret is the unit of each 95% interval: repeats on one secret are not independent.
"""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from sixtries.formatting import Interval
from sixtries.review.tables import GameRow
from sixtries.stats.intervals import mean_interval, wilson, within

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)
Value = Callable[[GameRow], float | None]  # None is unknown, and makes the whole figure so


class Figure(NamedTuple):
    """Its value is None if the games do not give it."""

    value: float | None = None
    interval: Interval | None = None


def _one(row: GameRow) -> float:
    return 1


@dataclass(frozen=True)
class Ratio:
    """The share that the sum of `part` is of the sum of `whole`. The other forms build on it."""

    part: Value
    whole: Callable[[GameRow], float] = _one

    @property
    def has_interval(self) -> bool:
        return False

    def figure(self, rows: Sequence[GameRow], repeats: int) -> Figure:
        parts = self.parts(rows)
        wholes = sum(map(self.whole, rows))
        if parts is None or not wholes:
            return Figure()
        return Figure(sum(parts) / wholes, self._interval(rows, parts))

    def parts(self, rows: Sequence[GameRow]) -> list[float] | None:
        """Each game's part, or None if any is unknown."""
        known = [value for value in map(self.part, rows) if value is not None]
        return known if len(known) == len(rows) else None

    def possible(self, rows: Sequence[GameRow]) -> Interval:
        """Give the least and the most that the true figure can be, on tasks like these."""
        return 0.0, 1.0

    def _interval(self, rows: Sequence[GameRow], parts: list[float]) -> Interval | None:
        return None


class Mean(Ratio):
    """The mean of a value over the games."""

    def possible(self, rows: Sequence[GameRow]) -> Interval:
        return -math.inf, math.inf


@dataclass(frozen=True)
class MeanWithInterval(Mean):
    """The interval is cut off at what a game can have: a few games can give a wider one."""

    least: float | None = None  # by default as far below zero as `most` is above
    most: Callable[[GameRow], float] | None = None

    @property
    def has_interval(self) -> bool:
        return True

    def possible(self, rows: Sequence[GameRow]) -> Interval:
        most = math.inf if self.most is None else max(map(self.most, rows))
        return -most if self.least is None else self.least, most

    def _interval(self, rows: Sequence[GameRow], parts: list[float]) -> Interval | None:
        interval = mean_interval(by_secret(rows, parts))
        return within(interval, statistics.fmean(parts), *self.possible(rows))


class AdjustedMean(MeanWithInterval):
    """The mean of par plus loss.

    Par differs between variants, but their mix is planned, so that adds no uncertainty. Within one
    it differs only by the opener that a task gives, which is drawn.
    """

    def possible(self, rows: Sequence[GameRow]) -> Interval:
        return 1.0, max(row.allowed for row in rows) + 1.0

    def _interval(self, rows: Sequence[GameRow], parts: list[float]) -> Interval | None:
        pars = [row.par or 0.0 for row in rows]
        by_variant = grouped(rows, lambda row: row.variant)
        usual = {v: statistics.mean(row.par or 0.0 for row in own) for v, own in by_variant.items()}
        excess = [(row.loss or 0.0) + ((row.par or 0.0) - usual[row.variant]) for row in rows]
        par, par_was_drawn = sum(pars) / len(pars), len(set(pars)) > len(usual)
        interval = mean_interval(by_secret(rows, excess))
        if interval is None:
            return None
        least, most = self.possible(rows)
        if not par_was_drawn:  # so nobody can be below it
            least = par
        ends = par + interval[0], par + interval[1]
        return within(ends, statistics.fmean(parts), least, most)


class Share(Ratio):
    """The share of games of which something is true."""


class ShareWithInterval(Share):
    @property
    def has_interval(self) -> bool:
        return True

    def _interval(self, rows: Sequence[GameRow], parts: list[float]) -> Interval | None:
        return wilson(by_secret(rows, list(map(bool, parts))))


class ShareEveryTime(Share):
    """With repeats, the share of problems of which something is true in every one."""

    def figure(self, rows: Sequence[GameRow], repeats: int) -> Figure:
        problems = grouped(rows, lambda row: row.problem).values() if repeats > 1 else ()
        always = [all(map(self.part, own)) for own in problems if len(own) >= repeats]
        return Figure(sum(always) / len(always)) if always else Figure()


def by_secret(rows: Iterable[GameRow], values: Iterable[T]) -> list[list[T]]:
    """The games' values, grouped by secret, also across rules: a hard word is hard in all."""
    groups: defaultdict[str, list[T]] = defaultdict(list)
    for row, value in zip(rows, values, strict=True):
        groups[row.unit].append(value)
    return list(groups.values())


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: defaultdict[K, list[T]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)
