"""Playing in rounds, until each pair of entries is told apart or is equal within a margin.

Nothing is kept between looks but the run folder, so a resume goes on where the games stand, and
`compare` gives the verdicts on which the run ended.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import msgspec

from sixtries.errors import InputError
from sixtries.evaluation.plan import Plan, PlannedGame
from sixtries.evaluation.runner import Schedule
from sixtries.formatting import counted
from sixtries.game.board import Outcome
from sixtries.records.games import GameKey
from sixtries.report.terminal.progress import Observer
from sixtries.stats.compare import Pairing
from sixtries.stats.comparison import Comparisons, compare_sides
from sixtries.stats.measures import Kind, Measure, Over, Tested, Unit, measures_of
from sixtries.stats.results import Run

DEFAULT_MARGIN = 0.1
STEP = 8  # tasks; a round is a multiple, so that it has each variant and each rung equally often


@dataclass(frozen=True, kw_only=True)
class DecidedRun(Run):
    """A run that was played until its verdicts were known, or could go no further."""

    comparisons: Comparisons
    pairs: int  # that were asked for, also those that have no game in common

    @property
    def known(self) -> bool:
        """Whether every pair has its verdict."""
        return sum(each.is_known for each in self.comparisons) == self.pairs

    def to_json(self) -> dict[str, Any]:
        found = msgspec.to_builtins([each.fields() for each in self.comparisons])
        return super().to_json() | {"known": self.known, "comparisons": found}


class UntilKnown:
    """It gives further tasks only to the entries that have a verdict left to settle.

    The folder's other entries are rivals too, as far as they have played the plan's tasks.
    """

    def __init__(
        self,
        plan: Plan,
        folder: Path,
        outcomes: Mapping[GameKey, Outcome],
        graded: bool,
        margin: float,
    ) -> None:
        self._folder, self._kind = folder, type(plan.tasks[0].kind)
        self._playing = [entry.name for entry in plan.entries]
        planned = {task.id for task in plan.tasks}
        self._errored = {key for key, outcome in outcomes.items() if outcome is Outcome.ERRORED}
        # The tasks that each entry has played, or was given by this command.
        self._had: defaultdict[str, set[str]] = defaultdict(set)
        for key in outcomes.keys() - self._errored:
            if key.task in planned and key.repeat == 0:
                self._had[key.entry].add(key.task)
        rivals = dict.fromkeys([*self._playing, *self._had])
        self._pairs = [(a, b) for a, b in combinations(rivals, 2) if a in self._playing]
        self._asked = set(map(frozenset, self._pairs))
        if not self._pairs:
            cure = "add a second --model, or a baseline, as in --player workflow --player entropy"
            raise InputError(f"--until-known needs two entries to tell apart: {cure}")
        if margin >= 1 and all(each.unit is Unit.SHARE for each in _deciding(self._kind)):
            cure = "give less than 1, as in --margin 0.05 for five points"
            raise InputError(f"for {self._kind.name}s the margin is a share solved: {cure}")
        by_grades = all(each.over is Over.GRADED for each in _deciding(self._kind))
        if by_grades and self._kind.is_graded and not graded:
            raise InputError(f"{self._kind.name}s are told apart by their grades: drop --no-grade")

    def schedule(self, plan: Plan, grade: Callable[[], None], observer: Observer) -> Schedule:
        """`plan` has the models as they are called. `grade` stores the grades that are missing."""

        def announcement(left: int) -> str:
            return f"until the verdicts are known, at most {plan.announcement(left)}"

        return Schedule(self._rounds(plan, grade, observer), announcement, stores_grades=True)

    def decided(self, run: Run) -> DecidedRun:
        """Give the run with its verdicts, and with advice only where it can be followed."""
        found = self._compared(Pairing.comparisons)
        for each in found:
            absent = [name for name in (each.a, each.b) if name not in self._playing]
            if absent and each.options:
                each.options = None
                each.advice = f"{absent[0]} has played no more: name it in the command too."
        pairs = len(self._pairs)
        return DecidedRun(run.folder, run.results, run.stopped, comparisons=found, pairs=pairs)

    def _rounds(
        self, plan: Plan, grade: Callable[[], None], observer: Observer
    ) -> Iterator[Sequence[PlannedGame]]:
        yield self._given([game for game in plan.games() if game.key in self._errored])
        unsettled = self._look(grade, observer) if self._had else self._playing
        for end in round_ends(len(plan.tasks)):
            games = [
                PlannedGame(entry, task, 0)
                for task in plan.tasks[:end]
                for entry in plan.entries
                if entry.name in unsettled and task.id not in self._had[entry.name]
            ]
            if games:
                yield self._given(games)
                unsettled = self._look(grade, observer)

    def _given(self, games: list[PlannedGame]) -> list[PlannedGame]:
        for game in games:
            self._had[game.entry.name].add(game.task.id)
        return games

    def _look(self, grade: Callable[[], None], observer: Observer) -> Collection[str]:
        """Name the entries whose further games could settle a pair."""
        grade()
        found = self._compared(lambda pairing: compare_sides(pairing.pairs, faults=False))
        known = {frozenset((each.a, each.b)) for each in found if each.is_known}
        unsettled = set()
        for a, b in self._pairs:
            if frozenset((a, b)) in known:
                continue
            if b in self._playing:
                unsettled |= {a, b}
            elif self._had[b] - self._had[a]:
                unsettled.add(a)
        observer.looked(f"{len(known):,} of {counted(len(self._pairs), 'verdict')} known")
        return unsettled

    def _compared(self, compare: Callable[[Pairing], Comparisons]) -> Comparisons:
        """Compare all of the folder's entries, as `compare` does, and keep the pairs asked for."""
        try:
            found = compare(Pairing(self._folder))
        except InputError:  # no two share a game yet, or Ctrl-C came before their grades
            return Comparisons()
        own = (each for each in found if each.kind is self._kind)
        return Comparisons(each for each in own if frozenset((each.a, each.b)) in self._asked)


def round_ends(tasks: int) -> Iterator[int]:
    """Give the number of tasks after each round. Later rounds add about an eighth."""
    end = 0
    while end < tasks:
        end = min(tasks, end + STEP * max(1, end // (8 * STEP)))
        yield end


def _deciding(kind: Kind) -> list[Measure]:
    return [each for each in measures_of(kind) if each.tested is Tested.FOR_VERDICT]
