"""The kinds of task. A kind says what is asked of a player, when that is done, and how it went.

What else goes with a kind is looked up by its class: its rewards in `environment/rewards.py`, and
its figures in `stats/measures.py`.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar, Protocol, Self

from sixtries.errors import choice, unknown
from sixtries.game.board import Board, Outcome
from sixtries.game.endings import Ending
from sixtries.game.ladder import RUNG_NAMES, Rung, find_rung

SOLVED_BELOW = 0.15  # guesses that a move may lose, and still solve a puzzle


class TaskKind(Protocol):
    """In each method, `start` is the task's board, and `end` the board that a player led it to."""

    name: ClassVar[str]  # as it is stored, and as one such task is spoken of
    themes: ClassVar[tuple[str, ...]]  # the groups that its tasks fall into, in their order
    outcomes: ClassVar[tuple[Outcome, ...]]  # that play can lead to
    # Whether the colours of the last guess count. If not, the move is judged before they are seen.
    has_luck: ClassVar[bool]
    # The judge stops a player who is done with this. None leaves the player to stop by itself.
    ending: ClassVar[Ending | None]
    is_graded: ClassVar[bool]  # whether the engine values its moves
    has_retries: ClassVar[bool]  # whether play goes on after a reply that was cut off

    def __hash__(self) -> int: ...

    @property
    def theme(self) -> str | None:
        """The group of this task, or None in a kind that has no groups."""

    @classmethod
    def of_theme(cls, theme: str | None) -> Self: ...

    def moves(self, start: Board) -> int:
        """The most guesses that a player makes."""

    def rejections(self, limit: int) -> int:
        """The rejection that forfeits the task, in a run or an episode that has this limit."""

    def is_done(self, start: Board, end: Board) -> bool: ...

    def outcome(self, start: Board, end: Board) -> Outcome:
        """How the task ends if play stops here. That is a forfeit until it is done."""

    def score(self, start: Board, end: Board) -> int | None:
        """The guesses that it counts as, or None in a kind that has no score."""

    def solved(self, outcome: Outcome, loss: float | None) -> bool | None:
        """Whether it was solved, by the fair loss if it is graded. A whole game gives None."""


class NoThemes:
    """The tasks of such a kind fall into no groups."""

    themes: ClassVar[tuple[str, ...]] = ()

    @property
    def theme(self) -> None:
        return None

    @classmethod
    def of_theme(cls, theme: str | None) -> Self:
        return cls()


@dataclass(frozen=True)
class WholeGame(NoThemes):
    """Find the secret, in as few guesses as can be."""

    name: ClassVar[str] = "game"
    outcomes: ClassVar[tuple[Outcome, ...]] = (Outcome.WON, Outcome.LOST, Outcome.FORFEITED)
    has_luck: ClassVar[bool] = True
    ending: ClassVar[Ending | None] = None
    is_graded: ClassVar[bool] = True
    has_retries: ClassVar[bool] = True

    def moves(self, start: Board) -> int:
        return start.guesses_left

    def rejections(self, limit: int) -> int:
        return limit

    def is_done(self, start: Board, end: Board) -> bool:
        return end.over

    def outcome(self, start: Board, end: Board) -> Outcome:
        return end.outcome

    def score(self, start: Board, end: Board) -> int:
        """A game that is not won counts as one guess more than it allowed."""
        return len(end.rows) - len(start.rows) if end.won else start.guesses_left + 1

    def solved(self, outcome: Outcome, loss: float | None) -> None:
        return None


class Theme(StrEnum):
    ONE_WORD = "one_word"  # one word is left, and it repeats a letter
    PROBE = "probe"  # more words of a family than guesses: only a word that cannot win saves it
    LAST_GUESS = "last_guess"  # five rows to reconcile, and no second chance
    TRAP = "trap"  # every guess must fit, and most that do can run out of guesses
    WIDE = "wide"  # many words are left, and the obvious one is poor


class OneMove:
    """Make one move, which the engine judges. To hit the secret is worth no more than any other."""

    outcomes: ClassVar[tuple[Outcome, ...]] = (Outcome.ANSWERED, Outcome.FORFEITED)
    has_luck: ClassVar[bool] = False
    ending: ClassVar[Ending | None] = Ending.MOVES_MADE
    is_graded: ClassVar[bool] = True
    has_retries: ClassVar[bool] = True

    def moves(self, start: Board) -> int:
        return 1

    def rejections(self, limit: int) -> int:
        return limit

    def is_done(self, start: Board, end: Board) -> bool:
        return len(end.rows) > len(start.rows)

    def outcome(self, start: Board, end: Board) -> Outcome:
        return Outcome.ANSWERED if self.is_done(start, end) else Outcome.FORFEITED

    def score(self, start: Board, end: Board) -> None:
        return None

    def solved(self, outcome: Outcome, loss: float | None) -> bool | None:
        return None if loss is None else outcome is Outcome.ANSWERED and loss < SOLVED_BELOW


@dataclass(frozen=True)
class Puzzle(OneMove):
    """Make one move in a position that was mined for its theme."""

    theme: Theme

    name: ClassVar[str] = "puzzle"
    themes: ClassVar[tuple[str, ...]] = tuple(theme.value for theme in Theme)

    @classmethod
    def of_theme(cls, theme: str | None) -> Self:
        return cls(choice(Theme, "theme", str(theme)))


@dataclass(frozen=True)
class Position(OneMove, NoThemes):
    """Make one move in a position that plausible play reaches, which a seed draws."""

    name: ClassVar[str] = "position"


@dataclass(frozen=True)
class Riddle:
    """Name the one accepted word that fits the given rows, which leave room for no other guess."""

    rung: Rung

    name: ClassVar[str] = "riddle"
    themes: ClassVar[tuple[str, ...]] = RUNG_NAMES
    outcomes: ClassVar[tuple[Outcome, ...]] = (Outcome.WON, Outcome.LOST, Outcome.FORFEITED)
    has_luck: ClassVar[bool] = True
    ending: ClassVar[Ending | None] = Ending.MOVES_MADE
    is_graded: ClassVar[bool] = False
    has_retries: ClassVar[bool] = False

    @property
    def theme(self) -> str:
        return self.rung.name

    @classmethod
    def of_theme(cls, theme: str | None) -> Self:
        return cls(find_rung(str(theme)))

    def moves(self, start: Board) -> int:
        return 1

    def rejections(self, limit: int) -> int:
        """The first attempt is the answer, or a player could ask which words are accepted."""
        return 1

    def is_done(self, start: Board, end: Board) -> bool:
        return end.over

    def outcome(self, start: Board, end: Board) -> Outcome:
        return end.outcome

    def score(self, start: Board, end: Board) -> None:
        return None

    def solved(self, outcome: Outcome, loss: float | None) -> bool | None:
        return None if outcome is Outcome.ERRORED else outcome is Outcome.WON


WHOLE_GAME, POSITION = WholeGame(), Position()
KINDS: dict[str, type[TaskKind]] = {
    WholeGame.name: WholeGame,
    Puzzle.name: Puzzle,
    Position.name: Position,
    Riddle.name: Riddle,
}


def find_kind(name: str) -> type[TaskKind]:
    if name not in KINDS:
        raise unknown("kind of task", name, KINDS)
    return KINDS[name]
