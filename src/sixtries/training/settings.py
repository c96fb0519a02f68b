"""What a training run is asked to do. Importing this loads no heavy library."""

from dataclasses import dataclass
from pathlib import Path

from sixtries.environment.rewards import check_reward
from sixtries.errors import check_at_least
from sixtries.game.rules import REJECTION_LIMIT
from sixtries.runs.referee import Limits


@dataclass(frozen=True, kw_only=True)
class Course:
    """What both recipes take. Training ends with the steps or the minutes, whichever is first."""

    model: str  # a hub name or a folder
    out: Path
    steps: int | None = None  # by default one pass over the data
    minutes: float | None = None
    learning_rate: float
    micro_batch: int | None = None  # the most rows in memory at once
    layers: int | None = None  # train only the top so many
    save_minutes: float = 5.0
    seed: int = 0

    def __post_init__(self) -> None:
        check_at_least(1, steps=self.steps, micro_batch=self.micro_batch, layers=self.layers)
        check_at_least(0, save_minutes=self.save_minutes)
        check_at_least(0.0001, minutes=self.minutes)
        check_at_least(1e-12, learning_rate=self.learning_rate)

    def fixed(self) -> dict[str, object]:
        """The settings that a resume must keep. It may raise the steps and the minutes."""
        return {name: getattr(self, name) for name in ("model", "learning_rate", "layers", "seed")}

    def split(self, batch: int) -> tuple[int, int]:
        """The rows in a pass and the passes in a step, which multiply to the batch."""
        most = min(self.micro_batch or batch, batch)
        rows = max(size for size in range(1, most + 1) if batch % size == 0)
        return rows, batch // rows


@dataclass(frozen=True, kw_only=True)
class Sampling:
    """How GRPO plays: `groups` secrets a step, each `group_size` times."""

    reward: str = "win"
    groups: int = 4
    group_size: int = 8
    temperature: float = 1.0
    max_tokens: int = 256
    max_rejections: int = REJECTION_LIMIT
    max_steps: int | None = None

    def __post_init__(self) -> None:
        check_reward(self.reward)
        check_at_least(2, group_size=self.group_size)
        check_at_least(0.01, temperature=self.temperature)
        check_at_least(1, groups=self.groups, max_tokens=self.max_tokens)
        _ = self.limits  # which checks them

    @property
    def limits(self) -> Limits:
        return Limits(self.max_rejections, self.max_steps)


@dataclass(frozen=True)
class Trained:
    """`seconds` and `steps` count every sitting; `last` is the last line of the curve."""

    out: str
    model: str  # as `eval --model` takes it
    steps: int
    resumed_from: int
    seconds: float
    last: dict[str, float]
