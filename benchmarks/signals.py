"""How often a group of rollouts has no spread in reward, and so teaches GRPO nothing.

    python benchmarks/signals.py runs/signals --model hf:FOLDER

Each player plays groups of 8 games on train words, as `train grpo` would, at temperature 1 with
the compact prompt. Every game is then paid by each reward. The games are kept in the folder, and
the engine's searches in its cache, so a second run is quick.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import sixtries
from sixtries.environment.rewards import find_reward
from sixtries.players.teacher import good_openers

PROMPT = Path(__file__).resolve().parents[1] / "examples" / "compact.jinja"
GROUP, REWARDS = 8, ("win", "efficiency", "skill")
SAME = 1e-9  # equal losses, added up in another order, can differ in the last bit


class Forgetful:
    """Scripted, not a model: it plays any answer that fits the last row, and forgets the others."""

    name, uses_model = "scripted: fits the last row", False

    def words(self, board):
        return sixtries.Board(board.rules, board.rows[-1:]).candidates().words

    async def play(self, game):
        while not (board := await game.board()).over:
            words = self.words(board) if board.rows else good_openers(board.rules.lexicon)
            await game.guess(game.random.choice(words))


class Blind(Forgetful):
    """Scripted, not a model: after its opener it plays any answer at all."""

    name = "scripted: ignores the clues"

    def words(self, board):
        return board.rules.lexicon.answers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", action="append", default=[], help="hf:ID or hf:FOLDER")
    parser.add_argument("--groups", type=int, default=32)
    asked = parser.parse_args()
    level = sixtries.player("workflow", prompt=PROMPT, prompt_version=1)
    sides = [(Blind, ()), (Forgetful, ())]
    sides += [(level, sixtries.open_model(m, temperature=1, max_tokens=10)) for m in asked.model]
    print(f"Groups of {GROUP} with no spread in reward, of {asked.groups}\n")
    print(f"| player | games won | {' | '.join(REWARDS)} |\n{'|---' * (2 + len(REWARDS))}|")
    for number, (player, model) in enumerate(sides):
        run = sixtries.evaluate(
            player,
            model,
            split="train",
            variant="Wordle-v0",
            limit=asked.groups,
            repeats=GROUP,
            concurrency=64,
            grade=False,
            out=asked.folder / str(number),
        )
        groups = defaultdict(list)
        for game in run.games():
            groups[game.task].append(game.board)
        flat = []
        for reward in REWARDS:
            totals = [
                [find_reward(reward, task.kind).total(task, end) for end in ends]
                for task, ends in groups.items()
            ]
            same = [max(group) - min(group) < SAME for group in totals]
            flat.append(f"{sum(same)} ({fmean(same):.0%})")
        (result,) = run.results
        cells = [result.model or result.player, f"{result.win_rate:.1%}", *flat]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
