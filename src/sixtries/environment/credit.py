"""The credit for each move, which is what teaches: the fact `move_reward`.

A total of `skill` mixes all of a game's moves, and among lost games it differs only by luck. A
move's credit is its own doing alone. It has no constant, so the credits do not add up to the total.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sixtries.engine import can_grade, engine_for
from sixtries.environment.rewards import Moves, loss_of, saving_of, worst_loss_on
from sixtries.game.board import Board
from sixtries.game.feedback import Row
from sixtries.game.rules import Rejection, Rules
from sixtries.review.grades import prepare_to_weigh, weigh


class Credit(NamedTuple):
    board: Board  # on which the move was made
    reward: float


def for_guess(board: Board, word: str) -> float:
    return 0.0 - loss_of(board, word)


def for_guesses(moves: Moves) -> list[float]:
    """Give the credits of many guesses under the same rules, which the engine values at once."""
    if not moves:
        return []
    engine = engine_for(moves[0][0].rules)
    prepare_to_weigh(engine, moves)
    return [0.0 - weigh(engine, board, word).loss for board, word in moves]


def prepare(moves: Iterable[tuple[Board, str]]) -> None:
    """Value these guesses at once, on all cores, so that their credits are then look-ups."""
    by_rules: defaultdict[Rules, list[tuple[Board, str]]] = defaultdict(list)
    for board, word in moves:
        if can_grade(board.rules):
            by_rules[board.rules].append((board, word))
    for rules, alike in by_rules.items():
        prepare_to_weigh(engine_for(rules), alike)


def for_rejection(board: Board, penalty: float) -> float:
    """A rejection pays as the worst guess can, or junk would be safer than a poor word."""
    return -worst_loss_on(board) - penalty


def for_forfeit(board: Board, penalty: float, rejections_left: int) -> float:
    """A forfeit loses all that play could still save, and is never better than a rejection.

    `rejections_left` were left before it, so a rejection that forfeits counts among them.
    """
    return -max(saving_of(board), worst_loss_on(board)) - penalty * rejections_left


def credits_of(
    start: Board,
    results: Sequence[Row | Rejection],
    stopped: bool,
    max_rejections: int,
    penalty: float,
) -> list[Credit]:
    """Give a credit for each result of a game, in order.

    If the player `stopped` a game that could have gone on, one more follows for that decision.
    """
    board, left, credits = start, max_rejections, []
    for result in results:
        if isinstance(result, Row):
            credits.append(Credit(board, for_guess(board, result.word)))
            board = board.after(result)
            continue
        paid = for_rejection(board, penalty) if left > 1 else for_forfeit(board, penalty, left)
        credits.append(Credit(board, paid))
        left -= 1
    if stopped:
        credits.append(Credit(board, for_forfeit(board, penalty, left)))
    return credits
