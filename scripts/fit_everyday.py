"""Fit the weights of `everyday` to the Times's answers up to 2025, and judge them on later ones.

    python scripts/fit_everyday.py HISTORY.csv

HISTORY.csv has the columns `date` (as 2025-12-31) and `word`. The project ships none.

In the model, a day's answer is on the `nyt` list or in one of the levels of `everyday`, and the
words of a level are equally likely. The share of answers that are off the list has risen every
year, so each year has its own, and the weights take the last year's. How that share divides among
the levels is the same in all years. The counts are the maximum-likelihood estimates of both.
An answer that `everyday` lacks takes no part in the fit.
"""

import argparse
import csv
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from sixtries.game.lexicon import (
    EVERYDAY,
    LEVEL_WEIGHTS,
    LISTED_WEIGHT,
    Lexicon,
    everyday_extras,
    load_lexicon,
)

LAST_FITTED_YEAR = 2025


def answers_by_year(history: Path) -> dict[int, list[str]]:
    years: dict[int, list[str]] = {}
    with history.open(newline="") as file:
        for row in csv.DictReader(file):
            years.setdefault(int(row["date"][:4]), []).append(row["word"].lower())
    return years


def fit(years: Mapping[int, Sequence[str]]) -> dict[int, float]:
    """Give the weight of a word of each level, where a listed one has `LISTED_WEIGHT`."""
    listed, levels = load_lexicon("nyt"), everyday_extras(5)
    sizes = Counter(levels.values())
    hits = Counter(levels[word] for words in years.values() for word in words if word in levels)
    last = years[max(years)]
    off_list = sum(word in levels for word in last)
    per_listed_word = sum(map(listed.is_answer, last)) / len(listed.answers)
    return {
        level: LISTED_WEIGHT * off_list * hits[level] / hits.total() / size / per_listed_word
        for level, size in sorted(sizes.items())
    }


def log_loss(lexicon: Lexicon, words: Sequence[str]) -> float:
    """Give the mean of minus the logarithm of each word's chance, in bits."""
    whole = sum(lexicon.weights)
    return sum(math.log2(whole / weight) for weight in lexicon.weights_of(words)) / len(words)


def judge(words: Sequence[str]) -> None:
    everyday = load_lexicon(EVERYDAY)
    for lexicon in (load_lexicon("nyt"), everyday):
        print(f"  {lexicon.name} holds {sum(map(lexicon.is_answer, words))}")
    held = [word for word in words if everyday.is_answer(word)]
    even = Lexicon.of(everyday.answers)
    print(f"  log loss on those: {log_loss(everyday, held):.3f} bits, ", end="")
    print(f"and {log_loss(even, held):.3f} with even weights")
    levels = everyday_extras(5)
    for level, weight in LEVEL_WEIGHTS.items():
        share = weight * list(levels.values()).count(level) / sum(everyday.weights)
        came = sum(levels.get(word) == level for word in held)
        print(f"  level {level}: {share * len(held):.1f} expected, {came} came")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("history", type=Path, help="the table of the Times's answers")
    years = answers_by_year(parser.parse_args().history)

    fitted = {year: words for year, words in years.items() if year <= LAST_FITTED_YEAR}
    print(f"Fitted on {sum(map(len, fitted.values()))} answers. A listed word has {LISTED_WEIGHT}.")
    for level, weight in fit(fitted).items():
        print(f"  level {level}: {weight:.2f}, shipped as {LEVEL_WEIGHTS[level]}")
    later = [word for year, words in years.items() if year not in fitted for word in words]
    if later:
        print(f"Judged on {len(later)} later answers.")
        judge(later)


if __name__ == "__main__":
    main()
