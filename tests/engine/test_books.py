import json
import math
import random

import pytest

from sixtries.engine import Engine
from sixtries.engine.book import SHIPPED, game_name
from sixtries.engine.book_making import make_book
from sixtries.engine.openers import likely_openers
from sixtries.game.board import Board
from sixtries.game.lexicon import Lexicon, load_lexicon
from sixtries.game.rules import Rules
from sixtries.game.variants import STANDARD, variant

NYT = Rules()
SMALL = Rules(Lexicon.of(NYT.lexicon.answers[::8], NYT.lexicon.answers[::2]))
BOOKED = [(variant(name).rules, False) for name in STANDARD] + [
    (Rules(load_lexicon(lexicon), mode=mode), must_win)
    for lexicon, mode, must_win in [
        ("nyt", "hard", False),
        ("nyt", "normal", True),
        ("nyt", "hard", True),
        ("original", "normal", False),
        ("original", "normal", True),
        ("original", "hard", True),
    ]
]


def test_every_shipped_book_belongs_to_todays_lists_and_engine():
    """If this fails, make them again with `sixtries book --out`."""
    assert {path.stem for path in SHIPPED.iterdir()} == {game_name(*game) for game in BOOKED}


@pytest.mark.parametrize(("rules", "must_win"), BOOKED, ids=[game_name(*game) for game in BOOKED])
def test_a_shipped_book_agrees_with_search(rules, must_win):
    reading = Engine(rules, must_win=must_win, effort=0)
    searching = Engine(rules, must_win=must_win, effort=math.inf, stored=False)
    best = reading.best_move(Board(rules))
    assert best.total == min(total for total in reading.book.openers.values() if total)
    sample = random.Random(0).sample(list(reading.book.openers)[:1000], 2)
    for word in [best.word, *sample]:
        assert reading.evaluate(Board(rules), word) == searching.evaluate(Board(rules), word)


def test_the_default_game_ships_its_thousand_likeliest_openers():
    likeliest = likely_openers(NYT.lexicon)
    assert sorted(likeliest) == list(NYT.lexicon.guesses)
    assert {"crane", "adieu", "hello"} <= set(likeliest[:1000]) <= set(Engine(NYT).book.openers)


def test_a_book_that_a_user_makes_is_found_by_later_engines():
    assert not Engine(SMALL, effort=0).best_move(Board(SMALL)).exact
    book = make_book(SMALL, best=3, openers=4)
    moves = Engine(SMALL, effort=0).best_moves(Board(SMALL), 5)
    assert {move.word: move.total for move in moves} == book.best
    assert len(moves) == 3 and all(move.exact for move in moves)
    assert set(likely_openers(SMALL.lexicon)[:4]) <= set(json.loads(book.to_json())["openers"])


def test_a_proof_that_was_cut_short_resumes_and_ends_the_same(monkeypatch):
    monkeypatch.setattr("sixtries.engine.engine.SAVE_SECONDS", -1)
    whole = Engine(SMALL, stored=False).prove_openers(3)

    def cut_short(progress):
        if progress.done > 20:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        Engine(SMALL, threads=1).prove_openers(3, cut_short)
    reports = []
    assert Engine(SMALL).prove_openers(3, reports.append) == whole
    assert reports[0].done > 20
