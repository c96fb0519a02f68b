"""Logged games as an ordinary run, which can be graded, compared, reported and grown."""

import csv
import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args
from zipfile import BadZipFile

from msgspec import structs

from sixtries.engine import DEFAULT_EFFORT
from sixtries.errors import InputError, describe, unknown
from sixtries.evaluation.grading import grade_folder
from sixtries.files import expanded
from sixtries.game.kinds import WHOLE_GAME, WholeGame
from sixtries.game.selection import RuleOptions, listed
from sixtries.game.tasks import Task
from sixtries.game.variants import LYING, STANDARD, Variant, variant
from sixtries.importing import harnesses
from sixtries.importing.logged import Logged, audited
from sixtries.importing.table import table
from sixtries.models.encoding import encode
from sixtries.records.entries import EntryInfo, Imported
from sixtries.records.folder import MANIFEST
from sixtries.records.games import GameKey, Source, Verdict
from sixtries.records.manifest import ROLLOUTS, RunSettings, TaskSet
from sixtries.records.storage import as_read_back
from sixtries.records.store import Store
from sixtries.stats.results import Run, load_run, save_results

Format = Literal["table", "inspect", "verifiers", "verifiers-results", "clembench", "wordlebench"]
READERS: dict[str, Callable[[Path], harnesses.Games]] = {
    "table": table,
    "inspect": harnesses.inspect_log,
    "verifiers": harnesses.verifiers_traces,
    "verifiers-results": harnesses.verifiers_results,
    "clembench": harnesses.clembench,
    "wordlebench": harnesses.wordlebench,
}
SECRETS = "imported-secrets.txt"
# What a log raises that is not as its reader expects.
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError, csv.Error)


class Skipped(NamedTuple):
    where: str
    why: str


@dataclass(frozen=True, kw_only=True)
class ImportedRun(Run):
    """The whole run, and what this import did."""

    imported: int
    known: int  # games that the run had already
    skipped: list[Skipped]
    wrong_feedback: int  # rows, in the games that were imported

    def to_json(self) -> dict[str, Any]:
        counts = {name: vars(self)[name] for name in ("imported", "known", "wrong_feedback")}
        return super().to_json() | counts | {"skipped": [each._asdict() for each in self.skipped]}


class _Game(NamedTuple):
    entry: EntryInfo
    variant: Variant
    secret: str
    verdict: Verdict
    source: Source


def import_games(
    paths: str | Path | Sequence[str | Path],
    out: str | Path,
    *,
    format: Format | None = None,
    grade: bool = True,
    effort: float = DEFAULT_EFFORT,
    progress: Callable[[int, int], None] = lambda done, total: None,
    **rules: Any,
) -> ImportedRun:
    """Add the games of these files and folders to the run `out`. `rules` are the rule options."""
    if format not in (None, *READERS):
        raise unknown("format", str(format), get_args(Format))
    out, reading = expanded(out), _Reading(RuleOptions(**rules))
    files = [each for path in listed(paths) for each in _files(expanded(path), format)]
    games = [game for file in files for game in reading.games(*file)]
    if not games:
        cause = ": ".join(reading.skipped[0]) if reading.skipped else "name a log or a table"
        raise InputError(f"there is no game to import; {cause}")
    fresh = _add_to_run(out, games)
    if grade:
        grade_folder(out, effort, progress, unproven_too=False)
    return ImportedRun(
        out,
        save_results(load_run(out)).results,
        imported=len(fresh),
        known=len(games) - len(fresh),
        skipped=reading.skipped,
        wrong_feedback=sum(game.source.wrong_feedback for game in fresh),
    )


def _files(path: Path, format: str | None) -> Iterator[tuple[Path, str, str]]:
    """Each log with its name and format. Of a folder's other files, those of CSV are tables."""
    if not path.exists():
        raise InputError(f"cannot read {path}: no such file or folder; check the path")
    if not path.is_dir():
        yield path, path.name, format or harnesses.recognise(path) or "table"
    for file in sorted(path.rglob("*")):
        if file.suffix in (".json", ".jsonl", ".eval", ".csv", ".tsv") and file.is_file():
            tabular = file.suffix in (".csv", ".tsv") or format == "table"
            found = harnesses.recognise(file) or ("table" if tabular else None)
            if found and format in (None, found) and not (file.parent / MANIFEST).exists():
                yield file, file.relative_to(path).as_posix(), found


