"""The run folder on disk."""

import os
from collections.abc import Container, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import TextIO

import filelock
import msgspec

from sixtries.errors import InputError
from sixtries.files import expanded
from sixtries.game.board import Outcome
from sixtries.game.feedback import ABSENT, CORRECT, PRESENT, FalseGreens
from sixtries.game.kinds import WHOLE_GAME, Puzzle
from sixtries.game.letters import FINAL_FORMS
from sixtries.game.lexicon import SHIPPED, Lexicon, load_lexicon
from sixtries.game.lies import rules_with
from sixtries.game.rules import Rules
from sixtries.game.tasks import Task, checksum_of
from sixtries.game.variants import Variant
from sixtries.models.protocol import FatalModelError
from sixtries.records.games import GameKey, GameRecord, Verdict
from sixtries.records.journal import Journalled, read_journal
from sixtries.records.manifest import FORMAT, Manifest, TaskInfo, VariantInfo
from sixtries.records.storage import (
    UNREADABLE,
    Appender,
    as_read_back,
    decode_lines,
    drafting,
    read_lines,
    write_json,
    write_lines,
)

MANIFEST, TASKS, GAMES, JOURNAL = "manifest.json", "tasks.jsonl", "games.jsonl", "journal.jsonl"
# Made from those, and made again at will.
GRADES, FAULTS, RESULTS, REPORT = "grades.jsonl", "faults.jsonl", "results.json", "report.html"
LOCK = ".lock"
JOURNAL_SLACK = 8 << 20  # bytes that the journal may grow by before it is pruned


class _Version(msgspec.Struct):
    format: int


class _Key(msgspec.Struct):
    entry: str
    task: str
    repeat: int
    outcome: Outcome


class _Words(msgspec.Struct):
    answers: list[str]
    guesses: list[str]


@dataclass(frozen=True)
class RunFolder:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: str | Path) -> "RunFolder":
        path = expanded(path)
        try:
            raw = (path / MANIFEST).read_bytes()
            if (found := msgspec.json.decode(raw, type=_Version).format) <= FORMAT:
                return cls(path, msgspec.json.decode(raw, type=Manifest))
        except OSError as error:
            raise InputError(f"{path} is not a run: name a folder that eval wrote") from error
        except UNREADABLE as error:
            raise InputError(f"{path / MANIFEST} is damaged: {error}; restore it") from error
        raise InputError(f"{path} has format {found}, not {FORMAT}: upgrade sixtries")

    def games(self) -> Iterator[GameRecord]:
        """Each game's latest record, read one at a time."""
        if not (path := self.path / GAMES).exists():
            return
        with path.open("rb") as file:
            latest = {_key(each): n for n, each in enumerate(decode_lines(file, _Key))}
            for number, record in enumerate(decode_lines(file, GameRecord)):
                rules = self.manifest.variants.get(record.variant)
                if record.entry not in self.manifest.entries or rules is None:
                    if RunFolder.open(self.path) != self:
                        return  # it has grown since it was opened
                    raise InputError(f"{path} has games of another run: remove them")
                if not _could_be_played(record, rules):
                    cure = "delete its line, and a resume will play it again"
                    raise InputError(f"{path}: game {number + 1} is damaged; {cure}")
                if latest.get(record.key) == number:
                    yield record

    def outcomes(self) -> dict[GameKey, Outcome]:
        return {_key(each): each.outcome for each in read_lines(self.path / GAMES, _Key)}

    def played(self) -> set[GameKey]:
        """The games that a resume need not play again."""
        return {key for key, outcome in self.outcomes().items() if outcome is not Outcome.ERRORED}

    def begun(self) -> set[str]:
        """The entries that have played or paid for anything."""
        paid = {line.game for line in read_journal(self.path / JOURNAL, ())}
        return {key.entry for key in (*self.outcomes(), *paid)}

    def tasks(self) -> list[Task]:
        """In the order in which they were added. Of format 1, only those that have a record."""
        variants = {name: Variant(name, self.rules(name)) for name in self.manifest.variants}
        if self.manifest.format == 1:
            known = {game.task: (variants[game.variant], game.secret) for game in self.games()}
            return [Task(task, of, None, secret) for task, (of, secret) in known.items()]
        # The file is written before the manifest, so after a kill it can run ahead.
        stored = islice(read_lines(self.path / TASKS, TaskInfo), self.manifest.task_count)
        found = [
            Task(
                each.id,
                variants[each.variant],
                each.seed,
                each.secret,
                each.given,
                Puzzle.of_theme(each.theme) if each.theme else WHOLE_GAME,
            )
            for each in stored
            if each.variant in variants
        ]
        if checksum_of(found) != self.manifest.settings.secrets:
            raise InputError(f"{self.path / TASKS} is missing or damaged: restore it")
        return found

    def rules(self, variant: str) -> Rules:
        info = self.manifest.variants[variant]
        path = _words_file(self.path, info.words)
        if info.lexicon in SHIPPED and not path.exists():
            lexicon = load_lexicon(info.lexicon, info.length)
            if info.alphabet != lexicon.alphabet:
                lexicon = replace(lexicon, alphabet=info.alphabet)
        else:
            try:
                words = msgspec.json.decode(path.read_bytes(), type=_Words)
            except (OSError, *UNREADABLE) as error:
                raise InputError(f"{path} is missing or damaged: restore it") from error
            # In format 1 a final form was a letter of its own, and its games were coloured so.
            apart = FINAL_FORMS.keys() & set("".join(words.guesses))
            alphabet = replace(info.alphabet, kept="".join(sorted(apart.union(info.alphabet.kept))))
            lexicon = Lexicon.of(words.answers, words.guesses, info.lexicon, alphabet)
        if lexicon.checksum != info.words:
            raise InputError(f"the words of {variant} are not those that {self.path} was run with")
        return rules_with(info.lies, lexicon, info.max_guesses, info.mode)


