"""A suite is a fixed set of tests, on which runs by different people can be set side by side.

No run stores a suite's name. Its settings, rules, tasks and prompts show whether it is of one, so
the name cannot be claimed for anything else. A released suite never changes: add another.
"""

from dataclasses import dataclass
from functools import cached_property

from sixtries.game.endings import Limits
from sixtries.game.splits import includes, tasks
from sixtries.game.tasks import Task
from sixtries.game.variants import DEFAULT, LYING
from sixtries.players.presets import ModelPlayer
from sixtries.records.entries import EntryInfo, Evaluated
from sixtries.records.manifest import Manifest, RunSettings, VariantInfo
from sixtries.records.store import changed_settings


@dataclass(frozen=True)
class SuiteTest:
    """A test is the beginning of a split, and gives one column of its suite's table."""

    name: str  # in JSON, and over its column
    title: str
    kind: str
    split: str
    variants: tuple[str, ...]  # none if the split has its own
    size: int
    description: str  # as the methods give it, after the number of tasks

    @cached_property
    def tasks(self) -> list[Task]:
        return tasks(self.split, *self.variants)[: self.size]

    def is_planned_in(self, manifest: Manifest) -> bool:
        """Say whether a run is due to play all these tasks, under the same rules."""
        planned = manifest.task_sets.get(self.kind)
        if planned is None or not includes(planned.split, self.split):
            return False
        for variant in {task.variant for task in self.tasks}:
            if planned.tasks.get(variant.id, 0) < sum(t.variant == variant for t in self.tasks):
                return False
            theirs, ours = manifest.variants[variant.id], VariantInfo.of(variant.rules)
            if (theirs.game, theirs.statement) != (ours.game, ours.statement):
                return False
        return True


@dataclass(frozen=True, kw_only=True)
class Suite:
    """A suite fixes all but the model. Its tests of one kind share a split."""

    name: str
    tests: tuple[SuiteTest, ...]  # the last orders its table
    level: str
    prompt_version: int
    seed: int
    limits: Limits

    @property
    def size(self) -> int:
        return sum(test.size for test in self.tests)

    @cached_property
    def tasks(self) -> list[Task]:
        """Its tasks begin with one of each test, and any beginning has each in its proportion."""
        placed = [(n / test.size, task) for test in self.tests for n, task in enumerate(test.tasks)]
        return [task for _, task in sorted(placed, key=lambda pair: pair[0])]

    @cached_property
    def player(self) -> ModelPlayer:
        return ModelPlayer(self.level, {}, self.prompt_version)

    def settings_of(self, kind: str) -> RunSettings:
        """Return what a run of this suite asks for, of one kind of task."""
        own = [test for test in self.tests if test.kind == kind]
        return RunSettings(
            split=own[0].split,
            limit=sum(test.size for test in own),
            seed=self.seed,
            max_rejections=self.limits.max_rejections,
            max_steps=self.limits.max_steps,
        )

    def is_planned_in(self, manifest: Manifest) -> bool:
        """Say whether a run has this suite's seed and limits, and all of its tasks."""
        if any(test.kind not in manifest.task_sets for test in self.tests):
            return False  # as most runs are, and this needs no word list
        if changed_settings(manifest.settings, self.settings_of(self.tests[0].kind)):
            return False
        return all(test.is_planned_in(manifest) for test in self.tests)

    def admits(self, entry: EntryInfo) -> bool:
        """Say whether an entry is a baseline, or a model under this suite's level and prompts."""
        if entry.origin != Evaluated() or entry.assists:
            return False
        if entry.model is None:
            return entry.is_baseline and not entry.settings
        fixed = self.player.info.settings
        return entry.player == self.level and all(entry.settings.get(k) == fixed[k] for k in fixed)


CORE_1 = Suite(
    name="core-1",
    tests=(
        SuiteTest(
            "plain",
            "Plain games",
            "game",
            "test",
            (DEFAULT,),
            50,
            "games of Wordle with five letters and six guesses, on the New York Times's word lists",
        ),
        SuiteTest(
            "lies",
            "Games with lies",
            "game",
            "test",
            (LYING,),
            50,
            "games on the same secrets in which one tile of each row shows a wrong colour, with a"
            " given first row and eight more guesses",
        ),
        SuiteTest(
            "riddles",
            "Riddles",
            "riddle",
            "riddles",
            (),
            200,
            "riddles, each of which asks for the one accepted word that fits some rows with lies,"
            " 25 on each of eight rungs (in letters x lies a row: 5x1, 7x1, 5x2, 7x2, 7x3, 9x3, 9x4"
            " and 11x5)",
        ),
    ),
    level="workflow",
    prompt_version=3,
    seed=0,
    limits=Limits(max_rejections=10),
)
SUITES = {suite.name: suite for suite in (CORE_1,)}
