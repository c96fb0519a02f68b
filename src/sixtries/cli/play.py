"""The commands that need the game alone: `play` and `tasks`."""

import random

from sixtries.cli.options import NO_RULES, NO_TASKS, JsonFlag, RuleOptions, TaskOptions, print_json
from sixtries.environment.course import spec_of
from sixtries.errors import InputError
from sixtries.formatting import counted
from sixtries.game.draws import draw
from sixtries.game.notation import share_text
from sixtries.game.rules import Mode, Rejection
from sixtries.game.tasks import Task, numbered_task, tasks_for
from sixtries.report.terminal.board import LIED, ask_at_terminal, tiles
from sixtries.report.terminal.screen import console, has_colour, safe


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
      sixtries play --variant Wordle-v0-lying

    Args:
        seed: Play the task of this seed, as eval has it, and not a random everyday word.
        secret: Play this word.
    """
    if seed is not None and secret is not None:
        raise InputError("--seed and --secret both choose the word: give one")
    if seed is None:
        variant = rules.for_people().resolve()
        if secret is None:
            secret = draw(variant.rules.lexicon.answers, variant.rules.lexicon, random.Random())
        chosen = tasks_for([secret], variant, f"{random.random()}-")[0]  # the id seeds any lies
    else:
        chosen = numbered_task(rules.resolve(), seed)
    game, screen = chosen.start(), console(stderr=True)
    mode = "" if game.rules.mode is Mode.NORMAL else f", in {game.rules.mode} mode"
    lies = f" Each row has {counted(game.rules.lies, 'lie')}." if game.rules.lies else ""
    screen.print(f"Find the {game.rules.length}-letter word{mode}.{lies} Ctrl-D gives up.")

    rejection = None
    while (word := ask_at_terminal(game.board, rejection)) is not None:
        result = game.guess(word)
        rejection = result if isinstance(result, Rejection) else None

    board, alphabet, secret = game.board, game.rules.alphabet, chosen.secret
    if game.rules.lies:
        for row in board.rows:
            lied = game.rules.false_tiles(row, secret)
            screen.print(tiles(row, has_colour(screen), alphabet, lied))
        screen.print(LIED)
    shown = f"The word was {alphabet.capitals(secret)}."
    ending = f"You won in {len(board.rows) - len(chosen.given)}!" if board.won else shown
    screen.print(safe(f"{ending}\n", "bold"))
    share = share_text(board)
    if as_json:
        print_json({"outcome": board.outcome, "secret": secret, "rows": board.rows, "share": share})
    else:
        print(share)


def tasks(
    *,
    which: TaskOptions = NO_TASKS,
    rules: RuleOptions = NO_RULES,
    reveal: bool = False,
    as_json: JsonFlag = False,
) -> None:
    """List the tasks of a split, one a line.

    For example:
      sixtries tasks --split train
      sixtries tasks --variant Wordle-v0 --reveal --json
      sixtries tasks --split puzzles --json
      sixtries tasks --split riddles --length 9 --json

    Args:
        reveal: Show the secrets.
    """
    found = which.selection(rules)[: which.limit]
    if as_json:
        print_json({"tasks": [_listed(task, reveal) for task in found]})
        return
    width = max(len(task.id) for task in found)
    print("\n".join(f"{t.id:{width}}  {t.secret}" if reveal else t.id for t in found))


def _listed(chosen: Task, reveal: bool) -> dict[str, object]:
    given = {"rows": chosen.given} if chosen.given else {}
    theme = {"theme": chosen.kind.theme} if chosen.kind.theme else {}
    secret = {"secret": chosen.secret} if reveal else {}
    return spec_of(chosen) | {"kind": chosen.kind.name} | given | theme | secret