class RunWriter:
    """A run folder that this process has locked. `Growth.open` gives one."""

    def __init__(self, path: Path, files: ExitStack) -> None:
        self.folder, self._prune_at = RunFolder.open(path), JOURNAL_SLACK
        self._games = files.enter_context(closing(Appender(path / GAMES)))
        self._journal = files.enter_context(closing(Appender(path / JOURNAL)))

    def add_game(self, key: GameKey, task: Task, verdict: Verdict) -> GameRecord:
        entry, facts = self.folder.manifest.entries[key.entry], vars(verdict)
        facts = facts | {"variant": task.variant.id, "secret": task.secret or verdict.secret}
        facts |= {"given": len(task.given), "theme": task.kind.theme}
        facts |= {"rows": verdict.rows or task.given}  # a game can fail before it has a board
        record = GameRecord(*key, player=entry.player, model=entry.model, **facts)
        as_read_back(record, f"the record of {key.entry}")  # a user's player adds to it
        _store(self._games, record)
        return record

    def add_call(self, line: Journalled) -> None:
        _store(self._journal, line)

    def prune_journal(self, played: Container[GameKey], *, if_large: bool = False) -> None:
        """Drop the replies that the records hold. If that fails, it costs only space."""
        if self._journal.size > (self._prune_at if if_large else 0):
            with suppress(OSError):
                self._games.sync()
                self._journal.rewrite(read_journal(self._journal.path, played))
            self._prune_at = 2 * self._journal.size + JOURNAL_SLACK

    def prune_games(self) -> None:
        """Drop the records that later ones have replaced, such as those of errored games."""
        with suppress(OSError):
            self._games.rewrite(self.folder.games())


def _store(file: Appender, value: object) -> None:
    try:
        file.append(value)
    except OSError as error:  # to play on would pay for replies that are then lost
        raise FatalModelError(f"cannot write to the run folder: {error.strerror}") from error


