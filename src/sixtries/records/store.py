"""The one way to add to a run folder, for `eval`, MCP, `import` and a trainer's games alike.

A store keeps what makes a run readable: an id names one task, a variant has one set of rules, and
the manifest names every entry and variant before a game does.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain, count
from pathlib import Path
from typing import Any

from msgspec import structs

from sixtries.errors import InputError
from sixtries.game.tasks import Task, checksum_of
from sixtries.game.variants import Variant
from sixtries.models.protocol import FatalModelError
from sixtries.records import folder as files
from sixtries.records.entries import EntryInfo
from sixtries.records.folder import GAMES, JOURNAL, MANIFEST, TASKS, RunFolder
from sixtries.records.games import GameKey, GameRecord, Verdict
from sixtries.records.journal import Journalled, read_journal
from sixtries.records.lines import GameLine, TaskLine
from sixtries.records.manifest import FORMAT, Manifest, RunSettings, TaskSet, VariantInfo
from sixtries.records.storage import (
    LOCK,
    Appender,
    as_read_back,
    locked,
    read_lines,
    write_json,
    write_lines,
)
from sixtries.version import __version__

DERIVED = (files.GRADES, files.FAULTS, files.RESULTS, files.REPORT)
FIXED = ("seed", "max_rejections", "max_steps", "host")  # the settings that all games share
OTHER_SECRETS = "secrets (the list is another, and not the old one with more)"
JOURNAL_SLACK = 8 << 20  # bytes that the journal may grow by before it is pruned


class Store:
    """What a folder holds, with what is being added to it. Nothing is written before `open`.

    `settings` are those of a new run. `likely` are the tasks that the folder is expected to have,
    for one that does not list them.
    """

    def __init__(self, path: Path, settings: RunSettings, likely: Sequence[Task] = ()) -> None:
        self.path, self.folder = path, find_run(path)
        self.settings = as_read_back(settings, "a setting")
        self.entries: dict[str, EntryInfo] = {}
        self.task_sets: dict[str, TaskSet] = {}  # `manifest` counts their tasks
        self.tasks: dict[str, Task] = {}
        self._variants: dict[str, VariantInfo] = {}
        self._checked: set[Variant] = set()
        self._by_game: dict[tuple[object, ...], Task] = {}
        self._sorts: set[tuple[str, str]] = set()  # the kinds and variants that have a task
        if self.folder is not None:
            manifest, listed = self.folder.manifest, self.folder.tasks(likely)
            if listed is None:
                raise refusal(path, [OTHER_SECRETS])
            self.settings = manifest.settings
            self.entries, self.task_sets = dict(manifest.entries), dict(manifest.task_sets)
            self._variants = dict(manifest.variants)
            for task in listed:
                if task.id in self.tasks:  # which an import into format 2 could bring about
                    cure = "it can be read and graded, but further games need another --out"
                    raise InputError(f"{path} has two tasks called {task.id}: {cure}")
                self._list(task)

    def add_task(self, task: Task) -> None:
        """List a task under its own id, unless that id has it already."""
        self._add_variant(task.variant)
        listed = self.tasks.get(task.id)
        if listed is None:
            self._list(task)
            return
        # Only a page knows a daily task's secret, so it is listed from its record or not at all.
        if _game_of(replace(task, secret=task.secret or listed.secret)) != _game_of(listed):
            raise refusal(self.path, [OTHER_SECRETS])

    def file_task(self, task: Task) -> Task:
        """The run's task for the same game. A new one is listed, numbered if its id is taken."""
        self._add_variant(task.variant)
        if _game_of(task) not in self._by_game:
            self._list_under_free_id(task)
        return self._by_game[_game_of(task)]

    def has_game_of(self, task: Task) -> bool:
        """Whether the run lists a task with the same game, under any id."""
        return _game_of(task) in self._by_game

    def file_tasks(self, tasks: Sequence[Task]) -> list[Task]:
        """Do as `file_task` for a list, in which a game that occurs twice is two tasks."""
        listed: dict[tuple[object, ...], list[Task]] = defaultdict(list)
        for task in reversed(self.tasks.values()):
            listed[_game_of(task)].append(task)
        filed = []
        for task in tasks:
            self._add_variant(task.variant)
            alike = listed[_game_of(task)]
            filed.append(alike.pop() if alike else self._list_under_free_id(task))
        return filed

    def admit(self, task: Task) -> None:
        """Get ready for a game on a task that is not worth listing, since its line has all of it.

        Only the first of each kind and variant is listed, so that the manifest names those.
        """
        self._add_variant(task.variant)
        if (task.kind.name, task.variant.id) not in self._sorts:
            self._list(task)

    def count_games(self, keys: Iterable[GameKey]) -> Counter[tuple[str, str]]:
        """Count those of these games that are on listed tasks, by kind and entry."""
        listed = (key for key in keys if key.task in self.tasks)
        return Counter((self.tasks[key.task].kind.name, key.entry) for key in listed)

    def set_first_sizes(self, kind: str, sizes: Mapping[str, int]) -> None:
        """Record how many games of this kind these entries were first to play."""
        old = self.task_sets[kind]
        self.task_sets[kind] = structs.replace(old, first_sizes=old.first_sizes | dict(sizes))

    def free_name(self, *names: str) -> str:
        """The first of these names that no entry has, or else the last with a number."""
        numbered = (f"{names[-1]}#{number}" for number in count(2))
        return next(name for name in chain(names, numbered) if name not in self.entries)

    def manifest(self) -> Manifest:
        """The manifest of all this. A run keeps the version and the date with which it began."""
        old = self.folder.manifest if self.folder else None
        counts = Counter((task.kind.name, task.variant.id) for task in self.tasks.values())
        task_sets = {}
        for kind in dict.fromkeys(kind for kind, _ in counts):
            tasks = {variant: count for (own, variant), count in counts.items() if own == kind}
            asked = self.task_sets.get(kind, TaskSet(split=self.settings.split))
            due = [name for name in self.entries if name in asked.entries]
            sized = {name: n for name, n in asked.first_sizes.items() if name in self.entries}
            task_sets[kind] = structs.replace(asked, tasks=tasks, entries=due, first_sizes=sized)
        first = next(iter(task_sets.values()), self.settings)
        settings = structs.replace(
            self.settings,
            split=first.split,
            limit=first.limit,
            repeats=first.repeats,
            secrets=checksum_of(self.tasks.values()),
        )
        sizes = Counter(task.variant.id for task in self.tasks.values())
        return Manifest(
            format=FORMAT,
            version=old.version if old else __version__,
            created=old.created if old else datetime.now(UTC).isoformat(timespec="seconds"),
            settings=settings,
            variants={n: structs.replace(self._variants[n], tasks=sizes[n]) for n in sizes},
            entries=dict(self.entries),
            task_sets=task_sets,
        )

    @contextmanager
    def open(self, *, keep_locked: bool = True) -> Iterator["RunWriter"]:
        """Lock the folder, and make it hold all this. One that is let go can be graded."""
        as_read_back(self.manifest(), "a setting")
        with ExitStack() as lock, ExitStack() as appenders:
            lock.enter_context(locked(self.path))
            if find_run(self.path) != self.folder:
                raise InputError(f"another process has changed {self.path}: run the command again")
            _clear_drafts(self.path)
            writer = RunWriter(self, appenders)
            if not keep_locked:
                lock.close()
            try:
                yield writer
            finally:
                with suppress(OSError):  # the games are safe either way
                    writer.list_all_tasks()

    def save(self) -> RunFolder:
        """Write the manifest, after the tasks and the word lists that it names."""
        manifest = self.manifest()
        if self.folder is None or manifest != self.folder.manifest:
            for lexicon in {task.variant.rules.lexicon for task in self.tasks.values()}:
                path = files.words_file(self.path, lexicon.checksum)
                is_needed = lexicon.is_weighted or not lexicon.shipped  # weights may be fitted anew
                if is_needed and not path.exists():
                    write_json(path, files.WordLists.of(lexicon))
            write_lines(self.path / TASKS, map(TaskLine.of, self.tasks.values()))
            write_json(self.path / MANIFEST, manifest)
            self.folder = RunFolder.open(self.path)
        return self.folder

    def drop(self, entries: Collection[str], task_ids: Collection[str]) -> RunFolder:
        """Take entries and tasks that have no games out of a run that has been saved."""
        before = list(self.tasks.values())
        self.entries = {name: info for name, info in self.entries.items() if name not in entries}
        self.tasks, self._by_game, self._sorts = {}, {}, set()
        for task in before:
            if task.id not in task_ids:
                self._list(task)
        # Two files cannot change in one step. Meanwhile this one serves either manifest.
        write_lines(self.path / TASKS, map(TaskLine.of, [*before, *self.tasks.values()]))
        write_json(self.path / MANIFEST, self.manifest())
        write_lines(self.path / TASKS, map(TaskLine.of, self.tasks.values()))
        self.folder = RunFolder.open(self.path)
        return self.folder

    def _list(self, task: Task) -> None:
        self.tasks[task.id] = task
        self._by_game.setdefault(_game_of(task), task)
        self._sorts.add((task.kind.name, task.variant.id))

    def _list_under_free_id(self, task: Task) -> Task:
        ids = chain([task.id], (f"{task.id}#{number}" for number in count(2)))
        renamed = task.renamed(next(id for id in ids if id not in self.tasks))
        self._list(renamed)
        return renamed

    def _add_variant(self, variant: Variant) -> None:
        if variant in self._checked:
            return
        new = VariantInfo.of(variant.rules)
        old = self._variants.setdefault(variant.id, new)
        changed = differences(old.game, new.game)
        if not changed and old.statement != new.statement:
            changed = [f"the statement of its rules ({variant.rules.template.name} was edited)"]
        if changed:
            raise refusal(self.path, [f"{variant.id}: {each}" for each in changed])
        self._checked.add(variant)


