"""A network of a few thousand weights learns Wordle from nothing, in under a minute on a CPU.

    pip install ".[rl]"
    python examples/first_policy.py

The method is REINFORCE: play some games, make the moves that did better than usual more likely,
and repeat. What makes it quick is the reward. A win says little about which of six moves was good,
and a beginner hardly ever wins. So the engine judges every move, and pays minus the guesses that
it loses against perfect play: 0 for a best move, and -1 for one that wastes a whole guess.
"""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import gymnasium
import matplotlib
import numpy as np
import torch
from matplotlib.figure import Figure
from torch import Tensor, nn

import sixtries
from sixtries.adapters.gymnasium import VectorLetterFeatures, VectorMoveReward

VARIANT = "Wordle-v0"
SECRETS, GAMES_EACH = 8, 8  # an update learns from eight games on each of eight secrets
BATCH = SECRETS * GAMES_EACH
WIDTH = 48
LEARNING_RATE, ENTROPY_BONUS = 0.004, 0.003


def make_games(count: int, split: str, reward: str = "win") -> gymnasium.vector.VectorEnv:
    """Make games that are played side by side. Every seed gives a secret of this split."""
    return gymnasium.make_vec(f"sixtries/{VARIANT}", count, split=split, reward=reward)


def seeds_of(split: str) -> range:
    """Give one seed for each secret of a split."""
    return range(len(sixtries.tasks(split, VARIANT)))


class Policy(nn.Module):
    """The policy scores letters, and a word's score is the sum over its spelling.

    One network reads each letter's row of the observation. So what it learns about a yellow E
    holds for a yellow K too, and it can choose a word that it has never played.
    """

    def __init__(self, envs: VectorLetterFeatures) -> None:
        super().__init__()
        letters, features = envs.single_observation_space.shape
        length = envs.rules.length
        self.reading = nn.Linear(features, WIDTH)
        # Without this it could not learn that E is common and Q is rare.
        self.identity = nn.Parameter(torch.zeros(letters, WIDTH))
        self.scoring = nn.Sequential(
            nn.ReLU(),
            nn.Linear(WIDTH, WIDTH),
            nn.ReLU(),
            nn.Linear(WIDTH, length + 1),  # a letter's score in each place, and anywhere
        )

        # It chooses among the possible answers, and not among all words that the game accepts.
        words = envs.rules.lexicon.answers
        self.actions = np.flatnonzero(np.isin(envs.words, words))
        spelling = np.zeros((len(words), letters, length + 1), np.float32)
        for number, action in enumerate(self.actions):
            for place, letter in enumerate(envs.words[action]):
                spelling[number, envs.alphabet.index(letter), [place, length]] = 1
        self.spelling = torch.from_numpy(spelling).flatten(1)

    def forward(self, boards: Tensor) -> Tensor:
        """Give the log-probability of every word, on each of these boards."""
        letter_scores = self.scoring(self.reading(boards) + self.identity).flatten(1)
        return (letter_scores @ self.spelling.T).log_softmax(dim=1)


class Games(NamedTuple):
    """Each tensor but `won` is indexed by turn, and then by game."""

    boards: Tensor
    choices: Tensor
    rewards: Tensor
    moved: Tensor  # false once a game is over
    won: Tensor


def sample(log_probabilities: Tensor) -> Tensor:
    """Draw a word for each board. This is many times as fast as torch's Categorical on a CPU."""
    cumulative = log_probabilities.exp().cumsum(dim=1)
    draws = torch.rand(len(cumulative), 1) * cumulative[:, -1:]
    return torch.searchsorted(cumulative, draws).squeeze(1)


@torch.no_grad()
def play(
    policy: Policy, envs: VectorLetterFeatures, seeds: Sequence[int], greedy: bool = False
) -> Games:
    """Play one game for each seed, by drawing each word, or greedily with the likeliest."""
    boards, _ = envs.reset(seed=seeds)
    playing, won = np.ones(len(seeds), bool), np.zeros(len(seeds), bool)
    turns = []
    while playing.any():
        log_probabilities = policy(torch.from_numpy(boards[playing]))
        # The vector restarts a game that is over. It then plays word 0, and nothing of it counts.
        choices = np.zeros(len(seeds), np.int64)
        choices[playing] = log_probabilities.argmax(dim=1) if greedy else sample(log_probabilities)
        next_boards, rewards, ended, _, info = envs.step(policy.actions[choices])
        turns.append((boards, choices, np.float32(rewards * playing), playing))
        won |= info["won"] & playing
        boards, playing = next_boards, playing & ~ended
    by_turn = [torch.from_numpy(np.stack(part)) for part in zip(*turns, strict=True)]
    return Games(*by_turn, torch.from_numpy(won))


