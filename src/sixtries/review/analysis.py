"""One position or one game, from Python, written as on the command line."""

from collections.abc import Sequence
from dataclasses import replace

from sixtries.engine import DEFAULT_EFFORT, Engine, Move, engine_for
from sixtries.game.board import Board
from sixtries.game.feedback import Row
from sixtries.game.lexicon import EVERYDAY
from sixtries.game.typed_rows import read_board
from sixtries.game.variants import Variant, as_variant
from sixtries.game.variants import variant as make_variant
from sixtries.review.grades import GradedGame, grade_game

Rows = str | Sequence[str | Row]


def hint(
    rows: Rows = (),
    *,
    variant: Variant | str | None = None,
    top: int = 5,
    effort: float = DEFAULT_EFFORT,
) -> list[Move]:
    """The best moves after these rows, such as `"crane:apaac"`, the best first.

    Without a variant, the game is that of five letters under the lexicon `everyday`.
    """
    board = _board(rows, _chosen(variant), None, under_way=True)
    return best_few(engine_for(board.rules, effort=effort), board, top)


def review_game(
    rows: Rows,
    secret: str | None = None,
    *,
    variant: Variant | str | None = None,
    effort: float = DEFAULT_EFFORT,
) -> GradedGame:
    """Grade guesses with their colours, or with the secret. One that stops short has given up.

    Without a variant, the game is that of five letters under the lexicon `everyday`.
    """
    chosen = _chosen(variant)
    board = _board(rows, chosen, secret)
    return reviewed(engine_for(board.rules, effort=effort), board, secret, chosen.opener)


def best_few(engine: Engine, board: Board, count: int) -> list[Move]:
    moves = engine.best_moves(board, count)
    if not moves[0].exact and (best := engine.best_move(board)).exact:
        # The effort was too little to rank them all, but enough to prove the first.
        others = [move for move in moves if move.word != best.word and move.total is not None]
        return [best, *others][:count]
    return list(moves)


def reviewed(engine: Engine, board: Board, secret: str | None, given: int = 0) -> GradedGame:
    game = grade_game(
        engine, board.rows, forfeited=not board.over, given=min(given, len(board.rows))
    )
    lexicon = board.rules.lexicon
    on_list = secret is None or lexicon.is_answer(lexicon.alphabet.fold(secret))
    return game if on_list else replace(game, off_list=True)


def _chosen(variant: Variant | str | None) -> Variant:
    return make_variant(lexicon=EVERYDAY) if variant is None else as_variant(variant)


def _board(rows: Rows, variant: Variant, secret: str | None, under_way: bool = False) -> Board:
    text = rows if isinstance(rows, str) else "\n".join(map(str, rows))
    return read_board(text, variant.rules, secret, under_way=under_way)
