"""What an episode pays.

Every reward pays for each accepted guess and once more at the end, however that comes. A rejected
word pays nothing. So an episode's total is known at every step: it is what stopping there pays.
"""

from functools import lru_cache
from typing import Protocol

from sixtries.errors import unknown
from sixtries.game.board import Board


class Reward(Protocol):
    def for_move(self, board: Board, word: str) -> float:
        """For a legal guess on this board. It cannot see the secret, nor the feedback."""

    def at_end(self, board: Board) -> float:
        """For an episode that ends on this board: won, lost or, short of either, forfeited."""


class Win:
    """1 for a win."""

    def for_move(self, board: Board, word: str) -> float:
        return 0.0

    def at_end(self, board: Board) -> float:
        return float(board.won)


class Efficiency(Win):
    """1 for a win in one guess, down in even steps to 1/6 for a win on the sixth of six."""

    def at_end(self, board: Board) -> float:
        return (board.guesses_left + 1) / board.rules.max_guesses if board.won else 0.0


class Skill:
    """Minus each move's loss. In all: the score of a lost game, less the adjusted score.

    The end pays what perfect play saves against a lost game, less what a forfeit threw away.
    Without that constant every total would be negative, and a trainer that adds up the steps would
    pay most to a rollout that makes none.
    """

    def for_move(self, board: Board, word: str) -> float:
        return 0.0 - _loss(board, word)

    def at_end(self, board: Board) -> float:
        return _saving(Board(board.rules)) - (0.0 if board.over else _saving(board))


@lru_cache(maxsize=4096)  # the rollouts of a group meet the same positions
def _loss(board: Board, word: str) -> float:
    from sixtries.engine import Engine
    from sixtries.review.grades import weigh

    return weigh(Engine(board.rules), board, word).loss


@lru_cache(maxsize=4096)
def _saving(board: Board) -> float:
    """The guesses that perfect play from here saves, on average, against giving up."""
    from sixtries.engine import Engine

    needed = Engine(board.rules).best_move(board).expected
    assert needed is not None  # only an engine that must win has positions with no value
    return board.guesses_left + 1 - needed


REWARDS: dict[str, Reward] = {"win": Win(), "efficiency": Efficiency(), "skill": Skill()}


def check_reward(name: str) -> str:
    if name not in REWARDS:
        raise unknown("reward", name, REWARDS)
    return name
