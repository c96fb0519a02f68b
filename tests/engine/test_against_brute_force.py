import math
import random

import pytest

from sixtries.engine import Engine
from sixtries.game.board import Board
from sixtries.game.feedback import Row, score
from sixtries.game.lexicon import Lexicon, load_lexicon
from sixtries.game.rules import Mode, Rules
from tests.engine.brute_force import BruteForce, random_rules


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


@pytest.mark.parametrize("mode", Mode)
def test_a_value_past_the_work_limit_is_marked_and_never_too_low(mode):
    inexact = 0
    for seed in range(100, 120):
        rules = random_rules(seed, mode)
        totals = BruteForce(rules, False).totals(Board(rules))
        move = Engine(rules, effort=0, stored=False).best_move(Board(rules))
        assert move.total >= totals[move.word]
        assert not move.exact or move.total == min(totals.values())
        inexact += not move.exact
    assert inexact > 10


def test_values_agree_on_real_words_in_sets_large_enough_to_be_sieved():
    rng, nyt = random.Random(0), load_lexicon()
    answers = rng.sample([word for word in nyt.answers if word.endswith("er")], 45)
    rules = Rules(Lexicon.of(answers, rng.sample(nyt.guesses, 260)), 3)
    check(rules, False, 0)
