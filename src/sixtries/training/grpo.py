"""Multi-turn GRPO on TRL's GRPOTrainer. A group is one secret, played several times."""

import warnings
from collections.abc import Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any, cast

import datasets
import torch
from torch.nn.utils.rnn import pad_sequence
from trl.models.utils import unwrap_model_for_generation
from trl.trainer.grpo_config import GRPOConfig
from trl.trainer.grpo_trainer import GRPOTrainer

from sixtries.errors import InputError
from sixtries.game.board import Outcome
from sixtries.game.tasks import Task, checksum_of
from sixtries.models.generation import Generator
from sixtries.models.settings import ModelSettings
from sixtries.players.presets import ModelPlayer
from sixtries.sampling import derive_seed
from sixtries.training.fitting import Pace, Report, arguments, load_student
from sixtries.training.rollouts import Rollout, reward_of, roll_out
from sixtries.training.settings import Course, Sampling, Trained
from sixtries.training.tokens import Thread
from sixtries.training.workshop import check_folder, working_in


def reinforce(
    course: Course,
    player: ModelPlayer,
    tasks: Sequence[Task],
    sampling: Sampling,
    report: Report = lambda line: None,
) -> Trained:
    if len(tasks) < sampling.groups:
        raise InputError(f"a step needs {sampling.groups} secrets: give more, or lower --groups")
    settings = course.fixed() | {
        "recipe": "grpo",
        "player": player.label,
        **player.settings,
        **asdict(sampling),
        "secrets": checksum_of(tasks),
    }
    check_folder(course.out, settings)
    tokenizer, model = load_student(course)
    steps = course.steps or len(tasks) // sampling.groups
    config = GRPOConfig(
        **arguments(course, sampling.groups * sampling.group_size, steps),
        num_generations=sampling.group_size,
        temperature=sampling.temperature,
        max_completion_length=None,
        disable_dropout=True,
    )
    with working_in(course.out, settings) as checkpoint:
        pace = Pace(course, steps, checkpoint, report)
        trainer = GameTrainer(
            player,
            tasks,
            sampling,
            model=model,
            args=config,
            processing_class=tokenizer,
            optimizers=pace.optimizers(model),
            callbacks=[pace],
        )
        return pace.run(trainer)


class GameTrainer(GRPOTrainer):
    """TRL takes a rollout as one row of tokens, so a game's threads are laid end to end.

    They are taken apart again to be scored, and no reply sees more than its own prompt.
    """

    def __init__(
        self, player: ModelPlayer, tasks: Sequence[Task], sampling: Sampling, **options: Any
    ) -> None:
        self._player, self._sampling = player, sampling
        self._tasks = {task.id: task for task in tasks}
        self._threads: dict[tuple[int, ...], list[Thread]] = {}  # of each row
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "You are using 'rollout_func'")
            super().__init__(
                # The "prompt" that TRL repeats for a group is a task's id. No model reads it.
                train_dataset=datasets.Dataset.from_dict({"prompt": list(self._tasks)}),
                rollout_func=lambda ids, _: self.play(ids),
                reward_funcs=self.environment,
                **options,
            )

    def play(self, ids: list[str]) -> dict[str, Any]:
        asked = self._sampling
        settings = ModelSettings(asked.temperature, asked.max_tokens)
        seed = derive_seed(self.args.seed, self.state.global_step)
        with unwrap_model_for_generation(
            self.model,
            self.accelerator,
            gradient_checkpointing_kwargs=cast(Any, self.args.activation_checkpointing_kwargs),
        ) as model:
            # A new generator, because the old one's cache was made by the old weights.
            generator = Generator(self.processing_class, model, settings, whole_distribution=True)
            tasks = [self._tasks[each] for each in ids]
            games = roll_out(generator, self._player, tasks, asked.limits, seed)
        self._threads.clear()
        found: dict[str, Any] = {"prompt_ids": [], "completion_ids": [], "env_mask": []}
        for game in games:
            tokens = [token for thread in game.threads for token in thread.tokens]
            mask = [bit for thread in game.threads for bit in thread.mask]
            self._threads[tuple(tokens)] = game.threads
            first = mask.index(1)
            found["prompt_ids"].append(tokens[:first])
            found["completion_ids"].append(tokens[first:])
            found["env_mask"].append(mask[first:])
        return found | {"logprobs": None, "games": games}

    def environment(self, games: list[Rollout], log_metric: Any, **_: Any) -> list[float | None]:
        log_metric("win_rate", fmean(game.verdict.outcome is Outcome.WON for game in games))
        return [reward_of(game.task, game.verdict.rows, self._sampling.reward) for game in games]

    def _get_per_token_logps_and_entropies(
        self,
        model: Any,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor,
        logits_to_keep: int,
        *arguments: Any,
        **options: Any,
    ) -> tuple[Any, ...]:
        real = attention_mask == 1
        rows = [tuple(tokens[kept].tolist()) for tokens, kept in zip(input_ids, real, strict=True)]
        threads = [thread for row in rows for thread in self._threads[row]]
        # Padded on the left, they all end in their replies, and their prompts need no logits.
        parts = [input_ids.new_tensor(thread.tokens) for thread in threads]
        tokens, filled = (
            pad_sequence(each, batch_first=True, padding_side="left")
            for each in (parts, [torch.ones_like(part) for part in parts])
        )
        tail = max(len(thread.mask) - thread.mask.index(1) for thread in threads)
        *scores, balance = super()._get_per_token_logps_and_entropies(
            model, tokens, filled, tail, *arguments, **options
        )

        def in_rows(score: torch.Tensor) -> torch.Tensor:
            flat = torch.nn.functional.pad(score, (tokens.size(1) - tail, 0))[filled == 1]
            return flat.new_zeros(real.shape).masked_scatter(real, flat)[:, -logits_to_keep:]

        return *(score if score is None else in_rows(score) for score in scores), balance
