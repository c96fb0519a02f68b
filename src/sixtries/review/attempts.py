"""A game as a list of attempts: its given rows, and all that the player tried."""

from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct

from sixtries.game.board import Board
from sixtries.records.events import Event, Guessed, Overran, Rejected
from sixtries.records.games import GameRecord
from sixtries.review.grades import GradedMove, Option
from sixtries.review.stored_grades import StoredGrade


class Status(StrEnum):
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    LATE = "late"  # after the end
    GIVEN = "given"  # a row that was on the board from the start


class Attempt(Struct):
    """`step` counts as a protocol fault's does, and is None for a row that no event tells of."""

    turn: int  # the row that it filled, or tried to
    step: int | None
    status: Status
    word: str
    feedback: str | None = None
    rejection: str | None = None  # its kind
    reason: str | None = None  # what the player was told
    broke: tuple[str, ...] = ()  # the clues that it goes against
    grade: GradedMove | None = None
    best: tuple[Option, ...] = ()
    expected: float | None = None  # guesses still to be made, as in `best`
    words: tuple[str, ...] = ()  # those left before it, if they were few
    lied: tuple[int, ...] = ()  # the places, from 0, of the tiles that showed a wrong colour


def attempts_of(
    record: GameRecord, steps: Sequence[Sequence[Event]], graded: StoredGrade | None
) -> list[Attempt]:
    """The board has the last word: a page can hold rows that the referee did not see played."""
    rows, filled = record.rows, len(record.task.given)
    attempts = [_row(record, index, None, graded) for index in range(filled)]
    for step, events in enumerate(steps, 1):
        for event in events:
            if isinstance(event, Guessed) and event.row in rows[filled:]:
                place = rows.index(event.row, filled)
                attempts += [_row(record, index, None, graded) for index in range(filled, place)]
                attempts.append(_row(record, place, step, graded))
                filled = place + 1
            elif isinstance(event, Rejected):
                refused = Attempt(filled + 1, step, Status.REJECTED, event.rejection.read)
                refused.rejection, refused.reason = event.rejection.kind, str(event.rejection)
                attempts.append(refused)
            elif isinstance(event, Overran):
                late = Attempt(
                    filled + 1, step, Status.LATE, event.word, reason="The game was over"
                )
                attempts.append(late)
    return attempts + [_row(record, index, None, graded) for index in range(filled, len(rows))]


def _row(record: GameRecord, index: int, step: int | None, graded: StoredGrade | None) -> Attempt:
    rules, rows = record.rules, record.rows
    row, move = rows[index], index - len(record.task.given)
    lied = rules.false_tiles(row, record.secret) if record.secret else ()
    if move < 0:
        return Attempt(index + 1, None, Status.GIVEN, row.word, row.feedback, lied=lied)
    attempt = Attempt(index + 1, step, Status.ACCEPTED, row.word, row.feedback, lied=lied)
    if graded:
        attempt.grade = graded.game.moves[move]
    if graded and graded.alternatives:
        attempt.best, attempt.expected, attempt.words = graded.alternatives[move]
    # Grading has found whether a guess breaks a clue, and most do not.
    if attempt.grade is None or attempt.grade.faults or attempt.grade.probe:
        attempt.broke = tuple(Board(rules, rows[:index]).objections(row.word))
    return attempt
