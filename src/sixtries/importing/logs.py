"""Reading the files of one import into audited games, with an account of all that was not read."""

import hashlib
import os
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from sixtries.errors import InputError, warn
from sixtries.formatting import counted
from sixtries.game.board import Outcome
from sixtries.game.tasks import Task
from sixtries.game.variants import Variant
from sixtries.importing import exports, harnesses
from sixtries.importing.logged import (
    ContradictedError,
    Games,
    Logged,
    OtherGameError,
    audited,
    task_of,
)
from sixtries.importing.rules import LoggedRules
from sixtries.importing.table import GameTable, NoGamesError, is_game, under_header
from sixtries.limits import MAX_NAME
from sixtries.reading.columns import Columns, Named, listing
from sixtries.reading.forms import read_rows
from sixtries.reading.selection import RuleOptions
from sixtries.reading.tables import Table
from sixtries.reading.workbooks import WORKBOOKS
from sixtries.records.events import Miscoloured, Overran
from sixtries.records.folder import MANIFEST
from sixtries.records.games import Source, Verdict

Format = Literal["table", "inspect", "verifiers", "verifiers-results", "clembench", "wordlebench"]
JSON = (".json", ".jsonl", ".ndjson")
SUFFIXES = (*JSON, ".eval", ".csv", ".tsv", *WORKBOOKS)  # of the files that are read in a folder
CONTRADICTED_SHARE = 0.05  # of all games; more, and it is likelier that we misread the logs


class Skipped(NamedTuple):
    where: str
    why: str


class ColumnUse(NamedTuple):
    """The columns that were read of a table, and of all later ones that are like it."""

    where: str
    used: dict[str, list[str]]  # by role
    unused: list[str]


class Game(NamedTuple):
    player: str
    model: str | None
    is_named: bool  # by its log; if not, its player is called after the file
    task: Task  # a whole game's has no id until it is filed
    verdict: Verdict
    source: Source

    @property
    def variant(self) -> Variant:
        return self.task.variant

    @property
    def secret(self) -> str:
        return self.task.secret


@dataclass
class Log:
    """A log is one file with its games."""

    name: str  # its path from the folder that was given
    format: str = "table"
    games: list[Game] = field(default_factory=list)
    # These are checksums, so that no run holds a path of the user's.
    path_mark: str = ""
    stem_mark: str = ""  # of its path without the suffix
    bytes_mark: str = ""

    def mark(self, path: Path) -> None:
        with path.open("rb") as file:
            self.bytes_mark = hashlib.file_digest(file, "sha256").hexdigest()[:20]
        self.path_mark, self.stem_mark = (
            hashlib.sha256(os.fsencode(each)).hexdigest()[:20]
            for each in (path.resolve(), path.resolve().with_suffix(""))
        )


