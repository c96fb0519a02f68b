"""The factors of a study, and the value that each of its entries has for each."""

from collections import defaultdict
from collections.abc import Sequence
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


class Study:
    """Entries that played one kind of task. Among models, baselines are only for reference."""

    def __init__(self, entrants: Sequence[Entrant]) -> None:
        self.entrants = [each for each in entrants if each.info.model] or list(entrants)
        # Two of a user's files can have one name, and are then told apart by their checksums.
        self._files: defaultdict[tuple[str, str], list[object]] = defaultdict(list)
        for each in self.entrants:
            for factor, name in _named(each.info).items():
                checksum = _checksum(each.info, factor)
                if checksum is not None and checksum not in self._files[factor, name]:
                    self._files[factor, name].append(checksum)

    def having(self, factor: str) -> list[Entrant]:
        """The entries that have this factor at all."""
        return [each for each in self.entrants if _has(each.info, factor)]

    def traits(self, entrant: Entrant, by: str) -> Traits:
        """Its player with all that it changes, and its model with that one's settings.

        A label may stand for a model's setting, so such settings go by the model's real name.
        """
        info = entrant.info
        model = info.settings.get("model", info.model) if by in MODEL_SETTINGS else info.model
        traits = {"player": "", "model": model or ""}
        for factor, name in _named(info).items():
            number = self._number(info, factor, name)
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

    def _number(self, info: EntryInfo, factor: str, name: str) -> int:
        """Which of the files of this name it has. One with no checksum passes for the first."""
        own = _checksum(info, factor)
        return 1 if own is None else self._files[factor, name].index(own) + 1


def _named(info: EntryInfo) -> Traits:
    return {"player": info.player, **dict(sorted(info.changes.items()))}


def _checksum(info: EntryInfo, factor: str) -> object:
    """The checksum of the user's file which gives this factor its value, or None."""
    files = {
        "player": info.settings.get("code"),
        "tools": info.settings.get("tools"),
        "prompt": info.prompt_file,
    }
    return files.get(factor) or None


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
