"""A game as a list of attempts: its given rows, and all that the player tried."""

from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct

from sixtries.game.board import Board
from sixtries.game.feedback import Row
from sixtries.records.events import Event, Guessed, Miscoloured, Overran, Rejected
from sixtries.records.games import GameRecord
from sixtries.review.alternatives import Option
from sixtries.review.grades import GradedMove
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
    shown: str | None = None  # the colours that another harness gave it, if they were wrong
    miscoloured: tuple[int, ...] = ()  # the places, from 0, at which `shown` is not `feedback`
    misled: bool = False  # an earlier row was miscoloured, so the player lacked the true clues


def shown_rows(record: GameRecord) -> tuple[Row, ...]:
    """Return the game's rows in the colours that its player saw, be they true or not."""
    if not record.misled:
        return record.rows
    rows, filled = list(record.rows), len(record.task.given)
    for event in record.events:
        if isinstance(event, Guessed):
            filled += 1
        elif isinstance(event, Miscoloured) and 0 < filled <= len(rows):
            rows[filled - 1] = event.shown
    return tuple(rows)


def differing_tiles(shown: Row, true: Row) -> tuple[int, ...]:
    """Return the places, from 0, at which two rows have different colours."""
    pairs = zip(shown.feedback, true.feedback, strict=True)
    return tuple(place for place, (one, other) in enumerate(pairs) if one != other)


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
    attempts += [_row(record, index, None, graded) for index in range(filled, len(rows))]
    if record.misled:
        _add_wrong_colours(attempts, record)
    return attempts


def _add_wrong_colours(attempts: Sequence[Attempt], record: GameRecord) -> None:
    seen, misled = shown_rows(record), False
    for attempt in attempts:
        attempt.misled = misled
        if attempt.feedback is None:
            continue
        shown = seen[attempt.turn - 1]
        attempt.miscoloured = differing_tiles(shown, record.rows[attempt.turn - 1])
        if attempt.miscoloured:
            attempt.shown, misled = shown.feedback, True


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