class Reading:
    def __init__(self, options: RuleOptions, format: Format | None) -> None:
        self.logs: list[Log] = []
        self.skipped: list[Skipped] = []
        self.passed_over = Counter[str]()  # what is not Wordle, such as "taboo", and how much of it
        self.columns: list[ColumnUse] = []
        self._format, self._named = format, Named.of(options.column)
        of_lists = [f"word={name}" for name in self._named.names.get("word", ())]
        self._rules = LoggedRules(replace(options, column=tuple(of_lists)))
        self._contradicted: list[Skipped] = []
        self._without_games: list[Skipped] = []
        self._unmet = {
            (role, name)
            for role, names in self._named.names.items()
            for name in names
            if role != "word"
        }
        self._last_table: Table | None = None

    def read(self, path: Path) -> None:
        """Read a file, or the files in a folder."""
        if not path.exists():
            raise InputError(f"cannot read {path}: no such file or folder; check the path")
        if not path.is_dir():
            self._read_file(path, path.name, in_folder=False)
        before = len(self.logs)
        for file in sorted(path.rglob("*")):
            if _may_be_a_log(file):
                self._read_file(file, file.relative_to(path).as_posix(), in_folder=True)
        _tell_namesakes_apart(self.logs[before:])

    def check(self) -> None:
        """Refuse an import that found no game, or that has probably misread its logs."""
        count, wrong = sum(len(log.games) for log in self.logs), len(self._contradicted)
        if wrong and (wrong >= count or wrong > max(1, CONTRADICTED_SHARE * count)):
            where, why = self._contradicted[0]
            share = f"{wrong:,} of {counted(count + wrong, 'game')} did not go as the log says"
            raise InputError(f"{share}, so none is imported; {where}: {why}")
        if not count:
            causes = [f"{where}: {why}" for where, why in self.skipped + self._without_games]
            causes += [f"it has games of {name}" for name in self.passed_over]
            raise InputError(f"there is no game to import; {[*causes, 'name a log or a table'][0]}")
        if self._unmet:
            found = (
                f": {self._last_table} has {listing(self._last_table)}" if self._last_table else ""
            )
            raise InputError(f"no table has a column {min(self._unmet)[1]!r}{found}")
        long = [game for log in self.logs for game in log.games if _went_past_the_limit(game)]
        if long:
            first = f"as {long[0].source.where} does; if more were allowed, give --max-guesses"
            warn(f"{counted(len(long), 'lost game')} went on after the last guess, {first}")

    def _read_file(self, path: Path, name: str, in_folder: bool) -> None:
        name = name.encode(errors="replace").decode()
        log = Log(name)
        try:
            if in_folder:
                format = harnesses.recognise(path) or "table"
                if self._format not in (None, format):
                    return
            else:
                format = self._format or harnesses.recognise(path) or "table"
            log.format = format
            if format == "table":
                self._read_tables(path, log)
            else:
                self._audit(harnesses.READERS[format](path), log, "", Path(name).stem)
        except NoGamesError as error:
            # Beside their logs, programs keep settings and sums in JSON. Those are only counted.
            is_expected = in_folder and path.suffix in JSON
            listed = self._without_games if is_expected else self.skipped
            listed.append(Skipped(name, _without(path, error)))
        except InputError as error:
            self.skipped.append(Skipped(name, _without(path, error)))
        except OSError as error:
            self.skipped.append(Skipped(name, f"it cannot be read: {error.strerror}"))
        except RecursionError:
            self.skipped.append(
                Skipped(name, "it is malformed: its brackets are nested too deeply")
            )
        if log.games:
            log.mark(path)
            self.logs.append(log)

    @property
    def other_files(self) -> int:
        return len(self._without_games)

    def _read_tables(self, path: Path, log: Log) -> None:
        found, refusals = [], []
        for table in _without_excerpts(self._tables_in(path)):
            try:
                found.append((table.part, self._games_in(table, log.name)))
            except NoGamesError as error:
                refusals.append(error)
        if not found:
            raise refusals[0] if refusals else NoGamesError("it is empty")
        self.skipped += [Skipped(log.name, _without(path, error)) for error in refusals]
        for part, games in found:
            if len(found) > 1 and part:  # a sheet or an array for each player
                self._audit(games, log, part, part)
            else:
                self._audit(games, log, "", Path(log.name).stem)

    def _tables_in(self, path: Path) -> list[Table]:
        tables = []
        for rows in read_rows(path, partial(is_game, self._named)):
            if isinstance(rows, Table):
                tables.append(rows)
            elif rows.lines:
                tables.append(under_header(rows, self._named))
        return tables

    def _games_in(self, table: Table, name: str) -> Games:
        exported = exports.columns_of(table)
        if exported and not Columns(table, self._named).met:
            used = {column for columns in exported.values() for column in columns}
            self._note(name, exported, [each for each in table.columns if each not in used])
            return exports.games_of(table)
        games = GameTable(table, self._named)
        self._note(name, *games.columns.account())
        self._unmet -= games.columns.met
        self._last_table = replace(table, records=table.records[:1])
        return games.games()

    def _note(self, name: str, used: dict[str, list[str]], unused: list[str]) -> None:
        if not any((each.used, each.unused) == (used, unused) for each in self.columns[-100:]):
            self.columns.append(ColumnUse(name, used, unused))

    def _audit(self, games: Games, log: Log, part: str, unnamed: str) -> None:
        for place, read in games:
            where = ", ".join(filter(None, [log.name, part, place]))
            try:
                log.games.append(self._game(read(), log.format, where, unnamed))
            except OtherGameError as error:
                self.passed_over[str(error)] += 1
            except ContradictedError as error:
                self._contradicted.append(Skipped(where, str(error)))
                self.skipped.append(Skipped(where, str(error)))
            except InputError as error:
                self.skipped.append(Skipped(where, str(error)))

    def _game(self, logged: Logged, format: str, where: str, unnamed: str) -> Game:
        task = task_of(logged, self._rules.of(logged))
        if self._named.names.get("outcome") == ():  # which holds for a harness's own field too
            logged = replace(logged, claims=[each for each in logged.claims if each.won is None])
        verdict = audited(logged, task)
        source = Source(
            format=format,
            where=where,
            marks=(),
            date=logged.date,
            tokens=logged.tokens,
            wrong_feedback=sum(isinstance(each, Miscoloured) for each in verdict.events),
        )
        player = logged.player or (format if logged.model else unnamed)
        for name in (player, logged.model or ""):
            _check_name(name)
        is_named = bool(logged.player or logged.model)
        return Game(player, logged.model, is_named, task, verdict, source)


