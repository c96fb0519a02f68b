"""Comparing two runs, or the entries of one, and how to play the games that would tell."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations, product
from pathlib import Path
from typing import NamedTuple

from sixtries.errors import InputError, warn
from sixtries.files import expanded
from sixtries.game.splits import DRAWN, OPEN_ENDED, tasks
from sixtries.game.variants import STANDARD, Variant
from sixtries.records.folder import MANIFEST
from sixtries.review.games import games_of, matching, open_runs
from sixtries.review.tables import game_row
from sixtries.stats.comparison import Comparison, Comparisons, compare_sides
from sixtries.stats.entries import RunEntry, comparable, run_entries
from sixtries.stats.figures import Figures
from sixtries.stats.sides import Side
from sixtries.stats.supply import fullest, suite_of

RunOrEntry = str | Path


class Verdicts(NamedTuple):
    """How one entry fared against all that it was compared with."""

    name: str
    figures: Figures
    better: int  # than so many
    worse: int
    level: int  # they are equal, the games cannot tell, or the measures disagree


def compare(a: RunOrEntry, b: RunOrEntry | None = None) -> list[Comparison]:
    """Compare on common tasks. Each side is a run folder, or `FOLDER:ENTRY`.

    One folder alone gives every pair of its entries. Two give the entries of the same name, and
    every pair of the others across them. A unique part of an entry's name is enough.
    """
    return Pairing(a, b).comparisons()


class Pairing:
    """The pairs of entries that `compare` is asked about. Each is of one kind of task."""

    def __init__(self, a: RunOrEntry, b: RunOrEntry | None = None) -> None:
        left = _entries(a)
        right = left if b is None else _entries(b)
        apart = left[0].run.folder.path.resolve() != right[0].run.folder.path.resolve()
        self._entries: dict[Side, RunEntry] = {}
        ours = [self._side(entry, apart) for entry in left]
        theirs = ours if b is None else [self._side(entry, apart) for entry in right]
        if apart:
            pairs = self._across(ours, theirs)
        else:
            offered = combinations(ours, 2) if b is None else product(ours, theirs)
            pairs = [(x, y) for x, y in offered if x.name != y.name]
        if not pairs and b is None:
            cure = "name a second run to compare it with"
            raise InputError(f"{a} has only one entry that played: {cure}")
        if not pairs:
            raise InputError("both sides are the same entry: name two, as FOLDER:ENTRY")
        # Imported entries may have played other secrets. If no pair has any, that is said.
        self.pairs = [(x, y) for x, y in pairs if x.meets(y)] or pairs

    def comparisons(self) -> Comparisons:
        found = compare_sides(self.pairs)
        for each, (x, y) in zip(found, self.pairs, strict=True):
            if each.more_games:
                _advise(each, each.more_games, {side: self._entries[side] for side in (x, y)})
        return found

    def tallies(self) -> list[Verdicts]:
        """Each entry's verdicts, the entry that is better than most first."""
        verdicts: defaultdict[Side, Counter[str]] = defaultdict(Counter)
        turned = {"better": "worse", "worse": "better"}
        for each, (x, y) in zip(compare_sides(self.pairs, faults=False), self.pairs, strict=True):
            verdicts[x][each.verdict] += 1
            verdicts[y][turned.get(each.verdict, each.verdict)] += 1
        tallies = [
            Verdicts(
                side.name,
                self._entries[side].result.figures,
                own["better"],
                own["worse"],
                own["mixed"] + own["equal"] + own["cannot_tell"],
            )
            for side, own in verdicts.items()
        ]
        return sorted(tallies, key=lambda tally: tally.worse - tally.better)

    def _side(self, entry: RunEntry, with_folder: bool) -> Side:
        side = entry.side(name=f"{entry.run.folder.path}:{entry.name}" if with_folder else "")
        self._entries[side] = entry
        return side

    def _across(self, ours: Sequence[Side], theirs: Sequence[Side]) -> list[tuple[Side, Side]]:
        """An entry that both runs have meets its namesake alone."""
        named = {side: (entry.name, entry.kind) for side, entry in self._entries.items()}
        both = {named[x] for x in ours} & {named[y] for y in theirs}
        return [
            (x, y)
            for x, y in product(ours, theirs)
            if named[x] == named[y] or both.isdisjoint([named[x], named[y]])
        ]


def _entries(named: RunOrEntry) -> list[RunEntry]:
    """The entries that have played, of a folder or of `FOLDER:ENTRY`."""
    text = str(named)
    # Both a Windows path and an entry's name can hold a colon.
    cuts = [len(text), *(i for i, char in enumerate(text) if char == ":")]
    cut = next((i for i in cuts if (expanded(text[:i]) / MANIFEST).is_file()), len(text))
    runs = open_runs([text[:cut]])
    wanted = matching(list(runs[0].entries), text[cut + 1 :])
    rows = (game_row(game) for game in games_of(runs) if game.entry in wanted)
    entries = [each for each in run_entries(runs, rows) if each.result.figures.played]
    for name in wanted:
        if all(each.name != name for each in entries):
            warn(f"{name} has no played games, and is left out")
    if not entries:
        raise InputError(f"{text} has no played games: resume its run first")
    return comparable(entries)


def _advise(found: Comparison, more: int, entries: dict[Side, RunEntry]) -> None:
    """Say what to change in the user's own command, so as to play so many more common tasks."""
    first, second = entries.values()
    split, other = first.task_set.split, second.task_set.split
    if not (first.info.origin.planned and second.info.origin.planned):
        found.advice = "Play them where these were played, on the same secrets for both."
        return
    if suite := suite_of(first.run.folder.manifest) or suite_of(second.run.folder.manifest):
        found.advice = f"To play the rest of {suite.name}, give its command again with no --limit."
        return
    if split is None or (split != other and not (split in DRAWN and other in DRAWN)):
        found.advice = "Name more secrets at the end of the list, and run the same command again."
        return
    ours, theirs = ({row.task for row in side.games.values()} for side in entries)
    done, variants = ours & theirs, tuple(map(first.run.folder.variant, first.task_set.tasks))
    # The limit after each task that is new, in this split or else in the fuller one.
    limits: Sequence[int]
    for name in dict.fromkeys([split, fullest(split)]):
        if name in OPEN_ENDED:
            limits = range(len(done) + 1, len(done) + more + 1)
        else:
            listed = _task_ids(name, variants, sum(first.task_set.tasks.values()))
            limits = [number for number, task in enumerate(listed, 1) if task not in done][:more]
        if len(limits) == more:
            break
    if not limits:
        found.advice = f"Split {name} has no more secrets."
        return
    what = "them" if len(limits) == more else f"the {len(limits):,} that split {name} has left"
    whose = "your" if first.run.folder == second.run.folder else "each run's"
    found.options = {"split": name, "limit": limits[-1]}
    found.advice = (
        f"To play {what}, give {whose} command again with --split {name} --limit {limits[-1]}, "
        "and the same --out. --dry-run first shows the cost."
    )
    if first.run.folder == second.run.folder and first.task_set.repeats == 1:
        found.advice += " With --until-known too, it stops as soon as the verdict is in."


@lru_cache(maxsize=8)
def _task_ids(split: str, variants: tuple[Variant, ...], held: int) -> list[str]:
    """A split's ids under the variants of a run that holds so many tasks."""
    # A run of fewer than four tasks can be of the standard four, and have left some of them out.
    cut_short = held < len(STANDARD) and [each.id for each in variants] == list(STANDARD)[:held]
    return [task.id for task in tasks(split, *(() if cut_short and held > 1 else variants))]
