"""What weights change beside the totals, which `test_against_brute_force` checks."""

import math
import random
from collections import Counter

import pytest

from sixtries import Board, Row, Rules, engine_for, score, variant
from sixtries.engine.book_making import make_book
from sixtries.game.lexicon import Lexicon, load_lexicon
from sixtries.game.rules import Mode
from sixtries.game.typed_rows import read_board
from sixtries.review.grades import grade_game
from tests.engine.brute_force import BruteForce, random_rules, reweighed
from tests.engine.test_lying import shown

SAMPLE = Lexicon.of(load_lexicon().answers[::40], load_lexicon().guesses[::200])


@pytest.mark.parametrize("mode", Mode)
def test_luck_averages_exactly_zero_when_secrets_come_by_their_weights(mode):
    rules = reweighed(Rules(SAMPLE, 3, mode), 2)
    engine, lexicon, games = engine_for(rules), rules.lexicon, []
    for secret in lexicon.answers:
        board = Board(rules)
        while not board.over:
            word = board.candidates().words[-1]
            board = board.after(Row(word, score(word, secret)))
        games.append(grade_game(engine, board.rows))
    lucks = [game.luck for game in games]
    by_weight = sum(weight * luck for weight, luck in zip(lexicon.weights, lucks, strict=True))
    assert by_weight == pytest.approx(0, abs=1e-6)
    assert abs(sum(lucks) / len(lucks)) > 0.01  # which is what an even draw would show
    assert all(game.par + game.loss - game.luck == pytest.approx(game.score) for game in games)


@pytest.mark.parametrize("lies", [0, 1])
def test_of_two_words_the_likelier_is_the_best_move(lies):
    rules = variant(weights={"grist": 1, "wrist": 4}, guesses=[], lies=lies).rules
    engine, board = engine_for(rules), Board(rules)
    best = engine.best_move(board)
    assert (best.word, best.expected, best.candidates) == ("wrist", 1.2, 2)
    assert engine.evaluate(board, "grist").expected == pytest.approx(1.8)
    assert engine.entropy_guess(board) == "wrist"


@pytest.mark.parametrize("lies", [0, 1])
@pytest.mark.parametrize("heaviest", [30, 20_000])
def test_the_entropy_baseline_goes_by_the_weights(lies, heaviest):
    def entropy(guess):
        buckets = Counter()
        for word, weight in weights.items():
            for row in shown(score(guess, word), lies):
                buckets[row, word == guess] += weight
        return -sum(weight * math.log2(weight) for weight in buckets.values())

    dice, words = random.Random(1), load_lexicon().answers[:: 8 if heaviest > 30 else 60]
    weights = {word: dice.randint(1, heaviest if "i" in word else 3) for word in words}
    rules = variant(weights=weights, guesses=[], lies=lies).rules
    chosen = engine_for(rules).entropy_guess(Board(rules))
    assert chosen == max(words, key=entropy)
    even = variant(answers=words, guesses=[], lies=lies).rules
    assert chosen != engine_for(even).entropy_guess(Board(even))


@pytest.mark.parametrize("mode", Mode)
def test_the_best_among_some_words_is_that_of_a_brute_force(mode):
    worse = 0
    for seed in range(40):
        rules, dice = (
            reweighed(random_rules(seed, mode, others=(15, 25)), seed),
            random.Random(seed),
        )
        guess, secret = dice.choice(rules.lexicon.guesses), dice.choice(rules.lexicon.answers)
        board = Board(rules, (Row(guess, score(guess, secret)),))
        if board.over or guess == secret:
            continue
        some = tuple(rules.lexicon.guesses[::5])
        totals = BruteForce(rules, False).totals(board)
        allowed = {*some, *board.candidates().words} & totals.keys()
        move = engine_for(rules).best_among(board, some)
        assert move.word in allowed and move.exact
        assert move.total == totals[move.word] == min(map(totals.get, allowed))
        worse += move.total > min(totals.values())
    assert worse or mode is not Mode.NORMAL  # where clues bind, a candidate is nearly always best


def test_the_best_among_some_words_on_the_empty_board_comes_from_the_book():
    rules = Rules()
    engine, board = engine_for(rules), Board(rules)
    move = engine.best_among(board, ())
    assert rules.lexicon.is_answer(move.word) and move.total > engine.best_move(board).total
    assert move.total == min(engine.book.openers[word] for word in rules.lexicon.answers)
    assert engine.best_among(board, ("tarse",)) == engine.best_move(board)
    assert engine_for(rules, stored=False).best_among(board, ()) is None


def test_under_lies_the_best_among_some_words_is_one_of_them():
    rules = variant(lies=1, lexicon="everyday").rules
    engine, board = engine_for(rules), read_board("crane:apaac", rules)
    move = engine.best_among(board, ("moist", "fuzzy"))
    assert move.word in ("moist", *board.candidates().words) and not move.exact
    assert engine.best_among(board, rules.lexicon.guesses).word == engine.best_guess(board)


def test_a_book_and_the_cache_keep_the_weight_of_a_position():
    rules = reweighed(Rules(Lexicon.of(load_lexicon().answers[::8])), 2)
    book, board = make_book(rules, best=1, openers=1), Board(rules)
    searched = engine_for(rules, effort=math.inf, stored=False).best_move(board)
    assert book.par == searched.expected
    assert type(book).unpacked(book.packed()).par == book.par
    assert engine_for(rules, effort=0).best_move(board) == searched


def test_a_past_gets_a_good_opener_unproven_and_no_advice_to_make_a_book():
    rules = variant(lexicon="everyday", past=load_lexicon().answers[::2]).rules
    engine, board = engine_for(rules), Board(rules)
    best = engine.best_move(board)
    assert not best.exact and not engine.lacks_book
    assert best.total <= min(engine.evaluate(board, word).total for word in ("tarse", "salet"))
