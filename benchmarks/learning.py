"""Which reward teaches the network of examples/first_policy.py best, by games and by CPU time.

    python benchmarks/learning.py runs/learning

It needs the `rl` extra. Each reward and seed is a process of its own, which starts with an empty
engine cache and writes one file. Run it again to resume. Every rival plays as many games as credit
for each move, and goes on until it has also had as much CPU time. Only `skill`'s total is too
slow for that, since a weak policy's moves are slow to value: `--most-seconds` cuts it short.

With `--tuning` it tests on train words that it keeps out of training, and never plays the test
pool. `--learning-rate`, `--entropy-bonus` and `--win-bonus` then replace a method's settings.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

import matplotlib
import numpy as np
import torch
from gymnasium.vector import VectorEnv, VectorWrapper
from matplotlib.figure import Figure

from sixtries.adapters.gymnasium import VectorLetterFeatures, VectorMoveReward
from sixtries.adapters.gymnasium.arrays import MARKS, marks_for, spelling_of
from sixtries.engine.solver import load_kernels
from sixtries.game.feedback import ABSENT

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "examples"))
import first_policy
from first_policy import BATCH, GAMES_EACH, SECRETS, Games, move_advantages

HELD_OUT = 400  # train words that --tuning tests on
WIN_RATE, SCORE, LEAD = 0.98, 3.75, 0.15  # the target for credit for each move
# A run is tested after 256, 384, 512, 768 games and so on, which are evenly spaced on a log scale.
CHECKPOINTS = {games << doublings for games in (256, 384) for doublings in range(24)}


class Control(VectorWrapper, ABC):
    """A control pays each move for the row that it made, without asking the engine.

    Neither colours nor information tell a policy to finish, so a win can earn a bonus.
    """

    def __init__(self, env: VectorEnv, win_bonus: float) -> None:
        super().__init__(env)
        self.win_bonus = win_bonus

    def step(self, actions):
        boards, _, ended, truncated, info = self.env.step(actions)
        rows = info["guesses_used"] - 1  # -1 in a game that starts anew, where all rows are empty
        marks = boards["marks"][np.arange(self.num_envs), rows]
        rewards = self.pay(actions, marks, rows) + self.win_bonus * info["won"]
        return boards, np.where(rows < 0, 0.0, rewards), ended, truncated, info

    @abstractmethod
    def pay(self, actions: np.ndarray, marks: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Give each game's reward for its last row, before any bonus."""


class Colours(Control):
    """It pays 0.2 for each green, and 0.1 for each yellow."""

    def pay(self, actions, marks, rows):
        return 0.1 * (marks.astype(float) - MARKS[ABSENT]).sum(axis=1)


class Information(Control):
    """It pays the share of the secret's bits that the row revealed. Only answers may be played."""

    def __init__(self, env: VectorEnv, win_bonus: float) -> None:
        super().__init__(env, win_bonus)
        spelling = spelling_of(env.rules.lexicon)
        actions = [spelling.action[word] for word in env.rules.lexicon.answers]
        answers = spelling.letters.take(actions, axis=1)
        self.digits = 4 ** np.arange(env.rules.length, dtype=np.uint16)
        self.patterns = {}  # for each action, its marks against every answer as one number
        for action in actions:
            guess = np.repeat(spelling.letters[:, [action]], len(actions), axis=1)
            self.patterns[action] = self.digits @ marks_for(guess, answers)
        self.fitting = np.ones((self.num_envs, len(actions)), bool)

    def pay(self, actions, marks, rows):
        self.fitting[rows <= 0] = True
        before = np.count_nonzero(self.fitting, axis=1)
        patterns = np.stack([self.patterns[action] for action in actions.tolist()])
        self.fitting &= patterns == (marks @ self.digits)[:, None]
        self.fitting[rows < 0] = True
        after = np.count_nonzero(self.fitting, axis=1)
        return np.log(before / after) / np.log(self.fitting.shape[1])


