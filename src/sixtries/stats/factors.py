"""The factors of a study, and the value that each of its entries has for each."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from sixtries.models.settings import SAMPLING
from sixtries.players.presets import OPTIONS
from sixtries.records.entries import EntryInfo
from sixtries.stats.sides import Side

MODEL_SETTINGS = (*SAMPLING, "extra_body")
FACTORS = ("player", "model", *OPTIONS, *MODEL_SETTINGS)
_UNCHANGED = {"prompt": "default", "tools": "none"}  # the settings have checksums for these

Traits = dict[str, str]


class Entrant(NamedTuple):
    side: Side
    info: EntryInfo
    run: str = ""  # the name of its run


class Study:
    """Entries that played one kind of task. Among models, baselines are only for reference."""

    def __init__(self, entrants: Sequence[Entrant]) -> None:
        self.entrants = list(entrants)
        if any(each.info.model and each.side.games for each in entrants):
            self.entrants = [each for each in entrants if each.info.model]
        self._numbers = _file_numbers([each.info for each in self.entrants])
        self._traits: dict[tuple[Side, bool], Traits] = {}

    def having(self, factor: str) -> list[Entrant]:
        """The entries that have played, and that have this factor at all."""
        return [each for each in self.entrants if each.side.games and _has(each.info, factor)]

    def traits(self, entrant: Entrant, by: str) -> Traits:
        """Its player with all that it changes, and its model with that one's settings.

        A label may stand for a model's setting, so such settings go by the model's real name.
        """
        key = entrant.side, by in MODEL_SETTINGS
        if key not in self._traits:
            self._traits[key] = self._traits_of(entrant.info, real_name=by in MODEL_SETTINGS)
        return self._traits[key]

    def _traits_of(self, info: EntryInfo, *, real_name: bool) -> Traits:
        model = info.settings.get("model", info.model) if real_name else info.model
        traits = {"player": "", "model": model or ""}
        for factor, name in _named(info).items():
            number = self._numbers[factor, name, _checksum(info, factor)]
            traits[factor] = name if number == 1 else f"{name}#{number}"
        return traits | {name: _shown(info.settings.get(name)) for name in MODEL_SETTINGS}

    def value(self, entrant: Entrant, factor: str) -> str:
        unchanged = _UNCHANGED.get(factor) or _shown(entrant.info.settings.get(factor))
        return self.traits(entrant, factor).get(factor, unchanged)

    def set_by_the_model(self, entrants: Sequence[Entrant]) -> list[str]:
        """The settings that no model has two values of. They count as part of the model."""
        models = {each.info.model for each in entrants}
        return [
            name
            for name in MODEL_SETTINGS
            if len({(each.info.model, self.value(each, name)) for each in entrants}) == len(models)
        ]


def _named(info: EntryInfo) -> Traits:
    return {"player": info.player, **dict(sorted(info.changes.items()))}


def _file_numbers(infos: Sequence[EntryInfo]) -> dict[tuple[str, str, object], int]:
    """Number the user's files that share a name, by their factor, that name and their checksum.

    A prompt's checksum covers our wording too, so one file has another at each level. Its
    `prompt_file` ties those together. Entries that lack one go by their order within their level.
    """
    numbers: dict[tuple[str, str, object], int] = {}
    files: defaultdict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    taken: defaultdict[tuple[object, ...], set[int]] = defaultdict(set)
    for info in sorted(infos, key=lambda info: not info.prompt_file):
        for factor, name in _named(info).items():
            key = factor, name, _checksum(info, factor)
            level = _level(info) if factor == "prompt" else ()
            own = taken[factor, name, *level]
            if factor == "prompt" and info.prompt_file:
                namesakes = files[factor, name]
                numbers[key] = namesakes.setdefault(info.prompt_file, len(namesakes) + 1)
            elif key not in numbers:
                numbers[key] = next(number for number in count(1) if number not in own)
            own.add(numbers[key])
    return numbers


def _level(info: EntryInfo) -> tuple[object, ...]:
    return info.player, info.prompt_version, info.settings.get("verbatim")


def _checksum(info: EntryInfo, factor: str) -> object:
    """The checksum that goes with the user's file which gives this factor its value, or None."""
    checksums = {
        "player": info.settings.get("code"),
        "tools": info.settings.get("tools"),
        "prompt": info.settings.get("prompt", info.settings.get("instructions")),
    }
    return checksums.get(factor) or None


def _has(info: EntryInfo, factor: str) -> bool:
    if factor == "prompt":  # an adapter's player has it as its instructions
        return "prompt" in info.settings or "instructions" in info.settings
    if factor in OPTIONS:
        return factor in info.settings or factor in info.changes
    return factor == "player" or info.model is not None


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "unset" if value is None else str(value)
