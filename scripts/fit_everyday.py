"""Fit the weights of `everyday` to the Times's answers up to 2025, and judge them on later ones.

    python scripts/fit_everyday.py HISTORY.csv

HISTORY.csv has the columns `date` (as 2025-12-31) and `word`. The project ships none.

In the model, a day's answer is on the `nyt` list or in one of the levels of `everyday`, and the
words of a level are equally likely. Answers began to leave the list in 2023. Their odds grow by one
factor each year, and the weights take those of the year after the last that is fitted. How they
divide among the levels is the same in all years. All are maximum-likelihood estimates.
An answer that `everyday` lacks takes no part in the fit.
"""

import argparse
import csv
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from sixtries.game.lexicon import (
    EVERYDAY,
    LEVEL_WEIGHTS,
    LISTED_WEIGHT,
    Lexicon,
    everyday_extras,
    load_lexicon,
)

FIRST_YEAR_OFF_LIST, LAST_FITTED_YEAR = 2023, 2025
NEWTON_STEPS = 20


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
    counts = {
        year: (sum(word in levels for word in words), sum(map(listed.is_answer, words)))
        for year, words in years.items()
        if year >= FIRST_YEAR_OFF_LIST
    }
    off_list = LISTED_WEIGHT * len(listed.answers) * odds_in(LAST_FITTED_YEAR + 1, counts)
    return {
        level: off_list * hits[level] / hits.total() / size for level, size in sorted(sizes.items())
    }


def odds_in(year: int, counts: Mapping[int, tuple[int, int]]) -> float:
    """Give the odds against the list, by a logistic fit to each year's answers off it and on it."""
    terms = np.array([(1, each - year) for each in counts], float)
    off, on = np.array(list(counts.values()), float).T
    line = np.zeros(2)
    for _ in range(NEWTON_STEPS):
        share = 1 / (1 + np.exp(-terms @ line))
        curvature = terms.T * (off + on) * share * (1 - share) @ terms
        line += np.linalg.solve(curvature, terms.T @ (off - (off + on) * share))
    return math.exp(line[0])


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
