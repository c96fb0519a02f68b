"""A game told attempt by attempt: each word in its place, with its grade and its step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from sixtries.game.clues import Clues
from sixtries.game.feedback import Row
from sixtries.review.gradebook import Graded
from sixtries.review.grades import GradedMove
from sixtries.review.outlook import Option
from sixtries.runs.records import GameRecord, Guessed, Overran, Rejected


class Status(StrEnum):
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    LATE = "late"  # after the end


@dataclass(frozen=True, slots=True)
class Attempt:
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


def attempts_of(record: GameRecord, graded: Graded | None) -> list[Attempt]:
    attempts = list(_in_order(record))
    if graded is None:
        return attempts
    return [_with_grade(each, graded) if each.feedback else each for each in attempts]


def _in_order(record: GameRecord) -> Iterator[Attempt]:
    """The board has the last word: a page can hold rows that the referee did not see played."""
    rows, filled = record.rows, 0
    for step, events in enumerate(record.steps(), 1):
        for event in events:
            match event:
                case Guessed(row) if row in rows[filled:]:
                    place = rows.index(row, filled)
                    yield from (_accepted(rows, n, None) for n in range(filled, place))
                    yield _accepted(rows, place, step)
                    filled = place + 1
                case Rejected(refusal):
                    refused = Attempt(filled + 1, step, Status.REJECTED, refusal.read)
                    yield replace(refused, rejection=refusal.kind, reason=str(refusal))
                case Overran(word):
                    yield Attempt(filled + 1, step, Status.LATE, word, reason="The game was over")
    yield from (_accepted(rows, n, None) for n in range(filled, len(rows)))


def _accepted(rows: Sequence[Row], index: int, step: int | None) -> Attempt:
    word, feedback = rows[index]
    broke = tuple(map(str, Clues.of(rows[:index]).breaches(word))) if index else ()
    return Attempt(index + 1, step, Status.ACCEPTED, word, feedback, broke=broke)


def _with_grade(attempt: Attempt, graded: Graded) -> Attempt:
    attempt = replace(attempt, grade=graded.game.moves[attempt.turn - 1])
    if not graded.outlooks:  # a run in format 1 need not have them
        return attempt
    return replace(attempt, **graded.outlooks[attempt.turn - 1]._asdict())