class _Reading:
    def __init__(self, options: RuleOptions) -> None:
        self.skipped: list[Skipped] = []
        self._options, self._usual = options, options.resolve()
        if not self._usual.rules.is_plain or self._usual.opener:
            raise InputError("import checks colours and takes every row for a guess: drop the lies")
        self._variants: dict[tuple[str | None, str | None], Variant] = {}

    def games(self, path: Path, name: str, format: str) -> Iterator[_Game]:
        # A game is known again in the same file, though that has grown, or in a copy of the file.
        with path.open("rb") as file:
            scopes = os.fsencode(path.resolve()), hashlib.file_digest(file, "sha256").digest()
        alike = Counter[bytes]()
        try:
            for place, read in READERS[format](path):
                where = f"{name}, {place}".removesuffix(", ")
                try:
                    logged = read()
                    alike[key := hashlib.sha256(encode(logged)).digest()] += 1
                    marks = tuple(_mark(scope, key, alike[key]) for scope in scopes)
                    source = Source(format=format, where=where, marks=marks)
                    yield self._audited(logged, source, path.stem)
                except (InputError, *MALFORMED) as error:
                    self.skipped.append(Skipped(where, _why(error)))
        except (InputError, *MALFORMED, BadZipFile) as error:
            self.skipped.append(Skipped(name, _why(error)))

    def _audited(self, logged: Logged, source: Source, stem: str) -> _Game:
        of = self._variant(logged.variant, logged.mode)
        verdict, wrong = audited(logged, of.rules)
        source = structs.replace(
            source, date=logged.date, tokens=logged.tokens, wrong_feedback=wrong
        )
        secret = of.rules.alphabet.fold(logged.secret)
        player = logged.player or (source.format if logged.model else stem)
        entry = EntryInfo(player, logged.model, {}, [], Imported(source.format))
        verdict = replace(verdict, source=source)
        for each in (entry, verdict):
            as_read_back(each, "the game")
        return _Game(entry, of, secret, verdict, source)

    def _variant(self, name: str | None, mode: str | None) -> Variant:
        if (name, mode) not in self._variants:
            if name == LYING or "-lies" in (name or ""):
                raise InputError("it was played with lies, and import takes only plain games")
            if name not in (None, self._usual.id, *STANDARD):
                raise InputError(f"it was played under {name}: give those rule options")
            options: dict[str, Any] = {"mode": mode}
            found = replace(self._options, **options).resolve() if mode else self._usual
            self._variants[name, mode] = variant(name) if name and name in STANDARD else found
        return self._variants[name, mode]


def _mark(scope: bytes, game: bytes, occurrence: int) -> str:
    return hashlib.sha256(b"%b%b%d" % (scope, game, occurrence)).hexdigest()[:20]


def _why(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"it is malformed: {describe(error)}"


def _add_to_run(out: Path, games: Sequence[_Game]) -> list[_Game]:
    """Add the games that the run lacks, and return them."""
    store = Store(out, RunSettings(split=None, limit=None))
    drawn = store.task_sets.setdefault(WholeGame.name, TaskSet(split=None)).split
    if drawn or store.settings.host == ROLLOUTS:
        cure = "import into another folder, and give both to compare or report"
        raise InputError(f"{out} is a run of a split: {cure}")
    known, repeats = set[str](), Counter[tuple[str, str]]()
    for record in store.folder.games() if store.folder else ():
        known.update(record.source.marks if record.source else ())
        repeats[record.entry, record.task.id] += 1
    names = {_identity(info): name for name, info in store.entries.items()}
    lines = Counter(task.variant.id for task in _whole_games(store))
    fresh: list[tuple[GameKey, _Game]] = []
    for game in games:
        if not known.isdisjoint(game.source.marks):
            continue
        known.update(game.source.marks)
        if _identity(game.entry) not in names:
            names[_identity(game.entry)] = name = store.free_name(*_names_for(game.entry))
            store.entries[name] = game.entry
        # A new task is numbered as `--secrets` would number it, so that `eval` can join.
        variant, listed = game.variant, len(store.tasks)
        unfiled = Task(f"{variant.id}_line{lines[variant.id] + 1}", variant, None, game.secret)
        task = store.file_task(unfiled)
        lines[variant.id] += len(store.tasks) - listed
        entry = names[_identity(game.entry)]
        fresh.append((GameKey(entry, task.id, repeats[entry, task.id]), game))
        repeats[entry, task.id] += 1
    with store.open() as writer:
        if len(lines) == 1:
            secrets = "".join(f"{task.secret}\n" for task in _whole_games(store))
            (out / SECRETS).write_text(secrets, "utf-8")
        for key, game in fresh:
            writer.add_game(key, game.verdict)
    return [game for _, game in fresh]


def _whole_games(store: Store) -> list[Task]:
    return [task for task in store.tasks.values() if task.kind == WHOLE_GAME]


def _identity(entry: EntryInfo) -> tuple[object, ...]:
    return entry.player, entry.model, entry.origin


def _names_for(entry: EntryInfo) -> list[str]:
    """The names that an entry can have: its model's alone, unless the log names a player too."""
    if not entry.model:
        return [entry.player]
    full = f"{entry.player}@{entry.model}"
    return [entry.model, full] if entry.origin == Imported(entry.player) else [full]
