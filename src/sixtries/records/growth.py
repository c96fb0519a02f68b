"""A run is a set of tasks and a set of entries, and a command can add to both.

What would make games incomparable is refused by name. Nothing is written before `Growth.open`.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec.structs import asdict, replace

from sixtries.errors import InputError, warn
from sixtries.formatting import counted, in_series
from sixtries.game.splits import includes, tasks
from sixtries.game.tasks import Task, checksum_of
from sixtries.models.settings import SAMPLING
from sixtries.players.settings import PROMPT_VERSION
from sixtries.records.folder import (
    RunFolder,
    RunWriter,
    clear_drafts,
    find_run,
    locked,
    write_manifest,
)
from sixtries.records.games import GameKey
from sixtries.records.manifest import EntryInfo, RunSettings, VariantInfo, manifest_of, variants_of
from sixtries.records.storage import as_read_back

FIXED = ("seed", "max_rejections", "max_steps", "host")
CHECKSUMS = ("prompt", "tools", "code", "weights")  # the settings that stand for a user's file


class Growth:
    """What a command asks of a folder, joined to what the folder holds. Call `enter`, then `open`.

    `selection` is the command's tasks before its limit is applied.
    """

    def __init__(self, path: Path, selection: Sequence[Task], settings: RunSettings) -> None:
        as_read_back(settings, "a setting")
        self.path, self.asked = path, selection[: settings.limit]
        self.tasks, self.notices = list(self.asked), list[str]()  # `tasks` is the whole folder's
        self._settings = settings
        self._folder, self._added = find_run(path), list[str]()
        self._entries = dict(self._folder.manifest.entries) if self._folder else {}
        if self._folder:
            self._join_tasks(self._folder, selection)

    @property
    def prompt_version(self) -> int:
        """That in which the run began. Its entries keep it, and new ones take it by default."""
        versions = (entry.prompt_version for entry in self._entries.values())
        return next(filter(None, versions), PROMPT_VERSION)

    @cached_property
    def played(self) -> set[GameKey]:
        return self._folder.played() if self._folder else set()

    def enter(self, wanted: Sequence[tuple[str, EntryInfo]], moved: bool = False) -> list[str]:
        """Each entry's name in the folder, from its player's label and its facts."""
        infos = [info for _, info in wanted]
        names = self._recognise(infos, moved)
        if (left_out := self._entries.keys() - names.values()) and self._folder:
            for name in left_out - self._folder.begun():  # such as a slip in a model's name
                del self._entries[name]
        going_on = {name: infos[number] for number, name in names.items()}  # perhaps elsewhere
        known, new = [*(self._entries | going_on).values(), *infos], []
        for number, (label, info) in enumerate(wanted):
            if number not in names:
                self._check_new(label, info, left_out & self._entries.keys())
                names[number] = _name_for(label, info, known, self._entries)
                new.append(names[number])
                if ",server=" in names[number]:
                    self.notices.append(f"{names[number]} is at {info.address}")
            old = self._entries.get(names[number], info)
            if old.examples not in (None, info.examples):
                raise self._refusal(["shots (a new secret occurs in their example games)"])
            self._entries[names[number]] = info
        if self._folder and (added := [*new, *self._added]):
            self.notices.insert(0, f"adding {in_series(added)} to {self.path}")
        return [names[number] for number in range(len(wanted))]

    def announce(self) -> None:
        for notice in self.notices:
            warn(notice)

    @contextmanager
    def open(self) -> Iterator[RunWriter]:
        """Lock the folder, and make it hold all that was asked."""
        old = self._folder.manifest if self._folder else None
        manifest = manifest_of(self.tasks, self._settings, self._entries, old)
        as_read_back(manifest, "a setting")
        with locked(self.path), ExitStack() as files:
            if find_run(self.path) != self._folder:
                raise InputError(f"another process has changed {self.path}: run the command again")
            self.announce()
            clear_drafts(self.path)
            if manifest != old:
                write_manifest(self.path, manifest, self.tasks)
            yield RunWriter(self.path, files)

    def _join_tasks(self, folder: RunFolder, selection: Sequence[Task]) -> None:
        old, new = folder.manifest.settings, self._settings
        nested = includes(new.split, old.split) or includes(old.split, new.split)
        fixed = FIXED if nested else ("split", *FIXED)
        changed = differences(*({k: asdict(each)[k] for k in fixed} for each in (old, new)))
        if nested:
            # The folder's last command, had it named this one's rules and secrets.
            variants = {task.variant.id: task.variant for task in selection}.values()
            other = old.split != new.split and old.split
            again = (tasks(other, *variants) if other else selection)[: old.limit]
            before, now = folder.manifest.variants, variants_of(selection)
            if not variants_of(again).keys() <= before.keys() <= now.keys():
                changed += _rule_changes(before, now)
        if changed:
            raise self._refusal(changed)
        stored = {task.id: task for task in _stored_tasks(folder, again)}
        if not stored or any(_differ(stored.get(task.id, task), task) for task in self.asked):
            raise self._refusal(["secrets (the list is another, and not the old one with more)"])
        self.tasks = [*stored.values(), *(task for task in self.asked if task.id not in stored)]
        more = {"task": len(self.tasks) - len(stored), "repeat": new.repeats - old.repeats}
        self._added = [counted(count, noun) for noun, count in more.items() if count > 0]
        if old.split == new.split:
            limit = old.limit and new.limit and max(old.limit, new.limit)
            fuller = replace(new, limit=limit)
        else:
            fuller = new if includes(new.split, old.split) else old
        self._settings = replace(fuller, repeats=max(old.repeats, new.repeats))

    def _recognise(self, infos: Sequence[EntryInfo], moved: bool) -> dict[int, str]:
        """The stored entries among these, by their places: with the same settings and server."""
        names: dict[int, str] = {}

        def unclaimed(info: EntryInfo) -> list[str]:
            alike = (name for name, old in self._entries.items() if info.plays_like(old))
            return [name for name in alike if name not in names.values()]

        for number, info in enumerate(infos):
            if found := [n for n in unclaimed(info) if _server(self._entries[n]) == _server(info)]:
                names[number] = found[0]
                if found[1:]:
                    cure = "keep their order, or give each a name of its own"
                    self.notices.append(f"nothing tells {in_series(found)} apart: {cure}")
        for number, info in enumerate(infos):
            if number in names or not (found := unclaimed(info)):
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

    def _check_new(self, label: str, info: EntryInfo, left_out: set[str]) -> None:
        """A file that was edited in place would make an entry that no name tells from the old."""
        for name in sorted(left_out):
            old = self._entries[name]
            edited = {k: v for k, v in info.settings.items() if k in CHECKSUMS}
            if (
                re.split("[@#]", name)[0] == re.split("[@#]", label)[0]
                and not info.plays_like(old)
                and info.plays_like(replace(old, settings=old.settings | edited))
            ):
                changed = "; ".join(differences(old.settings, info.settings))
                cure = "restore the file, or save the new one under another name to add it"
                raise InputError(f"{name} was run with other settings: {changed}; {cure}")

    def _refusal(self, changed: Sequence[str]) -> InputError:
        cure = "use the same settings, or another --out"
        return InputError(f"{self.path} was run with other settings: {'; '.join(changed)}; {cure}")


def _stored_tasks(folder: RunFolder, again: Sequence[Task]) -> Sequence[Task]:
    """Format 1 has only their checksum. If `again` does not match it, the records may do."""
    count = folder.manifest.task_count
    matches = checksum_of(again[:count]) == folder.manifest.settings.secrets
    if folder.manifest.format == 1 and matches:
        return again[:count]
    return found if len(found := folder.tasks()) == count else ()


def _differ(old: Task, new: Task) -> bool:
    """A daily task has no secret, though its record may."""
    return new.secret not in ("", old.secret) or (old.given, old.kind) != (new.given, new.kind)


def _server(entry: EntryInfo) -> str:
    """One spelling for each address."""
    bare = re.sub(r"(?i)^https?://|(/v1)?/*(?=#|$)", "", entry.address or "")
    host, slash, path = bare.partition("/")
    return re.sub(r"^localhost\b(?![.-])", "127.0.0.1", host.lower()) + slash + path


def _name_for(
    label: str, info: EntryInfo, known: Sequence[EntryInfo], taken: Mapping[str, object]
) -> str:
    """The player and the model, with whatever sets that model apart from its namesakes.

    A name goes into reports that are shared, so a server is told by its number, not its address.
    """
    servers = list(dict.fromkeys(_server(other) for other in known if other.model == info.model))

    def traits(entry: EntryInfo) -> dict[str, object]:
        server = {"server": servers.index(_server(entry)) + 1} if entry.address else {}
        return {key: value for key, value in entry.settings.items() if key in SAMPLING} | server

    namesakes = [traits(other) for other in known if other.model == info.model]
    apart = [f"{k}={v}" for k, v in traits(info).items() if any(n.get(k) != v for n in namesakes)]
    name = ",".join([f"{label}@{info.model}", *apart]) if info.model else label
    numbered = (f"{name}#{number}" for number in range(2, len(taken) + 2))
    return next(each for each in (name, *numbered) if each not in taken)


def _rule_changes(old: Mapping[str, VariantInfo], new: Mapping[str, VariantInfo]) -> list[str]:
    named = f"variant (was {' '.join(old)}, now {' '.join(new)})"
    if len(old) != 1 or len(new) != 1:
        return [named]
    blank = {"tasks": 0, "alphabet": 0}
    before, now = (asdict(v) | vars(v.alphabet) | blank for v in (*old.values(), *new.values()))
    lists = ["word lists"] if before.pop("words") != now.pop("words") else []
    return [*differences(before, now), *lists] or [f"salt or {named}"]


def differences(before: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    def shown(value: object) -> object:
        return "unset" if value is None else value

    return [
        f"{name.replace('_', '-')} (was {shown(before.get(name))}, now {shown(now.get(name))})"
        for name in {**before, **now}
        if before.get(name) != now.get(name)
    ]
