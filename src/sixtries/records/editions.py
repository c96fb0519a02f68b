"""Runs and training folders that hold an earlier edition of the shipped puzzles."""

from collections.abc import Sequence

from sixtries.errors import InputError, warn
from sixtries.formatting import counted
from sixtries.game.kinds import Puzzle
from sixtries.game.puzzles import PUZZLE_SPLITS, first_train_puzzles, is_retired, shipped_puzzles
from sixtries.game.tasks import Task, checksum_of
from sixtries.records.folder import TASKS, RunFolder
from sixtries.records.lines import TaskLine
from sixtries.records.manifest import RunSettings
from sixtries.records.storage import read_lines


def has_retired_puzzles(folder: RunFolder, kind: str) -> bool:
    """Tell whether a run's tasks of this kind are shipped puzzles of an earlier edition."""
    planned = folder.manifest.task_sets.get(kind)
    if planned is None or planned.split not in PUZZLE_SPLITS:
        return False
    return any(is_retired(line.id) for line in read_lines(folder.path / TASKS, TaskLine))


def in_own_edition(
    folder: RunFolder | None, selection: Sequence[Task], settings: RunSettings
) -> Sequence[Task]:
    """Give the tasks that a command's split means in this folder.

    A run of retired puzzles goes on with those that it lists, so that what was paid for can be
    finished and new entries meet the same ones. It gets no further puzzles, of either edition.
    """
    old = folder.manifest.task_sets.get(Puzzle.name) if folder else None
    if folder is None or old is None or old.split not in PUZZLE_SPLITS:
        return selection
    retired = [task for task in folder.tasks() or () if is_retired(task.id)]
    if not retired or settings.split != old.split:
        return selection
    held = f"{folder.path} holds {counted(len(retired), 'puzzle')} of an earlier edition"
    if old.limit is not None and (settings.limit is None or settings.limit > old.limit):
        cure = f"give --limit {old.limit} to go on with those, or another --out for today's"
        raise InputError(f"{held}, which has been replaced: {cure}")
    variants = {task.variant.id for task in selection}
    if not variants.issuperset(task.variant.id for task in retired):
        raise InputError(f"{held}, under other variants: use the same ones, or another --out")
    warn(f"{held}, and goes on with those; today's puzzles need another --out")
    return retired


def as_training_began(tasks: Sequence[Task], checksum: str) -> Sequence[Task]:
    """Give the tasks that `puzzles-train` means to a training folder with this checksum.

    Any other tasks come back as they are.
    """
    if tasks[0].kind.name != Puzzle.name or checksum_of(tasks) == checksum:
        return tasks
    variants = {task.variant for task in tasks}
    retired = [task for task in first_train_puzzles() if task.variant in variants]
    is_the_split = list(tasks) == shipped_puzzles("puzzles-train", list(variants))
    if not is_the_split or checksum_of(retired) != checksum:
        return tasks
    warn("this folder began on an earlier edition of the puzzles, and goes on with those")
    return retired
