"""What the engine saw before a move: its best guesses, and the words that were left."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sixtries.engine import Engine
from sixtries.game.board import Board
from sixtries.game.feedback import Row

BEST_MOVES = 3
WORDS_KEPT = 12
RANKED_UP_TO = 200  # candidates; in a larger position the runners-up are dear to prove


class Option(NamedTuple):
    word: str
    expected: float  # guesses still to be made, this one included
    exact: bool


class Outlook(NamedTuple):
    best: tuple[Option, ...]
    expected: float  # of the guess that was played
    words: tuple[str, ...]  # all that were left, or none if they were too many to read


def outlooks(engine: Engine, rows: Sequence[Row]) -> tuple[Outlook, ...]:
    """One for each row. Call it after grading, when the engine remembers what it found."""
    boards = (Board(engine.rules, tuple(rows[:n])) for n in range(len(rows)))
    return tuple(_outlook(engine, b, row.word) for b, row in zip(boards, rows, strict=True))


def _outlook(engine: Engine, board: Board, played: str) -> Outlook:
    words = board.candidates().words
    if len(words) == 2:  # either is a best move, and no other word is as good
        moves = tuple(replace(engine.best_move(board), word=word) for word in words)
    else:
        cheap = len(words) <= RANKED_UP_TO or (not board.rows and engine.book is not None)
        moves = engine.best_moves(board, BEST_MOVES if cheap else 1)
    return Outlook(
        tuple(Option(move.word, move.expected or 0, move.exact) for move in moves),
        engine.evaluate(board, played).expected or 0,
        words if len(words) <= WORDS_KEPT else (),
    )
