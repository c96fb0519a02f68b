"""Reading a run folder."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Self

import msgspec

from sixtries.errors import InputError
from sixtries.files import expanded
from sixtries.game.board import Outcome
from sixtries.game.letters import FINAL_FORMS, Alphabet
from sixtries.game.lexicon import SHIPPED, Lexicon, load_lexicon
from sixtries.game.rules import Rules
from sixtries.game.tasks import Task, checksum_of
from sixtries.game.variants import Variant
from sixtries.records import migration
from sixtries.records.games import GameKey, GameRecord
from sixtries.records.journal import read_journal
from sixtries.records.lines import GameHead, GameLine, TaskLine, kind_of
from sixtries.records.manifest import FORMAT, Manifest, VariantInfo
from sixtries.records.storage import READ_BUFFER, UNREADABLE, decode_lines, read_lines

MANIFEST, TASKS, GAMES, JOURNAL = "manifest.json", "tasks.jsonl", "games.jsonl", "journal.jsonl"
# Made from those, and made again at will.
GRADES, FAULTS, RESULTS, REPORT = "grades.jsonl", "faults.jsonl", "results.json", "report.html"
WORD_LISTS = "words-*.json"


class _Version(msgspec.Struct):
    format: int


class WordLists(msgspec.Struct, omit_defaults=True):
    answers: Sequence[str]
    guesses: Sequence[str]
    weights: Sequence[int] = ()  # one for each answer, unless they are even

    @classmethod
    def of(cls, lexicon: Lexicon) -> Self:
        return cls(lexicon.answers, lexicon.guesses, lexicon.weights if lexicon.is_weighted else ())

    def __post_init__(self) -> None:
        if len(self.weights) not in (0, len(self.answers)):
            raise ValueError("the answers and their weights differ in number")


@dataclass(frozen=True)
class RunFolder:
    path: Path
    manifest: Manifest
    _variants: dict[str, Variant] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def open(cls, path: str | Path) -> "RunFolder":
        path = expanded(path)
        try:
            raw = (path / MANIFEST).read_bytes()
            found = msgspec.json.decode(raw, type=_Version).format
            if found == FORMAT:
                return cls(path, msgspec.json.decode(raw, type=Manifest))
            if found < FORMAT:
                return cls(path, migration.migrated(raw, path / TASKS, path / GAMES))
        except OSError as error:
            raise InputError(f"{path} is not a run: {_way_to_a_run(path)}") from error
        except UNREADABLE as error:
            raise InputError(f"{path / MANIFEST} is damaged: {error}; restore it") from error
        raise InputError(f"{path / MANIFEST} has format {found}, not {FORMAT}: upgrade sixtries")

    def games(self) -> Iterator[GameRecord]:
        """Each game's latest record, read one at a time."""
        if not (self.path / GAMES).exists():
            return
        with (self.path / GAMES).open("rb", READ_BUFFER) as file:
            latest = {head.key: n for n, head in enumerate(decode_lines(file, GameHead))}
            for number, line in enumerate(decode_lines(file, GameLine)):
                if not self._names(line) and RunFolder.open(self.path) != self:
                    return  # it has grown since it was opened
                record = self.record_of(line, f"game {number + 1}")
                if latest.get(line.key) == number:
                    yield record

    def record_of(self, line: GameLine, place: str) -> GameRecord:
        """The game of one of this folder's lines. An error names it by its `place`."""
        if not self._names(line):
            cure = "remove them, or restore the manifest"
            raise InputError(f"{self.path / GAMES} has games that {MANIFEST} does not name: {cure}")
        variant = self.variant(line.variant)
        line = migration.with_miscoloured_rows(line)
        try:
            return line.record(self.manifest.entries[line.entry], variant)
        except ValueError as error:
            cure = "delete its line, and a resume will play it again"
            raise InputError(f"{self.path / GAMES}: {place} is damaged ({error}); {cure}") from None

    def outcomes(self) -> dict[GameKey, Outcome]:
        return {head.key: head.outcome for head in read_lines(self.path / GAMES, GameHead)}

    def played(self) -> set[GameKey]:
        """The games that a resume need not play again."""
        return {key for key, outcome in self.outcomes().items() if outcome is not Outcome.ERRORED}

    def begun(self) -> set[str]:
        """The entries that have played or paid for anything."""
        paid = {line.game for line in read_journal(self.path / JOURNAL, ())}
        return {key.entry for key in (*self.outcomes(), *paid)}

    def tasks(self, likely: Sequence[Task] = ()) -> list[Task] | None:
        """Its tasks, in the order in which they were added.

        A folder that does not list them gives None, unless they are those that are `likely`.
        """
        if self.manifest.format == 1:
            return migration.tasks_of_format_1(self.manifest, self.games(), likely)
        # The file is written before the manifest. So after a kill it can have more lines: below
        # the manifest's tasks if some were being added, and above them if some were being dropped.
        lines, count = list(read_lines(self.path / TASKS, TaskLine)), self.manifest.task_count
        for part in (lines[:count], lines[-count:]):
            named = [line for line in part if line.variant in self.manifest.variants]
            variants = {line.variant: self.variant(line.variant) for line in named}
            with suppress(InputError):
                found = [line.task(variants[line.variant]) for line in named]
                if checksum_of(found) == self.manifest.settings.secrets:
                    return found
        raise InputError(f"{self.path / TASKS} is missing or damaged: restore it")

    def places_of(self, task_ids: set[str]) -> dict[str, tuple[str, str]]:
        """The kind and the variant of each of these tasks, which its journal names."""
        if self.manifest.format == 1:
            return migration.places_in_format_1(task_ids)
        lines = read_lines(self.path / TASKS, TaskLine) if task_ids else ()
        found = {
            line.id: (kind_of(line.kind, line.theme).name, line.variant)
            for line in lines
            if line.id in task_ids
        }
        if len(found) < len(task_ids):
            cure = "restore both"
            raise InputError(f"{self.path / JOURNAL} names a task that {TASKS} lacks: {cure}")
        return found

    def variant(self, name: str) -> Variant:
        """A variant with its rules. It cannot draw further tasks, since no salt is stored."""
        if name not in self._variants:
            info = self.manifest.variants[name]
            lexicon = self._lexicon(name, info)
            try:
                self._variants[name] = Variant(name, info.rules(lexicon))
            except InputError as error:
                raise InputError(f"{self.path / MANIFEST}: {error}") from None
        return self._variants[name]

    def rules(self, variant: str) -> Rules:
        return self.variant(variant).rules

    def _names(self, line: GameLine) -> bool:
        return line.entry in self.manifest.entries and line.variant in self.manifest.variants

    def _lexicon(self, variant: str, info: VariantInfo) -> Lexicon:
        path = words_file(self.path, info.words)
        if info.length in SHIPPED.get(info.lexicon, ()) and not (info.weighted or path.exists()):
            lexicon = load_lexicon(info.lexicon, info.length)
            if info.alphabet != lexicon.alphabet:
                lexicon = replace(lexicon, alphabet=info.alphabet)
        else:
            try:
                words = msgspec.json.decode(path.read_bytes(), type=WordLists)
                lists = tuple(words.answers), tuple(words.guesses)
                lexicon = _even_lexicon(*lists, info.lexicon, info.alphabet)
                lexicon = replace(lexicon, weights=tuple(words.weights))
            except (OSError, *UNREADABLE) as error:
                cure = f"restore it, or the {MANIFEST} that names it"
                raise InputError(f"{path} is missing or damaged: {cure}") from error
        if lexicon.checksum != info.words:
            cure = f"restore {MANIFEST} and {path.name}" if path.exists() else f"restore {MANIFEST}"
            raise InputError(f"the words of {variant} are not those of {self.path}: {cure}")
        return lexicon


