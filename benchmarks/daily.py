"""How many guesses `optimal` needs on the Times's own answers, by what it knows of them.

    python benchmarks/daily.py HISTORY.csv

HISTORY.csv has the columns `date` (as 2026-02-02) and `word`, from the first puzzle on. The
project ships none. The games are played in process, and a lost one counts as seven guesses.
"""

import argparse
import csv
import math
import statistics
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from sixtries.engine import engine_for
from sixtries.game.lexicon import EVERYDAY, Lexicon, load_lexicon
from sixtries.game.rules import Rules
from sixtries.game.wordle import Wordle

FIRST_REPEAT = "2026-02-02"
DAYS = 201

# Each way to know the answers makes a lexicon from those of all earlier days.
KNOWLEDGE: dict[str, Callable[[Sequence[str]], Lexicon]] = {
    "--lexicon nyt": lambda past: load_lexicon("nyt"),
    "everyday": lambda past: load_lexicon(EVERYDAY),
    "everyday with --past": lambda past: load_lexicon(EVERYDAY).after(past),
}


def read_history(path: Path) -> dict[str, str]:
    with path.open(newline="") as file:
        return dict(sorted((row["date"], row["word"].lower()) for row in csv.DictReader(file)))


def guesses_needed(secret: str, lexicon: Lexicon) -> int:
    rules = Rules(lexicon)
    game, engine = Wordle(secret, rules), engine_for(rules)
    while not game.over:
        game.guess(engine.best_guess(game.board))
    return len(game.board.rows) if game.board.won else rules.max_guesses + 1


def summary(scores: Sequence[int]) -> str:
    if len(scores) < 2:
        return "-"
    error = statistics.stdev(scores) / math.sqrt(len(scores))
    return f"{statistics.mean(scores):.3f} ± {error:.3f} on {len(scores)}"


def measure(history: Mapping[str, str], first_day: str, days: int) -> None:
    words, listed = list(history.values()), load_lexicon("nyt")
    played = [number for number, day in enumerate(history) if day >= first_day][:days]
    groups = {
        "all": played,
        "off the list": [n for n in played if not listed.is_answer(words[n])],
        "repeats": [n for n in played if words[n] in words[:n]],
    }
    print("Mean guesses, with their standard errors")
    for name, lexicon_after in KNOWLEDGE.items():
        scores = {n: guesses_needed(words[n], lexicon_after(words[:n])) for n in played}
        means = [f"{group} {summary([scores[n] for n in own])}" for group, own in groups.items()]
        lost = sum(score > Rules().max_guesses for score in scores.values())
        print(f"{name:21} {'; '.join(means)}; lost {lost}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("history", type=Path, help="the table of the Times's answers")
    parser.add_argument("--first-day", default=FIRST_REPEAT, help=f"by default {FIRST_REPEAT}")
    parser.add_argument("--days", type=int, default=DAYS, help=f"by default {DAYS}")
    args = parser.parse_args()
    measure(read_history(args.history), args.first_day, args.days)


if __name__ == "__main__":
    main()
