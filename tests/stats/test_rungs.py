"""The interval of the place on the ladder holds the true place, and stays on the ladder."""

import math
import random
from statistics import fmean

import pytest

from sixtries.stats.intervals import wilson
from sixtries.stats.rungs import FOOT, RungShare, place_interval, place_of, rung_name


@pytest.mark.parametrize("solved", [0, 1, 12, 25])
def test_for_one_rung_it_is_wilsons_interval_and_half_a_riddle_more(solved):
    low, high = wilson([[number < solved] for number in range(25)])
    wanted = FOOT + max(0, low - 0.5 / 25), FOOT + min(1, high + 0.5 / 25)
    assert place_interval([RungShare(solved / 25, 25)]) == pytest.approx(wanted)


@pytest.mark.parametrize("size", [1, 25, 10_000])
@pytest.mark.parametrize("rungs", [0, 4, 8])
def test_a_player_that_never_wavers_has_an_interval_with_a_width_on_the_ladder(rungs, size):
    shares = [RungShare(float(number < rungs), size) for number in range(8)]
    low, high = place_interval(shares)
    assert 0.5 <= low <= place_of(shares) == rungs + 0.5 <= high <= 8.5
    assert low < high


@pytest.mark.parametrize("size", [3, 25])
def test_it_holds_the_true_place_95_times_in_100(size):
    dice, held = random.Random(size), []
    for _ in range(1000):
        middle, spread = dice.uniform(0, 9), dice.uniform(0.2, 2)
        true = [1 / (1 + math.exp((number - middle) / spread)) for number in range(1, 9)]
        seen = [RungShare(fmean(dice.random() < p for _ in range(size)), size) for p in true]
        low, high = place_interval(seen)
        held.append(low <= FOOT + sum(true) <= high)
    assert 0.945 <= fmean(held) <= 0.99


@pytest.mark.parametrize(
    ("place", "name"),
    [(0.5, "below 5x1"), (1, "5x1"), (4 - 1e-12, "7x2"), (7.99, "9x4"), (8, "11x5 or above")],
)
def test_a_place_is_named_by_the_highest_rung_at_or_under_it(place, name):
    assert rung_name(place) == name
