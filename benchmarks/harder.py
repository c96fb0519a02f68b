"""Measure the harder tests with scripted players.

    python benchmarks/harder.py [lies] [puzzles] [calls]

lies: the baselines at 0 to 3 lies, and what grading costs. puzzles: the share of each theme that
each baseline solves. calls: how many calls tell two players apart that differ by about a tenth of a
guess, by raw score, by adjusted score and by puzzles.
"""

import random
import sys
import tempfile
import time
from statistics import NormalDist, fmean, stdev

import sixtries
from sixtries.engine.solver import load_kernels

# Standard errors between two means, for an 80% chance of p < 0.05.
APART = NormalDist().inv_cdf(0.975) + NormalDist().inv_cdf(0.8)


def lies():
    games = {"variant": "Wordle-v0-lying", "split": "test-full", "grade": False}
    for count in range(4):
        with tempfile.TemporaryDirectory() as out:
            run = sixtries.evaluate(["random", "entropy"], lies=count, out=out, **games)
        for each in run.results:
            wins = fmean(each.distribution, list(each.distribution.values()))
            print(
                f"{count} lies, {each.entry}: {each.won} of {each.played} won, in {wins:.2f}"
                f" further guesses; score {each.mean_score:.2f}",
                flush=True,
            )
    for player in ("entropy", "random"):
        with tempfile.TemporaryDirectory() as out:
            sixtries.evaluate(player, limit=200, out=out, **games)
            started = time.process_time()
            (graded,) = sixtries.grade(out).results
        print(
            f"200 games of {player} with one lie: graded in {time.process_time() - started:.0f} CPU"
            f" s, {graded.exact_rate:.0%} of moves exactly; luck {graded.luck_per_game:+.3f}"
            " ({:+.3f} to {:+.3f})".format(*graded.luck_ci),
            flush=True,
        )


def puzzles():
    with tempfile.TemporaryDirectory() as out:
        run = sixtries.evaluate(["random", "entropy", "optimal"], split="puzzles", out=out)
    for each in run.results:
        shares = (f"{theme} {of.solved} of {of.puzzles}" for theme, of in each.puzzles.items())
        print(f"{each.entry}: {', '.join(shares)}; a loss of {each.mean_loss:.3f}", flush=True)


class Careless:
    """Plays the best move, but with some chance any word that fits. It always opens well."""

    uses_model = False

    def __init__(self, chance):
        self.name, self._chance = f"careless-{chance}", chance

    async def play(self, game):
        dice = random.Random(f"{game.random.random()} {self.name}")  # two models share no luck
        while not (board := await game.board()).over:
            if board.rows and dice.random() < self._chance:
                await game.guess(dice.choice(board.candidates().words))
            else:
                await game.guess(sixtries.Engine(board.rules, threads=1).best_guess(board))


def gaps(measure, rows):
    """For each task, the second player's figure less the first's."""
    tasks = {}
    for row in sorted(rows, key=lambda row: row["entry"]):
        tasks.setdefault((row["task"], row["repeat"]), []).append(row[measure])
    return [second - first for first, second in tasks.values()]


def calls():
    players = [Careless(0.1), Careless(0.35)]
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        whole = {"variant": "Wordle-v0", "split": "all", "limit": 1000}
        games = sixtries.evaluate(players, out=one, **whole).games_table()
        puzzles = sixtries.evaluate(players, split="puzzles", out=other).games_table()
    true, per_game = fmean(gaps("adjusted_score", games)), fmean(len(g["rows"]) for g in games)
    print(f"The players are {true:.3f} guesses apart, and make {per_game:.2f} calls a game.")
    for label, found, gap, each in [
        ("raw score", gaps("score", games), true, per_game),
        ("adjusted score", gaps("adjusted_score", games), true, per_game),
        ("loss on puzzles", gaps("loss", puzzles), fmean(gaps("loss", puzzles)), 1),
        ("puzzles solved", gaps("solved", puzzles), fmean(gaps("solved", puzzles)), 1),
    ]:
        tasks = (APART * stdev(found) / gap) ** 2
        print(f"{label}: a gap of {gap:+.3f}; {tasks:.0f} tasks, {tasks * each:.0f} calls each")


if __name__ == "__main__":
    load_kernels()
    for part in sys.argv[1:] or ("lies", "puzzles", "calls"):
        {"lies": lies, "puzzles": puzzles, "calls": calls}[part]()
