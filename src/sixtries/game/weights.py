"""Weights say how likely each answer is. They are whole numbers, so that totals are exact."""

import math
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from numbers import Real

from sixtries.errors import InputError

MAX_WEIGHT = 20_000  # the heaviest word's, once a list has had to be rounded
PAST_DIVISOR = 20  # an answer that has been used is so many times less likely than it was


def check_weight(word: str, weight: object) -> None:
    if isinstance(weight, bool) or not isinstance(weight, Real) or not weight < math.inf:
        raise InputError(f"the weight of {word[:40]!r} is {weight!r:.40}: give a finite number")
    if weight < 0:
        raise InputError(f"the weight of {word[:40]!r} is {weight}: give 0 or more")


def added_up(pairs: Iterable[tuple[str, float]]) -> dict[str, float]:
    """Give each word its weight, or the sum of them if it comes more than once."""
    weights: dict[str, float] = {}
    for word, weight in pairs:
        check_weight(word, weight)
        if word in weights:  # by their digits, so that 0.1 and 0.2 make 0.3
            weight = float(Decimal(str(float(weights[word]))) + Decimal(str(float(weight))))
            check_weight(word, weight)
        weights[word] = weight
    return weights


def whole_weights(given: Mapping[str, float]) -> dict[str, int]:
    """Give the smallest whole numbers in the same proportions, and leave out words of weight 0.

    If those would pass `MAX_WEIGHT` they are rounded to that scale, and none to under 1.
    """
    for word, weight in given.items():
        check_weight(word, weight)
    # By its digits, so that 0.1 is a tenth and not the float nearest to that.
    exact = {weight: Fraction(str(weight)) for weight in set(given.values()) if weight}
    if not exact:
        raise InputError("every weight is 0, so no word can be the secret: give one a weight")
    heaviest = max(exact.values())
    shares = {weight: fraction / heaviest for weight, fraction in exact.items()}
    scale = 1
    for share in shares.values():
        scale = math.lcm(scale, share.denominator)
        if scale > MAX_WEIGHT:
            scale = MAX_WEIGHT
            break
    whole = {weight: max(1, round(share * scale)) for weight, share in shares.items()}
    common = math.gcd(*whole.values())
    return {word: whole[weight] // common for word, weight in given.items() if weight}