def total_advantages(games: Games) -> torch.Tensor:
    """Give every move its game's total, normalised among the games on its secret, as GRPO does."""
    totals = games.rewards.sum(dim=0).view(SECRETS, GAMES_EACH)
    normalised = (totals - totals.mean(1, keepdim=True)) / (totals.std(1, keepdim=True) + 1e-4)
    return normalised.flatten().expand_as(games.rewards)


class Settings(NamedTuple):
    learning_rate: float
    entropy_bonus: float
    win_bonus: float = 0.0  # only the controls use it


class Method(NamedTuple):
    label: str
    reward: str
    advantages_of: Callable[[Games], torch.Tensor]
    settings: Settings
    control: type[Control] | None = None


# All but `total` have the better of two settings, tried on held-out train words with seed 100.
# A total gets no entropy bonus, which delays the first wins that it needs.
MAIN = "moves"
METHODS = {
    MAIN: Method("skill, each move", "skill", move_advantages, Settings(0.004, 0.003)),
    "win": Method("win", "win", total_advantages, Settings(0.004, 0)),
    "efficiency": Method("efficiency", "efficiency", total_advantages, Settings(0.004, 0)),
    "total": Method("skill, total", "skill", total_advantages, Settings(0.004, 0)),
    "colours": Method(
        "greens and yellows", "win", move_advantages, Settings(0.004, 0.003, 1), Colours
    ),
    "information": Method(
        "information", "win", move_advantages, Settings(0.004, 0.003, 0.3), Information
    ),
}


class Plan(NamedTuple):
    """A plan holds all that one run depends on."""

    method: str
    seed: int
    settings: Settings
    tuning: bool
    games: int
    equal_seconds: float  # it goes on until it has had these as well as the games
    most_seconds: float | None  # it stops here, even short of the games


class Point(NamedTuple):
    games: int
    seconds: float  # of CPU, since the process began, without the tests
    win_rate: float
    score: float


Curve = list[Point]


def games_for(name: str, win_bonus: float) -> VectorLetterFeatures:
    method = METHODS[name]
    envs = first_policy.make_games(BATCH, "train-full", method.reward)
    if name == MAIN:
        envs = VectorMoveReward(envs)
    elif method.control is not None:
        envs = method.control(envs, win_bonus)
    return VectorLetterFeatures(envs)


def learn(plan: Plan) -> Curve:
    """Train one policy. It must be all that its process does, whose CPU time it reports."""
    torch.set_num_threads(1)
    torch.manual_seed(plan.seed)
    seeds = first_policy.seeds_of("train-full")
    test = "test-full", first_policy.seeds_of("test-full")
    if plan.tuning:
        seeds, test = seeds[:-HELD_OUT], ("train-full", seeds[-HELD_OUT:])
    learning_rate, entropy_bonus, win_bonus = plan.settings
    envs = games_for(plan.method, win_bonus)
    policy = first_policy.Policy(envs)
    advantages_of = METHODS[plan.method].advantages_of
    updates = first_policy.train(policy, envs, seeds, advantages_of, learning_rate, entropy_bonus)

    curve, testing, had_time = [], 0.0, False
    while True:
        played = next(updates)
        seconds = time.process_time() - testing
        time_is_equal = not had_time and 0 < plan.equal_seconds <= seconds
        had_time = seconds >= plan.equal_seconds
        too_slow = plan.most_seconds is not None and seconds >= plan.most_seconds
        done = had_time and (played >= plan.games or too_slow)
        if played in CHECKPOINTS or played == plan.games or time_is_equal or done:
            curve.append(Point(played, seconds, *first_policy.evaluate(policy, *test)))
            testing = time.process_time() - seconds
        if done:
            return curve


