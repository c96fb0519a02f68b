"""Runs that are read together, and their games, numbered through."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sixtries.errors import InputError, unknown
from sixtries.game.board import Board
from sixtries.review.gradebook import Graded, read_grades
from sixtries.review.scorecard import Marks, Scorecard
from sixtries.review.story import Attempt, attempts_of
from sixtries.runs.folder import RunFolder
from sixtries.runs.manifest import VariantInfo
from sixtries.runs.records import GameRecord


@dataclass(frozen=True)
class Source:
    """A run under a name that no other has. An entry that two runs share carries that name."""

    name: str
    folder: RunFolder
    entries: dict[str, str]  # by their names in the run


@dataclass(frozen=True)
class Played:
    """A game with all that is derived from it."""

    number: int  # from 1, in the order of the runs and of their records
    source: Source
    record: GameRecord
    graded: Graded | None
    card: Scorecard

    @property
    def entry(self) -> str:
        return self.source.entries[self.record.entry]

    @property
    def rules(self) -> VariantInfo:
        return self.source.folder.manifest.variants[self.record.variant]

    def attempts(self) -> list[Attempt]:
        return attempts_of(self.record, self.graded)

    def board(self) -> Board:
        return Board(self.source.folder.rules(self.record.variant), self.record.rows)


def open_sources(paths: Sequence[str | Path]) -> list[Source]:
    """A folder that is named twice counts once."""
    if not paths:
        raise InputError("name a run: a folder that eval wrote")
    folders = {folder.path.resolve(): folder for folder in map(RunFolder.open, paths)}
    uses = Counter(entry for folder in folders.values() for entry in folder.manifest.entries)
    return [
        Source(
            name, folder, {e: f"{name}:{e}" if uses[e] > 1 else e for e in folder.manifest.entries}
        )
        for name, folder in zip(_short_names(list(folders)), folders.values(), strict=True)
    ]


def games_of(sources: Sequence[Source]) -> Iterator[Played]:
    """One at a time, so that no more than one transcript is in memory."""
    games = ((source, *game) for source in sources for game in _scored(source.folder))
    return (Played(number, *game) for number, game in enumerate(games, 1))


def scorecards(folder: RunFolder) -> list[Scorecard]:
    return [card for *_, card in _scored(folder)]


def matching(entries: Sequence[str], wanted: str | None) -> list[str]:
    """The one entry that a name, or a part of one, stands for. With no name, all of them."""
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


def _scored(folder: RunFolder) -> Iterator[tuple[GameRecord, Graded | None, Scorecard]]:
    grades = read_grades(folder)
    for record in folder.games():
        graded = grades.get(record.key)
        graded = graded if graded and graded.is_of(record) else None
        rules = folder.manifest.variants[record.variant]
        yield record, graded, Scorecard.of(record, rules, Marks.of(graded.game) if graded else None)


def _short_names(paths: Sequence[Path]) -> list[str]:
    """The fewest last parts that tell the folders apart: a mailed page needs no whole paths."""
    depth = 1
    while len({path.parts[-depth:] for path in paths}) < len(paths):
        depth += 1
    return ["/".join(path.parts[-depth:]) for path in paths]
