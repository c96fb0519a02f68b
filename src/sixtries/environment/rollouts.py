"""A trainer's games, kept as a run folder while it plays them."""

from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from msgspec.structs import replace

from sixtries.errors import InputError
from sixtries.files import expanded
from sixtries.game.endings import Limits
from sixtries.game.kinds import POSITION
from sixtries.game.tasks import Task
from sixtries.records.entries import EntryInfo, Stage
from sixtries.records.folder import GAMES
from sixtries.records.games import GameKey, Verdict
from sixtries.records.lines import GameHead
from sixtries.records.manifest import ROLLOUTS, RunSettings
from sixtries.records.storage import as_read_back, locked, read_lines
from sixtries.records.store import Store, changed_settings, refusal

WRITER_LOCK = ".rollouts.lock"  # not the run's own, so that the run can be graded meanwhile


class RolloutWriter:
    """Adds finished games to a run, which is made if need be. Use it from one thread at a time.

    Each game belongs to a stage of training, such as "steps 1-10", and each stage is an entry of
    the run: so its results have a row for each. A game has reached the operating system when `add`
    returns, and memory grows only with the number of different secrets. `player`, `model` and
    `settings` describe the stages that this writer adds, and `served` says that a client played.
    """

    def __init__(
        self,
        path: str | Path,
        *,
        player: str,
        model: str | None = None,
        settings: Mapping[str, Any] | None = None,
        limits: Limits = Limits(),  # noqa: B008
        served: bool = False,
    ) -> None:
        self.path, self._served = expanded(path), served
        self._entry = as_read_back(EntryInfo(player, model, dict(settings or {}), []), "a setting")
        self._repeats = lru_cache(maxsize=8)(self._count_repeats)  # of the latest entries
        asked = RunSettings(
            split="all",
            limit=None,
            host=ROLLOUTS,
            max_rejections=limits.max_rejections,
            max_steps=limits.max_steps,
        )
        with ExitStack() as files:
            files.enter_context(locked(self.path, WRITER_LOCK, "keeps games in"))
            self._store = Store(self.path, asked)
            if self._store.settings.host != ROLLOUTS:
                raise InputError(f"{self.path} is a run of other games: use another folder")
            changed = changed_settings(self._store.settings, asked)
            if changed:
                raise refusal(self.path, changed)
            self._run = files.enter_context(self._store.open(keep_locked=False))
            self._files = files.pop_all()
        self._earlier = list(self._store.entries.values())
        self.games = sum(1 for _ in read_lines(self.path / GAMES, GameHead))  # in the whole folder

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._files.close()

    def own_stage(self, stage: str) -> str:
        """Name this writer's part of a stage, with any settings that earlier parts did not have."""
        ours = self._entry.settings
        changed = {
            name
            for theirs in self._earlier
            if isinstance(theirs.origin, Stage) and theirs.origin.name == stage
            for name in ours | theirs.settings
            if ours.get(name) != theirs.settings.get(name)
        }
        return " ".join([stage, *(f"{name}={ours.get(name, 'none')}" for name in sorted(changed))])

    def add(self, task: Task, verdict: Verdict, stage: str, series: str = "") -> None:
        """Keep a game. Seeds that give the same game are one task, under the id of the first."""
        entry = f"{stage},{series}" if series else stage
        repeats = self._repeats(entry)
        if entry not in self._store.entries:
            origin = Stage(stage, series, self._served)
            self._store.entries[entry] = replace(self._entry, origin=origin)
        # Nearly every deal and every position is new, so none is listed.
        if task.chance_seed or task.variant.opener or task.kind == POSITION:
            task = task.renamed(f"{task.id}_deal{task.deal}") if task.deal else task
            self._store.admit(task)
        else:
            task = self._store.file_task(task)
        self._run.add_game_on(task, GameKey(entry, task.id, repeats[task.id]), verdict)
        repeats[task.id] += 1
        self.games += 1

    def _count_repeats(self, entry: str) -> Counter[str]:
        """How often an entry has played each task so far."""
        played = read_lines(self.path / GAMES, GameHead) if entry in self._store.entries else ()
        return Counter(each.task for each in played if each.entry == entry)
