from pathlib import Path
from typing import Annotated

import msgspec
from cyclopts import Group, Parameter

from sixtries.cli.options import JsonFlag, print_json
from sixtries.errors import check_at_least
from sixtries.lab.browsing import Filter, Order, sorted_by
from sixtries.report.games import print_games
from sixtries.report.screen import console
from sixtries.review.archive import open_sources
from sixtries.review.listing import game_row

FilterOptions = Annotated[Filter, Parameter(name="*", group=Group("Filters", sort_key=4))]
EVERY_GAME = Filter()


def games(
    run: Path,
    /,
    *,
    which: FilterOptions = EVERY_GAME,
    sort: Order = Order.GAME,
    limit: int | None = None,
    as_json: JsonFlag = False,
) -> None:
    """List the games of a run, with the numbers that replay and export take.

    For example:
      sixtries games runs/mini
      sixtries games runs/mini --outcome lost --fault repeated_guess
      sixtries games runs/ladder --entry agent --sort worst --limit 10

    Args:
        run: The run folder.
        sort: The order, from the largest figure down; by default as they were played.
        limit: Only the first so many.
    """
    check_at_least(1, limit=limit)
    rows = sorted_by(map(game_row, which.games(open_sources([run]))), sort)
    if as_json:
        print_json({"games": msgspec.to_builtins(rows[:limit])})
    else:
        print_games(console(), rows[:limit], len(rows))