def move_advantages(games: Games) -> Tensor:
    """Say how much better each move did than the other games' moves on the same turn."""
    usual = games.rewards.sum(dim=1) / games.moved.sum(dim=1)
    return games.rewards - usual[:, None]


def train(
    policy: Policy,
    envs: VectorLetterFeatures,
    seeds: Sequence[int],
    advantages_of: Callable[[Games], Tensor] = move_advantages,
    learning_rate: float = LEARNING_RATE,
    entropy_bonus: float = ENTROPY_BONUS,
) -> Iterator[int]:
    """Learn without end on the secrets of these seeds. Yield the games played after each update."""
    optimiser = torch.optim.Adam(policy.parameters(), learning_rate)
    played = 0
    while True:
        drawn = [seeds[number] for number in torch.randint(len(seeds), (SECRETS,))]
        games = play(policy, envs, np.repeat(drawn, GAMES_EACH))

        log_probabilities = policy(games.boards[games.moved])
        chosen = log_probabilities.gather(1, games.choices[games.moved][:, None]).squeeze(1)
        # This is REINFORCE: each move's log-probability rises in step with its advantage.
        gain = advantages_of(games)[games.moved] * chosen
        # A bonus for staying undecided keeps the policy trying other words.
        entropy = -(log_probabilities.exp() * log_probabilities).sum(dim=1)
        loss = -(gain + entropy_bonus * entropy).mean()

        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        played += BATCH
        yield played


class Result(NamedTuple):
    win_rate: float
    score: float  # the mean number of guesses, where a lost game counts as seven


def evaluate(policy: Policy, split: str, seeds: Sequence[int]) -> Result:
    """Play the secrets of these seeds greedily, once each."""
    games = play(policy, VectorLetterFeatures(make_games(len(seeds), split)), seeds, greedy=True)
    scores = games.moved.sum(dim=0) + ~games.won
    return Result(games.won.double().mean().item(), scores.double().mean().item())


def draw(curve: dict[int, Result], file: Path) -> None:
    figure = Figure(figsize=(8, 3), layout="constrained")
    wins, scores = figure.subplots(1, 2)
    wins.plot(list(curve), [100 * each.win_rate for each in curve.values()], marker=".")
    wins.set(title="Test words won (%)", ylim=(0, 102))
    scores.plot(list(curve), [each.score for each in curve.values()], marker=".")
    scores.set(title="Mean guesses (7 for a loss)", ylim=(3, 7.1))
    for axes in (wins, scores):
        axes.set(xlabel="Training games", xlim=(0, None))
        axes.grid(alpha=0.3)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=16_384, help="how many to train on")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default="runs/first-policy.png", help="the curve")
    options = parser.parse_args()
    if options.games < 1:
        parser.error("--games must be at least 1")
    if options.out.suffix not in (".png", ".svg", ".pdf"):
        parser.error("--out must end in .png, .svg or .pdf")
    options.out.parent.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(options.seed)
    torch.set_num_threads(1)  # the network is too small to gain from more

    # A test word can be played as a guess, but is never the secret of a training game.
    envs = VectorLetterFeatures(VectorMoveReward(make_games(BATCH, "train-full", reward="skill")))
    policy = Policy(envs)
    curve, started = {}, time.monotonic()

    def report(played: int) -> None:
        curve[played] = win_rate, score = evaluate(policy, "test-full", seeds_of("test-full"))
        seconds, bar = time.monotonic() - started, "#" * round(40 * win_rate)
        print(f"{played:>7,} {seconds:7.0f} {score:7.2f} {win_rate:6.1%}  {bar}", flush=True)

    print("  games seconds guesses    won, of test words")
    report(0)
    for played in train(policy, envs, seeds_of("train-full")):
        if played % 1024 == 0 or played >= options.games:
            report(played)
        if played >= options.games:
            break
    draw(curve, options.out)
    print(f"The curve is in {options.out}.")


if __name__ == "__main__":
    main()
