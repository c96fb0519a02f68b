"""One side of a comparison, and those of its games that have a partner on the other."""

import math
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sixtries.review.tables import GameRow
from sixtries.stats.forms import Ratio, by_secret
from sixtries.stats.looks import Looks
from sixtries.stats.measures import Kind, Measure

LABELLED_APART = (
    "Some games have an older release's labels, so causes, clue faults, best moves and the share"
    " solved cannot be compared. sixtries grade brings them up to date."
)

Slot = tuple[str, int]  # a problem, and which of a side's games on it; partners have the same
Sums = tuple[Sequence[float], Sequence[float]]  # of a ratio's parts and its wholes, for each secret


class Partnered:
    """Some of a side's games. What is worked out is kept, since many pairs share a sample."""

    def __init__(self, rows: Sequence[GameRow]) -> None:
        self.rows = rows
        self.secrets = len({row.unit for row in rows})
        self._sums: dict[Ratio, Sums | None] = {}
        self._widths: dict[Ratio, float] = {}
        self._values: dict[tuple[Measure, int], float | None] = {}

    def sums(self, form: Ratio) -> Sums | None:
        """A form's sums for each secret, or None if these games do not give its figure."""
        if form not in self._sums:
            parts, wholes = form.parts(self.rows), list(map(form.whole, self.rows))
            self._sums[form] = None
            if parts is not None and any(wholes):
                self._sums[form] = self._by_secret(parts), self._by_secret(wholes)
        return self._sums[form]

    def width(self, form: Ratio) -> float:
        """Give the width of the range in which a form's figure can lie."""
        if form not in self._widths:
            least, most = form.possible(self.rows)
            self._widths[form] = most - least
        return self._widths[form]

    def value(self, measure: Measure, repeats: int) -> float | None:
        if (measure, repeats) not in self._values:
            self._values[measure, repeats] = measure.figure(self.rows, repeats).value
        return self._values[measure, repeats]

    @cached_property
    def faults(self) -> set[str]:
        return {name for row in self.rows for name in row.faults}

    @cached_property
    def graded(self) -> bool:
        return all(row.loss is not None for row in self.rows)

    def _by_secret(self, values: Sequence[float]) -> Sequence[float]:
        return array("d", map(sum, by_secret(self.rows, values)))  # which NumPy copies at once


@dataclass(frozen=True, eq=False)
class Side:
    name: str
    kind: Kind
    rows: Sequence[GameRow]
    repeats: int = 1
    adjustable: bool = True  # whether its adjusted score can be trusted
    limits: object = None  # those of its run
    prompt_version: int | None = None
    baseline: bool = False
    looks: Looks = Looks.ONE
    margin: float | None = None  # within which its run takes two players for equal
    most_secrets: float = math.inf  # that there are for it to play
    _samples: dict[frozenset[Slot], Partnered] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def games(self) -> dict[Slot, GameRow]:
        """Its played games. They pair up by rules and secret, whatever their task ids."""
        seen: Counter[str] = Counter()
        games = {}
        for row in sorted(self.rows, key=lambda row: (row.repeat, row.task)):
            if row.played:
                games[row.problem, seen[row.problem]] = row
                seen[row.problem] += 1
        return games

    @cached_property
    def slots(self) -> frozenset[Slot]:
        return frozenset(self.games)

    @cached_property
    def problems(self) -> frozenset[str]:
        return frozenset(problem for problem, _ in self.games)

    @cached_property
    def labellings(self) -> frozenset[int]:
        """The ways in which its graded games were labelled."""
        return frozenset(row.labelling for row in self.rows if row.labelling)

    def meets(self, other: "Side") -> bool:
        """Whether the two have played any problem in common."""
        return not self.problems.isdisjoint(other.problems)

    def sample(self, slots: frozenset[Slot]) -> Partnered:
        if slots not in self._samples:
            self._samples[slots] = Partnered([self.games[slot] for slot in sorted(slots)])
        return self._samples[slots]


def labelled_alike(sides: Iterable[Side]) -> bool:
    return len({labelling for side in sides for labelling in side.labellings}) < 2
