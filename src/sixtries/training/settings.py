"""What a training run is asked to do. Importing this loads no heavy library."""

import hashlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import ClassVar, Literal

from sixtries.environment.rewards import check_reward
from sixtries.errors import InputError, check_at_least
from sixtries.files import read_text
from sixtries.game.endings import Limits
from sixtries.game.rules import REJECTION_LIMIT


@dataclass(frozen=True, kw_only=True)
class TrainConfig:
    """What both recipes take. Training ends with the steps or the minutes, whichever is first."""

    RATES: ClassVar[tuple[float, float]] = (
        2e-5,
        2e-4,
    )  # by default: for all weights, and for an adapter

    model: str
    """hf:ID or hf:FOLDER: the model to start from."""
    out: Path
    """The folder for the model. Give it again to resume."""
    steps: int | None = None
    """Optimiser steps; by default one pass over the data."""
    minutes: float | None = None
    """End after so long, if that is sooner. The learning rate decays in time for it."""
    learning_rate: float | None = None
    """The peak; by default 2e-5, and with --lora 2e-4."""
    micro_batch: int = 8
    """The most conversations in memory at once; by default 8."""
    lora: int | None = None
    """Train a LoRA adapter of this rank on every linear layer, and leave the model as it is."""
    layers: int | None = None
    """Train only the top so many layers, and not the embeddings."""
    precision: Literal["auto", "bf16", "fp32"] = "auto"
    """auto is bf16 on a GPU that has it, else fp32. bf16 also pays on a CPU with AVX-512 BF16."""
    chat_template: Path | None = None
    """A Jinja file in place of the model's own chat template. It is saved with the model."""
    no_thinking: bool = False
    """Switch the chat template's thinking off, as eval --reasoning-effort none does."""
    in_order: bool = False
    """Do not shuffle the data, so that a game's requests share a batch and a prefix."""
    report_to: tuple[str, ...] = ()
    """Also log to a tracker that is installed: wandb, tensorboard, mlflow, trackio and so on."""
    save_minutes: float = 5.0
    """Between checkpoints; by default 5."""
    seed: int = 0
    """Fixes the order of the data and the sampling; by default 0."""

    def __post_init__(self) -> None:
        check_at_least(1, steps=self.steps, micro_batch=self.micro_batch, layers=self.layers)
        check_at_least(1, lora=self.lora)
        check_at_least(0, save_minutes=self.save_minutes)
        check_at_least(0.0001, minutes=self.minutes)
        check_at_least(1e-12, learning_rate=self.learning_rate)

    def fixed(self) -> dict[str, object]:
        """The settings that a resume must keep. It may raise the steps and the minutes."""
        names = ("model", "layers", "seed", "lora", "no_thinking", "in_order")
        template = self.chat_template and read_text(self.chat_template).encode()
        checksum = hashlib.sha256(template).hexdigest()[:16] if template else None
        derived = {"learning_rate": self.peak_rate, "chat_template": checksum}
        return {name: getattr(self, name) for name in names} | derived

    @property
    def peak_rate(self) -> float:
        return self.learning_rate or self.RATES[bool(self.lora)]

    @property
    def thinking(self) -> bool | None:
        """For the chat template; None leaves it its own default."""
        return False if self.no_thinking else None

    def split(self, batch: int) -> tuple[int, int]:
        """The rows in a pass and the passes in a step, which multiply to the batch."""
        most = min(self.micro_batch, batch)
        rows = max(size for size in range(1, most + 1) if batch % size == 0)
        return rows, batch // rows


@dataclass(frozen=True, kw_only=True)
class GrpoConfig(TrainConfig):
    RATES: ClassVar = (1e-6, 1e-5)

    learning_rate: float | None = None
    """The peak; by default 1e-6, and with --lora 1e-5."""
    micro_batch: int = 2
    """The most games in memory at once; by default 2."""


@dataclass(frozen=True, kw_only=True)
class Sampling:
    reward: str = "win"
    """win (the default), efficiency or skill."""
    groups: int = 4
    """Secrets in a step; by default 4."""
    group_size: int = 8
    """Games on each secret; by default 8."""
    temperature: float = 1.0
    """By default 1."""
    max_tokens: int = 256
    """The most tokens in one reply; by default 256."""
    max_rejections: int = REJECTION_LIMIT
    """The rejection that forfeits a game; by default the 10th."""
    max_steps: int | None = None
    """The most model calls in a game; by default 50 for six guesses."""
    rejection_penalty: float = 0.0
    """What each rejection costs. A forfeit also pays for those that were left. By default 0."""
    stage_steps: int = 10
    """The steps whose games make one row in the results of OUT/rollouts; by default 10."""
    vllm: bool = False
    """Generate with vLLM, on the GPUs that train."""
    vllm_memory: float = 0.3
    """The share of a GPU's memory that vLLM takes; by default 0.3."""
    vllm_context: int = 16384
    """The most tokens in a request to vLLM, with its reply; by default 16,384."""

    def __post_init__(self) -> None:
        check_reward(self.reward)
        check_at_least(2, group_size=self.group_size)
        check_at_least(0.01, temperature=self.temperature)
        check_at_least(1, groups=self.groups, max_tokens=self.max_tokens)
        check_at_least(1, stage_steps=self.stage_steps, vllm_context=self.vllm_context)
        check_at_least(0, rejection_penalty=self.rejection_penalty)
        if not 0 < self.vllm_memory < 1:
            raise InputError(f"vllm-memory must be between 0 and 1, not {self.vllm_memory}")
        _ = self.limits  # which checks them

    def fixed(self) -> dict[str, object]:
        """The settings that a resume must keep."""
        free = ("stage_steps", "vllm", "vllm_memory", "vllm_context")
        return {name: value for name, value in asdict(self).items() if name not in free}

    @property
    def limits(self) -> Limits:
        return Limits(self.max_rejections, self.max_steps)


@dataclass(frozen=True)
class Trained:
    """`seconds` and `steps` count every command; `last` is the last line of the curve."""

    out: str
    model: str  # as `eval --model` takes it
    steps: int
    resumed_from: int
    seconds: float
    last: dict[str, float]