class RunWriter:
    """Adds games and calls to a run. `Store.open` gives one."""

    def __init__(self, store: Store, appenders: ExitStack) -> None:
        self._store, self.folder = store, store.save()
        self._games = appenders.enter_context(closing(Appender(store.path / GAMES)))
        self._journal = appenders.enter_context(closing(Appender(store.path / JOURNAL)))
        self._prune_at = JOURNAL_SLACK

    def add_game(self, key: GameKey, verdict: Verdict) -> GameRecord:
        """Store a game of one of the store's entries, on one of its listed tasks."""
        return self.add_game_on(self._store.tasks[key.task], key, verdict)

    def add_game_on(self, task: Task, key: GameKey, verdict: Verdict) -> GameRecord:
        """Store a game on a task that the store has listed or admitted."""
        record = GameRecord.of(key, self._store.entries[key.entry], task, verdict)
        line = GameLine.of(record)
        as_read_back(line, f"the record of {key.entry}")  # a user's player adds to it
        if not record.rules.is_plain:
            _check_readable(line, record)
        if self._is_behind(key.entry, task):
            self.folder = self._store.save()
        _append(self._games, line)
        return record

    def replace_games(self, games: Mapping[GameKey, tuple[GameKey, Verdict]]) -> None:
        """Put other games in the places of the stored ones with these keys, all in one step."""
        store = self._store

        def latest(record: GameRecord) -> GameRecord:
            if record.key not in games:
                return record
            key, verdict = games[record.key]
            return GameRecord.of(key, store.entries[key.entry], store.tasks[key.task], verdict)

        self._games.rewrite(GameLine.of(latest(record)) for record in self.folder.games())

    def drop_unplayed(self, keys: Collection[GameKey]) -> None:
        """Drop the entries and tasks of these games, unless other games have or await them."""
        store, played = self._store, self.folder.outcomes()
        entries = {key.entry for key in keys} - {key.entry for key in played}
        task_ids = {key.task for key in keys} - {key.task for key in played}
        awaited = {kind for kind, tasks in store.task_sets.items() if tasks.entries}
        task_ids = {each for each in task_ids if store.tasks[each].kind.name not in awaited}
        if entries or task_ids:
            self.folder = store.drop(entries, task_ids)

    def add_call(self, line: Journalled) -> None:
        _append(self._journal, line)

    def list_all_tasks(self) -> None:
        if len(self._store.tasks) > self.folder.manifest.task_count:
            self.folder = self._store.save()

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
            self._games.rewrite(map(GameLine.of, self.folder.games()))

    def _is_behind(self, entry: str, task: Task) -> bool:
        """Whether the manifest must be written before such a game.

        A game needs no listed task to be read. So for a trainer, who adds tasks all the time, their
        list is written again only when it has grown by half.
        """
        manifest = self.folder.manifest
        own_set = manifest.task_sets.get(task.kind.name)
        if entry not in manifest.entries or own_set is None or task.variant.id not in own_set.tasks:
            return True
        return len(self._store.tasks) > 1.5 * manifest.task_count


