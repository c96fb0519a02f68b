"""Paired tests, in which the secret is the unit.

A test never claims more than the signs of the differences could show. Each takes many pairs of
sides at once, as arrays with a row for each pair and a column for each secret.
"""

import math
from collections.abc import Iterable, Sequence
from statistics import NormalDist

from msgspec import Struct

from sixtries.formatting import Interval, p_value, written_ends
from sixtries.stats.intervals import NOISE, Z, t_quantile
from sixtries.stats.measures import Unit
from sixtries.stats.sides import Sums

ALPHA = 0.05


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


def share_differences(pairs: Sequence[tuple[Sums, Sums]]) -> list[Difference]:
    """The exact McNemar test, which with repeats is the sign test on secrets.

    The interval is Bonett and Price's: it adds one secret won by each side alone, so that it keeps
    its width when both sides win nearly always.
    """
    import numpy as np
    from scipy.special import bdtr

    (wins_a, games), (wins_b, _) = np.array(pairs, float).transpose(1, 2, 0, 3)
    secrets, played = games.shape[1], games.sum(1)
    # Each secret weighs as its games do, so that the rates are those of all the games.
    gaps = (wins_a - wins_b) * secrets / played[:, None]
    ahead, behind = (gaps > 0).sum(1), (gaps < 0).sum(1)
    p = np.minimum(1, 2 * bdtr(np.minimum(ahead, behind), ahead + behind, 0.5))
    padded = np.hstack([gaps, np.tile([1, -1], (len(pairs), 1))])
    centre, half = padded.mean(1), Z * padded.std(1) / math.sqrt(secrets + 2)
    low, high = np.maximum(-1, centre - half), np.minimum(1, centre + half)
    found = np.stack([wins_a.sum(1) / played, wins_b.sum(1) / played, low, high, p], 1).tolist()
    return [Difference(a, b, a - b, (low, high), p) for a, b, low, high, p in found]


def ratio_differences(pairs: Sequence[tuple[Sums, Sums]]) -> list[Difference]:
    """A paired t-test on a ratio of sums, made linear by the delta method.

    A gap that is the same on every secret has no interval, and its p is that of the sign test.
    """
    import numpy as np
    from scipy.special import stdtr

    parts, wholes = np.array(pairs, float).transpose(2, 1, 0, 3)  # each by side, pair and secret
    secrets, totals = parts.shape[2], wholes.sum(2, keepdims=True)
    rates = parts.sum(2, keepdims=True) / totals
    if secrets < 2:
        return [Difference(a, b, a - b, None, 1.0) for a, b in rates[:, :, 0].T.tolist()]
    residuals = (parts - rates * wholes) * secrets / totals
    gaps = rates[0] - rates[1] + residuals[0] - residuals[1]
    a, b = rates[:, :, 0]
    deviation = gaps.std(1, ddof=1)
    varies = deviation >= NOISE * np.maximum(1, np.maximum(abs(a), abs(b)))
    error = np.where(varies, deviation, 0) / math.sqrt(secrets)
    t = np.divide(abs(a - b), error, out=np.full_like(error, np.inf), where=error > 0)
    # With k secrets that differ, no exact test can give less than this.
    least = 2.0 ** (1 - np.minimum(1000, (abs(gaps) > NOISE).sum(1)))
    p = np.minimum(1, np.maximum(2 * stdtr(secrets - 1, -t), least))
    found = np.stack([a, b, t_quantile(secrets) * error, p], 1).tolist()
    return [
        Difference(a, b, a - b, (a - b - half, a - b + half) if half else None, p)
        for a, b, half, p in found
    ]


def correct_by_holm(family: Iterable[Difference]) -> None:
    """Set each one's `p_corrected`, for all of these being tested together."""
    tests, running = sorted(family, key=lambda test: test.p), 0.0
    for rank, test in enumerate(tests):
        running = max(running, min(1.0, test.p * (len(tests) - rank)))
        test.p_corrected = running


def secrets_needed(seen: Difference, secrets: int, tests: int) -> float | None:
    """The secrets that give an 80% chance to find a gap of the size and spread seen."""
    if secrets < 2 or abs(seen.difference) < NOISE:
        return None
    error = (seen.ci[1] - seen.ci[0]) / (2 * Z) if seen.ci else 0.0
    spread = NormalDist().inv_cdf(1 - ALPHA / (2 * tests)) + NormalDist().inv_cdf(0.8)
    return max(secrets * (spread * error / seen.difference) ** 2, 1 + math.log2(tests / ALPHA))
