"""Computing an opening book, which values first the openers that players are likeliest to use."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import closing

from sixtries.engine.book import Book, reply_line
from sixtries.engine.engine import Engine
from sixtries.engine.mechanics import engine_for
from sixtries.engine.threads import in_order
from sixtries.engine.values import Farm, Move, OnProgress
from sixtries.game.board import Board
from sixtries.game.lexicon import Lexicon
from sixtries.game.rules import Rules

BEST_OPENERS = 5
# Model-written: words that guides and solvers recommend, and that people and models reach for.
WELL_KNOWN = """
    crane slate adieu audio stare raise arise trace crate salet tarse soare roate later arose
    irate about house heart apple hello world plate great least train react alert aisle ouija
    tears rates tares tales notes stone water table ocean piano radio mouse steam dream saint
    reast carte caret canoe louie aeros lares words games plant place light guess first start
"""
STRONG = 150  # words off the answer list that are taken for their letters, of each kind


def make_book(
    rules: Rules,
    *,
    best: int = BEST_OPENERS,
    openers: int = 0,
    must_win: bool = False,
    threads: int | None = None,
    farm: Farm | None = None,
    on_progress: OnProgress = lambda stage, done, total: None,
) -> Book:
    """Prove the `best` best openers, and value the `openers` likeliest, with no limit on work.

    It never reads a shipped book. All that it finds goes into the disk cache as it goes, where
    every engine with these rules will find it, and where a call that was cut short resumes.
    """
    engine = engine_for(rules, effort=math.inf, threads=threads, must_win=must_win)
    engine.book, engine.farm = None, farm
    leaders = engine.prove_openers(
        best, lambda progress: on_progress("finding the best", progress.done, progress.moves)
    )
    proven = {move.word: move.total for move in leaders}
    totals, replies = value_openers(engine, likely_openers(rules.lexicon)[:openers], on_progress)
    answers, weight = len(rules.lexicon.answers), sum(rules.lexicon.weights)
    return Book(engine.game, answers, weight, proven, proven | totals, replies)


def value_openers(
    engine: Engine, words: Sequence[str], on_progress: OnProgress
) -> tuple[dict[str, float | None], str]:
    """The totals and the replies of a book."""

    def value(word: str) -> tuple[Move, dict[str, Move]]:
        move = engine.evaluate(Board(engine.rules), word)
        return move, {} if move.total is None else engine.replies(word)

    totals, lines = {}, set[str]()
    valued = in_order(value, words, engine.farm.width if engine.farm else 1, engine.stop)
    with closing(valued):
        for move, replies in valued:
            totals[move.word] = move.total
            lines.update(reply_line(key, reply) for key, reply in replies.items())
            on_progress("valuing openers", len(totals), len(words))
    return totals, "".join(sorted(lines))


def likely_openers(lexicon: Lexicon) -> list[str]:
    """All accepted words, likeliest first. No record of play lies behind this, only habits.

    The order: well-known openers; the dictionary words, and then the other words, that are off
    the answer list but have the commonest letters; the answers; the rest. Within each group a
    word ranks by how many answers hold each of its letters, summed.
    """
    holders = Counter(letter for word in lexicon.answers for letter in set(word))
    ranked = sorted(lexicon.guesses, key=lambda word: -sum(holders[c] for c in set(word)))
    answers, common = set(lexicon.answers), set(lexicon.common)
    groups = [
        [word for word in WELL_KNOWN.split() if word in lexicon.accepted],
        [word for word in ranked if word in common and word not in answers][:STRONG],
        [word for word in ranked if word not in common][:STRONG],
        [word for word in ranked if word in answers],
        ranked,
    ]
    return list(dict.fromkeys(word for group in groups for word in group))
