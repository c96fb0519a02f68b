"""Steps a CPU second, beside the Wordles of GEM and TextArena.

python benchmarks/steps.py [skill]

It needs the gymnasium and textarena extras and `gem-llm`. The peers need
NLTK's `words` and `averaged_perceptron_tagger_eng`; one whose data is missing is left out.
Every game is a reset and six legal, wrong guesses. Making an environment is not timed.
"""

import itertools
import random
import statistics
import sys
import time
from collections.abc import Callable

import nltk
import numpy as np
import textarena as ta

import sixtries.adapters.textarena  # noqa: F401
from sixtries import Episode, tasks
from sixtries.adapters.gymnasium import WordleEnv, WordleVectorEnv
from sixtries.environment.wording import TOOL

WORDS = ["boxes", "taxes", "notes", "moves", "lines", "pages"]
ROUNDS, SECONDS, BATCH = 7, 0.3, 4096

Game = Callable[[], int]  # plays, and gives the number of steps


def episode(with_text: bool) -> Game:
    deck = itertools.cycle(tasks("train-full", "Wordle-v0"))

    def play() -> int:
        game = Episode(next(deck))
        for word in WORDS:
            step = game.guess(word)
            if with_text:
                TOOL.tell(game, step.result)
        return len(WORDS)

    return play


def gymnasium_single() -> Game:
    env = WordleEnv()
    actions = [env.words.index(word) for word in WORDS]

    def play() -> int:
        env.reset()
        for action in actions:
            env.step(action)
        return len(actions)

    return play


def vector(variant: str) -> Game:
    env = WordleVectorEnv(BATCH, variant)
    actions = np.random.default_rng(0).integers(len(env.words), size=(7, BATCH))
    env.reset(seed=0)

    def play() -> int:
        """The step on which a game starts anew is timed, and not counted."""
        return sum(int(env.step(batch)[4]["_won"].sum()) for batch in actions)

    return play


def in_textarena(name: str) -> Game:
    env, actions = ta.make(name), [f"[{word}]" for word in WORDS]

    def play() -> int:
        env.reset(num_players=1)
        for action in actions:
            env.get_observation()
            env.step(action)
        return len(actions)

    return play


def gem() -> Game:
    from gem.envs.game_env.wordle import WordleEnv

    env, actions = WordleEnv(max_turns=6), [f"\\boxed{{{word}}}" for word in WORDS]

    def play() -> int:
        env.reset()
        for action in actions:
            env.step(action)
        return len(actions)

    return play


def rate(play: Game) -> float:
    steps, started = 0, time.process_time()
    while (spent := time.process_time() - started) < SECONDS:
        steps += sum(play() for _ in range(10))
    return steps / spent


def skill_cost() -> None:
    """With whatever the engine's cache holds: set SIXTRIES_CACHE to an empty folder."""
    dice = random.Random(0)
    Episode(tasks("test")[0], "skill").guess("boxes")  # which compiles the engine
    for variant in ("Wordle-v0", "Wordle-v0-long"):
        started, moves = time.process_time(), 0
        for task in tasks("train", variant)[:10]:
            game = Episode(task, "skill")
            while not game.finished:
                game.guess(dice.choice(game.board.candidates().words))
                moves += 1
        print(f"skill on {variant}: {(time.process_time() - started) / moves:.2f} CPU s a guess")


def main() -> None:
    nltk.download = lambda *_, **__: False  # both peers try one whenever they are made
    makers = {
        "GEM's Wordle": gem,
        "TextArena's Wordle, raw": lambda: in_textarena("Wordle-v0-raw"),
        "Episode": lambda: episode(False),
        "Episode, with each result as text": lambda: episode(True),
        "TextArena adapter, raw": lambda: in_textarena("sixtries/Wordle-v0-raw"),
        "Gymnasium adapter": gymnasium_single,
        f"Vector of {BATCH:,}": lambda: vector("Wordle-v0"),
        f"Vector of {BATCH:,}, hardcore": lambda: vector("Wordle-v0-hardcore"),
    }
    games = {}
    for name, make in makers.items():
        try:
            games[name] = make()
        except (ImportError, LookupError) as error:
            print(f"{name} is left out: {type(error).__name__}")
    rounds = [{name: rate(play) for name, play in games.items()} for _ in range(ROUNDS)]
    rates = {name: statistics.median(each[name] for each in rounds) for name in games}
    peers = [name for name in rates if "'s Wordle" in name]
    print(f"| environment | steps a second | {' | '.join(f'times {p}' for p in peers)} |")
    for name, steps in rates.items():
        print(f"| {name} | {steps:,.0f} | {' | '.join(f'{steps / rates[p]:.1f}' for p in peers)} |")


if __name__ == "__main__":
    skill_cost() if sys.argv[1:] == ["skill"] else main()
