"""Time the engine, with no book and empty caches unless a part says otherwise.

    python benchmarks/engine.py [PART]... [--beside SRC] [--doddle PYTHON] [--past FILE]

Parts: openers, hard, threads, proof, grading, skill, eval, hint, and with weights: weights, hints,
daily. Each runs in a process of its own. FILE lists past answers, by default 1,890 drawn at random.
SRC is the `src` folder of another checkout, which then runs each part too. PYTHON is an interpreter
that has doddle, which needs NumPy 1 and so a virtual environment of its own.
"""

import argparse
import hashlib
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import sixtries
from sixtries.engine import Engine
from sixtries.engine.solver import load_kernels
from sixtries.game.board import Board
from sixtries.game.lexicon import Lexicon, load_lexicon
from sixtries.game.rules import Rules
from sixtries.game.typed_rows import read_board

SIXTRIES = [sys.executable, "-c", "from sixtries.cli import main; raise SystemExit(main())"]
OPENERS = ("salet", "crane", "adieu", "audio", "hello", "ahead", "puffy")
PAST_ANSWERS = 1890
DODDLE = """
import time
from doddle import Doddle
doddle = Doddle(solver_type="entropy")
doddle("abbey")
start = time.process_time()
result = doddle.tree_search("salet")
print("\\n", result.num_guesses(), time.process_time() - start)
"""


def cpu():
    """Seconds so far, with those of children that have ended."""
    return time.process_time() + sum(os.times()[2:4])


def in_child(job, *arguments):
    """Run the job in a fork, so that nothing that it finds is remembered."""
    sys.stdout.flush()
    if not (child := os.fork()):
        with tempfile.TemporaryDirectory() as cache:
            os.environ["SIXTRIES_CACHE"] = cache
            job(*arguments)
        sys.stdout.flush()
        os._exit(0)
    _, status, usage = os.wait4(child, 0)
    if status:
        raise SystemExit(f"{job} failed")
    return usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)


def keep_to_cores(count):
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:count])


def show(label, what, wall, used):
    wall, used = time.perf_counter() - wall, cpu() - used
    print(f"  {label:34}{what:22}{wall:7.2f} s {used:7.2f} CPU s", flush=True)


def search(label, rules, word=None, threads=1, must_win=False):
    """An opener's total, or with no word the best of all openers."""

    def timed():
        engine = Engine(rules, effort=math.inf, threads=threads, must_win=must_win, stored=False)
        engine.entropy_guess(Board(rules))  # which pages memory in, and fills no memo
        wall, used = time.perf_counter(), cpu()
        move = engine.evaluate(Board(rules), word) if word else engine.best_move(Board(rules))
        show(label, f"{move.word} {move.total}", wall, used)

    in_child(timed)


def openers():
    for word in OPENERS:
        search("nyt, one thread", Rules(), word)
    for length, word in [(6, "garden"), (7, "chemist")]:
        search(f"{length} letters, one thread", Rules(load_lexicon(None, length)), word)
    search("nyt, strict, one thread", Rules(mode="strict"), "adieu")


def hard():
    for word in ("salet", "crane", "adieu"):
        search("nyt, hard, must win", Rules(mode="hard"), word, must_win=True)


def threads():
    for word in ("ahead", "vivid"):
        for count in (1, 2):
            search(f"nyt, threads: {count}", Rules(), word, count)


def proof():
    search("best of all openers, one thread", Rules(load_lexicon("original")))


class RandomWords:
    """Plays any accepted word, as a very weak model does."""

    uses_model = False

    async def play(self, game):
        while not (board := await game.board()).over:
            await game.guess(game.random.choice(board.rules.lexicon.guesses))


def fingerprint(folder):
    """Of a run's grades, in any order: two engines that agree on every value and move match."""
    lines = sorted((Path(folder) / "grades.jsonl").read_text().splitlines())
    return hashlib.sha256(json.dumps(lines).encode()).hexdigest()[:8]


