"""The options of `eval` that make up its grid of players and models."""

from dataclasses import asdict, dataclass
from itertools import product
from pathlib import Path
from typing import Literal

from cyclopts import Group, Parameter

from sixtries.errors import InputError
from sixtries.game.notation import FeedbackFormat
from sixtries.lab.evaluate import default_players
from sixtries.lab.roster import player_grid
from sixtries.models.names import is_bare, open_model
from sixtries.models.protocol import Model
from sixtries.models.settings import Effort, ModelSettings
from sixtries.players.protocol import Player
from sixtries.players.settings import Assist, Calling, Context, Toolset

Switch = Literal["yes", "no"]


@Parameter(name="*", group=Group("Players (repeat for a grid)", sort_key=1))
@dataclass(frozen=True, kw_only=True)
class PlayerOptions:
    player: tuple[str, ...] = ()
    """random entropy optimal human chat workflow router tools agent agent-json explorer, or
    FILE.py:CLASS."""
    assist: tuple[Assist, ...] = ()
    """Work that the harness does for the model."""
    feedback: tuple[FeedbackFormat, ...] = ()
    """How feedback is written."""
    prompt: tuple[Path, ...] = ()
    """A template file in place of the player's own."""
    shots: tuple[int, ...] = ()
    """Put so many example games, on train words, in the prompt."""
    toolset: tuple[Toolset, ...] = ()
    """One guess tool, or a keypad."""
    calling: tuple[Calling, ...] = ()
    """Native tool calls, JSON held to a schema, or JSON asked for in the prompt."""
    memory: tuple[str, ...] = ()
    """full, last, window:N or summary."""
    context: tuple[Context, ...] = ()
    """Tool results as clean text or raw JSON."""
    strategy: tuple[Switch, ...] = ()
    """Put a tool strategy in the prompt."""
    board_summary: tuple[Switch, ...] = ()
    """Require a summary of the board before each call."""
    tools: tuple[str, ...] = ()
    """More tools, joined by +: check_word, list_candidates, best_guess, FILE.py:FUNCTION."""

    def players(self, has_model: bool) -> list[Player]:
        grid = {axis: values for axis, values in asdict(self).items() if values}
        names = grid.pop("player", None) or default_players(has_model)
        return player_grid(list(dict.fromkeys(names)), grid)


@Parameter(name="*", group=Group("Models (repeat for a grid)", sort_key=2))
@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    model: tuple[str, ...] = ()
    """PROVIDER:NAME (openai anthropic google openrouter ollama hf), or a name at --base-url."""
    base_url: str | None = None
    """An OpenAI-compatible server, as http://HOST:PORT/v1, or another address for a provider."""
    temperature: tuple[float, ...] = ()
    """By default the model's own."""
    reasoning_effort: tuple[Effort, ...] = ()
    """By default the model's own."""
    max_tokens: int | None = None
    """The most tokens in one reply."""
    timeout: float = ModelSettings.timeout
    """Seconds for one attempt at a call; by default 600."""
    retries: int = ModelSettings.retries
    """Further attempts after a failure that may pass; by default 6."""
    price: tuple[float, float] | None = None
    """US dollars a million tokens, in and out, for the models with no list price, or else all."""
    max_rate: float | None = None
    """The most requests a minute to each hosted model, retries included."""

    def models(self) -> list[Model]:
        if not self.model and self != ModelOptions():
            raise InputError("a model's options were given, but no model: add --model")
        listed = self._opened(None)
        if self.price is None:
            return listed
        # A price for a local model, say, must not make a hosted one beside it look free.
        unlisted = [not getattr(model, "priced", False) for model in listed]
        choices = zip(self._opened(self.price), listed, unlisted, strict=True)
        return [own if needed or not any(unlisted) else other for own, other, needed in choices]

    def _opened(self, price: tuple[float, float] | None) -> list[Model]:
        # Beside a bare name the address is that server's, and must not get a provider's key.
        for_all = not any(map(is_bare, self.model))
        grid = product(self.model, self.temperature or [None], self.reasoning_effort or [None])
        return [
            open_model(
                name,
                base_url=self.base_url if for_all or is_bare(name) else None,
                temperature=temperature,
                max_tokens=self.max_tokens,
                reasoning_effort=effort,
                timeout=self.timeout,
                retries=self.retries,
                price=price,
                max_rate=self.max_rate,
            )
            for name, temperature, effort in dict.fromkeys(grid)
        ]


NO_PLAYERS, NO_MODELS = PlayerOptions(), ModelOptions()
