"""The best few moves on each board of a game, which a replay shows beside the one played."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sixtries.engine import Engine
from sixtries.game.board import Board
from sixtries.game.feedback import Row

BEST_MOVES = 3
WORDS_KEPT = 12
RANKED_UP_TO = 200  # candidates; in a larger position the runners-up take long to prove


class Option(NamedTuple):
    word: str
    expected: float  # guesses still to be made, this one included
    exact: bool


class Alternatives(NamedTuple):
    best: tuple[Option, ...]
    expected: float  # of the guess that was played
    words: tuple[str, ...]  # all that were left, or none if they were too many to read


def alternatives(engine: Engine, rows: Sequence[Row], given: int = 0) -> tuple[Alternatives, ...]:
    """One for each row but the given. The engine then remembers most of what grading needs."""
    boards = {n: Board(engine.rules, tuple(rows[:n])) for n in range(given, len(rows))}
    played = [(board, rows[n].word) for n, board in boards.items()]
    engine.prepare([*played, *((board, _ranks_wanted(board)) for board in boards.values())])
    return tuple(_alternatives(engine, board, rows[n].word) for n, board in boards.items())


def _ranks_wanted(board: Board) -> int:
    return BEST_MOVES if 2 < len(board.candidates().words) <= RANKED_UP_TO else 1


def _alternatives(engine: Engine, board: Board, played: str) -> Alternatives:
    words = board.candidates().words
    if len(words) == 2:  # the likelier is the best move, or either is, and no other word is as good
        weights = board.rules.lexicon.by_weight(words)
        tied = [word for word in words if weights[word] == max(weights.values())]
        moves = tuple(replace(engine.best_move(board), word=word) for word in tied)
    else:
        cheap = len(words) <= RANKED_UP_TO or (not board.rows and engine.book is not None)
        if engine.rules.lies:  # an estimate rates all moves at once, and a proof only the best
            cheap = not engine.best_move(board).exact
        moves = engine.best_moves(board, BEST_MOVES if cheap else 1)
    return Alternatives(
        tuple(Option(move.word, move.expected or 0, move.exact) for move in moves),
        engine.evaluate(board, played, as_played=True).expected or 0,
        words if len(words) <= WORDS_KEPT else (),
    )