def curve_of(plan: Plan, folder: Path) -> Curve:
    """Read this run from its file, or else make it in a new process with an empty engine cache."""
    file = folder / f"{plan.method}-{plan.seed}.json"
    if file.exists():
        kept = json.loads(file.read_text("utf-8"))
        if kept["plan"] != json.loads(json.dumps(plan._asdict())):
            sys.exit(f"{file} was made with other settings: delete it, or name another folder")
        return [Point(**point) for point in kept["curve"]]
    with tempfile.TemporaryDirectory() as cache:
        os.environ["SIXTRIES_CACHE"] = cache
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            curve = process.submit(learn, plan).result()
    kept = {"plan": plan._asdict(), "curve": [point._asdict() for point in curve]}
    unfinished = file.with_suffix(".tmp")
    unfinished.write_text(json.dumps(kept), "utf-8")
    unfinished.replace(file)
    games, seconds, win_rate, score = curve[-1]
    said = f"{win_rate:.1%} won in {score:.2f}, after {games:,} games and {seconds:.0f} CPU seconds"
    print(f"{METHODS[plan.method].label}, seed {plan.seed}: {said}", file=sys.stderr, flush=True)
    return curve


def at_games(curves: list[Curve], games: int) -> list[Point]:
    """Give each seed's point after so many games, or none unless every seed has one."""
    points = [point for curve in curves for point in curve if point.games == games]
    return points if len(points) == len(curves) else []


def at_equal_time(curves: list[Curve], main: list[Curve]) -> list[Point]:
    """Give each seed's first point with as much CPU time as credit for each move had in all."""
    return [
        next(point for point in curve if point.seconds >= ours[-1].seconds)
        for curve, ours in zip(curves, main, strict=True)
    ]


def spread(values: list[float], form: str) -> str:
    mean = format(fmean(values), form)
    return f"{mean} ± {stdev(values):{form}}" if len(values) > 1 else mean


def print_table(title: str, header: list[str], rows: list[list[str]]) -> None:
    print(f"\n{title}\n")
    for cells in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(cells)} |")


def print_progress(curves: dict[str, list[Curve]], games: int) -> None:
    columns = [*(each for each in (2048, 4096, 8192) if each < games), games]
    rows = []
    for name, own in curves.items():
        row = [METHODS[name].label]
        for points in (at_games(own, column) for column in columns):
            if points:
                win_rate = fmean(point.win_rate for point in points)
                row.append(f"{win_rate:.0%}, {spread([point.score for point in points], '.2f')}")
            else:
                row.append("")
        rows.append(row)
    header = ["reward", *(f"{column:,} games" for column in columns)]
    print_table("Win rate and score as training goes on:", header, rows)


def print_comparison(title: str, ends: dict[str, list[Point]]) -> None:
    """Print how the methods stand at these points, and whether the target is met there."""
    rows, leads = [], {}
    for name, points in ends.items():
        if not points:
            rows.append([METHODS[name].label, "stopped by --most-seconds", "", "", "", ""])
            continue
        behind = [own.score - ours.score for own, ours in zip(points, ends[MAIN], strict=True)]
        if name != MAIN:
            leads[METHODS[name].label] = fmean(behind)
        rows.append(
            [
                METHODS[name].label,
                spread([point.games for point in points], ",.0f").removesuffix(" ± 0"),
                spread([point.seconds for point in points], ".0f"),
                spread([100 * point.win_rate for point in points], ".1f"),
                spread([point.score for point in points], ".2f"),
                "" if name == MAIN else spread(behind, ".2f"),
            ]
        )
    print_table(title, ["reward", "games", "CPU s", "won, %", "score", "behind by"], rows)
    if leads:
        nearest = min(leads, key=leads.get)
        verdict = "met" if leads[nearest] >= LEAD else "missed"
        print(f"\nThe lead is {leads[nearest]:.3f}, over {nearest}: {LEAD} is {verdict}.")
    unfinished = [METHODS[name].label for name, points in ends.items() if not points]
    if unfinished:
        print(f"That leaves out what was too slow to get there: {'; '.join(unfinished)}.")


