"""Beside a best move that hardly anybody knows, such as FILON, the best word that people do."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import lru_cache
from typing import Any, NamedTuple

from sixtries.engine import Engine, Move
from sixtries.game.board import Board
from sixtries.game.lexicon import Lexicon, familiar_words, load_lexicon
from sixtries.review.grades import GradedGame, GradedMove
from sixtries.review.knowable import knowable

LEAST_GAIN = 0.01  # guesses over the move that was played; a review shows nothing finer


class Substitute(NamedTuple):
    """A substitute is the best familiar word or answer in a position whose best move is obscure."""

    guess: str
    expected: float  # guesses still to be made, this one included
    loss: float  # against the best move
    exact: bool


def substitute_for(engine: Engine, board: Board, best: Move) -> Substitute | None:
    """Give None if the best move needs no substitute, or if no familiar word will do."""
    if best.expected is None or not _is_obscure(board, best.word):
        return None
    found = _best_familiar(engine, board)
    if found is None or found.expected is None:
        return None
    lexicon = board.rules.lexicon
    if not (found.word in familiar_words(lexicon.length) or lexicon.is_answer(found.word)):
        return None  # it is one of the rare words that count once no answer fits
    loss = max(0.0, found.expected - best.expected)  # an unproven best move can be beaten
    return Substitute(found.word, found.expected, loss, found.exact and best.exact)


def substitutes_in(engine: Engine, end: Board, game: GradedGame) -> list[Substitute | None]:
    """Give one for each move of a game, where it would have been better than that move."""
    given = len(end.rows) - len(game.moves)
    return [
        _substitute_in_place_of(engine, replace(end, rows=end.rows[:number]), move)
        for number, move in enumerate(game.moves, given)
    ]


def as_json(substitute: Substitute | None) -> dict[str, object] | None:
    return None if substitute is None else substitute._asdict()


def moves_as_json(
    game: GradedGame, substitutes: Sequence[Substitute | None]
) -> list[dict[str, Any]]:
    pairs = zip(game.moves, substitutes, strict=True)
    return [asdict(move) | {"everyday": as_json(substitute)} for move, substitute in pairs]


def _best_familiar(engine: Engine, board: Board) -> Move | None:
    lexicon = board.rules.lexicon
    found = engine.best_among(board, _familiar_guesses(lexicon))
    if found is not None or not lexicon.has_a_past:
        return found
    # No book has the openers for a past, so we value the one that is best without it.
    usual = replace(board.rules, lexicon=load_lexicon(lexicon.name, lexicon.length))
    opener = _best_familiar(engine.under(usual), replace(board, rules=usual))
    return None if opener is None else replace(engine.evaluate(board, opener.word), exact=False)


def _substitute_in_place_of(engine: Engine, board: Board, move: GradedMove) -> Substitute | None:
    """It is measured on the same words as the better move that a review names."""
    better, loss = move.best, move.loss
    if move.excused:
        board, better, loss = knowable(board), move.fair_best, move.fair_loss
    if loss <= 0 or not _is_obscure(board, better):
        return None
    engine = engine.under(board.rules)
    found = substitute_for(engine, board, engine.best_move(board))
    if found is None or found.guess == move.guess or loss - found.loss < LEAST_GAIN:
        return None
    return found


def _is_obscure(board: Board, word: str) -> bool:
    """We know only English. A word that could win is among the words left, and needs no excuse."""
    lexicon = board.rules.lexicon
    if not lexicon.has_shipped_words or word in familiar_words(lexicon.length):
        return False
    return word not in board.candidates().words


@lru_cache(maxsize=8)
def _familiar_guesses(lexicon: Lexicon) -> tuple[str, ...]:
    return tuple(sorted(familiar_words(lexicon.length) & lexicon.accepted))
