"""What the engine answers with."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from sixtries.game.lexicon import EVERYDAY, Lexicon

VERSION = 1  # rises when a stored value or best move could change; books and caches carry it

OnProgress = Callable[[str, int, int], None]  # the stage, how much of it is done, and of how much


def book_advice(lexicon: Lexicon) -> str:
    """Say how to make a missing book. `everyday` is the default of some commands, but not of it."""
    command = "sixtries book"
    if lexicon.name == EVERYDAY:
        command += f" --lexicon {EVERYDAY}"
    return (
        "The best opener is not proven, since these rules have no opening book. Make one, once,"
        f" with `{command}` and the same rule options."
    )


@dataclass(frozen=True)
class Move:
    """A guess in a position, and what it costs if play is perfect after it.

    `total` is the sum, over the candidates, of each one's weight times the guesses still to be
    made, this one included. It is None if every game must be won and that cannot be forced. When
    `exact` is false the work limit was reached: some strategy achieves the total, but a better one,
    or a better guess, may exist, and None means only that no sure win was found.
    """

    word: str
    total: float | None  # a whole number, but under lies
    candidates: int
    exact: bool
    weight: int  # of all the candidates, which under even weights is their number

    @property
    def expected(self) -> float | None:
        """The mean number of guesses still to be made."""
        return None if self.total is None else self.total / self.weight


@dataclass(frozen=True)
class Progress:
    """How far a search has come. Handing it to a new search of the same position resumes it."""

    done: int  # this many moves, from the first, are settled
    moves: int
    leaders: tuple[tuple[int, int], ...]  # (total, index of the move), best first


class Farm(Protocol):
    """Engines with equal rules on other machines, which share the work on the empty board."""

    width: int  # how many calls it is worth making at once

    def call(
        self, stopped: Callable[[], bool], work: Callable[..., Any], *arguments: object
    ) -> Any:
        """`work(engine, *arguments)` on one of them. It gives up once `stopped()` is true."""


class SearchStoppedError(RuntimeError):
    """The engine was told to stop before it had an answer."""
