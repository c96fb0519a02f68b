"""Computing an opening book."""

import math
from collections.abc import Callable

from sixtries.engine.book import Book
from sixtries.engine.engine import Engine
from sixtries.engine.openers import likely_openers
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
    on_progress: Callable[[str, int, int], None] = lambda stage, done, total: None,
) -> Book:
    """Prove the `best` best openers, and value the `openers` likeliest, with no limit on work.

    It never reads a shipped book. All that it finds goes into the disk cache as it goes, where
    every engine with these rules will find it, and where a call that was cut short resumes.
    """
    engine = Engine(rules, effort=math.inf, threads=threads, must_win=must_win)
    engine.book = None
    leaders = engine.prove_openers(
        best, lambda progress: on_progress("finding the best", progress.done, progress.moves)
    )
    words, totals = likely_openers(rules.lexicon)[:openers], {}
    for word in words:
        totals[word] = engine.evaluate(Board(rules), word).total
        on_progress("valuing openers", len(totals), len(words))
    proven = {move.word: move.total for move in leaders}
    return Book(engine.game, len(rules.lexicon.answers), proven, proven | totals)
