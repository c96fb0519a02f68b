"""Computing an opening book."""

import math
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial

from sixtries.engine.book import Book
from sixtries.engine.engine import Engine
from sixtries.engine.openers import likely_openers
from sixtries.engine.threads import in_order
from sixtries.engine.values import Farm
from sixtries.game.board import Board
from sixtries.game.rules import Rules

BEST_OPENERS = 5


def make_book(
    rules: Rules,
    *,
    best: int = BEST_OPENERS,
    openers: int = 0,
    must_win: bool = False,
    threads: int | None = None,
    farm: Farm | None = None,
    on_progress: Callable[[str, int, int], None] = lambda stage, done, total: None,
) -> Book:
    """Prove the `best` best openers, and value the `openers` likeliest, with no limit on work.

    It never reads a shipped book. All that it finds goes into the disk cache as it goes, where
    every engine with these rules will find it, and where a call that was cut short resumes.
    """
    engine = Engine(rules, effort=math.inf, threads=threads, must_win=must_win)
    engine.book, engine.farm = None, farm
    leaders = engine.prove_openers(
        best, lambda progress: on_progress("finding the best", progress.done, progress.moves)
    )
    words, totals = likely_openers(rules.lexicon)[:openers], {}
    valued = in_order(partial(engine.evaluate, Board(rules)), words, farm.width if farm else 1)
    with closing(valued), ExitStack() as on_leaving:
        on_leaving.callback(engine.stop)  # or after Ctrl-C, closing would wait for those begun
        for move in valued:
            totals[move.word] = move.total
            on_progress("valuing openers", len(totals), len(words))
    proven = {move.word: move.total for move in leaders}
    return Book(engine.game, len(rules.lexicon.answers), proven, proven | totals)