def find_run(path: Path) -> RunFolder | None:
    """The run in a folder, or None if nothing was played or paid for there."""
    if (path / MANIFEST).exists():
        folder, logs = RunFolder.open(path), (path / GAMES, path / JOURNAL)
        return folder if any(file.exists() and file.stat().st_size for file in logs) else None
    if (path / GAMES).exists():
        raise InputError(f"{path} has games but no {MANIFEST}: restore it, or use another --out")
    ours = [JOURNAL, *DERIVED]
    if not _is_left_by_a_kill(path / TASKS):
        ours.append(TASKS)
    for name in ours:
        if (path / name).is_file():
            raise InputError(f"{path} is no run, and its {name} would be lost: use another --out")
    return None


def refusal(path: Path, changed: Sequence[str]) -> InputError:
    cure = "use the same settings, or another --out"
    return InputError(f"{path} was run with other settings: {'; '.join(changed)}; {cure}")


def differences(before: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    def shown(value: object) -> object:
        return "unset" if value is None else value

    return [
        f"{name.replace('_', '-')} (was {shown(before.get(name))}, now {shown(now.get(name))})"
        for name in {**before, **now}
        if before.get(name) != now.get(name)
    ]


def changed_settings(old: RunSettings, new: RunSettings) -> list[str]:
    """How two commands differ in the settings that all of a run's games must share."""
    before, now = ({name: getattr(each, name) for name in FIXED} for each in (old, new))
    return differences(before, now)


def _game_of(task: Task) -> tuple[object, ...]:
    """All that a player can meet in a task. Two ids with the same are the same game."""
    return task.variant.id, task.secret, task.given, task.kind, task.chance_seed


def _check_readable(line: GameLine, record: GameRecord) -> None:
    """Refuse rows that a user's mechanic gave, and that would be taken for damage."""
    try:
        line.record(record.info, record.task.variant)
    except ValueError:
        rows, cure = " ".join(map(str, record.rows)), "give each letter c, p or a"
        raise InputError(f"a run cannot hold {rows} of {record.rules.mechanic}: {cure}") from None


def _append(file: Appender, value: object) -> None:
    try:
        file.append(value)
    except OSError as error:  # to play on would pay for replies that are then lost
        cause = f"{error.strerror} ({file.path})"
        raise FatalModelError(f"cannot write to the run folder: {cause}") from error


def _clear_drafts(path: Path) -> None:
    """Delete what a killed process had begun to write. The folder must be locked."""
    for name in (MANIFEST, TASKS, GAMES, JOURNAL, *DERIVED, files.WORD_LISTS):
        for draft in path.glob(f".{name}.*"):
            if draft.suffix[1:].isdigit():
                draft.unlink(missing_ok=True)


def _is_left_by_a_kill(tasks: Path) -> bool:
    """Whether this is our list of tasks, whose manifest was never written."""
    with suppress(InputError):
        return (tasks.parent / LOCK).exists() and bool(list(read_lines(tasks, TaskLine)))
    return False
