"""How long a riddle takes to make, and how often its headline's interval holds the true place.

Run it as: python benchmarks/riddles.py
"""

import math
import random
import time
from statistics import fmean

from sixtries.game.ladder import RUNGS
from sixtries.game.riddles import RIDDLES_TRAIN, RiddleName
from sixtries.stats.rungs import FOOT, RungShare, place_interval

MADE = 500  # of each rung
PLAYERS = 20_000  # for each size of run


def making() -> None:
    """The time includes reading each word list, and indexing it."""
    print("| rung | rows | ms of CPU, mean | slowest after the first |")
    print("|---|---|---|---|")
    for rung in RUNGS:
        times = []
        for seed in range(MADE):
            began = time.process_time()
            RiddleName(RIDDLES_TRAIN, rung, seed).task()
            times.append(1000 * (time.process_time() - began))
        print(f"| `{rung.name}` | {rung.rows} | {fmean(times):.1f} | {max(times[1:]):.0f} |")


def coverage() -> None:
    """Each simulated player's chances fall along a logistic curve, of a random place and slope."""
    print("\n| riddles | intervals that hold the true place | mean width, in rungs |")
    print("|---|---|---|")
    dice = random.Random(0)
    for size in (1, 5, 25):
        held, widths = [], []
        for _ in range(PLAYERS):
            middle, spread = dice.uniform(0, len(RUNGS) + 1), dice.uniform(0.2, 2)
            true = [1 / (1 + math.exp((n - middle) / spread)) for n in range(1, len(RUNGS) + 1)]
            shares = [fmean(dice.random() < chance for _ in range(size)) for chance in true]
            low, high = place_interval([RungShare(share, size) for share in shares])
            held.append(low <= FOOT + sum(true) <= high)
            widths.append(high - low)
        print(f"| {size * len(RUNGS)} | {fmean(held):.1%} | {fmean(widths):.2f} |")


if __name__ == "__main__":
    making()
    coverage()