def print_report(curves: dict[str, list[Curve]], games: int) -> None:
    main = curves[MAIN]
    print(f"Each figure is the mean over seeds ({len(main)}), ± their standard deviation.")
    print("A score is the mean number of guesses of greedy play, with 7 for a lost game.")
    print_progress(curves, games)
    print_comparison("At equal games:", {name: at_games(curves[name], games) for name in curves})
    equal_time = {name: at_equal_time(curves[name], main) for name in curves}
    print_comparison("At equal CPU time:", equal_time)
    win_rate, score = fmean(c[-1].win_rate for c in main), fmean(c[-1].score for c in main)
    verdict = "met" if win_rate >= WIN_RATE and score <= SCORE else "missed"
    target = f"{WIN_RATE:.0%} in at most {SCORE}"
    print(f"\nCredit for each move wins {win_rate:.1%} in {score:.3f}: {target} is {verdict}.")


def draw(curves: dict[str, list[Curve]], file: Path) -> None:
    """Draw the mean score against games and CPU time, in a band from the best seed to the worst."""
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "sixtries", "font.size": 9})
    figure = Figure(figsize=(8, 3.8), layout="constrained")
    by_games, by_time = figure.subplots(1, 2, sharey=True)
    for name, own in curves.items():
        shared = [at_games(own, point.games) for point in own[0][:-1]]
        shared = [*filter(None, shared), [curve[-1] for curve in own]]
        games, seconds, _, scores = np.array(shared).transpose(2, 0, 1)
        style = {"color": f"C{list(METHODS).index(name)}", "linewidth": 2.5 if name == MAIN else 1}
        for axes, along in ((by_games, games.mean(1)), (by_time, seconds.mean(1))):
            axes.plot(along, scores.mean(1), label=METHODS[name].label, **style)
            band = along, scores.min(1), scores.max(1)
            axes.fill_between(*band, color=style["color"], alpha=0.15, linewidth=0)
    by_games.set(xscale="log", xlabel="Training games", ylim=(3.4, 7.1))
    by_games.set(ylabel="Mean guesses (7 for a loss)")
    by_games.xaxis.set_major_formatter("{x:,.0f}")
    longest = max(curve[-1].seconds for curve in curves[MAIN])
    by_time.set(xlabel="CPU seconds", xlim=(0, longest))
    for axes in (by_games, by_time):
        axes.minorticks_off()
        axes.grid(alpha=0.3)
    figure.legend(*by_games.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    figure.savefig(file, metadata={"Date": None, "Creator": None})


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2, 3, 4])
    parser.add_argument("--games", type=int, default=24_576)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument(
        "--most-seconds", type=float, default=90, help="the CPU time at which a slow rival stops"
    )
    parser.add_argument("--tuning", action="store_true")
    for setting in Settings._fields:
        parser.add_argument(f"--{setting.replace('_', '-')}", type=float)
    options = parser.parse_args()
    if options.games < 1 or options.games % BATCH:
        parser.error(f"--games must be a positive multiple of {BATCH}")
    given = {setting: getattr(options, setting) for setting in Settings._fields}
    options.settings = {setting: value for setting, value in given.items() if value is not None}
    if options.settings and not options.tuning:
        parser.error("settings are not to be chosen on the test pool: add --tuning")
    return options


def main() -> None:
    options = read_options()
    options.folder.mkdir(parents=True, exist_ok=True)
    load_kernels()  # so that no run waits for the engine to be compiled
    curves = {name: [] for name in METHODS if name in options.methods}
    for seed in dict.fromkeys(options.seeds):
        equal_seconds = 0.0
        for name in curves:
            settings = METHODS[name].settings._replace(**options.settings)
            most = None if name == MAIN else options.most_seconds
            plan = Plan(name, seed, settings, options.tuning, options.games, equal_seconds, most)
            curves[name].append(curve_of(plan, options.folder))
            if name == MAIN:
                equal_seconds = curves[MAIN][-1][-1].seconds
    if MAIN not in curves:
        print_progress(curves, options.games)
        return
    print_report(curves, options.games)
    draw(curves, options.folder / "curves.svg")


if __name__ == "__main__":
    main()
