"""What a run is to play: every entry on every task, so many times."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from sixtries.game.tasks import Task, checksum_of
from sixtries.game.variants import Variant
from sixtries.hosts.protocol import Host
from sixtries.models.protocol import Model
from sixtries.players.protocol import Player
from sixtries.runs.manifest import FORMAT, EntryInfo, Manifest, RunSettings, VariantInfo
from sixtries.runs.records import GameKey
from sixtries.runs.referee import Limits
from sixtries.version import __version__


@dataclass(frozen=True)
class Entry:
    """A player with its model and settings: one row of the results."""

    name: str
    info: EntryInfo
    player: Player
    model: Model | None


@dataclass(frozen=True)
class Seat:
    """One planned game."""

    entry: Entry
    task: Task
    repeat: int

    @property
    def key(self) -> GameKey:
        return GameKey(self.entry.name, self.task.id, self.repeat)


@dataclass(frozen=True)
class Plan:
    entries: Sequence[Entry]
    tasks: Sequence[Task]
    split: str | None
    limit: int | None
    repeats: int
    seed: int
    limits: Limits
    host: Host

    def __len__(self) -> int:
        return len(self.entries) * len(self.tasks) * self.repeats

    def seats(self) -> Iterator[Seat]:
        """Entries take turns, so that a run cut short has played them on the same secrets."""
        for repeat in range(self.repeats):
            for task in self.tasks:
                for entry in self.entries:
                    yield Seat(entry, task, repeat)

    def most_calls(self, seat: Seat) -> int:
        rules, limits = seat.task.variant.rules, self.limits
        if getattr(seat.entry.player, "guesses_every_call", False):
            return min(limits.steps(rules), rules.max_guesses + limits.max_rejections - 1)
        return limits.steps(rules)

    def variants(self) -> list[Variant]:
        return list({task.variant.id: task.variant for task in self.tasks}.values())

    def manifest(self) -> Manifest:
        counts = Counter(task.variant.id for task in self.tasks)
        return Manifest(
            format=FORMAT,
            version=__version__,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            settings=RunSettings(
                self.split,
                self.limit,
                self.repeats,
                self.seed,
                self.limits.max_rejections,
                self.limits.max_steps,
                checksum_of(self.tasks),
                self.host.kind,
            ),
            variants={
                each.id: VariantInfo(
                    each.rules.length,
                    each.rules.max_guesses,
                    each.rules.mode,
                    each.rules.lexicon.name,
                    each.rules.lexicon.checksum,
                    counts[each.id],
                )
                for each in self.variants()
            },
            entries={entry.name: entry.info for entry in self.entries},
        )
