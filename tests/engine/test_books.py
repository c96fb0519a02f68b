import json
import math
import random

import pytest

from sixtries.engine import Engine
from sixtries.engine.book import SHIPPED, Book, game_name
from sixtries.engine.book_making import likely_openers, make_book
from sixtries.game.board import Board
from sixtries.game.feedback import Row
from sixtries.game.lexicon import LENGTHS, Lexicon, load_lexicon
from sixtries.game.rules import Rules
from sixtries.game.variants import STANDARD, variant

NYT = Rules()
SMALL = Rules(Lexicon.of(NYT.lexicon.answers[::8], NYT.lexicon.answers[::2]))
BOOKED = [(variant(name).rules, False) for name in STANDARD]
BOOKED += [(Rules(load_lexicon("english", length)), False) for length in LENGTHS]
BOOKED += [(Rules(load_lexicon("everyday", length)), False) for length in LENGTHS]
BOOKED += [
    (Rules(load_lexicon(lexicon), mode=mode), must_win)
    for lexicon, mode, must_win in [
        ("everyday", "hard", False),
        ("everyday", "strict", False),
        ("everyday", "normal", True),
        ("everyday", "hard", True),
        ("nyt", "hard", False),
        ("nyt", "normal", True),
        ("nyt", "hard", True),
        ("original", "normal", False),
        ("original", "normal", True),
        ("original", "hard", False),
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
    sample = random.Random(0).sample(list(reading.book.openers), 2)
    for word in [best.word, *sample]:
        assert reading.evaluate(Board(rules), word) == searching.evaluate(Board(rules), word)
        if reading.book.replies:
            replies = searching.replies(word).items()
            assert all(reading.book.reply(key) == (m.word, m.total) for key, m in replies)


def test_the_default_game_ships_its_thousand_likeliest_openers():
    likeliest = likely_openers(NYT.lexicon)
    assert sorted(likeliest) == list(NYT.lexicon.guesses)
    assert {"crane", "adieu", "hello"} <= set(likeliest[:1000]) <= set(Engine(NYT).book.openers)


@pytest.mark.parametrize(
    "chosen", [*map(variant, STANDARD), variant(mode="hard")], ids=lambda v: v.id
)
def test_every_answer_is_an_opener_in_the_book_of_a_standard_variant_or_hard_mode(chosen):
    assert set(chosen.rules.lexicon.answers) <= set(Engine(chosen.rules).book.openers)


def test_a_book_that_a_user_makes_is_found_by_later_engines():
    assert not Engine(SMALL, effort=0).best_move(Board(SMALL)).exact
    book = make_book(SMALL, best=3, openers=4)
    moves = Engine(SMALL, effort=0).best_moves(Board(SMALL), 5)
    assert {move.word: move.total for move in moves} == book.best
    assert len(moves) == 3 and all(move.exact for move in moves)
    assert set(likely_openers(SMALL.lexicon)[:4]) <= set(json.loads(book.to_json())["openers"])


def test_a_book_is_packed_with_the_best_replies_to_its_openers(monkeypatch):
    monkeypatch.setattr("sixtries.engine.engine.REPLIES_FROM", 20)
    book = make_book(SMALL, best=1, openers=3)
    assert Book.unpacked(book.packed()) == book
    board = Board(SMALL, (Row(likely_openers(SMALL.lexicon)[0], "aaaaa"),))
    reading = Engine(SMALL, effort=0, stored=False)
    reading.book = book
    assert reading.best_move(board) == Engine(SMALL).best_move(board)
    assert book.reply("0" * 64) is None


def test_an_engine_says_when_a_book_would_have_proven_the_best_opener():
    engine = Engine(SMALL, effort=0)
    assert not engine.lacks_book
    assert not engine.best_move(Board(SMALL)).exact and engine.lacks_book
    make_book(SMALL, best=1)
    assert not engine.lacks_book


def test_a_proof_that_was_cut_short_resumes_and_ends_the_same(monkeypatch):
    monkeypatch.setattr("sixtries.engine.openers.SAVE_SECONDS", -1)
    whole = Engine(SMALL, stored=False).prove_openers(3)

    def cut_short(progress):
        if progress.done > 20:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        Engine(SMALL, threads=1).prove_openers(3, cut_short)
    reports = []
    assert Engine(SMALL).prove_openers(3, reports.append) == whole
    assert reports[0].done > 20
