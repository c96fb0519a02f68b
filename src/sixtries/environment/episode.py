"""One game as a trainer sees it. Every adapter is a thin layer over this."""

from typing import Any, NamedTuple

from msgspec import to_builtins

from sixtries.engine import Engine, check_gradable, engine_for
from sixtries.environment.credit import Credit, credits_of, for_forfeit
from sixtries.environment.rewards import Search, find_reward
from sixtries.errors import InputError, check_at_least
from sixtries.game.board import Board, Outcome
from sixtries.game.endings import Ending
from sixtries.game.feedback import Row
from sixtries.game.rules import REJECTION_LIMIT, Rejection
from sixtries.game.tasks import Task
from sixtries.records.events import results_of
from sixtries.records.judge import Judge
from sixtries.review.critique import critique
from sixtries.review.riddle_critique import riddle_critique


class Step(NamedTuple):
    result: Row | Rejection
    reward: float
    finished: bool


class Episode:
    """A task, played once, with a reward chosen by name. It shares no state with any other.

    The tenth rejection forfeits it, or in a riddle the first, and so does stopping early: `total`
    and `outcome` are at all times those of an episode that ends here.

    Each rejection costs `rejection_penalty`. A forfeit also pays for all the rejections that were
    still allowed, or quitting would be a way to avoid them.

    With `critique`, or under `skill`, the facts at the end have a review of the game.

    >>> from sixtries import task
    >>> episode = Episode(task("Wordle-v0", seed=0))
    >>> episode.guess("zzzzz").reward, episode.outcome.value, episode.secret
    (0.0, 'forfeited', None)
    """

    def __init__(
        self,
        task: Task,
        reward: str = "win",
        max_rejections: int = REJECTION_LIMIT,
        rejection_penalty: float = 0.0,
        critique: bool = False,
    ) -> None:
        if max_rejections < 1:
            raise InputError(f"max-rejections must be 1 or more, not {max_rejections}")
        if rejection_penalty:
            check_at_least(0, rejection_penalty=rejection_penalty)
        self.task = task
        self._game = task.start()
        self.judge = Judge(self._game.board, task.kind, max_rejections)
        self._reward = find_reward(reward, task.kind)
        if task.kind.is_graded and (self._reward.pays_moves or critique):
            check_gradable(task.variant.rules)
        self._max_rejections, self._penalty = self.judge.rejections_left, rejection_penalty
        self._reports_critique = critique or self._reward.credits_moves
        self._critique: str | None = None
        self._credits: list[Credit] = []  # kept, so that no later call searches for them again
        self._paid = 0.0  # all that `pay` has given out
        self._unpaid_moves: list[tuple[Board, str]] = []  # if the reward pays for moves
        self._unpaid_penalties = 0.0
        self._end_is_paid = False

    @property
    def board(self) -> Board:
        return self._game.board

    @property
    def finished(self) -> bool:
        return self.judge.finished

    @property
    def rejections_left(self) -> int:
        return self.judge.rejections_left

    @property
    def outcome(self) -> Outcome:
        return self.judge.outcome

    @property
    def won(self) -> bool:
        """Whether `win` pays. A puzzle is won by a move that solves it, not by the secret."""
        if not self.judge.finished:
            return False
        return find_reward("win", self.task.kind).total(self.task, self.board) > 0

    @property
    def total(self) -> float:
        if self._end_is_paid:
            return self._paid
        return self._paid + self._unpaid() + self._at_end()

    @property
    def secret(self) -> str | None:
        """The secret, or None until the end."""
        return self.task.secret if self.judge.finished else None

    @property
    def move_rewards(self) -> list[float] | None:
        """The credit for each guess and rejection so far, and for a `stop`. It needs `skill`."""
        if not self._reward.credits_moves:
            return None
        results = results_of(self.judge.events)
        credited, new = results[: len(self._credits)], results[len(self._credits) :]
        if len(self._credits) <= len(results):  # or the stop has its credit too
            rows = tuple(each for each in credited if isinstance(each, Row))
            board = Board(self.board.rules, self.task.given + rows)
            left = self._max_rejections - (len(credited) - len(rows))
            stopped = self.judge.ending is Ending.GAVE_UP
            self._credits += credits_of(board, new, stopped, left, self._penalty)
        return [each.reward for each in self._credits]

    @property
    def stop_reward(self) -> float | None:
        """The credit that a `stop` here would get, or None after the end. It needs `skill`."""
        if self.judge.finished or not self._reward.credits_moves:
            return None
        return for_forfeit(self.board, self._penalty, self.judge.rejections_left)

    @property
    def critique(self) -> str | None:
        """The game's review in plain sentences, or None until the end. It may wait for a search."""
        if self._critique is None and self.judge.finished:
            if self.task.kind.is_graded:
                self._write_critique(engine_for(self.board.rules))
            else:
                self._critique = riddle_critique(self.task, self.board, self._rejections())
        return self._critique

    def guess(self, word: str | Rejection) -> Step:
        """Play a word, or count a reply that held none. Raises GameOverError after the end."""
        result = self.play(word)
        finished = self.judge.finished
        is_owed = finished or self._unpaid_moves or self._unpaid_penalties
        return Step(result, self.pay() if is_owed else 0.0, finished)

    def play(self, word: str | Rejection) -> Row | Rejection:
        """Do as `guess` does, but never wait for the engine: the reward is left for `pay`."""
        if self.judge.finished:
            raise self.judge.refuse(word)
        before = self._game.board
        if isinstance(word, str):
            # A rejection repeats the word, and half a surrogate pair cannot be sent or stored.
            sendable = word if word.isascii() else word.encode(errors="replace").decode()
            result = self._game.guess(sendable)
        elif isinstance(word, Rejection):
            result = word
        else:
            raise InputError(f"a guess is a string, not {type(word).__name__}")
        if isinstance(result, Row):
            if self._reward.pays_moves:
                self._unpaid_moves.append((before, result.word))
            self.judge.accept(self._game.board)
        else:
            self._unpaid_penalties += self._penalty
            self.judge.reject(result)
        return result

    def searches(self) -> list[Search]:
        """The engine's work that `pay` and `facts` would wait for. Any thread can do it first."""
        searches = []
        if not self._end_is_paid:
            searches += self._reward.searches(self.task, self._unpaid_moves, self.board)
        lacks_critique = self._reports_critique and self._critique is None and self.judge.finished
        if lacks_critique and self.task.kind.is_graded:
            searches.append(self._write_critique)
        return searches

    def pay(self) -> float:
        """Give out what has been earned since the last payment."""
        reward = self._unpaid()
        if self.judge.finished and not self._end_is_paid:
            reward += self._at_end()
            self._end_is_paid = True
        self._paid += reward
        self._unpaid_moves, self._unpaid_penalties = [], 0.0
        return reward

    def stop(self) -> None:
        """End it here. Unless it was over, that is a forfeit."""
        self.judge.give_up()

    def _write_critique(self, engine: Engine) -> None:
        self._critique = critique(engine, self.task, self.board, self._rejections())

    def _rejections(self) -> list[Rejection]:
        return [each for each in results_of(self.judge.events) if isinstance(each, Rejection)]

    def _unpaid(self) -> float:
        earned = 0.0
        for board, word in self._unpaid_moves:
            earned += self._reward.for_move(board, word)
        return earned - self._unpaid_penalties

    def _at_end(self) -> float:
        start, board = self.judge.start, self.judge.board
        forfeited = not self.task.kind.is_done(start, board)
        paid = self._reward.at_end(start, board, forfeited)
        return paid - self._penalty * self.judge.rejections_left if forfeited else paid

    def facts(self, last: Row | Rejection | None = None) -> dict[str, Any]:
        """The state as JSON, with the result of the last guess if that is given."""
        board, finished = self._game.board, self.judge.finished
        credits = self.move_rewards
        return {
            "task": self.task.id,
            "row": list(last) if isinstance(last, Row) else None,
            "rejection": to_builtins(last) if isinstance(last, Rejection) else None,
            "guesses_used": len(board.rows),
            "guesses_left": board.guesses_left,
            "won": self.won,
            "total_reward": self.total,
            "move_reward": credits[-1] if credits else None,
            "stop_reward": self.stop_reward,
            "outcome": str(self.judge.outcome) if finished else None,
            "secret": self.task.secret if finished else None,
            "critique": self.critique if self._reports_critique else None,
        }


def total_of(
    task: Task, end: Board, rejections: int, reward: str, max_rejections: int, penalty: float
) -> float:
    """The total of an episode that was played elsewhere, from its last board and its rejections."""
    is_done = task.kind.is_done(task.board, end)
    charged = rejections if is_done else task.kind.rejections(max_rejections)
    return find_reward(reward, task.kind).total(task, end) - penalty * charged
