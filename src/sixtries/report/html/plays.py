"""A game as the page replays it: its attempts, with each fault where it happened."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sixtries.game.rules import RejectionKind
from sixtries.records.events import Guessed, Miscoloured, Rejected
from sixtries.review.attempts import Attempt, Status
from sixtries.review.games import ReviewedGame
from sixtries.review.protocol_faults import FAILURES, Fault

OF_THE_ENDING = ("false_claim", "stopped_early", "never_ended", "context_overflow", *FAILURES)
_OF_THE_BOARD = (Guessed, Miscoloured, Rejected)  # the events that need no transcript


class PlacedFault(NamedTuple):
    name: str
    step: int
    attempt: int  # its index; one past the last for a fault of the ending


def play_of(game: ReviewedGame) -> dict[str, Any]:
    """`looks` are its readings of pictures, and `told` says if it has a transcript."""
    attempts = game.attempts()
    return {
        "attempts": attempts,
        "faults": list(_placed(game.faults, attempts)),
        "looks": [
            vars(look) | {"letters": look.misread(0), "colours": look.misread(1)}
            for look in game.looks
        ],
        "told": not all(isinstance(event, _OF_THE_BOARD) for event in game.record.events),
    }


def _placed(faults: Sequence[Fault], attempts: Sequence[Attempt]) -> Iterator[PlacedFault]:
    """One step can make several attempts. A fault of none of them goes with the next attempt."""
    for (name, step), count in Counter(faults).items():
        later = [n for n, attempt in enumerate(attempts) if (attempt.step or 0) >= step]
        own = [n for n in later if attempts[n].step == step and _can_have(attempts[n], name)]
        following = len(attempts) if name in OF_THE_ENDING or not later else later[0]
        # Of the words of one step, only the first can have been played after reading.
        yield from (PlacedFault(name, step, n) for n in ([following] * count + own)[-count:])


def _can_have(attempt: Attempt, fault: str) -> bool:
    if attempt.status is Status.LATE:
        return fault == "played_on_after_end"
    if fault == "guessed_without_reading":
        return attempt.rejection != RejectionKind.WRONG_LENGTH
    return fault == attempt.rejection