def grading(core_counts=(1, 2)):
    """200 games of `Wordle-v0`, with the shipped books."""

    def timed(count):
        keep_to_cores(count)
        with tempfile.TemporaryDirectory() as out:
            games = {"variant": "Wordle-v0", "split": "test-full", "limit": 200}
            sixtries.evaluate(RandomWords, grade=False, out=out, **games)
            wall, used = time.perf_counter(), cpu()
            exact = sixtries.grade(out).results[0].exact_rate
            show(f"random words, cores: {count}", f"{exact:.0%} {fingerprint(out)}", wall, used)

    for count in core_counts:
        print(f"  peak memory {in_child(timed, count)} MB")


def skill(core_counts=(1, 2), games=64, steps=70):
    """The vector of `Wordle-v0` under that reward, with the shipped books."""
    import numpy as np

    from sixtries.adapters.gymnasium import WordleVectorEnv

    def actions_of(fitting):
        """Played beforehand under another reward, so that choosing them is not timed."""
        env, dice = WordleVectorEnv(games, render_mode="ansi"), random.Random(0)
        numbers, batches = {word: number for number, word in enumerate(env.words)}, []
        env.reset(seed=0)
        for _ in range(steps):
            boards = [read_board(rows, env.rules) for rows in env.render()]
            words = [each.candidates().words if fitting else env.words for each in boards]
            batches.append(np.array([numbers[dice.choice(each)] for each in words]))
            env.step(batches[-1])
        return batches

    def timed(label, batches, count):
        keep_to_cores(count)
        env = WordleVectorEnv(games, reward="skill")
        env.reset(seed=0)
        wall, used = time.perf_counter(), cpu()
        results = [env.step(batch) for batch in batches]
        paid = np.round([result[1] for result in results], 9)
        moves = sum(result[4]["_won"].sum() for result in results)
        checksum = hashlib.sha256(paid.tobytes()).hexdigest()[:8]
        show(f"{label}, cores: {count}", f"{moves} moves {checksum}", wall, used)

    for label, fitting in (("random words", False), ("words that fit", True)):
        batches = actions_of(fitting)
        for count in core_counts:
            in_child(timed, label, batches, count)


def evaluation():
    """The default `sixtries eval` as a whole process, with the shipped books."""

    def timed():
        with tempfile.TemporaryDirectory() as out:
            wall, used = time.perf_counter(), cpu()
            subprocess.run([*SIXTRIES, "eval", "--out", out], check=True, capture_output=True)
            show("sixtries eval", fingerprint(out), wall, used)

    print(f"  peak memory {in_child(timed)} MB")


def hint():
    with tempfile.TemporaryDirectory() as compiled:
        for label in ("first hint, with the compile", "warm hint", "warm hint", "warm hint"):
            wall, used = time.perf_counter(), cpu()
            command = [*SIXTRIES, "hint", "crane:apaac", "--fresh"]
            environment = os.environ | {"NUMBA_CACHE_DIR": compiled}
            subprocess.run(command, env=environment, check=True, capture_output=True)
            show(label, "", wall, used)


def weights():
    """Openers under `everyday`, each after the same words with even weights."""
    everyday = load_lexicon("everyday")
    even = Lexicon.of(everyday.answers, everyday.guesses)
    for mode, words in [("normal", OPENERS), ("hard", OPENERS[:3])]:
        for word in words:
            search(f"{mode}, even weights", Rules(even, mode=mode), word)
            search(f"{mode}, everyday", Rules(everyday, mode=mode), word)


def past_file(given, folder):
    if given:
        return given
    path = Path(folder, "past.txt")
    path.write_text("\n".join(random.Random(0).sample(load_lexicon().answers, PAST_ANSWERS)))
    return str(path)


