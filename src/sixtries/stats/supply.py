"""The secrets that a run could still play, so that no advice asks for more than there are."""

from collections.abc import Container
from functools import lru_cache

from sixtries.game.riddles import RIDDLE_SPLITS, riddles_available
from sixtries.game.splits import FULLER, POSITIONS, tasks
from sixtries.game.tasks import words_of_pool
from sixtries.game.variants import Variant
from sixtries.records.editions import has_retired_puzzles
from sixtries.records.folder import RunFolder
from sixtries.records.manifest import Manifest, TaskSet
from sixtries.records.suites import SUITES, Suite


def most_secrets(run: RunFolder, kind: str, variants: Container[str] | None = None) -> int:
    """Count the secrets that a run can come to have of one kind, under these variants or all."""
    planned = run.manifest.task_sets.get(kind, TaskSet(split=None))
    names = [name for name in planned.tasks if variants is None or name in variants]
    if suite := suite_of(run.manifest):
        return len({task.secret for task in suite.tasks if task.variant.id in names})
    if planned.split in RIDDLE_SPLITS:
        return riddles_available(planned.split, names)
    if has_retired_puzzles(run, kind):  # it gets no more
        return sum(planned.tasks[name] for name in names)
    return _secrets_in(planned.split, tuple(map(run.variant, names)))


def suite_of(manifest: Manifest) -> Suite | None:
    """Find the suite that fixes a run's tasks, if one does."""
    return next((each for each in SUITES.values() if each.is_planned_in(manifest)), None)


def fullest(split: str) -> str:
    """Name the largest split that a run of this one is advised to grow into: it has one pool."""
    return FULLER[split] if split in ("train", "test") else split


@lru_cache(maxsize=64)
def _secrets_in(split: str | None, variants: tuple[Variant, ...]) -> int:
    """Count the secrets of a split's fullest form. Named secrets can be any of the answers."""
    if split is None:
        return len(set[str]().union(*(each.rules.lexicon.answers for each in variants)))
    if split == POSITIONS:
        return len({word for each in variants for word in words_of_pool(each, "train")})
    return len({task.secret for task in tasks(fullest(split), *variants)})
