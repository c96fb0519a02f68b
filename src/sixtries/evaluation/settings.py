"""Every option of `eval`, as one value that the command and `evaluate` share.

The types are those of the command line. From Python an option that can be repeated also takes a
single value; a player, model, variant or host can be an object; and a list of words can stand for
its file.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass, fields
from itertools import product
from pathlib import Path
from typing import Any, Literal

from sixtries.engine import DEFAULT_EFFORT
from sixtries.errors import InputError, check_at_least
from sixtries.evaluation.entries import PlayerLike, count_entries, player_grid
from sixtries.evaluation.outside import AGENT_OPTIONS, OutsideAgent, agent_grid
from sixtries.game.endings import Limits
from sixtries.game.notation import FeedbackFormat
from sixtries.limits import MAX_CONCURRENCY, MAX_ENTRIES, check_at_most
from sixtries.models.names import json_object, open_model, servers_for, split_settings
from sixtries.models.protocol import Model
from sixtries.models.settings import Effort, ModelInfo, ModelSettings
from sixtries.players.baselines import BASELINES
from sixtries.players.settings import Assist, Calling, Context, Sight, Toolset
from sixtries.reading.selection import RuleOptions, TaskOptions, listed
from sixtries.records.manifest import RunSettings
from sixtries.records.suites import SUITES, Suite

Switch = Literal["yes", "no"]


@dataclass(frozen=True, kw_only=True)
class PlayerOptions:
    player: tuple[str, ...] = ()
    """random entropy optimal human chat workflow router tools agent agent-json explorer; trl
    inspect ors verifiers textarena, which send that adapter's text; or FILE.py:CLASS."""
    agent: tuple[str, ...] = ()
    """NAME=COMMAND: a program of yours, started for each game. It reads the task on its standard
    input, and finds its tools at SIXTRIES_MCP_URL and its model at OPENAI_BASE_URL."""
    assist: tuple[Assist, ...] = ()
    """Work that the harness does for the model."""
    feedback: tuple[FeedbackFormat, ...] = ()
    """How feedback is written. image shows the board as a picture, and nothing of it as text."""
    sight: tuple[Sight, ...] = ()
    """How the explorer sees the page: as text, or as a picture in which it clicks by position."""
    prompt: tuple[Path, ...] = ()
    """A template file in place of the player's own."""
    verbatim: tuple[Switch, ...] = ()
    """Send the prompt file word for word, and add nothing but the marks."""
    prompt_version: tuple[int, ...] = ()
    """The wording: 3, or 1 or 2 for an earlier one. By default that in which the run began."""
    example: tuple[Switch, ...] = ()
    """Open with a one-line example turn, for tiny models. By default no; in version 1 yes."""
    shots: tuple[int, ...] = ()
    """Put so many example games, on train words, in the prompt."""
    toolset: tuple[Toolset, ...] = ()
    """One guess tool, or a keypad."""
    calling: tuple[Calling, ...] = ()
    """Native tool calls, JSON constrained to a schema, or JSON asked for in the prompt."""
    memory: tuple[str, ...] = ()
    """full, last, window:N, summary or log."""
    context: tuple[Context, ...] = ()
    """Tool results as clean text or raw JSON."""
    strategy: tuple[Switch, ...] = ()
    """Put a tool strategy in the prompt."""
    board_summary: tuple[Switch, ...] = ()
    """Require a summary of the board before each call."""
    tools: tuple[str, ...] = ()
    """More tools, joined by +: check_word, list_candidates, best_guess, FILE.py:FUNCTION."""

    def players(self, has_model: bool) -> list[PlayerLike]:
        used = AGENT_OPTIONS if listed(self.agent) else ()
        return player_grid(*self._players_and_axes(has_model), used)

    def agents(self) -> list[OutsideAgent]:
        return agent_grid(listed(self.agent), self._players_and_axes(has_model=False)[1])

    def _players_and_axes(self, has_model: bool) -> tuple[list[PlayerLike], dict[str, list[Any]]]:
        grid = {axis: listed(values) for axis, values in _given(self, PlayerOptions).items()}
        default: list[PlayerLike] = ["workflow"] if has_model else list(BASELINES)
        if grid.pop("agent", None):
            default = []
        return grid.pop("player", default), grid

    def _count_entries(self, models: int) -> int:
        players, grid = self._players_and_axes(models > 0)
        points = math.prod(len(grid[axis]) for axis in grid if axis in AGENT_OPTIONS)
        of_agents = len(listed(self.agent)) * points * max(1, models)
        return max(count_entries(players, grid, models) + of_agents, models)  # all are opened


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    model: tuple[str, ...] = ()
    """PROVIDER:NAME (openai anthropic google openrouter ollama hf and more), or a name at
    --base-url. Settings of its own can follow, as in NAME,label=cold,temperature=0,base-url=URL."""
    base_url: str | None = None
    """An OpenAI-compatible server, as http://HOST:PORT/v1, or another address for a provider."""
    temperature: tuple[float, ...] = ()
    """By default the model's own."""
    top_p: float | None = None
    """By default the model's own."""
    reasoning_effort: tuple[Effort, ...] = ()
    """By default the model's own."""
    max_tokens: int | None = None
    """The most tokens in one reply."""
    timeout: float = ModelSettings.timeout
    """Seconds of silence after which an attempt, or an outside agent, is given up; by default
    600."""
    retries: int = ModelSettings.retries
    """Further attempts after a failure that may pass; by default 6."""
    price: tuple[float, float] | None = None
    """US dollars a million tokens, in and out, for the models with no list price, or else all."""
    max_rate: float | None = None
    """The most requests a minute to each hosted model, retries included."""
    extra_body: str | None = None
    """A JSON object of further fields for each request."""

    def models(self, used: Collection[str] = ()) -> list[Model]:
        """Open the models. With none their options are refused, but for those `used` otherwise."""
        named = any(isinstance(each, str) for each in listed(self.model))
        if not named and (unused := _given(self, ModelOptions).keys() - {"model", *used}):
            cure = "give it to open_model" if listed(self.model) else "add --model"
            option = min(unused).replace("_", "-")
            raise InputError(f"a model's option was given, --{option}, but no model's name: {cure}")
        as_listed = self._opened(None)
        if self.price is None:
            return as_listed
        # A price for a local model, say, must not make a hosted one beside it look free.
        unlisted = [not ModelInfo.of(model).priced for model in as_listed]
        choices = zip(self._opened(self.price), as_listed, unlisted, strict=True)
        return [own if needed or not any(unlisted) else other for own, other, needed in choices]

    def _opened(self, price: tuple[float, float] | None) -> list[Model]:
        body = json_object(self.extra_body) if isinstance(self.extra_body, str) else self.extra_body
        names = ("top_p", "max_tokens", "timeout", "retries", "max_rate")
        shared: dict[str, Any] = {name: vars(self)[name] for name in names}
        shared |= {"price": price, "extra_body": body}
        named = [each for each in listed(self.model) if isinstance(each, str)]
        servers, opened = servers_for(named, self.base_url), list[Model]()
        axes = self._model_axes()
        for each in listed(self.model):
            if not isinstance(each, str):
                opened.append(each)
                continue
            grid = _left_open(axes, each)
            for values in product(*grid.values()):
                point: dict[str, Any] = dict(zip(grid, values, strict=True))
                opened.append(open_model(each, **shared, **servers[each], **point))
        return opened

    def _count_models(self) -> int:
        """Count the models that `models` would open, and open none."""
        count, axes = 0, self._model_axes()
        for each in listed(self.model):
            if isinstance(each, str):
                count += math.prod(map(len, _left_open(axes, each).values()))
            else:
                count += 1
        return count

    def _model_axes(self) -> dict[str, list[Any]]:
        """Return the distinct values of each setting of a grid. None is the model's own."""
        axes = {"temperature": self.temperature, "reasoning_effort": self.reasoning_effort}
        return {axis: list(dict.fromkeys(listed(each))) or [None] for axis, each in axes.items()}