def _tell_namesakes_apart(logs: list[Log]) -> None:
    """Call the players of `ann/games.csv` and `ben/games.csv` after their folders too."""
    folders: dict[str, set[Path]] = defaultdict(set)
    for log in logs:
        folders[Path(log.name).stem].add(Path(log.name).parent)
    for log in logs:
        name = Path(log.name)
        if len(folders[name.stem]) > 1:
            for index, game in enumerate(log.games):
                if not game.is_named:
                    log.games[index] = game._replace(player=(name.parent / game.player).as_posix())


def _without_excerpts(tables: list[Table]) -> list[Table]:
    """Beside its `games`, a log may show some of them again, such as the best or the failures."""
    whole = next((each for each in tables if each.part == "games"), None)
    if whole is None or len(tables) == 1:
        return tables

    def rows(table: Table) -> set[str]:
        own = [column for column in whole.columns if column not in whole.inherited]
        return {repr([each.fields.get(column) for column in own]) for each in table.records}

    games = rows(whole)
    return [each for each in tables if each is whole or not rows(each) <= games]


def _went_past_the_limit(game: Game) -> bool:
    verdict = game.verdict
    return verdict.outcome is Outcome.LOST and isinstance(verdict.events[-1], Overran)


def _may_be_a_log(file: Path) -> bool:
    """Pass over our own runs, the files beside a clembench episode, and those of editors."""
    if file.suffix.lower() not in SUFFIXES or file.name.startswith(("~$", ".")):
        return False
    if file.name != "interactions.json" and file.with_name("interactions.json").exists():
        return False
    return file.is_file() and not file.with_name(MANIFEST).exists()


def _check_name(name: str) -> None:
    if len(name) > MAX_NAME:
        raise InputError(f"the name of its model or player has over {MAX_NAME} characters")
    if not name.isascii() and name.encode(errors="replace").decode() != name:
        raise InputError("the name of its model or player has half of a character: write it anew")


def _without(path: Path, error: InputError) -> str:
    """Drop the file's path from the start of a message, since its name is given beside that."""
    rest = str(error).removeprefix(str(path))
    if rest == str(error):
        return rest
    return f"it{rest}" if rest.startswith(" ") else rest.lstrip(",: ")
