"""A command's plan, joined to what a run folder holds: more tasks, more repeats, more entries.

What would make games incomparable is refused by name.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from sixtries.errors import InputError, warn
from sixtries.formatting import counted, in_series
from sixtries.game.board import Outcome
from sixtries.game.rules import Rules
from sixtries.game.splits import OPEN_ENDED, includes, tasks
from sixtries.game.tasks import Task
from sixtries.models.settings import SAMPLING
from sixtries.players.settings import PROMPT_VERSION
from sixtries.records.editions import in_own_edition
from sixtries.records.entries import EntryInfo, Imported, Outside
from sixtries.records.folder import RunFolder
from sixtries.records.games import GameKey
from sixtries.records.manifest import RunSettings, TaskSet, VariantInfo
from sixtries.records.store import (
    RunWriter,
    Store,
    changed_settings,
    differences,
    find_run,
    refusal,
)

CHECKSUMS = ("prompt", "tools", "code", "weights")  # the settings that stand for a user's file


class Growth:
    """What a command asks of a folder. Call `enter`, then `open`, before which nothing is written.

    `selection` is the command's tasks, all of one kind, before its limit is applied.
    """

    def __init__(self, path: Path, selection: Sequence[Task], settings: RunSettings) -> None:
        self.path = path
        self.asked: Sequence[Task] = []
        self.notices: list[str] = []
        self._sizes: dict[str, int] = {}  # the games that are asked of each entry, by kind
        self._added: list[str] = []
        folder = find_run(path)
        selection = in_own_edition(folder, selection, settings)
        earlier = _check_comparable(folder, selection, settings) if folder else ()
        self._store = Store(path, settings, earlier)
        self._ask(selection, settings)

    def include(self, selection: Sequence[Task], settings: RunSettings) -> None:
        """Ask for the tasks of a further kind too, as a suite does. Call it before `enter`."""
        if self._store.folder:
            _check_comparable(self._store.folder, selection, settings)
        self._ask(selection, settings)

    def _ask(self, selection: Sequence[Task], settings: RunSettings) -> None:
        store, kind, chosen = self._store, selection[0].kind.name, selection[: settings.limit]
        before = len(store.tasks)
        has_imports = any(isinstance(each.origin, Imported) for each in store.entries.values())
        if has_imports and settings.split is None:  # they have numbered their secrets in their way
            chosen = store.file_tasks(chosen)
        else:
            for task in chosen:
                store.add_task(task)
        asked = TaskSet(split=settings.split, limit=settings.limit, repeats=settings.repeats)
        old = store.task_sets.get(kind, asked)
        fuller = _fuller(old, asked)
        if fuller.split in OPEN_ENDED:  # to give no limit does not ask for all of it
            held = sum(task.kind.name == kind for task in store.tasks.values())
            fuller = replace(fuller, limit=held)
        store.task_sets[kind] = fuller
        more = {"task": len(store.tasks) - before, "repeat": asked.repeats - old.repeats}
        self.asked = [*self.asked, *chosen]
        self._sizes[kind] = len(chosen) * settings.repeats
        # An older format has no first sizes.
        store.set_first_sizes(kind, dict.fromkeys(old.entries, old.games_each) | old.first_sizes)
        self._added += [counted(count, noun) for noun, count in more.items() if count > 0]

    @property
    def tasks(self) -> list[Task]:
        """All the tasks of the folder, with those that were asked for."""
        return list(self._store.tasks.values())

    @property
    def prompt_version(self) -> int:
        """The wording in which the run began. Its entries keep it, and new ones get it too."""
        versions = (entry.prompt_version for entry in self._store.entries.values())
        return next(filter(None, versions), PROMPT_VERSION)

    @cached_property
    def _games_played(self) -> Counter[tuple[str, str]]:
        """The number of games that were played, by kind and entry."""
        played = (key for key, outcome in self.outcomes.items() if outcome is not Outcome.ERRORED)
        return self._store.count_games(played)

    @cached_property
    def outcomes(self) -> dict[GameKey, Outcome]:
        """How each of the folder's games ended, before this command."""
        return self._store.folder.outcomes() if self._store.folder else {}

    def enter(self, infos: Sequence[EntryInfo], moved: bool = False) -> list[str]:
        """Make these entries due to play the tasks, and give each one's name in the folder."""
        store, names = self._store, self._recognise(infos, moved)
        names |= self._mended(infos, names)
        left_out = store.entries.keys() - names.values()
        if left_out and store.folder:
            for name in left_out - store.folder.begun():  # such as a slip in a model's name
                del store.entries[name]
        going_on = {name: infos[number] for number, name in names.items()}  # perhaps elsewhere
        known, new = [*(store.entries | going_on).values(), *infos], []
        for number, info in enumerate(infos):
            if number not in names:
                self._check_not_edited(info, left_out & store.entries.keys())
                apart = _set_apart(info, known)
                names[number] = store.free_name(_name_for(info, apart))
                new.append(names[number])
                if "server" in apart:
                    self.notices.append(f"{names[number]} is at {info.address}")
            if store.entries.get(names[number], info).examples not in (None, info.examples):
                raise refusal(self.path, ["shots (a new secret occurs in their example games)"])
            store.entries[names[number]] = info
        for kind, size in self._sizes.items():
            own = store.task_sets[kind]
            store.task_sets[kind] = replace(own, entries=[*own.entries, *names.values()])
            unbegun = (name for name in names.values() if not self._games_played[kind, name])
            store.set_first_sizes(kind, dict.fromkeys(unbegun, size))
        if store.folder and (new or self._added):
            self.notices.insert(0, f"adding {in_series([*new, *self._added])} to {self.path}")
        return [names[number] for number in range(len(infos))]

    def leave_open(self, names: Collection[str], margin: float) -> None:
        """Make no number of games due of these entries, which play until their verdicts are in."""
        for kind in self._sizes:
            own = self._store.task_sets[kind]
            due = [name for name in own.entries if name not in names]
            self._store.task_sets[kind] = replace(own, entries=due, margin=margin)
            # One that never reached its first size has not been tested at it.
            short = (n for n in names if self._games_played[kind, n] < own.first_sizes.get(n, 0))
            self._store.set_first_sizes(kind, dict.fromkeys(short, 0))

    def announce(self) -> None:
        for notice in self.notices:
            warn(notice)

    @contextmanager
    def open(self) -> Iterator[RunWriter]:
        """Lock the folder, and make it hold all that was asked."""
        with self._store.open() as writer:
            self.announce()
            yield writer

    def _recognise(self, infos: Sequence[EntryInfo], moved: bool) -> dict[int, str]:
        """The stored names of these entries, by their places: of equal settings and server."""
        stored, names = self._store.entries, dict[int, str]()

        def unclaimed(info: EntryInfo) -> list[str]:
            alike = (name for name, old in stored.items() if info.plays_like(old))
            return [name for name in alike if name not in names.values()]

        for number, info in enumerate(infos):
            found = [name for name in unclaimed(info) if _server(stored[name]) == _server(info)]
            if found:
                names[number] = found[0]
            if len(found) > 1:
                cure = "keep their order, or give each a name of its own"
                self.notices.append(f"nothing tells {in_series(found)} apart: {cure}")
        for number, info in enumerate(infos):
            found = unclaimed(info)
            if number in names or not found:
                continue
            if not moved:  # another server may serve other weights, and only the user can know
                cure = "if it has only moved, stop and add --moved"
                self.notices.append(f"{info.address} is not the server of {found[0]}; {cure}")
                continue
            rivals = [
                n for n, other in enumerate(infos) if n not in names and info.plays_like(other)
            ]
            if len(found) != len(rivals):
                cure = "serve each at its old address, or name all in their order with --moved"
                raise InputError(f"{in_series(found)} may have moved, but which where? {cure}")
            names[number] = found[0]
            self.notices.append(f"{found[0]} has moved, and goes on at {info.address}")
        return names

    def _mended(self, infos: Sequence[EntryInfo], names: Mapping[int, str]) -> dict[int, str]:
        """Find the stored names of entries whose files were edited before any game was scored."""
        found: dict[int, str] = {}
        for name, old in self._store.entries.items():
            edits = (n for n, info in enumerate(infos) if n not in names and _is_edit(old, info))
            number = next((n for n in edits if n not in found), None)
            if number is None or name in names.values():
                continue
            if not any(count for (_, entry), count in self._games_played.items() if entry == name):
                found[number] = name
        return found

    def _check_not_edited(self, info: EntryInfo, left_out: set[str]) -> None:
        """Refuse a file that was edited in place: no name would tell the two entries apart."""
        for name in sorted(left_out):
            old = self._store.entries[name]
            if _is_edit(old, info):
                changed = "; ".join(differences(old.settings, info.settings))
                cure = "restore the file, or save the new one under another name to add it"
                if isinstance(info.origin, Outside):
                    cure = "restore its command and script, or give the new agent another NAME"
                raise InputError(f"{name} was run with other settings: {changed}; {cure}")