def hints(past, count=100):
    """`sixtries hint` after one row: a well-known opener on a secret that is drawn by weight."""
    from sixtries.engine.book_making import WELL_KNOWN

    def seconds(arguments):
        with tempfile.TemporaryDirectory() as cache:
            used, environment = cpu(), os.environ | {"SIXTRIES_CACHE": cache}
            subprocess.run(
                [*SIXTRIES, *arguments], env=environment, check=True, capture_output=True
            )
            return cpu() - used

    with tempfile.TemporaryDirectory() as folder:
        for options in ([], ["--past", past_file(past, folder)]):
            lexicon = sixtries.variant(
                lexicon="everyday", past=(options or [None])[-1]
            ).rules.lexicon
            dice, rows = random.Random(0), []
            while len(rows) < count:
                word = dice.choice(WELL_KNOWN.split())
                (secret,) = dice.choices(lexicon.answers, lexicon.weights)
                if word != secret:
                    rows.append(f"{word}:{sixtries.score(word, secret)}")
            no_search = [
                seconds(["hint", "crane:cccca", "crank:cccca", *options]) for _ in range(9)
            ]
            label = "with --past" if options else "everyday"
            print(f"  {label}, with nothing to search: {statistics.median(no_search):.2f} CPU s")
            for name, form in (("five moves", []), ("--json", ["--json"])):
                used = sorted(seconds(["hint", row, *form, *options]) for row in rows)
                figures = [used[count // 2], used[count * 95 // 100], used[-1]]
                said = "median {:.2f}, 95th percentile {:.2f}, most {:.2f}".format(*figures)
                print(f"  {label}, {name}: {said} CPU s", flush=True)


def daily(past):
    """From the start of `sixtries daily --past` until the practice page has its first guess."""
    from sixtries.hosts.practice.server import PracticeServer
    from sixtries.hosts.practice.settings import PageSettings

    for _ in range(3):
        with (
            tempfile.TemporaryDirectory() as folder,
            PracticeServer(sixtries.variant(), "abide", PageSettings()) as server,
        ):
            options = ["--url", server.address, "--headless", "--past", past_file(past, folder)]
            command = [*SIXTRIES, "daily", *options, "--out", f"{folder}/run"]
            wall, environment = time.perf_counter(), os.environ | {"SIXTRIES_CACHE": folder}
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            with subprocess.Popen(command, env=environment, **quiet) as player:
                while not any(game.wordle.board.rows for game in server.games.copy().values()):
                    if player.poll() is not None:
                        raise SystemExit("daily made no move")
                    time.sleep(0.05)
                first = time.perf_counter() - wall
            print(
                f"  first move after {first:.1f} s, and the end {time.perf_counter() - wall:.1f} s"
            )


def beside_doddle(python):
    """A whole strategy for the original list that opens with SALET."""
    done = subprocess.run([python, "-c", DODDLE], check=True, capture_output=True, text=True)
    total, seconds = done.stdout.split()[-2:]
    print(f"  {'doddle, tree search':34}{'salet ' + total:32}{float(seconds):7.2f} CPU s")
    load_kernels()
    search("sixtries, one thread", Rules(load_lexicon("original")), "salet")


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--beside", metavar="SRC")
    parser.add_argument("--doddle", metavar="PYTHON")
    parser.add_argument("--past", metavar="FILE")
    options = parser.parse_args()
    parts = {part.__name__: part for part in (openers, hard, threads, proof, grading, skill, hint)}
    parts |= {"eval": evaluation, "weights": weights}
    parts |= {part.__name__: partial(part, options.past) for part in (hints, daily)}
    if unknown := set(options.parts) - parts.keys():
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    for name in options.parts or ([] if options.doddle else parts):
        print(f"{name}, in {Path(sixtries.__file__).parents[1]}")
        load_kernels()
        in_child(parts[name])
        if options.beside:
            environment = os.environ | {"PYTHONPATH": options.beside}
            subprocess.run([sys.executable, __file__, name], env=environment, check=True)
    if options.doddle:
        beside_doddle(options.doddle)


if __name__ == "__main__":
    main()
