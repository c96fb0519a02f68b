"""What a run was asked to do. A resumed run must be asked the same."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from msgspec import Meta, Struct, structs

from sixtries.game.rules import Mode
from sixtries.limits import MAX_GUESSES

FORMAT = 1

Count = Annotated[int, Meta(ge=1, le=2**53)]


class VariantInfo(Struct, frozen=True):
    length: Count
    max_guesses: Annotated[int, Meta(ge=1, le=MAX_GUESSES)]
    mode: Mode
    lexicon: str
    words: str  # the lexicon's checksum
    tasks: Count


class EntryInfo(Struct, frozen=True):
    player: str
    model: str | None
    settings: dict[str, Any]  # of the player and the model; `prompt` is a checksum
    assists: list[str]
    address: str | None = None  # where the model was first reached; it may move


class RunSettings(Struct, frozen=True):
    split: str | None  # None if the secrets were named
    limit: int | None
    repeats: Count
    seed: int
    max_rejections: int
    max_steps: int | None
    secrets: str  # a checksum of every task's id and secret
    host: str = "local"

    @property
    def limits(self) -> tuple[int, int | None]:
        """Those of the referee, which decide when a game is forfeited."""
        return self.max_rejections, self.max_steps

    @property
    def drawn_evenly(self) -> bool:
        """Whether the secrets are a fair sample of the answer list, as par takes them to be."""
        return self.split not in (None, "gpt4-2023")


class Manifest(Struct, frozen=True):
    format: int
    version: str
    created: str
    settings: RunSettings
    variants: dict[str, VariantInfo]
    entries: dict[str, EntryInfo]


def changes(old: Manifest, new: Manifest) -> list[str]:
    """Each setting that differs, in words. One that only follows from another is left out."""
    before, now = structs.asdict(old.settings), structs.asdict(new.settings)
    same_secrets = before.pop("secrets") == now.pop("secrets")
    found = list(_differences(before, now))
    if list(old.variants) != list(new.variants):
        found += _rule_changes(old.variants, new.variants)
    if not found and not same_secrets:
        found.append("secrets (the list is another)")
    gone = [old.entries[name] for name in old.entries if name not in new.entries]
    added = [new.entries[name] for name in new.entries if name not in old.entries]
    pairs = [(old.entries[name], new.entries[name]) for name in old.entries if name in new.entries]
    if len(gone) == len(added):
        pairs += zip(gone, added, strict=True)
    for a, b in pairs:
        who = list(_differences(*({"player": e.player, "model": e.model} for e in (a, b))))
        found += who if a.player != b.player else [*who, *_differences(a.settings, b.settings)]
    if len(gone) != len(added) or (gone and not found):
        found.append(
            f"players and models (was {' '.join(old.entries)}, now {' '.join(new.entries)})"
        )
    return list(dict.fromkeys(found))


def _rule_changes(old: Mapping[str, VariantInfo], new: Mapping[str, VariantInfo]) -> list[str]:
    named = f"variant (was {' '.join(old)}, now {' '.join(new)})"
    if len(old) != 1 or len(new) != 1:
        return [named]
    (before,), (now,) = (map(structs.asdict, each.values()) for each in (old, new))
    lists = ["word lists"] if before.pop("words") != now.pop("words") else []
    return [*_differences(before | {"tasks": 0}, now | {"tasks": 0}), *lists] or [
        f"salt or {named}"
    ]


def _differences(before: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
    for name in {**before, **now}:
        if before.get(name) != now.get(name):
            a, b = ("unset" if each.get(name) is None else each[name] for each in (before, now))
            yield f"{name.replace('_', '-')} (was {a}, now {b})"
