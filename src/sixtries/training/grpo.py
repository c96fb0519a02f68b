"""Multi-turn GRPO on TRL's GRPOTrainer. A group is one secret, played several times."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from statistics import fmean
from typing import Any, cast

import datasets
import torch
from accelerate.utils import gather_object
from trl.models.utils import unwrap_model_for_generation
from trl.trainer.grpo_config import GRPOConfig
from trl.trainer.grpo_trainer import GRPOTrainer

from sixtries.environment.credit import prepare
from sixtries.environment.episode import total_of
from sixtries.environment.rewards import REWARDS
from sixtries.environment.rollouts import RolloutWriter
from sixtries.errors import InputError
from sixtries.game.board import Board, Outcome
from sixtries.game.deals import redeal
from sixtries.game.tasks import Task, checksum_of, derive_seed
from sixtries.models.local.checkpoint import context_of, end_tokens
from sixtries.models.local.generation import Generator
from sixtries.models.local.reading import Reader
from sixtries.models.settings import ModelSettings
from sixtries.players.presets import ModelPlayer
from sixtries.records.editions import as_training_began
from sixtries.records.events import Rejected
from sixtries.records.games import Verdict
from sixtries.training.advantages import advantages_of, decisions_of, for_each_token
from sixtries.training.fitting import (
    Pace,
    Report,
    arguments,
    check_folder,
    processes,
    stored_settings,
    working_in,
)
from sixtries.training.loading import load_model, without_peft
from sixtries.training.packing import can_pack, packed_predictions
from sixtries.training.rollouts import Rollout, roll_out
from sixtries.training.scoring import padded, padded_predictions, reply_scores
from sixtries.training.settings import Sampling, TrainConfig, Trained
from sixtries.training.tokens import Thread
from sixtries.training.vllm_engine import VllmGenerator, check_memory, check_vllm, rename_weights

ROLLOUTS = "rollouts"  # the run folder within --out


def reinforce(
    config: TrainConfig,
    player: ModelPlayer,
    tasks: Sequence[Task],
    sampling: Sampling,
    report: Report = lambda line: None,
) -> Trained:
    """Train by GRPO, and keep every game in a run folder within `config.out`."""
    if len(tasks) < sampling.groups:
        raise InputError(f"a step needs {sampling.groups} secrets: give more, or lower --groups")
    if sampling.reward != "skill" and not all(task.kind.has_luck for task in tasks):
        raise InputError("the best single move often cannot win: use --reward skill")
    if sampling.vllm:
        check_vllm(player)
    if (began := stored_settings(config.out)).get("recipe") == "grpo":
        player = player.in_version(began["prompt_version"])
        tasks = as_training_began(tasks, began["secrets"])
    settings = config.fixed() | {
        "recipe": "grpo",
        "player": player.info.label,
        **player.info.settings,
        **sampling.fixed(),
        "secrets": checksum_of(tasks),
    }
    check_folder(config.out, settings)
    steps = config.steps or len(tasks) // sampling.groups
    shared = arguments(config, sampling.groups * sampling.group_size)
    tokenizer, model = load_model(config)
    if sampling.vllm and torch.cuda.is_available():
        gpu = torch.cuda.get_device_properties(model.device)
        check_memory(model.num_parameters(), sampling.vllm_memory, gpu.total_memory)
    trl_config = GRPOConfig(
        **shared,
        max_steps=steps,
        num_generations=sampling.group_size,
        temperature=sampling.temperature,
        max_completion_length=sampling.max_tokens if sampling.vllm else None,
        disable_dropout=True,
        shuffle_dataset=not config.in_order,
        use_vllm=sampling.vllm,
        vllm_mode="colocate",  # a server would need every process to play the same number of rounds
        vllm_gpu_memory_utilization=sampling.vllm_memory,
        vllm_max_model_length=min(sampling.vllm_context, context_of(model)),
    )
    with working_in(config.out, settings) as checkpoint, ExitStack() as files:
        pace = Pace(config, steps, checkpoint, report)
        trainer = GameTrainer(
            player,
            tasks,
            sampling,
            thinking=config.thinking,
            model=model,
            args=trl_config,
            processing_class=tokenizer,
            optimizers=pace.optimizers(model),
            callbacks=[pace],
        )
        if processes().is_main_process:
            writer = RolloutWriter(
                config.out / ROLLOUTS,
                player=player.info.label,
                model=f"hf:{config.out}",
                settings={**player.info.settings, "temperature": sampling.temperature},
                limits=sampling.limits,
            )
            trainer.writer = files.enter_context(writer)
        return pace.run(trainer)


class GameTrainer(GRPOTrainer):
    """TRL takes a rollout as one row of tokens, so a game's threads are laid end to end.

    They are taken apart again to be scored, and no reply sees more than its own prompt. Under a
    reward that credits each move, a token's advantage is its move's, in place of its game's.
    """

    writer: RolloutWriter | None = None  # the main process keeps the games of all

    def __init__(
        self,
        player: ModelPlayer,
        tasks: Sequence[Task],
        sampling: Sampling,
        thinking: bool | None = None,
        **options: Any,
    ) -> None:
        self._player, self._sampling, self._thinking = player, sampling, thinking
        self._credits_moves = REWARDS[sampling.reward].credits_moves
        self._tasks = {task.id: task for task in tasks}
        self._threads: dict[tuple[int, ...], list[Thread]] = {}  # of each row
        self._games: list[Rollout] = []  # of this step, in this process
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "You are using 'rollout_func'")
            super().__init__(
                # The "prompt" that TRL repeats for a group is a task's id. No model reads it.
                train_dataset=datasets.Dataset.from_dict({"prompt": list(self._tasks)}),
                rollout_func=lambda ids, _: self.play(ids),
                reward_funcs=self.environment,
                **options,
            )
        if self.use_vllm:
            rename_weights(self.vllm_generation, without_peft(self.model))

    def play(self, ids: list[str]) -> dict[str, Any]:
        seed = deal = derive_seed(self.args.seed, self.state.global_step)
        tasks = [redeal(self._tasks[each], deal) for each in ids]  # alike in every process
        if rank := self.accelerator.process_index:  # a group may be spread over processes
            seed = derive_seed(seed, "process", rank)
        with self._generator() as generator:
            games = roll_out(generator, self._player, tasks, self._sampling.limits, seed)
        self._keep(gather_object([(game.task.id, game.verdict) for game in games]), deal)
        if self._credits_moves:
            prepare(move for game in games for move in game.guesses())
        self._games = games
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
        logps = [_spread(game, game.logps) for game in games] if self.use_vllm else None
        return found | {"logprobs": logps, "games": games}

    def environment(self, games: list[Rollout], log_metric: Any, **_: Any) -> list[float | None]:
        outcomes = [game.verdict.outcome for game in games]
        if games[0].task.kind.has_luck:  # or it is neither won nor lost
            log_metric("win_rate", fmean(outcome is Outcome.WON for outcome in outcomes))
        log_metric("rejections", fmean(_rejections(game.verdict) for game in games))
        return [self._reward(game) for game in games]

    def _reward(self, game: Rollout) -> float:
        asked, end = self._sampling, Board(game.task.variant.rules, game.verdict.rows)
        return total_of(
            game.task,
            end,
            _rejections(game.verdict),
            asked.reward,
            asked.max_rejections,
            asked.rejection_penalty,
        )

    def _generate_and_score_completions(self, inputs: Any) -> dict[str, Any]:
        batch: dict[str, Any] = super()._generate_and_score_completions(inputs)
        if self._credits_moves:
            advantages = torch.zeros(batch["completion_ids"].shape)
            for row, values in zip(advantages, self._token_advantages(), strict=True):
                row[: len(values)] = torch.tensor(values)
            batch["advantages"] = advantages.to(self.accelerator.device)
        return batch

    def _token_advantages(self) -> Iterator[list[float | None]]:
        """Give each game of this process an advantage for every token of its completion."""
        limit, penalty = self._sampling.max_rejections, self._sampling.rejection_penalty
        ours = [decisions_of(g.task, g.verdict.events, limit, penalty) for g in self._games]
        everyone = gather_object(ours)
        mean = fmean(decision.reward for game in everyone for decision in game)
        self._metrics["train"]["move_reward"].append(mean)
        first = self.accelerator.process_index * len(ours)
        advantages = advantages_of(everyone)[first : first + len(ours)]
        for game, decisions, values in zip(self._games, ours, advantages, strict=True):
            yield _spread(game, for_each_token(decisions, values, game.reply_lengths))

    def _compute_loss(self, model: Any, inputs: dict[str, Any]) -> Any:
        advantages = inputs["advantages"]
        if advantages.dim() == 2:  # TRL has cut the padding off its own tensors, but not off this
            inputs = inputs | {"advantages": advantages[:, : inputs["completion_ids"].shape[1]]}
        return super()._compute_loss(model, inputs)  # type: ignore[no-untyped-call]

    @contextmanager
    def _generator(self) -> Iterator[Generator | VllmGenerator]:
        asked, tokenizer, thinking = self._sampling, self.processing_class, self._thinking
        if self.use_vllm:
            reader, ends = Reader(tokenizer, thinking), end_tokens(tokenizer, self.model)
            yield VllmGenerator(self.vllm_generation, tokenizer, reader, thinking, ends)
            return
        settings = ModelSettings(
            asked.temperature,
            asked.max_tokens,
            reasoning_effort=None if thinking is None else "none",
        )
        checkpointing = cast(Any, self.args.activation_checkpointing_kwargs)
        with (
            unwrap_model_for_generation(
                self.model, self.accelerator, gradient_checkpointing_kwargs=checkpointing
            ) as model,
            _weights_in(torch.bfloat16 if self.args.bf16 else torch.float32, model),
        ):
            # A new generator, because the old one's cache was made by the old weights.
            yield Generator(tokenizer, without_peft(model), settings, whole_distribution=True)

    def _keep(self, games: list[tuple[str, Verdict]], deal: int) -> None:
        if self.writer is not None:
            size = self._sampling.stage_steps
            before = self.state.global_step // size * size
            stage = f"step {before + 1}" if size == 1 else f"steps {before + 1}-{before + size}"
            for task, verdict in games:
                self.writer.add(redeal(self._tasks[task], deal), verdict, stage)

    def _get_per_token_logps_and_entropies(
        self,
        model: Any,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor,
        logits_to_keep: int,
        *_: Any,
        **options: Any,
    ) -> tuple[Any, ...]:
        real = attention_mask == 1
        rows = [tuple(tokens[kept].tolist()) for tokens, kept in zip(input_ids, real, strict=True)]
        threads = [thread for row in rows for thread in self._threads[row]]
        bits = input_ids.new_tensor([bit for thread in threads for bit in thread.mask])
        replies = real.masked_scatter(real, bits == 1)

        def in_rows(score: torch.Tensor) -> torch.Tensor:
            return score.new_zeros(real.shape).masked_scatter(replies, score)[:, -logits_to_keep:]

        logps, entropies, balance = self._scores(model, threads, **options)
        return in_rows(logps), None if entropies is None else in_rows(entropies), balance

    def _scores(self, model: Any, threads: list[Thread], **options: Any) -> tuple[Any, Any, Any]:
        """Give each reply token's log-probability and entropy, and the experts' balancing loss."""
        with_aux_loss = bool(options.get("compute_aux_loss"))
        if can_pack(self.model) and not with_aux_loss:
            with self.accelerator.autocast():
                predictions = packed_predictions(model, threads)
            return *reply_scores(predictions, threads, self.temperature), None
        batch = padded(threads, self.accelerator.device)
        if any(thread.allowed for thread in threads):
            # TRL's kernel would take each allowed token by number, and a string allows nearly all.
            with self.accelerator.autocast():
                predictions, balance = padded_predictions(model, batch, with_aux_loss)
            return *reply_scores(predictions, threads, self.temperature), balance
        tail = max(len(thread.mask) - thread.mask.index(1) for thread in threads)
        logps, entropies, balance = super()._get_per_token_logps_and_entropies(
            model, batch.tokens, batch.filled, tail, **options
        )
        own = batch.replies[:, -tail:]
        return logps[own], None if entropies is None else entropies[own], balance


def _rejections(verdict: Verdict) -> int:
    return sum(isinstance(event, Rejected) for event in verdict.events)


def _spread(game: Rollout, values: Iterable[float | None]) -> list[float | None]:
    """Put a value for each reply token at its place in TRL's completion, with zeros between."""
    mask = [bit for thread in game.threads for bit in thread.mask]
    rest = iter(values)
    return [next(rest) if bit else 0.0 for bit in mask[mask.index(1) :]]


@contextmanager
def _weights_in(dtype: torch.dtype, model: Any) -> Iterator[None]:
    """Cast once for a whole rollout: autocast would cast every weight again for each token."""
    kept = {weight: weight.data for weight in model.parameters()}
    try:
        for weight, data in kept.items():
            weight.data = data.to(dtype)
        yield
    finally:
        for weight, data in kept.items():
            weight.data = data
