"""Playing a suite: the options that it leaves to the user, and its place in a run folder."""

from dataclasses import fields, replace
from pathlib import Path

from sixtries.errors import InputError, check_at_least, warn
from sixtries.evaluation.settings import EvalSettings, ModelOptions
from sixtries.formatting import in_series
from sixtries.players.baselines import BASELINES
from sixtries.reading.selection import listed
from sixtries.records.growth import Growth
from sixtries.records.suites import Suite

# These change no test. An option that is added to `eval` is refused until it is listed here.
FREE = (
    *(option.name for option in fields(ModelOptions)),
    "experiment", "player", "limit", "out", "moved", "concurrency", "max_cost", "max_tokens_total",
    "no_grade", "effort", "watch", "dry_run", "ray",
)  # fmt: skip


def under_suite(suite: Suite, settings: EvalSettings) -> EvalSettings:
    """Return the settings with the suite's seed and limits. Any that changes a test is refused."""
    fixed = replace(
        settings,
        seed=suite.seed,
        max_rejections=suite.limits.max_rejections,
        max_steps=suite.limits.max_steps,
    )
    own = {"prompt_version": suite.prompt_version}
    own |= {name: vars(fixed)[name] for name in ("seed", "max_rejections", "max_steps")}
    changed = []
    for option in fields(settings):
        harmless = (listed(option.default), listed(own.get(option.name, option.default)))
        if option.name not in FREE and listed(vars(settings)[option.name]) not in harmless:
            changed.append(f"--{option.name.replace('_', '-')}")
    if changed:
        fixes = f"{suite.name} fixes its tasks, rules, prompts and limits"
        raise InputError(f"{fixes}: drop {in_series(changed)}, or else --experiment")
    allowed = (suite.level, *BASELINES)
    if any(player not in allowed for player in listed(settings.player)):
        players = f"{suite.name} has only the players {in_series(allowed)}"
        raise InputError(f"{players}: drop any other --player, or else --experiment")
    return replace(fixed, prompt_version=())  # a baseline takes none, and `SuiteGrowth` gives it


class SuiteGrowth(Growth):
    """The folder gets all of a suite's tasks, whatever the limit, so a trial shows as partial."""

    def __init__(self, path: Path, suite: Suite, limit: int | None) -> None:
        check_at_least(1, limit=limit)
        if limit is not None and limit > suite.size:
            warn(f"--limit is {limit}, but {suite.name} has only {suite.size:,} tasks")
        first, *others = (
            ([task for task in suite.tasks if task.kind.name == kind], suite.settings_of(kind))
            for kind in dict.fromkeys(test.kind for test in suite.tests)
        )
        super().__init__(path, *first)
        for selection, settings in others:
            self.include(selection, settings)
        self.asked, self._suite = suite.tasks[:limit], suite

    @property
    def prompt_version(self) -> int:
        return self._suite.prompt_version
