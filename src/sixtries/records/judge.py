"""The one judge of play. It keeps a game's events, holds its limits, and decides its ending.

It needs no event loop and never sees the secret. An `Episode` calls it directly, and in a run the
`Referee` does so on behalf of a player.
"""

from collections.abc import Callable

from sixtries.game.board import Board, Outcome
from sixtries.game.endings import Ending
from sixtries.game.kinds import TaskKind
from sixtries.game.rules import MAX_ECHO, Rejection
from sixtries.game.wordle import GameOverError
from sixtries.limits import MAX_STEPS
from sixtries.records.events import Asked, Event, Guessed, Overran, Rejected


class Judge:
    """The ending is latched: the first one stands, and every later guess meets it."""

    ending: Ending | None = None
    error: str | None = None
    finished = False  # the task is done, or there is an ending
    steps = 0

    def __init__(
        self,
        start: Board,
        kind: TaskKind,
        max_rejections: int,
        max_steps: int = MAX_STEPS,
        watch: Callable[[Event], None] | None = None,
    ) -> None:
        self.start = self.board = start
        self.rejections_left = kind.rejections(max_rejections)
        self.events: list[Event] = []
        self._kind, self._max_steps, self._watch = kind, max_steps, watch

    @property
    def outcome(self) -> Outcome:
        outcome = self._kind.outcome(self.start, self.board)
        if outcome is Outcome.FORFEITED and self.ending is Ending.ERROR:
            return Outcome.ERRORED
        return outcome

    def accept(self, board: Board) -> None:
        """Take the board as it is after one more row."""
        self.board = board
        self.note(Guessed(board.rows[-1]))
        if self._kind.is_done(self.start, board):
            self.finished = True
            self.ending = self.ending or self._kind.ending

    def reject(self, rejection: Rejection) -> None:
        self.note(Rejected(rejection))
        self.rejections_left -= 1
        if not self.rejections_left:
            self.stop(Ending.REJECTION_LIMIT)

    def refuse(self, word: object) -> GameOverError:
        """Note a guess after the end, and give the error to raise for it."""
        self.note(Overran(str(word)[:MAX_ECHO]))
        return GameOverError("the game is over" if self.board.over else "the game was given up")

    def take_step(self) -> bool:
        """Count a model call, if the limit and the kind of task allow one."""
        if not self._kind.has_retries and any(map(_was_cut_off, self.events)):
            self.stop(Ending.REJECTION_LIMIT)
            return False
        if self.steps == self._max_steps:
            self.stop(Ending.STEP_LIMIT)
            return False
        self.steps += 1
        return True

    def give_up(self) -> None:
        """End the game as given up. That changes nothing once it is finished."""
        if not self.finished:
            self.stop(Ending.GAVE_UP)

    def stop(self, ending: Ending, error: str | None = None) -> None:
        if self.ending is None:
            self.ending, self.error, self.finished = ending, error, True

    def note(self, event: Event) -> None:
        self.events.append(event)
        if self._watch is not None:
            self._watch(event)


def _was_cut_off(event: Event) -> bool:
    return isinstance(event, Asked) and event.reply.truncated
