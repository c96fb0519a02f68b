"""The entries of some runs with their games, as they enter comparisons and leaderboards."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

from sixtries.errors import warn
from sixtries.records.entries import EntryInfo
from sixtries.records.manifest import TaskSet
from sixtries.review.games import NamedRun
from sixtries.review.tables import GameRow
from sixtries.stats.forms import grouped
from sixtries.stats.looks import Looks
from sixtries.stats.measures import Kind
from sixtries.stats.results import Result, results_of
from sixtries.stats.sides import Side
from sixtries.stats.supply import most_secrets


@dataclass(frozen=True, eq=False)
class RunEntry:
    """An entry of one run, with its games of one kind."""

    run: NamedRun
    result: Result
    rows: list[GameRow]

    @property
    def name(self) -> str:
        return self.run.entries[self.result.entry]

    @property
    def info(self) -> EntryInfo:
        return self.result.info

    @property
    def kind(self) -> Kind:
        return self.result.figures.kind

    @property
    def task_set(self) -> TaskSet:
        return self.run.folder.manifest.task_sets.get(self.kind.name, TaskSet(split=None))

    @property
    def looks(self) -> Looks:
        """A game that errored is still to be played, so a run with one is not at its size yet."""
        planned, name, played = self.task_set, self.result.entry, self.result.figures.played
        usual = planned.games_each if name in planned.entries else played
        return Looks.at(played, planned.first_sizes.get(name, usual))

    def side(self, variants: Container[str] | None = None, name: str = "") -> Side:
        """This entry as one side of a comparison, with its games of these variants, or of all."""
        return Side(
            name or self.name,
            self.kind,
            [row for row in self.rows if variants is None or row.variant in variants],
            repeats=self.task_set.repeats,
            adjustable=self.result.adjustable,
            limits=self.run.folder.manifest.settings.limits,
            prompt_version=self.info.prompt_version,
            baseline=self.info.is_baseline,
            looks=self.looks,
            margin=self.task_set.margin,
            most_secrets=most_secrets(self.run.folder, self.kind.name, variants),
        )


def run_entries(runs: Sequence[NamedRun], rows: Iterable[GameRow]) -> list[RunEntry]:
    by_run, entries = grouped(rows, lambda row: row.run), []
    for run in runs:
        own = by_run.get(run.name, [])
        games = grouped(own, lambda row: (row.kind, row.entry))
        for result in results_of(run, own):
            played = games.get((result.figures.kind.name, run.entries[result.entry]), [])
            entries.append(RunEntry(run, result, played))
    return entries


def comparable(entries: Sequence[RunEntry]) -> list[RunEntry]:
    """These entries, less those whose tasks only grades can judge, if that leaves any."""
    waiting = [each for each in entries if each.result.figures.awaits_grades]
    if len(waiting) == len(entries):
        return list(entries)
    for each in waiting:
        warn(f"the {each.kind.name}s of {each.name} are left out: run sixtries grade first")
    return [each for each in entries if each not in waiting]
