"""95% intervals, from values that are grouped by secret: games on one are not independent."""

import math
from collections.abc import Sequence
from functools import cache

from sixtries.formatting import Interval

Z = 1.959963984540054
NOISE = 1e-9  # values that deviate by less than this differ only by rounding


def kish_size(groups: Sequence[Sequence[bool]]) -> float:
    """Give the games that these count as: the number of secrets, if each was played as often."""
    return sum(map(len, groups)) ** 2 / sum(len(group) ** 2 for group in groups)


def wilson(groups: Sequence[Sequence[bool]]) -> Interval:
    """For a rate, from each secret's results.

    Kish's sample size takes repeats to agree completely, so the interval errs on the wide side.
    """
    rate, size = sum(map(sum, groups)) / sum(map(len, groups)), kish_size(groups)
    centre = (rate + Z**2 / (2 * size)) / (1 + Z**2 / size)
    half = Z * math.sqrt(rate * (1 - rate) / size + (Z / (2 * size)) ** 2) / (1 + Z**2 / size)
    return (0.0 if rate == 0 else centre - half, 1.0 if rate == 1 else centre + half)


@cache
def t_quantile(units: int) -> float:
    """The half-width of Student's 95% interval on so many units, in standard errors.

    SciPy has it too, but takes longer to load than an ungraded run takes to play.
    """
    freedom, t = units - 1, Z
    scale = math.lgamma(units / 2) - math.lgamma(freedom / 2) - math.log(freedom * math.pi) / 2
    for _ in range(12):  # Newton's steps, of which the widest interval needs eight
        density = math.exp(scale - units / 2 * math.log1p(t * t / freedom))
        t += (0.95 - _t_chance_within(t, freedom)) / (2 * density)
    return t


def _t_chance_within(t: float, freedom: int) -> float:
    """The chance that Student's variable lies between -t and t, which is a finite series."""
    angle, odd = math.atan(t / math.sqrt(freedom)), freedom % 2
    cosine = math.cos(angle)
    term, series = cosine**odd, 0.0
    for power in range(odd, freedom - 1, 2):
        series += term
        term *= cosine * cosine * (power + 1) / (power + 2)
    chance = math.sin(angle) * series
    return (angle + chance) * 2 / math.pi if odd else chance


def mean_interval(groups: Sequence[Sequence[float]]) -> Interval | None:
    """For a mean, from each secret's values; None with fewer than two secrets, or if all agree.

    Values that agree say nothing of how far the next may be from them.

    A good player's loss is mostly small and now and then large, and the plain t interval then
    falls short above. So each end is the wider of t's and that of Hall's correction for skew.
    """
    count, games = len(groups), sum(map(len, groups))
    if count < 2:
        return None
    mean = sum(map(sum, groups)) / games
    residuals = [(sum(group) - mean * len(group)) * count / games for group in groups]
    deviation = math.sqrt(sum(r**2 for r in residuals) / (count - 1))
    if deviation < NOISE * max(1.0, abs(mean)):
        return None
    skew = sum((r / deviation) ** 3 for r in residuals) / count
    t = t_quantile(count) / math.sqrt(count)

    def corrected(y: float) -> float:
        if abs(skew) < 1e-6:
            return y
        return 3 / skew * (math.cbrt(1 + skew * (y - skew / (6 * count))) - 1)

    return (mean - deviation * max(t, corrected(t)), mean - deviation * min(-t, corrected(-t)))


def within(interval: Interval | None, value: float, least: float, most: float) -> Interval | None:
    """Cut an interval around this value off at what is possible.

    It gives None if that leaves no width or no bound, or if the value itself has strayed outside,
    as an adjusted score can by chance.
    """
    if interval is None or not least - NOISE <= value <= most + NOISE:
        return None
    low, high = max(least, interval[0]), min(most, interval[1])
    return (low, high) if NOISE < high - low < math.inf else None
