import random

from sixtries.cli.options import NO_RULES, JsonFlag, RuleOptions, print_json
from sixtries.errors import InputError
from sixtries.game.letters import capitals, fold
from sixtries.game.notation import share_text
from sixtries.game.rules import Mode, Rejection
from sixtries.game.tasks import task
from sixtries.game.wordle import Wordle
from sixtries.report.keyboard import ask_at_terminal
from sixtries.report.screen import console, safe


def play(
    *,
    seed: int | None = None,
    secret: str | None = None,
    rules: RuleOptions = NO_RULES,
    as_json: JsonFlag = False,
) -> None:
    """Play a game yourself. Ctrl-D gives up.

    For example:
      sixtries play
      sixtries play --mode hard --length 6
      sixtries play --seed 10000

    Args:
        seed: Play the task of this seed, and not a random word.
        secret: Play this word.
    """
    if seed is not None and secret is not None:
        raise InputError("--seed and --secret both choose the word: give one")
    variant = rules.resolve()
    if secret is None:
        answers = variant.rules.lexicon.answers
        secret = random.choice(answers) if seed is None else task(variant, seed).secret
    game, screen = Wordle(secret, variant.rules), console(stderr=True)
    mode = "" if game.rules.mode is Mode.NORMAL else f", in {game.rules.mode} mode"
    screen.print(f"Find the {game.rules.length}-letter word{mode}. Ctrl-D gives up.")

    rejection = None
    while (word := ask_at_terminal(game.board, rejection)) is not None:
        result = game.guess(word)
        rejection = result if isinstance(result, Rejection) else None

    board = game.board
    ending = f"You won in {len(board.rows)}!" if board.won else f"The word was {capitals(secret)}."
    screen.print(safe(f"{ending}\n", "bold"))
    share = share_text(board)
    if as_json:
        print_json(
            {"outcome": board.outcome, "secret": fold(secret), "rows": board.rows, "share": share}
        )
    else:
        print(share)
