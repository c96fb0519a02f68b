"""Putting an import's games into a run: each new one is added, and each changed one replaced."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from sixtries.errors import InputError
from sixtries.files import drafting
from sixtries.game.kinds import WHOLE_GAME
from sixtries.game.tasks import Task
from sixtries.importing.logs import Game, Log
from sixtries.importing.versions import EarlierLogs, Pairing, checksum_of
from sixtries.models.protocol import FatalModelError
from sixtries.records.entries import EntryInfo, Imported
from sixtries.records.games import GameKey, Verdict
from sixtries.records.manifest import ROLLOUTS, RunSettings, TaskSet
from sixtries.records.store import Store
from sixtries.review.stored_grades import forget_grades

SECRETS = "imported-secrets.txt"
MOST_MARKS = 12  # of the paths and versions of its file that a game remembers


@dataclass
class Changes:
    """What an import does to a run."""

    new: list[Game] = field(default_factory=list)
    updated: dict[GameKey, Game] = field(default_factory=dict)  # by the keys that they had
    known: int = 0
    moved: dict[GameKey, Game] = field(default_factory=dict)  # known, and stored with its new path


class Counts(NamedTuple):
    imported: int
    updated: int
    known: int
    wrong_feedback: int  # rows


def add_to_run(out: Path, logs: Sequence[Log]) -> Counts:
    """Store the games of the logs, which are left empty so that their memory is free."""
    store = Store(out, RunSettings(split=None, limit=None))
    kinds = {game.task.kind.name for log in logs for game in log.games}
    drawn = any(store.task_sets.setdefault(kind, TaskSet(split=None)).split for kind in kinds)
    if drawn or store.settings.host == ROLLOUTS:
        cure = "import into another folder, and give both to compare or report"
        raise InputError(f"{out} is a run of a split: {cure}")
    changes = _changes(logs, EarlierLogs(store.folder.games() if store.folder else ()))
    try:
        _write(store, changes)
    except FatalModelError as error:  # which is how a writer stops a run when the disk is full
        cure = "make room, and import again for the rest"
        raise OSError(f"{error.__cause__ or error}; {cure}") from None
    wrong = sum(game.source.wrong_feedback for game in (*changes.new, *changes.updated.values()))
    return Counts(len(changes.new), len(changes.updated), changes.known, wrong)


def _write(store: Store, changes: Changes) -> None:
    keys = _Keys(store)
    stored_anew = changes.updated | changes.moved
    replacements = {old: (keys.of(game, old), _verdict(game)) for old, game in stored_anew.items()}
    added = [keys.of(game) for game in changes.new]
    _note_growth(store, added)
    with store.open() as writer:
        if changes.updated:
            forget_grades(writer.folder, changes.updated)
        if replacements:
            writer.replace_games(replacements)
        for key, game in zip(added, changes.new, strict=True):
            writer.add_game(key, _verdict(game))
        if changes.updated:
            writer.drop_unplayed(changes.updated)
        _write_secrets(store)


def _note_growth(store: Store, added: Sequence[GameKey]) -> None:
    """Record how many games an entry had before it first gained more, as tests must allow for."""
    sizes = store.count_games(store.folder.played() if store.folder else ())
    for kind, entry in store.count_games(added).keys() & sizes.keys():
        if entry not in store.task_sets[kind].first_sizes:
            store.set_first_sizes(kind, {entry: sizes[kind, entry]})


def _changes(logs: Sequence[Log], earlier: EarlierLogs) -> Changes:
    changes, seen = Changes(), set[object]()
    for log in sorted(logs, key=earlier.has_path_of, reverse=True):  # a file before its copies
        # A program may save its games twice, as in results.csv and results.json.
        played = [(g.secret, g.verdict.rows, g.model, g.is_named and g.player) for g in log.games]
        twins = {(log.bytes_mark, played[0]), (log.stem_mark, hash(tuple(played)))}
        if twins & seen or earlier.is_copy_of_one_taken(log):
            changes.known += len(log.games)
        else:
            _sort_out(log, earlier.pair(log), changes, is_elsewhere=not earlier.has_path_of(log))
        seen |= twins
        log.games.clear()
    return changes


def _sort_out(log: Log, pairing: Pairing, changes: Changes, is_elsewhere: bool) -> None:
    """Count each game of a log as new, as updated or as known."""
    names = _earlier_name(log, pairing)
    for index, game in enumerate(log.games):
        old = pairing.stored.get(index)
        marks = (log.path_mark, log.bytes_mark, *(old.marks if old else ()))
        date = game.source.date or (old.version.date if old else None)
        source = structs.replace(
            game.source,
            log=pairing.log_id,
            marks=tuple(dict.fromkeys(marks))[:MOST_MARKS],
            date=date,
        )
        player = game.player if game.is_named else names.get(game.player, game.player)
        game = log.games[index] = game._replace(player=player, source=source)
        if old is None:
            changes.new.append(game)
        elif index not in pairing.outdated and old.checksum != checksum_of(game, source):
            changes.updated[old.key] = game
        else:
            changes.known += 1
            if is_elsewhere and not pairing.outdated:  # one game remembers the path for them all
                changes.moved[old.key] = game._replace(
                    source=structs.replace(source, where=old.where)
                )
                is_elsewhere = False


def _earlier_name(log: Log, pairing: Pairing) -> dict[str, str]:
    """A player that was called after its file keeps that name when the file gets another."""
    now = {game.player for game in log.games if not game.is_named}
    paired = (old.version for index, old in pairing.stored.items() if not log.games[index].is_named)
    before = {old.player for old in paired if old.model is None}
    return {now.pop(): before.pop()} if len(now) == len(before) == 1 else {}


def _verdict(game: Game) -> Verdict:
    return replace(game.verdict, source=game.source)


class _Keys:
    """It gives each game a key that is free, and lists the game's entry and task in the store."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._names = {(e.player, e.model, e.origin): name for name, e in store.entries.items()}
        self._tasks: dict[tuple[str, str], Task] = {}
        self._lines: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
        self._next_repeat = Counter[tuple[str, str]]()
        for entry, task, repeat in store.folder.outcomes() if store.folder else ():
            self._next_repeat[entry, task] = max(self._next_repeat[entry, task], repeat + 1)

    def of(self, game: Game, old: GameKey | None = None) -> GameKey:
        place = self._entry(game), self._task(game).id
        if old is not None and place == (old.entry, old.task):
            return old
        self._next_repeat[place] += 1
        return GameKey(*place, self._next_repeat[place] - 1)

    def _entry(self, game: Game) -> str:
        origin = Imported(game.source.format)
        who = game.player, game.model, origin
        if who not in self._names:
            self._names[who] = name = self._store.free_name(*_names_for(game))
            self._store.entries[name] = EntryInfo(game.player, game.model, {}, [], origin)
        return self._names[who]

    def _task(self, game: Game) -> Task:
        """Find the task of a game's secret. A new one is numbered as `--secrets` would do it."""
        variant, store = game.variant, self._store
        if game.task.id:
            return store.file_task(game.task)
        if (variant.id, game.secret) not in self._tasks:
            task = game.task
            if not store.has_game_of(task):
                ids = (f"{variant.id}_line{line}" for line in self._lines[variant.id])
                task = replace(task, id=next(each for each in ids if each not in store.tasks))
            self._tasks[variant.id, game.secret] = store.file_task(task)
        return self._tasks[variant.id, game.secret]


def _names_for(game: Game) -> list[str]:
    """List the names that an entry can have: its model's alone, unless the log names a player."""
    if not game.model:
        return [game.player]
    full = f"{game.player}@{game.model}"
    return [game.model, full] if game.player == game.source.format else [full]


def _write_secrets(store: Store) -> None:
    """Save the secrets for `eval --secrets`, which plays one variant."""
    tasks = [task for task in store.tasks.values() if task.kind == WHOLE_GAME]
    if len({task.variant.id for task in tasks}) == 1:
        with drafting(store.path / SECRETS) as draft:
            draft.write_text("".join(f"{task.secret}\n" for task in tasks), "utf-8")
