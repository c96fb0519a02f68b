"""What is kept of a game's review: its grades on disk, and a small summary for statistics."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from msgspec import Struct, field, structs

from sixtries.errors import InputError
from sixtries.game.board import Board, Outcome
from sixtries.game.kinds import Puzzle
from sixtries.game.rules import Rules
from sixtries.models.protocol import Usage
from sixtries.records.folder import GRADES, RunFolder
from sixtries.records.games import GameKey, GameRecord
from sixtries.records.manifest import VariantInfo
from sixtries.records.storage import read_lines
from sixtries.review.grades import Alternatives, Cause, GradedGame, Label
from sixtries.review.protocol_faults import failed_attempts, protocol_faults
from sixtries.review.seeing import Seeing, looks_of


class StoredGrade(Struct, frozen=True):
    entry: str
    task: str
    repeat: int
    engine: int  # its version
    game: GradedGame
    alternatives: tuple[Alternatives, ...] = field(default=(), name="outlooks")  # of each move
    effort: float | None = None  # JSON stores no limit as null, but then nothing is unproven
    explained: bool = False  # format 1 has no causes, and charges a probe with faults

    @property
    def key(self) -> GameKey:
        return GameKey(self.entry, self.task, self.repeat)

    def with_causes(self, record: GameRecord, rules: Rules) -> "StoredGrade":
        moves = (m.explained(Board(rules, record.rows[:n])) for n, m in enumerate(self.game.moves))
        return structs.replace(self, game=replace(self.game, moves=tuple(moves)), explained=True)

    def is_of(self, record: GameRecord) -> bool:
        """False if the game was deleted and played again since."""
        rows = tuple((move.guess, move.feedback) for move in self.game.moves)
        return rows == tuple(map(tuple, record.guesses)) and len(self.alternatives) in (
            0,
            len(rows),
        )


def read_grades(folder: RunFolder) -> dict[GameKey, StoredGrade]:
    """They are derived, so what cannot be read is as good as none."""
    grades: dict[GameKey, StoredGrade] = {}
    with suppress(InputError):
        grades.update((each.key, each) for each in read_lines(folder.path / GRADES, StoredGrade))
    return grades


@dataclass(frozen=True, slots=True)
class GradeSummary:
    """The engine's view of a game: score = par + loss - luck."""

    par: float
    loss: float
    luck: float
    moves: int
    best_moves: int
    exact_moves: int
    faults: tuple[str, ...]
    losses: tuple[float, ...] = ()  # of each move; the rest of `loss` is for stopping early
    by_cause: tuple[float, ...] = (0.0,) * len(Cause)  # the loss, in the order of `Cause`

    @classmethod
    def of(cls, game: GradedGame) -> "GradeSummary":
        return cls(
            game.par,
            game.loss,
            game.luck,
            moves=len(game.moves),
            best_moves=sum(move.label is Label.BEST for move in game.moves),
            exact_moves=sum(move.exact for move in game.moves),
            faults=tuple(name for move in game.moves for name in move.faults),
            losses=tuple(move.loss for move in game.moves),
            by_cause=tuple(map(game.loss_from, Cause)),
        )


@dataclass(frozen=True, slots=True)
class GameSummary:
    key: GameKey
    variant: str
    problem: tuple[
        object, ...
    ]  # the rules, given rows and secret: what makes two games the same task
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
    served_models: frozenset[str]
    grades: GradeSummary | None
    tokens: int | None = 0  # in and out; None if unknown
    misled: bool = False  # it was shown wrong colours, and so has no grades
    theme: str | None = None  # of a puzzle, which has no score and is neither won nor lost
    given: int = 0  # rows
    seeing: Seeing | None = None  # if it was shown the board as a picture

    @classmethod
    def of(
        cls, record: GameRecord, rules: VariantInfo, grades: GradeSummary | None
    ) -> "GameSummary":
        replies, guesses = record.replies, len(record.guesses)
        # Two games whose secrets were never shown are the same only if their tasks are.
        start = (
            rules.words,
            rules.max_guesses,
            rules.mode,
            rules.lies,
            record.task.given,
        )
        lost = rules.max_guesses - len(record.task.given) + 1
        faults = [fault.name for fault in protocol_faults(record)]
        return cls(
            key=record.key,
            variant=record.variant,
            problem=(*start, record.secret or record.task.id),
            outcome=record.outcome,
            error=record.error,
            score=guesses if record.outcome is Outcome.WON else lost,
            accepted=guesses,
            failed=failed_attempts(record),
            calls=len(replies),
            seconds=record.seconds,
            usage=record.usage,
            faults=(*faults, *(grades.faults if grades else ())),
            dropped=frozenset(name for reply in replies for name in reply.dropped),
            served_models=frozenset(filter(None, (reply.served_model for reply in replies))),
            grades=grades,
            tokens=record.tokens,
            misled=record.misled,
            theme=record.task.kind.theme,
            given=len(record.task.given),
            seeing=Seeing.total(map(Seeing.of, looks_of(record, rules.lies))),
        )

    @property
    def secret(self) -> object:
        return self.problem[-1]

    @property
    def played(self) -> bool:
        return self.outcome is not Outcome.ERRORED

    @property
    def won(self) -> bool:
        return self.outcome is Outcome.WON

    @property
    def solved(self) -> bool | None:
        """Whether a puzzle's move is good or best. None for a game, and until it is graded."""
        if self.theme is None or self.grades is None:
            return None
        return Puzzle.of_theme(self.theme).solved(self.outcome, self.grades.loss)


def in_fixed_order(summaries: Iterable[GameSummary]) -> list[GameSummary]:
    """Sums of floats depend on their order, and games end in any."""
    return sorted(summaries, key=lambda summary: summary.key)
