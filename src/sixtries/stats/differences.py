"""Paired tests, in which the secret is the unit.

A test never claims more than the signs of the differences could show. Each takes many pairs of
sides at once, as arrays with a row for each pair and a column for each secret.
"""

import math
from collections.abc import Iterable, Sequence
from statistics import NormalDist
from typing import TYPE_CHECKING

from msgspec import Struct

from sixtries.formatting import Interval, p_value, written_ends
from sixtries.stats.intervals import NOISE, Z, t_quantile, within
from sixtries.stats.looks import ALPHA, Looks, lasting_p, lasting_reach
from sixtries.stats.measures import Unit
from sixtries.stats.sides import Sums

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Floats = NDArray[np.float64]

POWER = 0.8  # the chance of a verdict that the advice on games aims at


class Difference(Struct):
    a: float
    b: float
    difference: float  # a - b
    ci: Interval | None
    p: float
    p_corrected: float = 1.0

    @property
    def significant(self) -> bool:
        return self.p_corrected < ALPHA

    def cells(self, unit: Unit) -> list[str]:
        """Both sides, the difference, its interval and the corrected p, as text for a table."""
        interval = "-"
        if self.ci:
            step = 0.001 if unit is Unit.SHARE else 0.01
            interval = " to ".join(written_ends(self.ci, unit.written_gap, step))
        gap, p = unit.written_gap(self.difference), p_value(self.p_corrected)
        return [unit.written(self.a), unit.written(self.b), gap, interval, p]


def share_differences(pairs: Sequence[tuple[Sums, Sums]], looks: Looks) -> list[Difference]:
    """Test shares. At one look that is McNemar's exact test, or with repeats the sign test.

    The interval is Bonett and Price's: it adds one secret won by each side alone, so that it keeps
    its width when both sides win nearly always.
    """
    import numpy as np
    from scipy.special import bdtr

    a, b, gaps = _gaps(pairs)
    secrets = gaps.shape[1]
    if looks is Looks.ONE:
        ahead, behind = (gaps > NOISE).sum(1), (gaps < -NOISE).sum(1)
        p, reach = np.minimum(1, 2 * bdtr(np.minimum(ahead, behind), ahead + behind, 0.5)), Z
    else:
        p, reach = _t_test(a, b, gaps, looks)[0], lasting_reach(secrets + 2, looks.alpha)
    padded = _padded(gaps, 1)
    centre, half = padded.mean(1), reach * padded.std(1) / math.sqrt(secrets + 2)
    low, high = np.maximum(-1, centre - half), np.minimum(1, centre + half)
    found = np.stack([a, b, low, high, p], 1).tolist()
    return [Difference(a, b, a - b, (low, high), p) for a, b, low, high, p in found]


def ratio_differences(
    pairs: Sequence[tuple[Sums, Sums]], looks: Looks, widest: Sequence[float]
) -> list[Difference]:
    """Test ratios of sums by a paired t. `widest` is the greatest gap that each pair can have.

    A gap that is the same on every secret has no interval, and its p is that of the sign test.
    """
    a, b, gaps = _gaps(pairs)
    secrets = gaps.shape[1]
    p, errors = _t_test(a, b, gaps, looks)
    reach = _reach(secrets, looks) if secrets > 1 else math.inf
    found = []
    for ours, theirs, chance, error, most in zip(
        a.tolist(), b.tolist(), p.tolist(), errors.tolist(), widest, strict=True
    ):
        gap = ours - theirs
        ends = gap - reach * error, gap + reach * error
        interval = within(ends, gap, -most, most) if error else None
        found.append(Difference(ours, theirs, gap, interval, chance))
    return found


