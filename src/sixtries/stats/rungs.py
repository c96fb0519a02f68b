"""The headline of riddles: the place on the ladder at which a player solves half.

It is the Spearman-Karber estimate, a half plus the sum of the rungs' shares, which assumes no shape
for the curve. With the rungs numbered from 1, a player that solves the first four and no other is
at 4.5, and its rung is the fourth.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from sixtries.formatting import Interval
from sixtries.game.ladder import RUNG_NAMES
from sixtries.review.tables import GameRow
from sixtries.stats.forms import Figure, Ratio, by_secret, grouped
from sixtries.stats.intervals import NOISE, Z, kish_size

FOOT = 0.5  # where a player is that solves nothing
HALVINGS = 60


class RungShare(NamedTuple):
    share: float
    size: float  # the riddles that it counts as: Kish's number, if some were repeated


class PlaceOnLadder(Ratio):
    """There is no figure unless every rung was played, as a missing one could have gone any way."""

    @property
    def has_interval(self) -> bool:
        return True

    def figure(self, rows: Sequence[GameRow], repeats: int) -> Figure:
        by_rung = grouped(rows, lambda row: row.theme)
        if by_rung.keys() != set(RUNG_NAMES):
            return Figure()
        shares = [self._share(by_rung[name]) for name in RUNG_NAMES]
        return Figure(place_of(shares), place_interval(shares))

    def possible(self, rows: Sequence[GameRow]) -> Interval:
        return FOOT, FOOT + len(RUNG_NAMES)

    def _share(self, rows: Sequence[GameRow]) -> RungShare:
        groups = by_secret(rows, [bool(self.part(row)) for row in rows])
        return RungShare(sum(map(sum, groups)) / len(rows), kish_size(groups))


def place_of(shares: Sequence[RungShare]) -> float:
    return FOOT + math.fsum(each.share for each in shares)


def place_interval(shares: Sequence[RungShare]) -> Interval:
    """Give the 95% score interval, which for one rung would be Wilson's, and half a riddle more.

    It has a width even if every rung was solved always or never, and it stays on the ladder.
    Without the half riddle at each end, it holds the true place only 94 times in 100.
    """
    failures = [RungShare(1 - share, size) for share, size in shares]
    place, half = place_of(shares), 0.5 / max(each.size for each in shares)
    low, high = place - _fall(shares) - half, place + _fall(failures) + half
    return max(FOOT, low), min(FOOT + len(shares), high)


def _fall(shares: Sequence[RungShare]) -> float:
    """Find how far below the sum of these shares the true sum can be, by the score test.

    The likeliest true shares with a lower sum all have the same slope of their log likelihoods, and
    the test's statistic is that slope times the fall. Both grow together, so halving finds them.
    """

    def fall_at(slope: float) -> float:
        return math.fsum(each.share - _share_at(slope, each) for each in shares)

    if not any(each.share for each in shares):
        return 0.0
    low, high = 0.0, 1.0
    while high * fall_at(high) < Z**2:
        low, high = high, 2 * high
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if middle * fall_at(middle) < Z**2 else (low, middle)
    return fall_at(high)


def _share_at(slope: float, seen: RungShare) -> float:
    """Solve `size * (share - p) / (p * (1 - p)) = slope` for p."""
    both, solved = seen.size + slope, seen.size * seen.share
    return 2 * solved / (both + math.sqrt(max(0.0, both**2 - 4 * slope * solved)))


def rung_name(place: float | None) -> str | None:
    """Name the highest rung at or under this place. The ladder says nothing beyond its ends."""
    if place is None:
        return None
    number = math.floor(place + NOISE)
    if number < 1:
        return f"below {RUNG_NAMES[0]}"
    return RUNG_NAMES[number - 1] if number < len(RUNG_NAMES) else f"{RUNG_NAMES[-1]} or above"
