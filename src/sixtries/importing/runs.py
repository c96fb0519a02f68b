"""Logged games as an ordinary run, which can be graded, compared, reported and grown."""

import csv
import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args
from zipfile import BadZipFile

from msgspec import structs

from sixtries.engine import DEFAULT_EFFORT
from sixtries.errors import InputError, describe, unknown
from sixtries.evaluation.grading import grade_folder
from sixtries.files import expanded
from sixtries.game.selection import RuleOptions, listed
from sixtries.game.tasks import Task
from sixtries.game.variants import LYING, STANDARD, Variant, variant
from sixtries.importing import harnesses
from sixtries.importing.logged import Logged, audited
from sixtries.importing.table import table
from sixtries.models.encoding import encode
from sixtries.records.folder import MANIFEST, RunWriter, find_run, locked, write_manifest
from sixtries.records.games import GameKey, Source, Verdict
from sixtries.records.manifest import FORMAT, EntryInfo, RunSettings, manifest_of
from sixtries.records.storage import as_read_back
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
    with locked(out):
        fresh = _store(out, games)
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
        facts = {"date": logged.date, "tokens": logged.tokens, "wrong_feedback": wrong}
        source = structs.replace(source, **facts)
        secret = of.rules.alphabet.fold(logged.secret)
        player = logged.player or (source.format if logged.model else stem)
        entry = EntryInfo(player, logged.model, {"imported": source.format}, [])
        verdict = replace(verdict, secret=secret, source=source)
        for each in (entry, verdict):
            as_read_back(each, "the game")
        return _Game(entry, of, verdict, source)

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


def _store(out: Path, games: Sequence[_Game]) -> list[_Game]:
    """Add the games that the run lacks, and return them."""
    old, known, repeats = find_run(out), set[str](), Counter[tuple[str, str]]()
    if old and (old.manifest.format < FORMAT or old.manifest.settings.split):
        cure = "import into another folder, and give both to compare or report"
        raise InputError(f"{out} is a run of a split, or of the first release: {cure}")
    for record in old.games() if old else ():
        known.update(record.source.marks if record.source else ())
        repeats[record.entry, record.task] += 1
    entries = dict(old.manifest.entries) if old else {}
    tasks = {(each.variant.id, each.secret): each for each in (old.tasks() if old else ())}
    lines = Counter(name for name, _ in tasks)
    names = {encode(structs.astuple(info)[:3]): name for name, info in entries.items()}
    fresh = []
    for game in games:
        if not known.isdisjoint(game.source.marks):
            continue
        known.update(game.source.marks)
        if (who := encode(structs.astuple(game.entry)[:3])) not in names:
            entries[names.setdefault(who, _name_for(game.entry, entries))] = game.entry
        if (problem := (game.variant.id, game.verdict.secret)) not in tasks:
            lines[problem[0]] += 1  # as `--secrets` numbers them, so that `eval` can join
            name = f"{problem[0]}_line{lines[problem[0]]}"
            tasks[problem] = Task(name, game.variant, None, problem[1])
        played = names[who], tasks[problem].id
        fresh.append((GameKey(*played, repeats[played]), tasks[problem], game))
        repeats[played] += 1
    stored, before = list(tasks.values()), old.manifest if old else None
    settings = before.settings if before else RunSettings(split=None, limit=None)
    write_manifest(out, manifest_of(stored, settings, entries, before), stored)
    if len(lines) == 1:
        (out / SECRETS).write_text("".join(f"{each.secret}\n" for each in stored), "utf-8")
    with ExitStack() as files:
        writer = RunWriter(out, files)
        for key, task, game in fresh:
            writer.add_game(key, task, game.verdict)
    return [game for *_, game in fresh]


def _name_for(entry: EntryInfo, taken: dict[str, EntryInfo]) -> str:
    """The model alone, unless a player is named or another entry has that name."""
    full = "@".join(filter(None, (entry.player, entry.model)))
    short = entry.model if entry.model and entry.player == entry.settings["imported"] else full
    numbered = (f"{full}#{number}" for number in range(2, len(taken) + 2))
    return next(name for name in (short, full, *numbered) if name not in taken)
