"""Two scripted players: one that probes on purpose, and one that forgets a row."""

import random
from functools import partial

import numpy as np
import pytest

from sixtries.engine import engine_for
from sixtries.engine.lying_search import splitter
from sixtries.game.board import Board
from sixtries.game.feedback import Row, score
from sixtries.game.lexicon import load_lexicon
from sixtries.game.lies import LyingRules
from sixtries.game.rules import Rules
from sixtries.review.grades import Cause, Label, grade_game

NYT, EVERYDAY, LYING = Rules(), Rules(load_lexicon("everyday")), LyingRules(max_guesses=8)
OPENERS = ("crane", "slate", "raise", "trace", "stare")
GAMES = {NYT: 40, EVERYDAY: 40, LYING: 8}


def informative(board, dice, guesses_from):
    """Pick one of the 30 words that tell most, until so few are left that it tries them."""
    words, guesses = board.candidates().words, board.rules.lexicon.guesses
    if len(words) <= guesses_from or board.guesses_left == 1:
        return dice.choice(words)
    left = splitter(board.rules.lexicon, board.rules.lies).crowding(words, lambda: False)
    ties = np.random.default_rng(dice.getrandbits(32)).random(len(guesses))
    return guesses[dice.choice(np.lexsort((ties, left))[:30].tolist())]


def forgetful(board, dice, row):
    """Pick a new word that fits all rows but one."""
    rows = list(board.rows)
    del rows[dice.randrange(len(rows)) if row == "any" else {"first": 0, "last": -1}[row]]
    played = {each.word for each in board.rows}
    fitting = Board(board.rules, tuple(rows)).candidates().words
    return dice.choice([word for word in fitting if word not in played])


def share_of_logic(rules, choose):
    dice, engine, graded = random.Random(1), engine_for(rules), []
    for secret in dice.sample(rules.lexicon.answers, GAMES[rules], counts=rules.lexicon.weights):
        board = Board(rules)
        while not board.over:
            word = choose(board, dice) if board.rows else dice.choice(OPENERS)
            board = board.after(rules.row(board, word, secret))
        graded.append(grade_game(engine, board.rows))
    share = sum(game.loss_from(Cause.LOGIC) for game in graded) / sum(game.loss for game in graded)
    print(f"{rules.lexicon.name}, {rules.lies} lies, {choose.keywords}: {share:.1%} is logic")
    return share


def last_move(secret, guesses, rules=NYT):
    rows = [Row(guess, score(guess, secret)) for guess in guesses.split()]
    return grade_game(engine_for(rules), rows, forfeited=True).moves[-1]


@pytest.mark.parametrize(
    ("rules", "guesses_from"), [(NYT, 1), (NYT, 2), (EVERYDAY, 1), (EVERYDAY, 2), (LYING, 1)]
)
def test_a_player_of_informative_words_loses_next_to_nothing_to_logic(rules, guesses_from):
    assert share_of_logic(rules, partial(informative, guesses_from=guesses_from)) < 0.05


@pytest.mark.parametrize(
    ("rules", "row"),
    [(NYT, "first"), (NYT, "last"), (NYT, "any"), (EVERYDAY, "any"), (LYING, "any")],
)
def test_a_player_that_forgets_a_row_loses_most_to_logic(rules, row):
    assert share_of_logic(rules, partial(forgetful, row=row)) > 0.5


def test_a_probe_that_loses_much_is_weak_and_no_slip():
    move = last_move("abbey", "crane moist")
    assert (move.label, move.probe, move.faults) == (Label.INACCURACY, True, ())
    assert move.cause is Cause.WEAK


def test_a_guess_that_breaks_a_clue_and_tells_little_is_a_slip():
    move = last_move("abbey", "crane crone")
    assert (move.probe, move.cause) == (False, Cause.LOGIC) and "reused_absent" in move.faults


def test_a_word_of_fresh_letters_is_a_probe_unless_it_tells_very_little():
    assert last_move("abbey", "crane pious").probe
    assert not last_move("abbey", "crane fuzzy").probe


def test_a_try_at_the_secret_is_a_slip_though_it_tells_as_much_as_a_probe():
    # ABORT and TAROT are left, and both guesses tell them apart.
    assert last_move("abort", "crane moist about").cause is Cause.LOGIC
    assert last_move("abort", "crane moist bliss").probe


def test_there_is_no_probing_between_the_last_answer_and_a_rare_word():
    assert last_move("abbey", "crane kebab fuzzy").cause is Cause.LOGIC  # BABEL fits too


def test_the_last_guess_is_never_a_probe():
    move = last_move("abbey", "crane moist", Rules(max_guesses=2))
    assert not move.probe and "hopeless_last_guess" in move.faults


def test_a_string_that_is_no_word_can_be_a_probe():
    assert last_move("light", "night lmfsr").probe
