"""One game's grading as a job, which can be done on any thread or machine."""

from typing import NamedTuple, Self

from sixtries.engine import Engine
from sixtries.engine.values import VERSION
from sixtries.game.board import Outcome
from sixtries.game.feedback import Row
from sixtries.game.kinds import TaskKind
from sixtries.records.games import GameKey, GameRecord
from sixtries.review.alternatives import alternatives
from sixtries.review.grades import grade_game
from sixtries.review.stored_grades import StoredGrade


class Ungraded(NamedTuple):
    """What the engine needs of a record. It is small, since it may be sent to a worker."""

    key: GameKey
    variant: str
    rows: tuple[Row, ...]
    forfeited: bool
    given: int
    kind: TaskKind

    @classmethod
    def of(cls, record: GameRecord) -> Self:
        task, forfeited = record.task, record.outcome is Outcome.FORFEITED
        return cls(record.key, record.variant, record.rows, forfeited, len(task.given), task.kind)

    def graded(self, engine: Engine) -> StoredGrade:
        others = alternatives(engine, self.rows, self.given)
        game = grade_game(
            engine, self.rows, forfeited=self.forfeited, given=self.given, kind=self.kind
        )
        return StoredGrade(*self.key, VERSION, game, others, float(engine.effort), explained=True)
