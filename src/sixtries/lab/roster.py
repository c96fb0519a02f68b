"""Players by name, and the entries that they make with models."""

import hashlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

from sixtries.errors import InputError, describe, unknown
from sixtries.files import read_text
from sixtries.game.tasks import Task
from sixtries.models.local import LocalModel
from sixtries.models.protocol import Model
from sixtries.models.settings import ModelSettings
from sixtries.players.baselines import BASELINES
from sixtries.players.human import Human
from sixtries.players.presets import OPTIONS, PRESETS, ModelPlayer, options_of
from sixtries.players.protocol import Dialogue, Player, RefereedGame, converse
from sixtries.report.keyboard import ask_at_terminal
from sixtries.runs.manifest import EntryInfo
from sixtries.runs.plan import Entry
from sixtries.user_code import load_code, names_code

PlayerLike = str | Player | type[Player] | type[Dialogue]


def player(name: str, /, **settings: Any) -> Player:
    """A player by name, with settings changed: `player("agent", memory="last")`.

    The name may carry them too, as in `agent,memory=last`, or be `my_file.py:MyPlayer`.
    """
    if name.partition(",")[0] in PRESETS:
        preset, inline = _split(name)
        return ModelPlayer(preset, settings | inline)
    if settings:
        raise InputError(f"{name} has no setting {next(iter(settings))}: leave it out")
    if names_code(name):
        source = read_text(name.rpartition(":")[0] or name)
        return _Own(load_code(name), hashlib.sha256(source.encode()).hexdigest()[:16])
    if name == "human":
        return Human(ask_at_terminal)
    if name not in BASELINES:
        raise unknown("player", name, [*BASELINES, "human", *PRESETS, "FILE.py:CLASS"])
    return BASELINES[name]


def player_grid(names: Sequence[str], grid: Mapping[str, Sequence[Any]]) -> list[Player]:
    """Each player under every combination of the settings that it has."""
    players, unused = [], set(grid)
    for name in names:
        preset, fixed = _split(name) if name.partition(",")[0] in PRESETS else ("", {})
        axes = [a for a in grid if preset and a in options_of(preset) and a not in fixed]
        unused -= set(axes)
        for values in product(*(grid[axis] for axis in axes)):
            players.append(player(name, **dict(zip(axes, values, strict=True))))
    if unused:
        axis = min(unused)
        takers = ", ".join(preset for preset in PRESETS if axis in options_of(preset))
        raise InputError(
            f"--{axis.replace('_', '-')} needs --model, and one of {takers} with it unset"
        )
    return players


def entries_for(
    players: Sequence[PlayerLike],
    models: Sequence[Model],
    tasks: Sequence[Task] = (),
    seed: int = 0,
) -> list[Entry]:
    """Each player with each model, but once only for a player that uses none.

    Shots are drawn by the run's seed, and kept clear of the secrets of its tasks.
    """
    entries: list[Entry] = []
    names = _model_names(models)
    for given in players:
        who = player(given) if isinstance(given, str) else given
        who = who if isinstance(who, ModelPlayer | _Own) else _Own(who)
        if isinstance(who, ModelPlayer) and not models:
            raise InputError(f"player {who.name} needs a model: give --model")
        who = who.for_run(tasks, seed) if isinstance(who, ModelPlayer) else who
        partners: list[tuple[Model | None, str | None]] = [(None, None)]
        if models and (isinstance(who, ModelPlayer) or who.uses_model):
            partners = list(zip(models, names, strict=True))
        entries += [_entry(who, model, name) for model, name in partners]
    if models and all(entry.model is None for entry in entries):
        raise InputError("no player here uses the model: add --player workflow, or drop --model")
    return _distinct(entries)


def _split(name: str) -> tuple[str, dict[str, str]]:
    preset, *parts = name.split(",")
    for part in parts:
        if "=" not in part:
            raise InputError(f"write {part!r} as SETTING=VALUE, with one of {', '.join(OPTIONS)}")
    pairs = (part.split("=", 1) for part in parts)
    return preset, {key.strip().replace("-", "_"): value.strip() for key, value in pairs}


class _Own:
    """Any player that is no preset: an instance, a Player class or a Dialogue class."""

    def __init__(self, given: Any, checksum: str | None = None) -> None:
        kind = given if isinstance(given, type) else type(given)
        self.label = self.name = str(getattr(given, "name", kind.__name__))
        self.uses_model = bool(getattr(given, "uses_model", True))
        self.explores = bool(getattr(given, "explores", False))
        self.settings = {"code": checksum} if checksum else {}
        self.assists: list[str] = []
        self._is_dialogue = isinstance(given, type) and hasattr(given, "advance")
        if not self._is_dialogue and not hasattr(given, "play"):
            raise InputError(f"{self.name} is no player: give it async def play(self, game)")
        self._new: Callable[[], Any] = given if isinstance(given, type) else lambda: given
        try:
            self._new()
        except Exception as error:
            raise InputError(f"{self.name}() cannot be made: {describe(error)}") from error

    async def play(self, game: RefereedGame) -> None:
        made = self._new()
        await (partial(converse, made) if self._is_dialogue else made.play)(game)


def _entry(who: ModelPlayer | _Own, model: Model | None, model_name: str | None) -> Entry:
    weights = {"weights": model.weights} if isinstance(model, LocalModel) and model.weights else {}
    info = EntryInfo(
        player=who.name,
        model=None if model is None else _name(model),
        settings={**who.settings, **_sampling(model), **weights},
        assists=who.assists,
        address=getattr(model, "address", None),
    )
    return Entry(f"{who.label}@{model_name}" if model_name else who.label, info, who, model)


def _name(model: Model) -> str:
    return str(getattr(model, "name", type(model).__name__))


def _sampling(model: Model | None) -> dict[str, Any]:
    settings = getattr(model, "settings", None)
    return settings.sampling() if isinstance(settings, ModelSettings) else {}


def _model_names(models: Sequence[Model]) -> list[str]:
    """Each model's name, with the settings in which it differs from its namesakes."""
    names = []
    for model in models:
        namesakes = [_sampling(other) for other in models if _name(other) == _name(model)]
        own = _sampling(model).items()
        differing = [f"{k}={v}" for k, v in own if any(other.get(k) != v for other in namesakes)]
        names.append(",".join([_name(model), *differing]))
    return names


def _distinct(entries: Sequence[Entry]) -> list[Entry]:
    """A grid can reach one entry by two routes. Others that only share a name are numbered."""
    kept: list[Entry] = []
    seen: Counter[str] = Counter()
    for number, entry in enumerate(entries):
        if isinstance(entry.player, ModelPlayer) and any(
            entry.info == other.info and entry.model is other.model for other in entries[:number]
        ):
            continue
        seen[entry.name] += 1
        suffix = f"#{seen[entry.name]}" if seen[entry.name] > 1 else ""
        kept.append(replace(entry, name=entry.name + suffix))
    return kept
