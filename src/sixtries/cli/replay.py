from pathlib import Path

import msgspec

from sixtries.cli.options import JsonFlag, print_json
from sixtries.errors import InputError
from sixtries.lab.browsing import find_game
from sixtries.report.games import print_replay
from sixtries.report.screen import console
from sixtries.review.archive import open_sources
from sixtries.review.listing import game_row


def replay(
    run: Path,
    game: str,
    /,
    *,
    entry: str | None = None,
    prompts: bool = False,
    brief: bool = False,
    as_json: JsonFlag = False,
) -> None:
    """Show one game of a run: each reply, each attempt, and what it cost.

    For example:
      sixtries replay runs/mini 17
      sixtries replay runs/mini 17 --prompts
      sixtries replay runs/ladder abide --entry agent --brief

    Args:
        run: The run folder.
        game: Its number in sixtries games, its secret, or its task id.
        entry: Whose game, where several played that secret.
        prompts: Show the whole prompt of every step too.
        brief: Show the moves alone.
    """
    if prompts and brief:
        raise InputError("--brief leaves out what --prompts adds: give one")
    found = find_game(open_sources([run]), game, entry)
    if not as_json:
        print_replay(console(), found, prompts=prompts, brief=brief)
        return
    document: dict[str, object] = {"game": game_row(found), "attempts": found.attempts()}
    document |= {} if brief else {"steps": found.record.steps()}
    document |= {"prompts": found.record.prompts()} if prompts else {}
    print_json(msgspec.to_builtins(document))
