"""`sixtries train`: two recipes on TRL."""

import os
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App

from sixtries.cli.options import NO_RULES, JsonFlag, RuleOptions, group, print_json
from sixtries.errors import InputError, needs_extra
from sixtries.evaluation.entries import player
from sixtries.files import expanded
from sixtries.formatting import counted
from sixtries.game.notation import FeedbackFormat
from sixtries.game.riddles import RIDDLES_TRAIN
from sixtries.game.splits import POSITIONS
from sixtries.game.tasks import Task
from sixtries.players.presets import ModelPlayer
from sixtries.players.settings import Assist, Calling
from sixtries.reading.columns import Named
from sixtries.report.terminal.screen import Pulse, console, safe
from sixtries.training.conversations import read_conversations
from sixtries.training.lessons import (
    trainable,
    training_positions,
    training_puzzles,
    training_riddles,
    training_tasks,
)
from sixtries.training.settings import GrpoConfig, Sampling, TrainConfig, Trained

HELP = """Train a model on the environment.

Each recipe leaves a folder that eval --model hf:FOLDER plays. The same command resumes it,
and --json prints one JSON document.

For example:
  sixtries export conversations --player chat --out chat.jsonl
  sixtries train sft chat.jsonl --model hf:Qwen/Qwen3-0.6B --out models/sft
  sixtries train grpo --player chat --reward skill --model hf:models/sft --out models/grpo
  sixtries eval --player chat --model hf:models/grpo
"""
SHOWN = {
    "loss": "loss",
    "eval_loss": "validation loss",
    "reward": "reward",
    "move_reward": "credit a move",
    "win_rate": "won",
}
# This sets only how long GRPO trains by default, since each step deals new positions or riddles.
POSITIONS_A_PASS = 2_000
train = App(name="train", help=HELP)


@group("Level (as for eval)", 1)
@dataclass(frozen=True, kw_only=True)
class LevelOptions:
    player: str | None = None
    """workflow (the default), chat, router, tools, agent or agent-json; or as agent,memory=last."""
    prompt: Path | None = None
    """A template file in place of the player's own."""
    prompt_version: int | None = None
    """The wording: 3, or 1 or 2 for an earlier one. By default that in which training began."""
    example: Literal["yes", "no"] | None = None
    """Open with a one-line example turn. By default no; in version 1 yes."""
    feedback: FeedbackFormat | None = None
    """How feedback is written."""
    assist: Assist | None = None
    """Work that the harness does for the model."""
    calling: Calling | None = None
    """Native tool calls, JSON constrained to a schema, or JSON asked for in the prompt."""

    def resolve(self) -> ModelPlayer:
        given = {name: value for name, value in asdict(self).items() if value is not None}
        return trainable(player(given.pop("player", "workflow"), **given))


@group("Tasks", 4)
@dataclass(frozen=True, kw_only=True)
class TrainingTasks:
    split: Literal["train-full", "puzzles-train", "positions-train", "riddles-train"] | None = None
    """Whole games on the train pool (the default), or single moves or riddles on train words."""
    secrets: Path | None = None
    """A file of secrets, in place of a split. Test words are refused."""
    puzzles: Path | None = None
    """A file that sixtries puzzles wrote, in place of a split. Test words are refused."""

    def resolve(
        self, rules: RuleOptions, positions: int = POSITIONS_A_PASS, seed: int = 0
    ) -> list[Task]:
        """Give the tasks. `positions` and `seed` choose among those of an endless split."""
        if sum(each is not None for each in vars(self).values()) > 1:
            raise InputError("--split, --secrets and --puzzles each choose the tasks: give one")
        if self.puzzles or self.split == "puzzles-train":
            return training_puzzles(rules.variants(), self.puzzles)
        if self.split == RIDDLES_TRAIN:
            return training_riddles(rules.ladder(), positions, seed)
        if self.split == POSITIONS:
            return training_positions(rules.resolve(), positions, seed)
        return training_tasks(rules.resolve(), self.secrets, Named.of(rules.column))


