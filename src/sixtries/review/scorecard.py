"""A game boiled down to what statistics need, small enough to hold a whole run of."""

from collections.abc import Iterable
from dataclasses import dataclass

from sixtries.game.board import Outcome
from sixtries.models.protocol import Usage
from sixtries.review.grades import GradedGame, Label
from sixtries.review.protocol_faults import failed_attempts, protocol_faults
from sixtries.runs.manifest import VariantInfo
from sixtries.runs.records import GameKey, GameRecord


@dataclass(frozen=True, slots=True)
class Marks:
    """The engine's view of a game: score = par + loss - luck."""

    par: float
    loss: float
    luck: float
    moves: int
    best_moves: int
    exact_moves: int
    faults: tuple[str, ...]
    losses: tuple[float, ...] = ()  # of each move; the rest of `loss` is for stopping early

    @classmethod
    def of(cls, game: GradedGame) -> "Marks":
        return cls(
            game.par,
            game.loss,
            game.luck,
            moves=len(game.moves),
            best_moves=sum(move.label is Label.BEST for move in game.moves),
            exact_moves=sum(move.exact for move in game.moves),
            faults=tuple(name for move in game.moves for name in move.faults),
            losses=tuple(move.loss for move in game.moves),
        )


@dataclass(frozen=True, slots=True)
class Scorecard:
    key: GameKey
    variant: str
    puzzle: tuple[object, ...]  # the rules and the secret: what makes two games the same task
    outcome: Outcome
    error: str | None
    score: int
    accepted: int
    failed: int
    calls: int
    seconds: float
    usage: Usage
    faults: tuple[str, ...]
    dropped: frozenset[str]
    marks: Marks | None

    @classmethod
    def of(cls, record: GameRecord, rules: VariantInfo, marks: Marks | None) -> "Scorecard":
        replies = record.replies
        faults = [fault.name for fault in protocol_faults(record)]
        return cls(
            key=record.key,
            variant=record.variant,
            # Two games whose secrets were never shown are the same only if their tasks are.
            puzzle=(rules.words, rules.max_guesses, rules.mode, record.secret or record.task),
            outcome=record.outcome,
            error=record.error,
            score=len(record.rows) if record.outcome is Outcome.WON else rules.max_guesses + 1,
            accepted=len(record.rows),
            failed=failed_attempts(record),
            calls=len(replies),
            seconds=record.seconds,
            usage=record.usage,
            faults=(*faults, *(marks.faults if marks else ())),
            dropped=frozenset(name for reply in replies for name in reply.dropped),
            marks=marks,
        )

    @property
    def secret(self) -> object:
        return self.puzzle[-1]

    @property
    def played(self) -> bool:
        return self.outcome is not Outcome.ERRORED

    @property
    def won(self) -> bool:
        return self.outcome is Outcome.WON


def in_fixed_order(cards: Iterable[Scorecard]) -> list[Scorecard]:
    """Sums of floats depend on their order, and games end in any."""
    return sorted(cards, key=lambda card: card.key)
