"""What a run holds: its settings, its rules, its sets of tasks and its entries."""

import hashlib
from typing import Annotated, Any, Self, get_type_hints

import msgspec
from msgspec import Meta, Struct

from sixtries.errors import InputError
from sixtries.game.letters import PLAIN, Alphabet
from sixtries.game.lexicon import Lexicon
from sixtries.game.rules import REJECTION_LIMIT, Mode, Rules, find_mechanic
from sixtries.game.splits import DRAWN
from sixtries.limits import MAX_GUESSES
from sixtries.records.entries import EntryInfo
from sixtries.records.storage import as_read_back

FORMAT = 3
ROLLOUTS = "rollouts"  # the host of a run whose entries are stages of training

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
    mechanic: str = Rules.mechanic
    options: dict[str, Any] = {}  # the fields that the mechanic adds
    # A checksum of how the mechanic is put to a model. Plain Wordle's is in each entry's prompt.
    statement: str = ""
    weighted: bool = False  # some answers are likelier, as the run's word lists say

    @classmethod
    def of(cls, rules: Rules, tasks: int = 1) -> Self:
        stated = "" if rules.is_plain else rules.template.read_text("utf-8")
        info = cls(
            length=rules.length,
            max_guesses=rules.max_guesses,
            mode=rules.mode,
            lexicon=rules.lexicon.name,
            words=rules.lexicon.checksum,
            tasks=tasks,
            alphabet=rules.alphabet,
            lies=rules.lies,
            mechanic=rules.mechanic,
            options=rules.options(),
            statement=stated and hashlib.sha256(stated.encode()).hexdigest()[:16],
            weighted=rules.lexicon.is_weighted,
        )
        info = as_read_back(info, f"a field of the mechanic {rules.mechanic}")
        if not info._gives_back(rules):
            cure = "make it a frozen dataclass, with a field for each setting and no __init__"
            raise InputError(f"a run cannot store the mechanic {rules.mechanic}: {cure}")
        return info

    def rules(self, lexicon: Lexicon) -> Rules:
        """The rules again, on the words that they name. An unknown mechanic is refused."""
        mechanic = find_mechanic(self.mechanic)
        types = get_type_hints(mechanic) if self.options else {}
        try:
            options = {name: msgspec.convert(v, types[name]) for name, v in self.options.items()}
            return mechanic(lexicon, self.max_guesses, self.mode, **options)
        except (KeyError, TypeError, msgspec.ValidationError) as error:
            cure = "define it as it was when the run was made"
            raise InputError(f"{self.mechanic} does not take {self.options}: {cure}") from error

    def _gives_back(self, rules: Rules) -> bool:
        """Whether the rules that are made again from this have all the settings of these."""
        try:
            again = vars(self.rules(rules.lexicon))
        except InputError:
            return False
        public = (name for name in again if not name.startswith("_"))
        return all(again[name] == getattr(rules, name) for name in public)

    @property
    def game(self) -> dict[str, Any]:
        """What decides how a game goes. Two games can be compared only if this is equal."""
        return {
            "length": self.length,
            "max_guesses": self.max_guesses,
            "mode": self.mode,
            "words": self.words,
            "mechanic": self.mechanic,
            **self.options,
        }


class RunSettings(Struct, frozen=True, kw_only=True):
    """What a command asks for. In a manifest the first three are those of its first `TaskSet`."""

    split: str | None  # None if the tasks were named
    limit: int | None
    repeats: Count = 1
    seed: int = 0
    max_rejections: int = REJECTION_LIMIT
    max_steps: int | None = None
    secrets: str = ""  # a checksum of every task's id and secret
    host: str = "local"

    @property
    def limits(self) -> tuple[int, int | None]:
        """The referee's limits, which decide when a game is forfeited."""
        return self.max_rejections, self.max_steps


class TaskSet(Struct, frozen=True, kw_only=True):
    """A run's tasks of one kind, which have tables of their own."""

    split: str | None  # None if they were named
    limit: int | None = None
    repeats: Count = 1
    tasks: dict[str, Count] = {}  # of each variant
    entries: list[str] = []  # those that are due to play them all
    # The games that each entry was first to play, or 0 if it was to play until the verdict is
    # known. A test must allow for a look at any other number.
    first_sizes: dict[str, int] = {}
    margin: float | None = None  # within which two entries are equal, if a command has set one

    @property
    def games_each(self) -> int:
        return sum(self.tasks.values()) * self.repeats

    @property
    def drawn_evenly(self) -> bool:
        """Whether the secrets are a fair draw from the answer list, as par takes them to be."""
        return self.split in DRAWN


class Manifest(Struct, frozen=True):
    format: int
    version: str
    created: str
    settings: RunSettings
    variants: dict[str, VariantInfo]
    entries: dict[str, EntryInfo]
    task_sets: dict[str, TaskSet]  # by kind

    @property
    def task_count(self) -> int:
        return sum(each.tasks for each in self.variants.values())

    def games_due(self, entry: str) -> int:
        """How many games the plan has for this entry. It has none for one that played elsewhere."""
        return sum(each.games_each for each in self.task_sets.values() if entry in each.entries)