def new_folder() -> Path:
    """The random ending keeps apart runs that a script starts in the same second."""
    return Path("runs", f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{os.urandom(2).hex()}")


def find_run(path: Path) -> RunFolder | None:
    """The run in a folder, or None if nothing was played or paid for there."""
    if (path / MANIFEST).exists():
        folder, files = RunFolder.open(path), (path / GAMES, path / JOURNAL)
        return folder if any(file.exists() and file.stat().st_size for file in files) else None
    if (path / GAMES).exists():
        raise InputError(f"{path} has games but no {MANIFEST}: restore it, or use another --out")
    ours = [JOURNAL, GRADES, FAULTS, RESULTS, REPORT]
    ours += [] if _is_ours(path / TASKS) else [TASKS]  # a kill can leave ours with no manifest
    if taken := [name for name in ours if (path / name).is_file()]:
        raise InputError(f"{path} is no run, and its {taken[0]} would be lost: use another --out")
    return None


@contextmanager
def locked(path: Path) -> Iterator[None]:
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(path / LOCK).acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"another process is using {path}: wait, or use another folder") from None
    except OSError as error:
        raise InputError(f"cannot write in {path}: {error.strerror}; use another folder") from error
    with lock:
        yield


def clear_drafts(path: Path) -> None:
    """Delete what a killed process had begun to write. Only for a folder that is locked."""
    for name in (MANIFEST, TASKS, JOURNAL, GRADES, FAULTS, RESULTS, REPORT, "words-*.json"):
        for draft in path.glob(f".{name}.*"):
            if draft.suffix[1:].isdigit():
                draft.unlink(missing_ok=True)


def write_manifest(path: Path, manifest: Manifest, tasks: Sequence[Task]) -> None:
    """With the tasks and word lists that it names, which go first."""
    for lexicon in {task.variant.rules.lexicon for task in tasks}:
        if not lexicon.shipped:
            words = {"answers": lexicon.answers, "guesses": lexicon.guesses}
            write_json(_words_file(path, lexicon.checksum), words)
    stored = (
        TaskInfo(
            t.id,
            t.variant.id,
            t.seed,
            t.secret,
            t.given,
            t.moves if t.kind.theme else None,
            t.kind.theme,
        )
        for t in tasks
    )
    write_lines(path / TASKS, stored)
    write_json(path / MANIFEST, manifest)


def _is_ours(tasks: Path) -> bool:
    with suppress(InputError):
        return (tasks.parent / LOCK).exists() and bool(list(read_lines(tasks, TaskInfo)))
    return False


def _key(line: _Key) -> GameKey:
    return GameKey(line.entry, line.task, line.repeat)


def _could_be_played(record: GameRecord, rules: VariantInfo) -> bool:
    rows = record.rows
    return (
        0 <= record.given <= len(rows) <= rules.max_guesses
        and all(len(row.word) == len(row.feedback) == rules.length for row in rows)
        and not any(row.feedback.strip(CORRECT + PRESENT + ABSENT) for row in rows)
        and (rules.lies > 0 or not any(isinstance(row, FalseGreens) for row in rows))
        and (record.outcome is not Outcome.WON or any(row.won for row in rows))
        and (record.outcome is not Outcome.LOST or len(rows) == rules.max_guesses)
    )


def _words_file(folder: Path, checksum: str) -> Path:
    return folder / f"words-{checksum[:12]}.json"


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A UTF-8 file that takes the place of `path` once it is whole. A run's own are refused."""
    path = expanded(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder: give --out the name of a file")
    if path.exists() and not path.is_file():  # a device or a pipe is written to, not replaced
        with _open(path, path) as file:
            yield file
        return
    real = path.resolve()
    own = real.name.lower() in (MANIFEST, TASKS, GAMES, JOURNAL, GRADES)
    if (own or real.match("words-*.json")) and (real.parent / MANIFEST).exists():
        raise InputError(f"{path} is one of a run's own files: give another --out")
    with drafting(real) as draft, _open(draft, path) as file:
        yield file


def _open(path: Path, named: Path) -> TextIO:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return path.open("w", encoding="utf-8", errors="replace", newline="")
    except OSError as error:
        raise InputError(f"cannot write {named}: {error.strerror}; give another --out") from error
