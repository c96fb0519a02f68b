"""What a run holds: its settings, rules, tasks and entries."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any

from msgspec import Meta, Struct, structs

from sixtries.game.feedback import Row
from sixtries.game.letters import PLAIN, Alphabet
from sixtries.game.puzzles import PUZZLE_SPLITS
from sixtries.game.rules import REJECTION_LIMIT, Mode
from sixtries.game.tasks import Task, checksum_of
from sixtries.limits import MAX_GUESSES
from sixtries.redaction import body_without_keys
from sixtries.version import __version__

FORMAT = 2  # 1 has no file of tasks, and lacks an entry's last two fields
ROLLOUTS = "rollouts"  # the host of a run whose entries are stages of training; `eval` adds to none

Count = Annotated[int, Meta(ge=1, le=2**53)]


class VariantInfo(Struct, frozen=True):
    length: Count
    max_guesses: Annotated[int, Meta(ge=1, le=MAX_GUESSES)]
    mode: Mode
    lexicon: str
    words: str  # the lexicon's checksum
    tasks: Count
    alphabet: Alphabet = PLAIN
    lies: int = 0


class EntryInfo(Struct, frozen=True):
    player: str
    model: str | None
    settings: dict[str, Any]  # of the player and the model; `prompt` is a checksum
    assists: list[str]
    address: str | None = None  # of the model's server
    examples: str | None = None  # a checksum of the example games in its prompt
    options: dict[str, list[str]] | None = None  # those of `eval` that name it, if any do

    def __post_init__(self) -> None:
        """No key in a request's body is stored, and none that a folder already holds is shown."""
        body = self.settings.get("extra_body")
        if isinstance(body, Mapping) and (hidden := body_without_keys(body)) != body:
            structs.force_setattr(self, "settings", self.settings | {"extra_body": hidden})
            structs.force_setattr(self, "options", None)

    @property
    def prompt_version(self) -> int | None:
        """None for a player that reads no prompt of ours."""
        prompted = "prompt" in self.settings or self.player == "mcp"
        return int(self.settings.get("prompt_version", 1)) if prompted else None

    @property
    def imported(self) -> bool:
        """Its games were played elsewhere, so no more are due than it has."""
        return "imported" in self.settings

    def plays_like(self, other: "EntryInfo") -> bool:
        """Whether it is the same, but perhaps for its server."""
        return structs.astuple(self)[:4] == structs.astuple(other)[:4]


class TaskInfo(Struct, frozen=True, omit_defaults=True):
    id: str
    variant: str
    seed: int | None
    secret: str
    given: tuple[Row, ...] = ()
    moves: int | None = None
    theme: str | None = None


class RunSettings(Struct, frozen=True, kw_only=True):
    split: str | None  # None if the secrets were named
    limit: int | None
    repeats: Count = 1
    seed: int = 0
    max_rejections: int = REJECTION_LIMIT
    max_steps: int | None = None
    secrets: str = ""  # a checksum of every task's id and secret
    host: str = "local"

    @property
    def limits(self) -> tuple[int, int | None]:
        """Those of the referee, which decide when a game is forfeited."""
        return self.max_rejections, self.max_steps

    @property
    def drawn_evenly(self) -> bool:
        """Whether the secrets are a fair sample of the answer list, as par takes them to be."""
        return self.split not in (None, "gpt4-2023", *PUZZLE_SPLITS)


class Manifest(Struct, frozen=True):
    format: int
    version: str
    created: str
    settings: RunSettings
    variants: dict[str, VariantInfo]
    entries: dict[str, EntryInfo]

    @property
    def task_count(self) -> int:
        return sum(each.tasks for each in self.variants.values())


def manifest_of(
    tasks: Sequence[Task],
    settings: RunSettings,
    entries: dict[str, EntryInfo],
    old: Manifest | None,
) -> Manifest:
    """In today's format. A run that has grown keeps the version and date of its `old` manifest."""
    return Manifest(
        format=FORMAT,
        version=old.version if old else __version__,
        created=old.created if old else datetime.now(UTC).isoformat(timespec="seconds"),
        settings=structs.replace(settings, secrets=checksum_of(tasks)),
        variants=variants_of(tasks),
        entries=entries,
    )


def variants_of(chosen: Sequence[Task]) -> dict[str, VariantInfo]:
    counts = Counter(task.variant.id for task in chosen)
    rules = {task.variant.id: task.variant.rules for task in chosen}
    return {
        name: VariantInfo(
            r.length,
            r.max_guesses,
            r.mode,
            r.lexicon.name,
            r.lexicon.checksum,
            counts[name],
            r.alphabet,
            r.lies,
        )
        for name, r in rules.items()
    }