def greatest_gap(pair: tuple[Sums, Sums], surprise: float) -> float:
    """Give the greatest gap, either way, that the games leave open, however often one looks.

    Two players who have agreed so far may yet differ on a rare secret. So this reckons with one
    more secret on which each side is ahead by `surprise`.
    """
    gaps = _gaps([pair])[2]
    (padded,) = _padded(gaps, surprise)
    error = padded.std(ddof=1) / math.sqrt(len(padded))
    return float(abs(gaps.mean()) + lasting_reach(len(padded)) * error)


def _gaps(pairs: Sequence[tuple[Sums, Sums]]) -> "tuple[Floats, Floats, Floats]":
    """Give both sides' ratios, and each secret's gap, made linear by the delta method."""
    import numpy as np

    parts, wholes = np.array(pairs, float).transpose(2, 1, 0, 3)  # each by side, pair and secret
    totals = wholes.sum(2, keepdims=True)
    rates = parts.sum(2, keepdims=True) / totals
    # Each secret weighs as its games do, so that the rates are those of all the games.
    residuals = (parts - rates * wholes) * parts.shape[2] / totals
    return rates[0, :, 0], rates[1, :, 0], rates[0] - rates[1] + residuals[0] - residuals[1]


def _padded(gaps: "Floats", gap: float) -> "Floats":
    import numpy as np

    return np.hstack([gaps, np.tile([gap, -gap], (len(gaps), 1))])


def _t_test(a: "Floats", b: "Floats", gaps: "Floats", looks: Looks) -> "tuple[Floats, Floats]":
    """Give each pair's p, and the standard error of its gap, which is 0 if that never varies."""
    import numpy as np
    from scipy.special import stdtr

    secrets = gaps.shape[1]
    if secrets < 2:
        return np.ones(len(gaps)), np.zeros(len(gaps))
    deviation = gaps.std(1, ddof=1)
    varies = deviation >= NOISE * np.maximum(1, np.maximum(abs(a), abs(b)))
    error = np.where(varies, deviation, 0) / math.sqrt(secrets)
    t = np.divide(abs(a - b), error, out=np.full_like(error, np.inf), where=error > 0)
    p = 2 * stdtr(secrets - 1, -t) if looks is Looks.ONE else lasting_p(t, secrets)
    # With k secrets that differ, no exact test can give less than this.
    least = 2.0 ** (1 - np.minimum(1000, (abs(gaps) > NOISE).sum(1)))
    return np.minimum(1, np.maximum(p, least) * ALPHA / looks.alpha), error


def _reach(secrets: int, looks: Looks) -> float:
    """Give an interval's half-width in standard errors. It leaves out zero if p is below 0.05."""
    return t_quantile(secrets) if looks is Looks.ONE else lasting_reach(secrets, looks.alpha)


def correct_by_holm(family: Iterable[Difference]) -> None:
    """Set each one's `p_corrected`, for all of these being tested together."""
    tests, running = sorted(family, key=lambda test: test.p), 0.0
    for rank, test in enumerate(tests):
        running = max(running, min(1.0, test.p * (len(tests) - rank)))
        test.p_corrected = running


def secrets_needed(
    pair: tuple[Sums, Sums], looks: Looks, tests: int, errors: float = 0.0
) -> int | None:
    """Count the secrets in all that would probably show a gap of the size and spread seen.

    `looks` are those that the run will have once it has grown. With no gap the answer is None.
    The true gap is taken to be larger than that seen by so many standard `errors`.
    """
    (gaps,) = _gaps([pair])[2]
    gap = abs(float(gaps.mean()))
    if len(gaps) < 2 or gap < NOISE:
        return None
    spread, alpha = max(NOISE, float(gaps.std(ddof=1))), looks.alpha / tests
    gap += errors * spread / math.sqrt(len(gaps))
    differing = float((abs(gaps) > NOISE).mean())
    needed = math.ceil((1 - math.log2(alpha)) / differing)  # as the signs alone take
    spare = NormalDist().inv_cdf(POWER)
    while gap * math.sqrt(needed) / spread < lasting_reach(needed, alpha) + spare:
        needed = math.ceil(needed * 1.02)
    return needed
