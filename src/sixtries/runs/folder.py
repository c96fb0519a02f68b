"""The run folder on disk."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import filelock
import msgspec

from sixtries.errors import InputError
from sixtries.game.board import Outcome
from sixtries.game.feedback import ABSENT, CORRECT, PRESENT
from sixtries.game.lexicon import SHIPPED, Lexicon, load_lexicon
from sixtries.game.rules import Rules
from sixtries.models.protocol import FatalModelError
from sixtries.paths import expanded
from sixtries.runs.drafts import write_json
from sixtries.runs.lines import UNREADABLE, Appender, as_read_back, read_lines
from sixtries.runs.manifest import FORMAT, Manifest, VariantInfo, changes
from sixtries.runs.records import GameKey, GameRecord

MANIFEST, GAMES, JOURNAL = "manifest.json", "games.jsonl", "journal.jsonl"
# Made from those, and made again at will.
GRADES, FAULTS, RESULTS, REPORT = "grades.jsonl", "faults.jsonl", "results.json", "report.html"
LOCK = ".lock"


class _Version(msgspec.Struct):
    format: int


class _Key(msgspec.Struct):
    entry: str
    task: str
    repeat: int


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
        keys = read_lines(self.path / GAMES, _Key)
        latest = {GameKey(key.entry, key.task, key.repeat): n for n, key in enumerate(keys)}
        for number, record in enumerate(read_lines(self.path / GAMES, GameRecord)):
            rules = self.manifest.variants.get(record.variant)
            if record.entry not in self.manifest.entries or rules is None:
                raise InputError(f"{self.path / GAMES} has games of another run: remove them")
            if not _could_be_played(record, rules):
                cure = "delete its line, and a resume will play it again"
                raise InputError(f"{self.path / GAMES}: game {number + 1} is damaged; {cure}")
            if latest.get(record.key) == number:
                yield record

    def rules(self, variant: str) -> Rules:
        info = self.manifest.variants[variant]
        path = _words_file(self.path, info.words)
        if info.lexicon in SHIPPED and not path.exists():
            lexicon = load_lexicon(info.lexicon, info.length)
        else:
            try:
                words = msgspec.json.decode(path.read_bytes(), type=_Words)
            except (OSError, *UNREADABLE) as error:
                raise InputError(f"{path} is missing or damaged: restore it") from error
            lexicon = Lexicon.of(words.answers, words.guesses, info.lexicon)
        if lexicon.checksum != info.words:
            raise InputError(f"the words of {variant} are not those that {self.path} was run with")
        return Rules(lexicon, info.max_guesses, info.mode)


@dataclass(frozen=True)
class RunWriter:
    folder: RunFolder
    games: Appender
    journal: Appender


def store(file: Appender, value: object) -> None:
    try:
        file.append(value)
    except OSError as error:  # to play on would pay for replies that are then lost
        raise FatalModelError(f"cannot write to the run folder: {error.strerror}") from error


def new_folder() -> Path:
    """The random ending keeps apart runs that a script starts in the same second."""
    return Path("runs", f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{os.urandom(2).hex()}")


def check_resumable(path: Path, manifest: Manifest) -> None:
    """Refuse a folder that holds something else than this very run."""
    as_read_back(manifest, "a setting")
    if (path / MANIFEST).exists():
        if (changed := changes(RunFolder.open(path).manifest, manifest)) and _begun(path):
            cure = "use the same settings, or another --out"
            raise InputError(f"{path} was run with other settings: {'; '.join(changed)}; {cure}")
    elif (path / GAMES).exists():
        raise InputError(f"{path} has games but no {MANIFEST}: restore it, or use another --out")
    elif taken := [n for n in (JOURNAL, GRADES, FAULTS, RESULTS, REPORT) if (path / n).is_file()]:
        raise InputError(f"{path} is no run, and its {taken[0]} would be lost: use another --out")


def _begun(path: Path) -> bool:
    """False if nothing was played or paid for, as after a slip in a model's name."""
    return any((path / name).exists() and (path / name).stat().st_size for name in (GAMES, JOURNAL))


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


@contextmanager
def open_for_writing(
    path: Path, manifest: Manifest, lexicons: Iterable[Lexicon]
) -> Iterator[RunWriter]:
    """Start a run in the folder, or go on with the one that is there."""
    with locked(path), ExitStack() as stack:
        check_resumable(path, manifest)
        if not (path / MANIFEST).exists() or not _begun(path):
            for lexicon in lexicons:
                if not lexicon.shipped:
                    words = {"answers": lexicon.answers, "guesses": lexicon.guesses}
                    write_json(_words_file(path, lexicon.checksum), words)
            write_json(path / MANIFEST, manifest)
        games, journal = (
            stack.enter_context(closing(Appender(path / n))) for n in (GAMES, JOURNAL)
        )
        yield RunWriter(RunFolder.open(path), games, journal)


def _could_be_played(record: GameRecord, rules: VariantInfo) -> bool:
    rows = record.rows
    return (
        len(rows) <= rules.max_guesses
        and all(len(row.word) == len(row.feedback) == rules.length for row in rows)
        and not any(row.feedback.strip(CORRECT + PRESENT + ABSENT) for row in rows)
        and not any(row.won for row in rows[:-1])
        and (record.outcome is Outcome.WON) == any(row.won for row in rows)
        and (record.outcome is not Outcome.LOST or len(rows) == rules.max_guesses)
    )


def _words_file(folder: Path, checksum: str) -> Path:
    return folder / f"words-{checksum[:12]}.json"
