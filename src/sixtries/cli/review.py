import logging
from dataclasses import asdict, replace

from sixtries.cli.engine_options import NO_SEARCH, SearchOptions, Typed, typed_text
from sixtries.cli.options import NO_RULES, JsonFlag, RuleOptions, print_json
from sixtries.errors import InputError
from sixtries.game.letters import fold
from sixtries.game.rules import Mode
from sixtries.game.typed_rows import read_board, shared_from_hard_mode
from sixtries.report.analysis import print_review
from sixtries.report.screen import console
from sixtries.review.grades import grade_game


def review(
    *rows: Typed,
    secret: str | None = None,
    search: SearchOptions = NO_SEARCH,
    rules: RuleOptions = NO_RULES,
    as_json: JsonFlag = False,
) -> None:
    """Grade one game: what each guess cost against perfect play, and how lucky it was.

    For example:
      sixtries review --secret abbey crane kebab abbey
      sixtries review crane:aapap KEBAB=BYGYY abbey 22222
      pbpaste | sixtries review - crane kebab abbey

    Args:
        rows: The guesses, with their colours or with share text. - reads standard input.
        secret: The answer, in place of the colours.
    """
    text = typed_text(rows)
    if shared_from_hard_mode(text) and rules.mode is None and rules.variant is None:
        logging.getLogger("sixtries").warning("The share text has a star: grading in hard mode.")
        rules = replace(rules, mode=Mode.HARD)
    board = read_board(text, rules.resolve().rules, secret)
    if not board.rows:
        raise InputError(
            "give the guesses, as in: sixtries review --secret abbey crane kebab abbey"
        )
    game = grade_game(search.engine(board.rules), board.rows, forfeited=not board.over)
    if secret is not None and fold(secret) not in board.rules.lexicon.answers:
        game = replace(game, off_list=True)
    if not as_json:
        print_review(console(), board, game)
        return
    print_json(
        {
            "outcome": board.outcome,
            "score": game.score,
            "par": game.par,
            "loss": game.loss,
            "luck": game.luck,
            "forfeit_loss": game.forfeit_loss,
            "adjusted_score": game.adjusted_score,
            "exact": game.exact,
            "off_list": game.off_list,
            "moves": [asdict(move) for move in game.moves],
        }
    )
