"""Time the engine, with no book and empty caches unless a part says otherwise.

    python benchmarks/engine.py [PART]... [--doddle PYTHON]

Parts: openers, threads, hard, proof, grading, hint. PYTHON is an interpreter that has doddle,
which needs NumPy 1 and so a virtual environment of its own.
"""

import argparse
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from sixtries.engine import Engine
from sixtries.engine import engine as facade
from sixtries.game.board import Board
from sixtries.game.lexicon import load_lexicon
from sixtries.game.rules import Rules
from sixtries.game.tasks import tasks
from sixtries.review.grades import grade_game

DODDLE = """
import time
from doddle import Doddle
doddle = Doddle(solver_type="entropy")
doddle("abbey")
start = time.process_time()
result = doddle.tree_search("salet")
print("\\n", result.num_guesses(), time.process_time() - start)
"""


def cold(rules, threads=1, must_win=False):
    """An engine with its kernels loaded and nothing remembered."""
    from sixtries.engine import solver

    solver.load_kernels()
    solver._memo().fill(0)
    facade._found_in.cache_clear()
    return Engine(rules, effort=math.inf, threads=threads, must_win=must_win, stored=False)


def timed(label, search, *arguments):
    wall, cpu = time.perf_counter(), time.process_time()
    move = search(*arguments)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{label:34}{move.word} {move.total}  {wall:6.2f} s  {cpu:6.2f} CPU s", flush=True)
    return wall


def openers():
    for word in ("crane", "adieu", "audio", "hello", "ahead"):
        timed("nyt, one thread", cold(Rules()).evaluate, Board(Rules()), word)


def threads():
    for word in ("ahead", "vivid", "fuzzy"):
        one, two = (
            timed(f"nyt, threads: {count}", cold(Rules(), count).evaluate, Board(Rules()), word)
            for count in (1, 2)
        )
        print(f"{'':34}{one / two:.2f} times faster")


def hard():
    rules = Rules(mode="hard")
    for word in ("salet", "crane", "adieu"):
        timed("nyt, hard, must win", cold(rules, must_win=True).evaluate, Board(rules), word)


def proof():
    rules = Rules(load_lexicon("original"))
    one, two = (
        timed(f"best of all openers, threads: {count}", cold(rules, count).best_move, Board(rules))
        for count in (1, 2)
    )
    print(f"{'':34}{one / two:.2f} times faster")


def grading():
    """The test split, played by a random choice among the answers that fit. Uses the book."""
    rng, games = random.Random(0), []
    for task in tasks("test"):
        game = task.start()
        while not game.board.over:
            game.guess(rng.choice(game.board.candidates().words))
        games.append(game.board)
    cold(Rules())
    wall, cpu = time.perf_counter(), time.process_time()
    with ThreadPoolExecutor(2) as pool:
        graded = list(pool.map(lambda b: grade_game(Engine(b.rules, threads=1), b.rows), games))
    exact = [move.exact for game in graded for move in game.moves]
    print(
        f"graded {len(graded)} games in {time.perf_counter() - wall:.1f} s"
        f" ({time.process_time() - cpu:.1f} CPU s), {sum(exact)} of {len(exact)} moves exact"
    )
    if sys.platform == "linux":
        import resource

        print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")


def hint():
    command = [sys.executable, "-c", "from sixtries.cli import main; main()", "hint", "crane:apaac"]
    with tempfile.TemporaryDirectory() as compiled:
        for label in ("first hint, with the compile", "warm hint", "warm hint", "warm hint"):
            start = time.perf_counter()
            environment = os.environ | {"NUMBA_CACHE_DIR": compiled}
            subprocess.run([*command, "--fresh"], env=environment, check=True, capture_output=True)
            print(f"{label:34}{time.perf_counter() - start:.2f} s", flush=True)


def beside_doddle(python):
    """A whole strategy for the original list that opens with SALET."""
    done = subprocess.run([python, "-c", DODDLE], check=True, capture_output=True, text=True)
    total, seconds = done.stdout.split()[-2:]
    print(f"{'doddle, tree search':34}salet {total}  {float(seconds):16.2f} CPU s")
    rules = Rules(load_lexicon("original"))
    timed("sixtries, one thread", cold(rules).evaluate, Board(rules), "salet")


def main():
    parts = {part.__name__: part for part in (grading, openers, threads, hard, proof, hint)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--doddle", metavar="PYTHON")
    options = parser.parse_args()
    if unknown := set(options.parts) - parts.keys():
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as cache:
        os.environ["SIXTRIES_CACHE"] = cache
        for name in options.parts or ([] if options.doddle else parts):
            parts[name]()
        if options.doddle:
            beside_doddle(options.doddle)


if __name__ == "__main__":
    main()
