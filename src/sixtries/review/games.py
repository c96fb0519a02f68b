"""The games of one run or several, numbered through, with their grades."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sixtries.errors import InputError, unknown
from sixtries.records.events import Event
from sixtries.records.folder import RunFolder
from sixtries.records.games import GameRecord
from sixtries.review.attempts import Attempt, attempts_of
from sixtries.review.protocol_faults import Fault, protocol_faults
from sixtries.review.seeing import Look, looks_of
from sixtries.review.stored_grades import StoredGrade, StoredGrades, grades_for


@dataclass(frozen=True)
class NamedRun:
    """A run under a name that no other has. An entry that two runs share carries that name."""

    name: str
    folder: RunFolder
    entries: dict[str, str]  # by their names in the run


@dataclass(frozen=True)
class ReviewedGame:
    """A game with all that is derived from it."""

    number: int  # from 1, in the order of the runs and of their records
    run: NamedRun
    record: GameRecord
    graded: StoredGrade | None

    @property
    def entry(self) -> str:
        return self.run.entries[self.record.entry]

    @cached_property
    def steps(self) -> list[list[Event]]:
        return self.record.steps()

    @cached_property
    def faults(self) -> list[Fault]:
        """Its protocol faults. An errored game is charged with none."""
        return protocol_faults(self.record, self.steps) if self.record.played else []

    @cached_property
    def looks(self) -> list[Look]:
        return list(looks_of(self.record))

    @property
    def solved(self) -> bool | None:
        """Whether it was solved, if its kind of task has such a verdict and that is known."""
        loss = self.graded.game.fair_loss if self.graded else None
        return self.record.task.kind.solved(self.record.outcome, loss)

    def attempts(self) -> list[Attempt]:
        return attempts_of(self.record, self.steps, self.graded)


def open_runs(paths: Sequence[str | Path]) -> list[NamedRun]:
    """Open these runs. A folder that is named twice counts once."""
    if not paths:
        raise InputError("name a run: a folder that eval wrote")
    folders = {folder.path.resolve(): folder for folder in map(RunFolder.open, paths)}
    uses = Counter(entry for folder in folders.values() for entry in folder.manifest.entries)
    return [
        NamedRun(
            name, folder, {e: f"{name}:{e}" if uses[e] > 1 else e for e in folder.manifest.entries}
        )
        for name, folder in zip(_short_names(list(folders)), folders.values(), strict=True)
    ]


def games_of(runs: Sequence[NamedRun]) -> Iterator[ReviewedGame]:
    """Read the games one at a time, so that no more than one transcript is in memory."""
    number = 0
    for run in runs:
        grades = StoredGrades(run.folder)
        for record in run.folder.games():
            number += 1
            yield ReviewedGame(number, run, record, grades_for(record, grades.get(record.key)))


def matching(entries: Sequence[str], wanted: str | None) -> list[str]:
    """The one entry that a name, or a part of one, stands for. No name stands for them all."""
    if not wanted:
        return list(entries)
    for found in (
        [name for name in entries if name == wanted],
        [name for name in entries if wanted in name.split("@", 1)],
        [name for name in entries if wanted in name],
    ):
        if len(found) == 1:
            return found
    raise unknown("or ambiguous entry", wanted, entries)


def _short_names(paths: Sequence[Path]) -> list[str]:
    """The fewest last parts that tell the folders apart: a mailed page needs no whole paths."""
    names = []
    for path in paths:
        depth = 1
        while sum(other.parts[-depth:] == path.parts[-depth:] for other in paths) > 1:
            depth += 1
        names.append("/".join(path.parts[-depth:]))
    return names
