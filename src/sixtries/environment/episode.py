"""One game as a trainer sees it. Every adapter is a thin layer over this."""

from typing import Any, NamedTuple

from sixtries.environment.rewards import REWARDS, check_reward
from sixtries.errors import InputError
from sixtries.game.board import Board, Outcome
from sixtries.game.feedback import Row
from sixtries.game.rules import REJECTION_LIMIT, Rejection
from sixtries.game.tasks import Task
from sixtries.game.wordle import GameOverError


class Step(NamedTuple):
    result: Row | Rejection
    reward: float
    finished: bool


class Episode:
    """A task, played once, with a reward chosen by name. It shares no state with any other.

    The tenth rejection forfeits it, and so does stopping early: `total` and `outcome` are at all
    times those of an episode that ends here.

    >>> from sixtries import task
    >>> episode = Episode(task("Wordle-v0", seed=0))
    >>> episode.guess("zzzzz").reward, episode.outcome.value, episode.secret
    (0.0, 'forfeited', None)
    """

    __slots__ = ("_game", "_paid", "_reward", "_task", "finished", "rejections_left")

    def __init__(
        self, task: Task, reward: str = "win", max_rejections: int = REJECTION_LIMIT
    ) -> None:
        if max_rejections < 1:
            raise InputError(f"max-rejections must be 1 or more, not {max_rejections}")
        self.finished = False
        self.rejections_left = max_rejections
        self._task, self._game = task, task.start()
        self._reward = REWARDS[check_reward(reward)]
        self._paid = 0.0

    @property
    def board(self) -> Board:
        return self._game.board

    @property
    def outcome(self) -> Outcome:
        return self.board.outcome

    @property
    def total(self) -> float:
        return self._paid if self.finished else self._paid + self._reward.at_end(self.board)

    @property
    def secret(self) -> str | None:
        """None until the end."""
        return self._task.secret if self.finished else None

    def guess(self, word: str | Rejection) -> Step:
        """Play a word, or count a reply that held none. Raises GameOverError after the end."""
        if self.finished:
            raise GameOverError("the game is over")
        game, before = self._game, self._game.board
        if isinstance(word, str):
            # A rejection repeats the word, and half a surrogate pair cannot be sent or stored.
            result = game.guess(word if word.isascii() else word.encode(errors="replace").decode())
        elif isinstance(word, Rejection):
            result = word
        else:
            raise InputError(f"a guess is a string, not {type(word).__name__}")
        if isinstance(result, Row):
            reward = self._reward.for_move(before, result.word)
            self.finished = game.over
        else:
            reward = 0.0
            self.rejections_left -= 1
            self.finished = not self.rejections_left
        if self.finished:
            reward += self._reward.at_end(game.board)
        self._paid += reward
        return Step(result, reward, self.finished)

    def stop(self) -> None:
        """End it here. Unless it was over, that is a forfeit."""
        self._paid, self.finished = self.total, True

    def facts(self, last: Row | Rejection | None = None) -> dict[str, Any]:
        """The state as JSON, with the result of the last guess if that is given."""
        board, finished = self._game.board, self.finished
        return {
            "task": self._task.id,
            "row": list(last) if isinstance(last, Row) else None,
            "rejection": vars(last) | {"kind": str(last.kind)}
            if isinstance(last, Rejection)
            else None,
            "guesses_used": len(board.rows),
            "guesses_left": board.guesses_left,
            "won": board.won,
            "total_reward": self.total,
            "outcome": str(board.outcome) if finished else None,
            "secret": self.secret,
        }
