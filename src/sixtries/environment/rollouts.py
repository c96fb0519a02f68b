"""A trainer's games, kept as a run folder while it plays them."""

from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import filelock
from msgspec import Struct
from msgspec.structs import replace

from sixtries.errors import InputError
from sixtries.files import expanded
from sixtries.game.endings import Limits
from sixtries.game.tasks import Task, redeal
from sixtries.records.folder import (
    GAMES,
    RunFolder,
    RunWriter,
    clear_drafts,
    find_run,
    locked,
    write_manifest,
)
from sixtries.records.games import GameKey, Verdict
from sixtries.records.manifest import ROLLOUTS, EntryInfo, Manifest, RunSettings, manifest_of
from sixtries.records.storage import as_read_back, read_lines

WRITER_LOCK = ".rollouts.lock"  # not the run's own, so that the run can be graded meanwhile


class _Played(Struct):
    entry: str
    task: str


class RolloutWriter:
    """Adds finished games to a run, which is made if need be. Use it from one thread at a time.

    Each game belongs to a stage of training, such as "steps 1-10", and each stage is an entry of
    the run: so its results have a row for each. A game has reached the operating system when `add`
    returns, and memory does not grow with the number of games. `player`, `model` and `settings`
    describe the stages that this writer adds.
    """

    def __init__(
        self,
        path: str | Path,
        *,
        player: str,
        model: str | None = None,
        settings: Mapping[str, Any] | None = None,
        limits: Limits = Limits(),  # noqa: B008
    ) -> None:
        self.path, self._files = expanded(path), ExitStack()
        # Like imported games, they follow no plan, so that none is ever missing.
        entry = EntryInfo(player, model, {**(settings or {}), "imported": ROLLOUTS}, [])
        self._entry = as_read_back(entry, "a setting")
        self._repeats = lru_cache(maxsize=8)(self._count_repeats)  # of the latest stages
        with locked(self.path), ExitStack() as files:
            try:
                lock = filelock.FileLock(self.path / WRITER_LOCK, thread_local=False)
                files.enter_context(lock.acquire(blocking=False))
            except filelock.Timeout:
                cure = "stop it, or use another folder"
                raise InputError(f"another process keeps games in {self.path}: {cure}") from None
            self._open(limits)
            self._run = RunWriter(self.path, files)
            self._files = files.pop_all()
        self._earlier: dict[str, list[dict[str, Any]]] = {}  # the settings of each stage's entries
        for name, each in self._manifest.entries.items():
            self._earlier.setdefault(name.partition(",")[0], []).append(each.settings)
        self.games = sum(1 for _ in read_lines(self.path / GAMES, _Played))  # in the whole folder

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._files, suppress(OSError):  # the games are safe either way
            if self._listed < len(self._tasks):
                self._save(self._manifest)

    def own_stage(self, stage: str) -> str:
        """Name this writer's part of a stage, with any settings that earlier parts did not have."""
        ours = self._entry.settings
        changed = {
            name
            for theirs in self._earlier.get(stage, ())
            for name in ours | theirs
            if ours.get(name) != theirs.get(name)
        }
        return " ".join([stage, *(f"{name}={ours.get(name, 'none')}" for name in sorted(changed))])

    def add(self, task: Task, verdict: Verdict, stage: str) -> None:
        """Seeds that give the same secret are one task of the run, under the id of the first."""
        repeats, old = self._repeats(stage), self._manifest
        if (game := _game_of(task)) not in self._tasks:
            self._tasks[game] = redeal(task, 0)  # the deal that its id stands for
        stored = self._tasks[game]
        # A game cannot be read unless its stage and variant are in the manifest. It does not need
        # its task, so the list of those is written again only when it has grown by half.
        known = stage in old.entries and task.variant.id in old.variants
        if not known or len(self._tasks) > 1.5 * self._listed:
            self._save(
                replace(old, entries=old.entries | {stage: old.entries.get(stage, self._entry)})
            )
            self._run.folder = RunFolder(self.path, self._manifest)
        self._run.add_game(GameKey(stage, stored.id, repeats[stored.id]), task, verdict)
        repeats[stored.id] += 1
        self.games += 1

    def _open(self, limits: Limits) -> None:
        old = find_run(self.path)
        settings = RunSettings(split="all", limit=None, host=ROLLOUTS, **vars(limits))
        if old and old.manifest.settings.host != ROLLOUTS:
            raise InputError(f"{self.path} is a run of other games: use another folder")
        if old and old.manifest.settings.limits != settings.limits:
            rejections, steps = old.manifest.settings.limits
            was = f"max-rejections {rejections}" + f" and max-steps {steps}" * bool(steps)
            raise InputError(f"{self.path} was run with {was}: use the same, or another folder")
        self._tasks = {_game_of(each): each for each in (old.tasks() if old else ())}
        clear_drafts(self.path)
        self._save(old.manifest if old else manifest_of([], settings, {}, None))

    def _save(self, manifest: Manifest) -> None:
        tasks = list(self._tasks.values())
        manifest = manifest_of(tasks, manifest.settings, manifest.entries, manifest)
        write_manifest(self.path, manifest, tasks)
        self._manifest: Manifest = manifest
        self._listed: int = len(tasks)

    def _count_repeats(self, stage: str) -> Counter[str]:
        """How often a stage has played each task so far."""
        played = read_lines(self.path / GAMES, _Played) if stage in self._manifest.entries else ()
        return Counter(each.task for each in played if each.entry == stage)


def _game_of(task: Task) -> tuple[object, ...]:
    """A whole game's given opener is left out, since every seed draws another."""
    return task.variant.id, task.secret, task.given if task.kind.theme else ()