ANY_LEVEL, ANY_SAMPLING, TRAIN_POOL = LevelOptions(), Sampling(), TrainingTasks()


@train.command
def sft(
    *data: Path,
    how: Annotated[TrainConfig, group("Training", 0)],
    validation: Path | None = None,
    batch: int = 16,
    as_json: JsonFlag = False,
) -> None:
    """Supervised fine-tuning on conversations, with the loss on the replies alone.

    For example:
      sixtries train sft chat.jsonl --model hf:HuggingFaceTB/SmolLM2-135M-Instruct --out models/sft
      sixtries train sft chat.jsonl --model hf:Qwen/Qwen3-8B --lora 16 --no-thinking --out big

    Args:
        data: Files that export conversations wrote.
        validation: Another, on which the loss is measured as training goes.
        batch: Conversations in a step; by default 16.
    """
    config = _resolved(how)
    if not data:
        raise InputError("name a file of conversations: export conversations writes one")
    lessons = [each for path in data for each in read_conversations(path)]
    held_back = read_conversations(validation) if validation else []
    with needs_extra("train", "training"):
        from sixtries.training.sft import fine_tune
    with redirect_stdout(sys.stderr):  # the libraries print
        done = fine_tune(config, lessons, held_back, batch, _progress())
    _show(done, as_json)


@train.command
def grpo(
    *,
    how: Annotated[GrpoConfig, group("Training", 0)],
    sampling: Annotated[Sampling, group("Games", 2)] = ANY_SAMPLING,
    level: LevelOptions = ANY_LEVEL,
    rules: RuleOptions = NO_RULES,
    chosen: TrainingTasks = TRAIN_POOL,
    as_json: JsonFlag = False,
) -> None:
    """Multi-turn GRPO: whole games on train words, with the loss on the model's own tokens.

    Its games are kept as a run in OUT/rollouts, for games, replay, compare and report.

    For example:
      sixtries train grpo --model hf:models/sft --reward skill --out models/grpo
      sixtries train grpo --model hf:models/sft --player chat --steps 9 --out try
      sixtries train grpo --model hf:models/sft --lora 16 --vllm --report-to wandb --out big
    """
    config, player = _resolved(how), level.resolve()
    tasks = chosen.resolve(rules)
    tasks[0].variant.check_fair_to_models()
    with needs_extra("train", "training"):
        from sixtries.training.grpo import reinforce
    with redirect_stdout(sys.stderr):
        done = reinforce(config, player, tasks, sampling, _progress())
    _show(done, as_json)


def _resolved(how: TrainConfig) -> TrainConfig:
    provider, _, name = how.model.partition(":")
    if provider != "hf" or not name.strip():
        raise InputError(f"{how.model!r} cannot be trained here: give hf:ID or hf:FOLDER")
    return replace(how, model=name, out=expanded(how.out))


def _progress() -> Callable[[dict[str, float]], None]:
    pulse = Pulse(at_once=True)

    def show(line: dict[str, float]) -> None:
        if pulse.due() or "eval_loss" in line:
            where = f"step {line['step']}, {line['seconds'] / 60:.1f} min"
            console(stderr=True).print(f"{where}: {_figures(line)}")

    return show


def _figures(line: dict[str, float]) -> str:
    hidden = "loss" if "reward" in line else ""  # GRPO's loss says nothing of progress
    return ", ".join(
        f"{name} {line[k]:.3f}" for k, name in SHOWN.items() if k in line and k != hidden
    )


def _show(done: Trained, as_json: bool) -> None:
    if os.environ.get("RANK", "0") != "0":  # of the processes that a launcher starts, one speaks
        return
    if as_json:
        print_json(asdict(done))
        return
    resumed = f", resumed from step {done.resumed_from}" if done.resumed_from else ""
    said = (
        f"{counted(done.steps, 'step')} in {done.seconds / 60:.1f} min{resumed}: "
        f"{_figures(done.last)}.\nPlay it with --model {done.model}, at its own level."
    )
    console().print(safe(said), soft_wrap=True)
