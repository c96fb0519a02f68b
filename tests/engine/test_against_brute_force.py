import math
import random

import pytest

from sixtries.engine import Engine
from sixtries.game.board import Board
from sixtries.game.feedback import Row, score
from sixtries.game.lexicon import Lexicon, load_lexicon
from sixtries.game.rules import Mode, Rules
from tests.engine.brute_force import BruteForce, random_rules, reweighed


def boards_of(rules, seed):
    """The empty board, and the board after a random guess."""
    rng, board = random.Random(seed), Board(rules)
    guess, secret = rng.choice(rules.lexicon.guesses), rng.choice(rules.lexicon.answers)
    later = board.after(Row(guess, score(guess, secret)))
    return [board] if later.over else [board, later]


def check(rules, must_win, seed):
    engine = Engine(rules, must_win=must_win, effort=math.inf, stored=False)
    brute = BruteForce(rules, must_win)
    for board in boards_of(rules, seed):
        totals = brute.totals(board)
        least = min((total for total in totals.values() if total is not None), default=None)
        best, several = engine.best_move(board), engine.best_moves(board, 4)
        assert (best.total, best.exact) == (least, True), (seed, board.rows)
        assert several[0] == best
        assert best.weight == sum(rules.lexicon.weights_of(board.candidates().words))
        for move in several:
            assert move.total == totals[move.word], (seed, board.rows)
        for word in list(totals)[:: len(totals) // 10 + 1]:
            move = engine.evaluate(board, word)
            assert (move.total, move.exact) == (totals[word], True), (seed, board.rows)
        if least is not None and least in [totals[word] for word in board.candidates().words]:
            assert best.word in board.candidates().words


@pytest.mark.parametrize("must_win", [False, True])
@pytest.mark.parametrize("mode", Mode)
def test_values_agree_with_brute_force_on_random_lexicons(mode, must_win):
    for seed in range(25):
        check(random_rules(seed, mode), must_win, seed)


@pytest.mark.parametrize("must_win", [False, True])
@pytest.mark.parametrize("mode", Mode)
def test_values_agree_with_brute_force_under_random_weights(mode, must_win):
    for seed in range(25, 57):
        check(reweighed(random_rules(seed, mode), seed), must_win, seed)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("mode", Mode)
def test_a_value_past_the_work_limit_is_marked_and_never_too_low(mode, weighted):
    inexact = 0
    for seed in range(100, 120):
        rules = random_rules(seed, mode)
        rules = reweighed(rules, seed) if weighted else rules
        totals = BruteForce(rules, False).totals(Board(rules))
        move = Engine(rules, effort=0, stored=False).best_move(Board(rules))
        assert move.total >= totals[move.word]
        assert not move.exact or move.total == min(totals.values())
        inexact += not move.exact
    assert inexact > 10


@pytest.mark.parametrize("weights", [None, 1, 3])
def test_values_agree_on_real_words_in_sets_large_enough_to_be_sieved(weights):
    rng, nyt = random.Random(0), load_lexicon()
    answers = rng.sample([word for word in nyt.answers if word.endswith("er")], 45)
    rules = Rules(Lexicon.of(answers, rng.sample(nyt.guesses, 260)), 3)
    check(rules if weights is None else reweighed(rules, weights), False, 0)


@pytest.mark.parametrize(
    ("length", "mode", "opener", "weight"),
    [(5, "normal", "adieu", 7), (5, "hard", "fuzzy", 999), (7, "normal", "jazzily", 20_000)],
)
def test_a_large_position_of_equal_weights_costs_that_many_times_as_much(
    length, mode, opener, weight
):
    """No brute force reaches the sizes at which anchors and rounded weights come into play."""
    even = load_lexicon(None, length)
    row = Row(opener, "a" * length)
    fitting = set(Board(Rules(even), (row,)).candidates().words)
    heavy = even.with_weights({word: weight if word in fitting else 1 for word in even.answers})
    found = []
    for lexicon in (even, heavy):
        rules = Rules(lexicon, 6, mode)
        found.append(
            Engine(rules, effort=math.inf, stored=False).best_moves(Board(rules, (row,)), 3)
        )
    assert found[0][0].candidates > 100
    assert [(move.word, move.total * weight) for move in found[0]] == [
        (move.word, move.total) for move in found[1]
    ]