def _left_open(axes: dict[str, list[Any]], model: str) -> dict[str, list[Any]]:
    """Return the axes for one model, on which a setting in its name has a single point."""
    own = split_settings(model)[1]
    return {axis: [None] if axis in own else values for axis, values in axes.items()}


@dataclass(frozen=True, kw_only=True)
class PlayOptions:
    out: Path | None = None
    """The run folder, by default a new one under runs/. Give it again to resume or add to it."""
    seed: int = 0
    """Fixes every random choice of ours; by default 0."""
    max_rejections: int = Limits.max_rejections
    """The rejection that forfeits a game; by default the 10th."""
    max_steps: int | None = None
    """The most model calls in a game; by default 50 for six guesses."""
    no_grade: bool = False
    """Leave out the engine's grades."""
    effort: float = DEFAULT_EFFORT
    """The work allowed on grading one position; by default 10."""


@dataclass(frozen=True, kw_only=True)
class RunOptions(PlayOptions):
    experiment: Path | None = None
    """core-1, a fixed suite that ranks models; or gpt4-2023, agency-2025 or a TOML file of these
    options, which your own options override."""
    host: str = "local"
    """Where to play: local (the default), browser, or the URL of sixtries serve."""
    repeats: int = 1
    """Play each task so many times; by default once."""
    until_known: bool = False
    """Play only until each two entries are told apart, or are equal within the margin."""
    margin: float | None = None
    """The gap in guesses that --until-known takes for none; by default 0.1. For riddles it is a
    share of those solved."""
    moved: bool = False
    """The models' server has a new address: go on with their entries, and add no new ones."""
    concurrency: int = 16
    """Games at once; by default 16."""
    max_cost: float | None = None
    """A cap on all that the run folder has spent, in US dollars."""
    max_tokens_total: int | None = None
    """The same in tokens."""
    watch: bool = False
    """Show one game at a time, with its board and the model's reasoning."""
    dry_run: bool = False
    """Show the first prompt, and estimate the cost of the games still to play. Call no model."""
    ray: str | None = None
    """Work on Ray: at this address, or with none at RAY_ADDRESS or on this machine."""


