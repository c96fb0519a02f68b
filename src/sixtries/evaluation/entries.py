"""Players by name, and the entries that they make with models."""

import hashlib
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

from sixtries.environment.player import ADAPTER_OPTIONS, ADAPTERS, AdapterPlayer
from sixtries.errors import InputError, describe, unknown
from sixtries.files import load_code, names_code, read_text
from sixtries.game.tasks import Task
from sixtries.models.protocol import Model
from sixtries.models.settings import ModelInfo
from sixtries.players.baselines import BASELINES, Human
from sixtries.players.presets import OPTIONS, PRESETS, ModelPlayer, options_of
from sixtries.players.protocol import Dialogue, Player, PlayerInfo, RefereedGame, converse
from sixtries.players.settings import PROMPT_VERSION
from sixtries.records.entries import EntryInfo
from sixtries.report.terminal.board import ask_at_terminal

PlayerLike = str | Player | type[Player] | type[Dialogue]


@dataclass(frozen=True)
class Entry:
    """A player with its model and settings: one row of the results."""

    name: str  # its player's label, until the run folder has named it
    info: EntryInfo
    player: Player
    model: Model | None


def player(name: str, /, **settings: Any) -> Player:
    """A player by name, with settings changed: `player("agent", memory="last")`.

    The name may carry them too, as in `agent,memory=last`, or be `my_file.py:MyPlayer`.
    """
    if name.partition(",")[0] in PRESETS:
        preset, inline = _split(name)
        return ModelPlayer(preset, settings | inline)
    if name.partition(",")[0] in ADAPTERS:
        adapter, inline = _split(name)
        return AdapterPlayer(adapter, settings | inline)
    if settings:
        raise InputError(f"{name} has no setting {next(iter(settings))}: leave it out")
    if names_code(name):
        source = read_text(name.rpartition(":")[0] or name)
        checksum = hashlib.sha256(source.encode()).hexdigest()[:16]
        return _Own(load_code(name), settings={"code": checksum})
    if name == "human":
        return Human(ask_at_terminal)
    if name not in BASELINES:
        raise unknown("player", name, [*BASELINES, "human", *PRESETS, *ADAPTERS, "FILE.py:CLASS"])
    return BASELINES[name]


def player_grid(
    given: Sequence[PlayerLike], grid: Mapping[str, Sequence[Any]], used: Collection[str] = ()
) -> list[PlayerLike]:
    """Each player that is given by name, under every combination of the settings that it has.

    A setting that none of them has is refused, unless something else has `used` it.
    """
    players: list[PlayerLike] = []
    unused = set(grid) - set(used)
    for each in given:
        if not isinstance(each, str) or not _takes_settings(each):
            players.append(each)
            continue
        axes = _axes_of(each, grid)
        unused -= set(axes)
        for values in product(*(grid[axis] for axis in axes)):
            players.append(player(each, **dict(zip(axes, values, strict=True))))
    if unused:
        axis = min(unused)
        takers = ", ".join(preset for preset in PRESETS if axis in options_of(preset))
        said = f"--{axis.replace('_', '-')} needs --model, and one of {takers} with it unset"
        raise InputError(f"{said}: an outside agent has no such setting" if used else said)
    return players


def count_entries(
    given: Sequence[PlayerLike], grid: Mapping[str, Sequence[Any]], models: int
) -> int:
    """Count the entries that this grid makes with so many models, at most, and make none."""
    count = 0
    for each in given:
        if isinstance(each, str) and _takes_settings(each):
            count += math.prod(len(grid[axis]) for axis in _axes_of(each, grid)) * max(1, models)
        elif isinstance(each, str) and each in (*BASELINES, "human"):
            count += 1
        else:
            count += max(1, models)
    return count


def _takes_settings(name: str) -> bool:
    return name.partition(",")[0] in (*PRESETS, *ADAPTERS)


def _axes_of(name: str, grid: Mapping[str, Sequence[Any]]) -> list[str]:
    """Return the settings of a grid that this player has, and that its name leaves open."""
    preset, fixed = _split(name)
    taken = ADAPTER_OPTIONS if preset in ADAPTERS else options_of(preset)
    return [axis for axis in grid if axis in taken and axis not in fixed]


def entries_for(
    players: Sequence[PlayerLike],
    models: Sequence[Model],
    tasks: Sequence[Task],
    seed: int = 0,
    prompt_version: int = PROMPT_VERSION,
) -> list[Entry]:
    """Each player with each model, but once only for a player that uses none.

    Shots are drawn by the run's seed, and kept clear of the secrets of its tasks.
    """
    entries: list[Entry] = []
    for given in players:
        who, examples = player(given) if isinstance(given, str) else given, None
        if isinstance(who, ModelPlayer | AdapterPlayer) and not models:
            raise InputError(f"player {who.name} needs a model: give --model")
        if isinstance(who, AdapterPlayer):
            who = who.in_version(prompt_version)
        if not isinstance(who, ModelPlayer):
            who = who if isinstance(who, _Own) else _Own(who)
        else:
            who, examples = who.in_version(prompt_version).for_run(tasks, seed)
        for model in models if models and who.info.uses_model else [None]:
            info = info_of(who.info, model, examples)
            # A grid can reach one preset by two routes.
            twins = (each.info for each in entries if each.model is model)
            if isinstance(who, _Own) or not any(map(info.plays_like, twins)):
                entries.append(Entry(info.label, info, who, model))
    return entries


def check_model_is_used(entries: Sequence[Entry], models: Sequence[Model]) -> None:
    if models and all(entry.model is None for entry in entries):
        raise InputError("no player here uses the model: add --player workflow, or drop --model")


def check_kinds(entries: Sequence[Entry], tasks: Sequence[Task]) -> None:
    """Refuse, before any is played, the tasks that an entry's settings would spoil."""
    for kind in {task.kind.name: task.kind for task in tasks}.values():
        for entry in entries:
            if isinstance(entry.player, ModelPlayer):
                entry.player.check_kind(kind)


def info_of(who: PlayerInfo, model: Model | None, examples: str | None) -> EntryInfo:
    uses = ModelInfo(name="") if model is None else ModelInfo.of(model)
    return EntryInfo(
        player=who.name,
        model=None if model is None else uses.shown,
        settings=who.settings | uses.identity,
        assists=who.assists,
        changes=who.changes,
        prompt_file=who.prompt_file,
        address=uses.address,
        examples=examples,
    )


def _split(name: str) -> tuple[str, dict[str, str]]:
    preset, *parts = name.split(",")
    for part in parts:
        if "=" not in part:
            raise InputError(f"write {part!r} as SETTING=VALUE, with one of {', '.join(OPTIONS)}")
    pairs = (part.split("=", 1) for part in parts)
    return preset, {key.strip().replace("-", "_"): value.strip() for key, value in pairs}


class _Own:
    """Any player that is no preset: an instance, a Player class or a Dialogue class."""

    def __init__(self, given: Any, **facts: Any) -> None:
        self.info = replace(PlayerInfo.of(given), **facts)
        self._is_dialogue = isinstance(given, type) and hasattr(given, "advance")
        if not self._is_dialogue and not hasattr(given, "play"):
            raise InputError(f"{self.info.name} is no player: give it async def play(self, game)")
        self._new: Callable[[], Any] = given if isinstance(given, type) else lambda: given
        try:
            self._new()
        except Exception as error:
            raise InputError(f"{self.info.name}() cannot be made: {describe(error)}") from error

    async def play(self, game: RefereedGame) -> None:
        made = self._new()
        await (partial(converse, made) if self._is_dialogue else made.play)(game)
