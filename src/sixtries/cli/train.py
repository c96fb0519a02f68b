"""`sixtries train`: two recipes on TRL."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from cyclopts import App, Group, Parameter

from sixtries.cli.options import NO_RULES, JsonFlag, RuleOptions, print_json
from sixtries.cli.training_options import ANY_LEVEL, LevelOptions
from sixtries.errors import InputError, needs_extra
from sixtries.paths import expanded
from sixtries.report.screen import Pulse, console, safe
from sixtries.review.figures import counted
from sixtries.training.conversations import read_conversations
from sixtries.training.settings import Course, Sampling, Trained
from sixtries.training.sources import training_tasks

HELP = """Train a model on the environment.

Each recipe leaves a folder that eval --model hf:FOLDER plays. The same command resumes it,
and --json prints one JSON document.

For example:
  sixtries export conversations --player chat --out chat.jsonl
  sixtries train sft chat.jsonl --model hf:Qwen/Qwen3-0.6B --out models/sft
  sixtries train grpo --player chat --reward skill --model hf:models/sft --out models/grpo
  sixtries eval --player chat --model hf:models/grpo
"""
SHOWN = {"loss": "loss", "eval_loss": "validation loss", "reward": "reward", "win_rate": "won"}
train = App(name="train", help=HELP)


@Parameter(name="*", group=Group("Training", sort_key=0))
@dataclass(frozen=True, kw_only=True)
class CourseOptions:
    model: str
    """hf:ID or hf:FOLDER: the model to start from."""
    out: Path
    """The folder for the model. Give it again to resume."""
    steps: int | None = None
    """Optimiser steps; by default one pass over the data."""
    minutes: float | None = None
    """End after so long, if that is sooner. The learning rate decays in time for it."""
    learning_rate: float | None = None
    """The peak; by default 2e-5 for sft and 1e-6 for grpo."""
    micro_batch: int | None = None
    """The most conversations or games in memory at once; by default 8 for sft and 2 for grpo."""
    layers: int | None = None
    """Train only the top so many layers, and not the embeddings."""
    save_minutes: float = Course.save_minutes
    """Between checkpoints; by default 5."""
    seed: int = 0
    """Fixes the order of the data and the sampling; by default 0."""

    def course(self, **defaults: Any) -> Course:
        provider, _, name = self.model.partition(":")
        if provider != "hf" or not name.strip():
            raise InputError(f"{self.model!r} cannot be trained here: give hf:ID or hf:FOLDER")
        given = {key: value for key, value in asdict(self).items() if value is not None}
        given |= {"model": name, "out": expanded(self.out)}
        return Course(**defaults | given)


@train.command
def sft(
    *data: Path,
    how: CourseOptions,
    validation: Path | None = None,
    batch: int = 16,
    as_json: JsonFlag = False,
) -> None:
    """Supervised fine-tuning on conversations, with the loss on the replies alone.

    For example:
      sixtries train sft chat.jsonl --model hf:HuggingFaceTB/SmolLM2-135M-Instruct --out models/sft
      sixtries train sft chat.jsonl --model hf:Qwen/Qwen3-0.6B --minutes 30 --out models/sft

    Args:
        data: Files that export conversations wrote.
        validation: Another, on which the loss is measured as training goes.
        batch: Conversations in a step; by default 16.
    """
    course = how.course(learning_rate=2e-5, micro_batch=8)
    if not data:
        raise InputError("name a file of conversations: export conversations writes one")
    lessons = [each for path in data for each in read_conversations(path)]
    held_back = read_conversations(validation) if validation else []
    with needs_extra("train", "training"):
        from sixtries.training.sft import fine_tune
    with redirect_stdout(sys.stderr):  # the libraries print
        done = fine_tune(course, lessons, held_back, batch, _progress())
    _show(done, as_json)


@train.command
def grpo(
    *,
    how: CourseOptions,
    level: LevelOptions = ANY_LEVEL,
    rules: RuleOptions = NO_RULES,
    secrets: Path | None = None,
    reward: str = Sampling.reward,
    groups: int = Sampling.groups,
    group_size: int = Sampling.group_size,
    temperature: float = Sampling.temperature,
    max_tokens: int = Sampling.max_tokens,
    max_rejections: int = Sampling.max_rejections,
    max_steps: int | None = None,
    as_json: JsonFlag = False,
) -> None:
    """Multi-turn GRPO: whole games on train words, with the loss on the model's own tokens.

    For example:
      sixtries train grpo --model hf:models/sft --reward skill --out models/grpo
      sixtries train grpo --model hf:models/sft --player chat --steps 9 --out try

    Args:
        secrets: A file of secrets, in place of the train pool. Test words are refused.
        reward: win (the default), efficiency or skill.
        groups: Secrets in a step; by default 4.
        group_size: Games on each secret; by default 8.
        temperature: By default 1.
        max_tokens: The most tokens in one reply; by default 256.
        max_rejections: The rejection that forfeits a game; by default the 10th.
        max_steps: The most model calls in a game; by default 50 for six guesses.
    """
    course, player = how.course(learning_rate=1e-6, micro_batch=2), level.resolve()
    sampling = Sampling(
        reward=reward,
        groups=groups,
        group_size=group_size,
        temperature=temperature,
        max_tokens=max_tokens,
        max_rejections=max_rejections,
        max_steps=max_steps,
    )
    tasks = training_tasks(rules.resolve(), secrets)
    with needs_extra("train", "training"):
        from sixtries.training.grpo import reinforce
    with redirect_stdout(sys.stderr):
        done = reinforce(course, player, tasks, sampling, _progress())
    _show(done, as_json)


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
    if as_json:
        print_json(asdict(done))
        return
    resumed = f", resumed from step {done.resumed_from}" if done.resumed_from else ""
    said = (
        f"{counted(done.steps, 'step')} in {done.seconds / 60:.1f} min{resumed}: "
        f"{_figures(done.last)}.\nPlay it with --model {done.model}, at its own level."
    )
    console().print(safe(said), soft_wrap=True)