@dataclass(frozen=True, kw_only=True)
class EvalSettings(RunOptions, RuleOptions, TaskOptions, ModelOptions, PlayerOptions):
    def __post_init__(self) -> None:
        Limits(self.max_rejections, self.max_steps)  # which checks them
        check_at_least(1, repeats=self.repeats, concurrency=self.concurrency)
        check_at_most(MAX_CONCURRENCY, concurrency=self.concurrency)
        check_at_least(0, max_cost=self.max_cost, max_tokens_total=self.max_tokens_total)
        if self.margin is not None and not self.until_known:
            raise InputError("--margin says when --until-known stops: add that, or drop it")
        if self.margin is not None and not 0 < self.margin < math.inf:
            raise InputError(f"margin must be more than 0, not {self.margin}")
        if self.until_known and self.repeats > 1:
            cure = "drop --repeats, or give a larger --split"
            raise InputError(f"--until-known plays new secrets, which tell more: {cure}")
        if listed(self.agent) and self.ray is not None:
            raise InputError("an outside agent is started on this machine: drop --ray")
        entries = self._count_entries(self._count_models())
        if entries > MAX_ENTRIES:
            raise InputError(
                f"the grid has {entries:,} entries, and the limit is {MAX_ENTRIES:,}: "
                "give fewer players, models or settings"
            )

    @property
    def suite(self) -> Suite | None:
        return SUITES.get(str(self.experiment))

    def stored(self, split: str | None, host: str) -> RunSettings:
        return RunSettings(
            split=split,
            limit=self.limit,
            repeats=self.repeats,
            seed=self.seed,
            max_rejections=self.max_rejections,
            max_steps=self.max_steps,
            host=host,
        )


def _given(options: object, group: type[Any]) -> dict[str, Any]:
    """The options of one group that are not at their defaults."""
    values = ((each.name, vars(options)[each.name], each.default) for each in fields(group))
    return {name: value for name, value, default in values if listed(value) != listed(default)}
