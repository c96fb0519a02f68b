"""The rungs on which riddles stand, and the rules of each."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from sixtries.errors import unknown
from sixtries.game.clues import Clues
from sixtries.game.lexicon import load_lexicon
from sixtries.game.lies import LyingRules
from sixtries.game.rules import Mode, RowsSoFar, Rules


@dataclass(frozen=True)
class RiddleRules(LyingRules):
    """These are the rules with lies, on a board that has room for one word after the given rows.

    No engine knows this mechanic, and none is needed: the one word that fits is the only move.
    """

    mechanic: ClassVar[str] = "riddle"

    def clues(self, board: RowsSoFar) -> Clues:
        """No tile proves anything, and what the words that fit agree on would be the answer."""
        return Clues.of(())

    def solution(self, board: RowsSoFar) -> str | None:
        return next(iter(self.fitting(board, self.lexicon.answers)), None)


class Rung(NamedTuple):
    length: int
    lies: int
    rows: int  # as many as it takes random words, at the median, to leave one accepted word

    @property
    def name(self) -> str:
        return f"{self.length}x{self.lies}"

    @property
    def rules(self) -> RiddleRules:
        return RiddleRules(load_lexicon(None, self.length), self.rows + 1, Mode.NORMAL, self.lies)


# The easiest comes first. A headline is a place in this list, so the list must never change.
RUNGS = (
    Rung(5, 1, 9),
    Rung(7, 1, 5),
    Rung(5, 2, 10),
    Rung(7, 2, 6),
    Rung(7, 3, 8),
    Rung(9, 3, 6),
    Rung(9, 4, 7),
    Rung(11, 5, 6),
)
RUNG_NAMES = tuple(rung.name for rung in RUNGS)


def rung_of(rules: Rules) -> Rung | None:
    """Give the rung whose riddles are played under these rules, if there is one."""
    if not isinstance(rules, RiddleRules):
        return None
    return find_rung(f"{rules.length}x{rules.lies}")


def find_rung(name: str) -> Rung:
    if name not in RUNG_NAMES:
        raise unknown("rung", name, RUNG_NAMES)
    return RUNGS[RUNG_NAMES.index(name)]
