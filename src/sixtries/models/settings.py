"""How a model is sampled and reached, and what else a run knows of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, get_args

from sixtries.errors import InputError, check_at_least, unknown
from sixtries.models.protocol import Json, Usage

Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
SAMPLING = ("temperature", "max_tokens", "reasoning_effort", "top_p")  # they change what it says
NO_SYSTEM_ROLE = "the system role (the instructions opened the first user turn)"
LIMIT_FIELDS = ("max_tokens", "max_completion_tokens", "max_output_tokens")


@dataclass(frozen=True)
class ModelSettings:
    """What is None is left to the model: reasoning models refuse any temperature."""

    temperature: float | None = None
    max_tokens: int | None = None
    reasoning_effort: Effort | None = None
    timeout: float = 600.0  # seconds of silence in one attempt
    retries: int = 6
    price: tuple[float, float] | None = None  # US dollars a million tokens, in and out
    max_rate: float | None = None  # requests a minute
    top_p: float | None = None
    extra_body: Json | None = None  # more fields for each request

    def __post_init__(self) -> None:
        check_at_least(0, temperature=self.temperature, retries=self.retries)
        check_at_least(1, max_tokens=self.max_tokens)
        check_at_least(0.001, timeout=self.timeout, max_rate=self.max_rate)
        if self.top_p is not None and not 0 < self.top_p <= 1:
            raise InputError(f"top-p must be over 0 and at most 1, not {self.top_p}")
        for rate in self.price or ():
            check_at_least(0, price=rate)
        if self.reasoning_effort not in (None, *get_args(Effort)):
            raise unknown("reasoning effort", str(self.reasoning_effort), get_args(Effort))

    def cost(self, input_tokens: float, output_tokens: int) -> float | None:
        if self.price is None:
            return None
        return (input_tokens * self.price[0] + output_tokens * self.price[1]) / 1e6


@dataclass(frozen=True, kw_only=True)
class ModelInfo:
    """All that a run knows of a model, beside its `complete`."""

    name: str
    label: str | None = None  # what results call it, in place of its name
    settings: ModelSettings | None = None
    address: str | None = None  # of its server, with no key in it
    weights: str | None = None  # a checksum, if it is a folder
    priced: bool = True  # its replies will have a cost
    states_cost: bool = False  # they will, whether or not it is priced
    beyond_limit: int = 0  # tokens of reasoning that it may write on top of a reply's limit
    list_price: Callable[[int, int], float | None] | None = None  # of tokens in and out
    retries: int = 0  # that a run makes for it, so as to check the caps between attempts

    @classmethod
    def of(cls, model: object) -> "ModelInfo":
        """Its `info`. A user's model may have a `name` and `settings` instead."""
        if isinstance(info := getattr(model, "info", None), cls):
            return info
        name, own = getattr(model, "name", type(model).__name__), getattr(model, "settings", None)
        return cls(name=str(name), settings=own if isinstance(own, ModelSettings) else None)

    @property
    def identity(self) -> dict[str, Any]:
        """The facts that decide what it says, by which a run tells it from its namesakes."""
        facts: dict[str, Any] = {}
        if self.settings:
            facts = {name: getattr(self.settings, name) for name in SAMPLING}
            facts["extra_body"] = self.settings.extra_body or None
        if self.weights:
            facts["weights"] = self.weights
        if self.label:
            facts["model"] = self.name
        return facts

    @property
    def shown(self) -> str:
        return self.label or self.name

    @property
    def reply_limit(self) -> int | None:
        """The most tokens in a reply, if the user has set that by any name."""
        settings = self.settings or ModelSettings()
        limits = [settings.max_tokens, *map((settings.extra_body or {}).get, LIMIT_FIELDS)]
        return max((each for each in limits if isinstance(each, int) and each > 0), default=None)

    def usage(self, input_tokens: int, output_tokens: int) -> Usage:
        """These tokens, at its price."""
        cost = self.list_price or (self.settings or ModelSettings()).cost
        return Usage(input_tokens, output_tokens, cost(input_tokens, output_tokens))