def _is_edit(old: EntryInfo, new: EntryInfo) -> bool:
    """Whether the two differ only in the contents of a user's files."""
    checksums = {name: value for name, value in new.settings.items() if name in CHECKSUMS}
    edited = replace(old, settings=old.settings | checksums)
    return old.label == new.label and new.plays_like(edited) and not new.plays_like(old)


def _check_comparable(
    folder: RunFolder, selection: Sequence[Task], new: RunSettings
) -> Sequence[Task]:
    """Refuse other settings, another split or other rules than the folder has for this kind.

    It returns the tasks that the folder's own split and limit give under this command's rules.
    """
    manifest = folder.manifest
    changed = changed_settings(manifest.settings, new)
    old = manifest.task_sets.get(selection[0].kind.name)
    earlier: Sequence[Task] = ()
    if old and not (includes(new.split, old.split) or includes(old.split, new.split)):
        changed = differences({"split": old.split}, {"split": new.split}) + changed
    elif old and not _has_another_past(selection[0], map(folder.rules, old.tasks)):
        variants = {task.variant.id: task.variant for task in selection}
        earlier = selection[: old.limit]
        if old.split and old.split != new.split:
            earlier = tasks(old.split, *variants.values())[: old.limit]
        # A low limit can leave some of the variants out.
        if not {task.variant.id for task in earlier} <= old.tasks.keys() <= variants.keys():
            before = {name: manifest.variants[name] for name in old.tasks}
            now = {name: VariantInfo.of(each.rules) for name, each in variants.items()}
            changed += _rule_changes(before, now)
    if changed:
        raise refusal(folder.path, changed)
    return earlier


