"""How a model is sampled and reached."""

from dataclasses import asdict, dataclass
from typing import Any, Literal, get_args

from sixtries.errors import check_at_least, unknown

Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]


@dataclass(frozen=True)
class ModelSettings:
    """What is None is left to the model: reasoning models refuse any temperature."""

    temperature: float | None = None
    max_tokens: int | None = None
    reasoning_effort: Effort | None = None
    timeout: float = 600.0  # seconds for one attempt
    retries: int = 6
    price: tuple[float, float] | None = None  # US dollars a million tokens, in and out
    max_rate: float | None = None  # requests a minute

    def __post_init__(self) -> None:
        check_at_least(0, temperature=self.temperature, retries=self.retries)
        check_at_least(1, max_tokens=self.max_tokens)
        check_at_least(0.001, timeout=self.timeout, max_rate=self.max_rate)
        for rate in self.price or ():
            check_at_least(0, price=rate)
        if self.reasoning_effort not in (None, *get_args(Effort)):
            raise unknown("reasoning effort", str(self.reasoning_effort), get_args(Effort))

    def sampling(self) -> dict[str, Any]:
        """The settings that change what a model says, which a resumed run must keep."""
        names = ("temperature", "max_tokens", "reasoning_effort")
        return {name: value for name, value in asdict(self).items() if name in names}

    def cost(self, input_tokens: int, output_tokens: int) -> float | None:
        if self.price is None:
            return None
        return (input_tokens * self.price[0] + output_tokens * self.price[1]) / 1e6
