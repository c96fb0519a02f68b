from sixtries.cli.engine_options import NO_SEARCH, SearchOptions, Typed, typed_text
from sixtries.cli.options import NO_RULES, JsonFlag, RuleOptions, print_json
from sixtries.engine import Engine, Move
from sixtries.game.board import Board
from sixtries.game.letters import fold
from sixtries.game.typed_rows import read_board

SHOWN = 5  # moves, unless --top says otherwise


def hint(
    *rows: Typed,
    guess: str | None = None,
    top: int | None = None,
    must_win: bool = False,
    search: SearchOptions = NO_SEARCH,
    rules: RuleOptions = NO_RULES,
    as_json: JsonFlag = False,
) -> None:
    """Show the words that are left and the best moves, or what one move is worth.

    For example:
      sixtries hint crane:apaac
      sixtries hint CRANE=BYBBG store 10012 --mode hard
      sixtries hint --guess adieu --json

    Args:
        rows: Each word with its colours: c/p/a, G/Y/B, G/Y/X, 2/1/0 or squares. - reads a pipe.
        guess: Search only this move.
        top: How many moves to find: 5, or 1 with --json.
        must_win: Count only strategies that never lose.
    """
    board = read_board(typed_text(rows), rules.resolve().rules)
    engine = search.engine(board.rules, must_win)
    if guess is not None:
        moves = [engine.evaluate(board, fold(guess))]
    else:
        moves = _best_few(engine, board, (1 if as_json else SHOWN) if top is None else top)
    if not as_json:
        from sixtries.report.analysis import print_hint
        from sixtries.report.screen import console

        print_hint(console(), board, moves)
        return
    words, source = board.candidates()
    first = moves[0]
    print_json(
        {
            "candidates": len(words),
            "best": None if first.total is None and guess is None else first.word,
            **_value(first),
            "moves": [{"guess": move.word, **_value(move)} for move in moves],
            "source": source,
            "words": words,
        }
    )


def _best_few(engine: Engine, board: Board, count: int) -> list[Move]:
    moves = engine.best_moves(board, count)
    if not moves[0].exact and (best := engine.best_move(board)).exact:
        # The effort was too little to rank them all, but enough to prove the first.
        others = [move for move in moves if move.word != best.word and move.total is not None]
        return [best, *others][:count]
    return list(moves)


def _value(move: Move) -> dict[str, object]:
    return {"total": move.total, "expected": move.expected, "exact": move.exact}