def _way_to_a_run(path: Path) -> str:
    """A run that was sent comes as an archive, which often unpacks into a folder around it."""
    with suppress(OSError):
        if path.is_file() and {".zip", ".tar", ".tgz"} & {each.lower() for each in path.suffixes}:
            return "unpack it, and name the folder"
        inside = list(path.glob(f"*/{MANIFEST}"))
        if len(inside) == 1:
            return f"name a folder that eval wrote, such as {inside[0].parent}"
    return "name a folder that eval wrote"


@lru_cache(maxsize=4)  # a folder of daily games has the same words under each day's weights
def _even_lexicon(
    answers: tuple[str, ...], guesses: tuple[str, ...], name: str, alphabet: Alphabet
) -> Lexicon:
    # A list that has a final form took it for a letter of its own.
    apart = FINAL_FORMS.keys() & set("".join(guesses))
    kept = "".join(sorted(apart.union(alphabet.kept)))
    return Lexicon.of(answers, guesses, name, replace(alphabet, kept=kept))


def words_file(folder: Path, checksum: str) -> Path:
    return folder / WORD_LISTS.replace("*", checksum[:12])


def new_folder() -> Path:
    """A path for a new run. Its random ending keeps apart runs that start in the same second."""
    return Path("runs", f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{os.urandom(2).hex()}")
