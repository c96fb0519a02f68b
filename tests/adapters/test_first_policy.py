"""The example that trains a small policy, and the benchmark that compares rewards with it."""

import json
import math
import re
import subprocess
import sys

import numpy as np
import pytest

from sixtries import Board, Row, score, tasks
from tests.adapters.drivers.gymnasium import gym
from tests.support.servers import ROOT

torch = pytest.importorskip("torch", reason="needs the rl extra: make test-all")

from benchmarks import learning  # noqa: E402
from sixtries.adapters.gymnasium import LetterFeatures  # noqa: E402

first_policy = learning.first_policy


def run(script, *arguments):
    command = [sys.executable, ROOT / script, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_example_learns_to_win_test_words_and_draws_its_curve(tmp_path):
    done = run("examples/first_policy.py", "--games", 4096, "--out", tmp_path / "curve.svg")
    assert done.returncode == 0, done.stderr[-3000:]
    before, *_, after = map(float, re.findall(r"([\d.]+)%", done.stdout))
    assert before < 10 and after > 50
    assert "Training games</text>" in (tmp_path / "curve.svg").read_text("utf-8")


@pytest.mark.parametrize("split", ["train-full", "test-full"])
def test_the_seeds_of_a_split_deal_each_of_its_secrets_once(split):
    seeds, secrets = (
        first_policy.seeds_of(split),
        [each.secret for each in tasks(split, "Wordle-v0")],
    )
    envs = first_policy.make_games(len(seeds), split)
    action_of = {word: action for action, word in enumerate(envs.words)}
    first = tasks(split, "Wordle-v0")[0].seed
    envs.reset(seed=seeds)
    in_order = np.roll([action_of[secret] for secret in secrets], first)
    assert envs.step(in_order)[4]["won"].all()


def test_evaluation_counts_as_single_games_do():
    torch.manual_seed(0)
    envs = learning.games_for("colours", win_bonus=1)
    policy = first_policy.Policy(envs)
    for played in first_policy.train(policy, envs, range(100), learning_rate=0.01):
        if played >= 1024:
            break
    env, scores = LetterFeatures(gym.make("sixtries/Wordle-v0", split="test-full")), []
    for seed in range(40):
        board, ended = env.reset(seed=seed)[0], False
        while not ended:
            choice = policy(torch.from_numpy(board)[None]).argmax()
            board, _, ended, _, info = env.step(policy.actions[choice])
        scores.append(info["guesses_used"] if info["won"] else 7)
    assert min(scores) < 6 and max(scores) == 7
    result = first_policy.evaluate(policy, "test-full", range(40))
    assert result == pytest.approx((np.mean(np.array(scores) < 7), np.mean(scores)))


def test_the_controls_pay_for_colours_and_for_information():
    split = tasks("train-full", "Wordle-v0")
    colours = learning.Colours(first_policy.make_games(1, "train-full"), win_bonus=2)
    information = learning.Information(first_policy.make_games(1, "train-full"), win_bonus=2)
    rules = colours.unwrapped.rules
    for task in split[:2]:
        board = Board(rules)
        colours.reset(seed=task.seed)
        information.reset(seed=task.seed)
        for word in ("crane", "moist", task.secret):
            action, marks = (
                np.array([colours.unwrapped.words.index(word)]),
                score(word, task.secret),
            )
            before, board = board, board.after(Row(word, marks))
            narrowed = len(before.candidates().words) / len(board.candidates().words)
            bonus, bits = 2 * board.won, math.log(narrowed, len(rules.lexicon.answers))
            assert information.step(action)[1][0] == pytest.approx(bits + bonus)
            tiles = 0.2 * marks.count("c") + 0.1 * marks.count("p")
            assert colours.step(action)[1][0] == pytest.approx(tiles + bonus)
        assert colours.step(action)[1][0] == information.step(action)[1][0] == 0


def test_the_report_compares_each_seed_at_equal_games_and_at_equal_time(capsys):
    point = learning.Point
    moves = [[point(64, 10, 1, 3.6)], [point(64, 20, 0.98, 3.8)]]
    win = [[point(64, 1, 0.5, 5), point(640, 10, 1, 3.7), point(1280, 20, 1, 3.9)]] * 2
    total = [[point(64, 30, 0, 7)], [point(32, 30, 0, 7)]]
    learning.print_report({"moves": moves, "win": win, "total": total}, 64)
    _, by_games, by_time = capsys.readouterr().out.split("At equal")
    assert "| 5.00 ± 0.00 | 1.30 ± 0.14 |" in by_games and "0.15 is met" in by_games
    assert "| skill, total | stopped" in by_games
    assert "The lead is 0.100, over win: 0.15 is missed" in by_time
    assert "wins 99.0% in 3.700: 98% in at most 3.75 is met" in by_time


def test_the_benchmark_gives_a_rival_equal_time_and_resumes(tmp_path):
    command = ["benchmarks/learning.py", tmp_path, "--seeds", 0, "--methods", "moves", "win"]
    first = run(*command, "--games", 64)
    assert first.returncode == 0, first.stderr[-3000:]
    moves, win = (
        json.loads((tmp_path / f"{name}-0.json").read_text("utf-8"))["curve"]
        for name in ("moves", "win")
    )
    assert moves[-1]["games"] == win[0]["games"] == 64
    assert win[-1]["seconds"] >= moves[-1]["seconds"]
    assert "CPU seconds</text>" in (tmp_path / "curves.svg").read_text("utf-8")
    again = run(*command, "--games", 64)
    assert (again.stdout, "seed 0" in again.stderr) == (first.stdout, False)
    assert "other settings" in run(*command, "--games", 128).stderr