def _has_another_past(task: Task, stored: Iterable[Rules]) -> bool:
    """Whether a page chooses the secret, and only the weights are new, as they are each day."""
    if task.secret:
        return False
    rules, others = task.variant.rules, set(stored)
    return others != {rules} and all(map(rules.same_but_for_weights, others))


def _rule_changes(old: Mapping[str, VariantInfo], new: Mapping[str, VariantInfo]) -> list[str]:
    named = f"variant (was {' '.join(old)}, now {' '.join(new)})"
    if len(old) != 1 or len(new) != 1:
        return [named]
    (before,), (now,) = old.values(), new.values()
    changed = differences(_rule_options(before), _rule_options(now))
    if before.words != now.words:
        changed.append("word lists or weights" if before.weighted or now.weighted else "word lists")
    return changed or [f"salt or {named}"]


def _rule_options(info: VariantInfo) -> dict[str, object]:
    """A variant's rules, by the names under which a user gives them."""
    options = info.game | {"lexicon": info.lexicon, "lies": info.lies} | vars(info.alphabet)
    del options["words"]
    return options


def _fuller(old: TaskSet, new: TaskSet) -> TaskSet:
    """The set that has the games of both. One's split includes the other's."""
    if old.split == new.split:
        split = old.split
        limit = max(old.limit, new.limit) if old.limit and new.limit else None
    elif includes(new.split, old.split):
        split, limit = new.split, new.limit
    else:
        split, limit = old.split, old.limit
    return replace(old, split=split, limit=limit, repeats=max(old.repeats, new.repeats))


def _server(entry: EntryInfo) -> str:
    """One spelling for each address."""
    bare = re.sub(r"(?i)^https?://|(/v1)?/*(?=#|$)", "", entry.address or "")
    host, slash, path = bare.partition("/")
    return re.sub(r"^localhost\b(?![.-])", "127.0.0.1", host.lower()) + slash + path


def _set_apart(info: EntryInfo, known: Sequence[EntryInfo]) -> dict[str, object]:
    """What tells an entry's model from others of its name.

    A name goes into reports that are shared, so a server is told by its number, not its address.
    """
    namesakes = [other for other in known if other.model == info.model]
    servers = list(dict.fromkeys(map(_server, namesakes)))

    def traits(entry: EntryInfo) -> dict[str, object]:
        server = {"server": servers.index(_server(entry)) + 1} if entry.address else {}
        return {key: value for key, value in entry.settings.items() if key in SAMPLING} | server

    others = list(map(traits, namesakes))
    return {k: v for k, v in traits(info).items() if any(other.get(k) != v for other in others)}


def _name_for(info: EntryInfo, apart: Mapping[str, object]) -> str:
    if not info.model:
        return info.label
    return ",".join([f"{info.label}@{info.model}", *(f"{k}={v}" for k, v in apart.items())])
