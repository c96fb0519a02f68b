"""The order of a leaderboard, and the places that its tests can back.

A place claims only what was tested: two entries that were not compared may stand either way round.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from sixtries.stats.comparison import Comparison, compare_sides
from sixtries.stats.sides import Side

MOST_IN_FULL = 200  # entries, of which every pair is tested
ENOUGH_TASKS = 30  # an entry that has played so many is never provisional


class Relation(Enum):
    """How an entry stands to another that it was tested against."""

    ABOVE = auto()
    BELOW = auto()
    UNTOLD = auto()  # the games cannot tell
    EQUAL = auto()  # within the margin
    DISPUTED = auto()  # the measures disagree, or the test goes against the order


@dataclass(frozen=True)
class Place:
    relations: dict[str, Relation]  # to each entry that it was tested against, from the top down
    rivals: int  # the other entries that have a place
    provisional: bool  # it played too few tasks for its figure to say where it stands

    def to(self, *relations: Relation) -> list[str]:
        """List the entries to which it stands in any of these ways."""
        return [entry for entry, relation in self.relations.items() if relation in relations]

    @property
    def span(self) -> tuple[int, int]:
        """It stands below all that were found better, and above all that were found worse."""
        return 1 + len(self.to(Relation.BELOW)), 1 + self.rivals - len(self.to(Relation.ABOVE))

    @property
    def tied_with(self) -> list[str]:
        return self.to(Relation.UNTOLD, Relation.EQUAL, Relation.DISPUTED)

    @property
    def not_compared(self) -> int:
        return self.rivals - len(self.relations)


@dataclass(frozen=True)
class Ranking:
    places: dict[str, Place]  # of each entry, from the top down
    comparisons: Sequence[Comparison]

    @property
    def disputes(self) -> Iterator[Comparison]:
        for each in self.comparisons:
            if self.places[each.a].relations[each.b] is Relation.DISPUTED:
                yield each


def reach(entries: int) -> int:
    """Say how many of those below it each entry is tested against, so that the work is bounded."""
    if entries <= MOST_IN_FULL:
        return entries
    return max(1, MOST_IN_FULL * MOST_IN_FULL // (2 * entries))


def rank(sides: Sequence[Side], lacking: Collection[str]) -> Ranking:
    """Test and place these entries, which come in the order of their figures, the best first.

    Those that are named as `lacking` have no figure, and are provisional.
    """
    pairs = [
        (upper, lower)
        for place, upper in enumerate(sides, 1)
        for lower in sides[place : place + reach(len(sides))]
        if upper.meets(lower)
    ]
    comparisons = compare_sides(pairs, faults=False)
    enough = min(ENOUGH_TASKS, max((len(side.problems) for side in sides), default=0) / 2)
    provisional = {side.name for side in sides if len(side.problems) < enough}.union(lacking)
    order = _order([side.name for side in sides], provisional, comparisons)
    row = {entry: number for number, entry in enumerate(order)}
    relations: dict[str, dict[str, Relation]] = {entry: {} for entry in order}
    for each in sorted(comparisons, key=lambda each: sorted((row[each.a], row[each.b]))):
        upper, lower = sorted((each.a, each.b), key=row.__getitem__)
        relations[upper][lower], relations[lower][upper] = _relations(each, upper)
    places = {
        entry: Place(relations[entry], len(order) - 1, entry in provisional) for entry in order
    }
    return Ranking(places, comparisons)


def _order(
    entries: Sequence[str], provisional: set[str], comparisons: Sequence[Comparison]
) -> list[str]:
    """Move each provisional entry down, until the next below it is one that it was shown to beat.

    A few lucky games then lead no table, and an entry that was settled early keeps its row.
    """
    beaten = defaultdict(list)
    for each in comparisons:
        if each.verdict == "better":
            beaten[each.a].append(each.b)
    slots = {entry: number for number, entry in enumerate(entries)}
    for entry in reversed(entries):
        if entry in provisional:
            slots[entry] = min((slots[other] for other in beaten[entry]), default=len(entries))
    return sorted(entries, key=lambda entry: (slots[entry], entry not in provisional))


def _relations(found: Comparison, upper: str) -> tuple[Relation, Relation]:
    """Say how the upper of two entries stands to the lower, and the lower to the upper."""
    winner = {"better": found.a, "worse": found.b}.get(found.verdict)
    if winner == upper:
        return Relation.ABOVE, Relation.BELOW
    level = {"cannot_tell": Relation.UNTOLD, "equal": Relation.EQUAL}
    both = level.get(found.verdict, Relation.DISPUTED)
    return both, both
