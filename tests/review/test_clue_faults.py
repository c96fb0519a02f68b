import random

import pytest

from sixtries.game.board import Board
from sixtries.game.feedback import Row, score
from sixtries.game.rules import Rules
from sixtries.review.clue_faults import clue_faults

NYT = Rules()
BROKEN_CLUE = {"reused_absent", "dropped_correct", "dropped_present", "repeated_position"}


def board_of(secret, *guesses, rules=NYT):
    return Board(rules, tuple(Row(guess, score(guess, secret)) for guess in guesses))


@pytest.mark.parametrize(
    ("secret", "played", "guess", "faults"),
    [
        ("horse", "crane", "purse", ""),
        ("horse", "crane", "force", "reused_absent"),
        ("horse", "crane", "tiger", "dropped_correct"),
        ("horse", "crane", "mouse", "dropped_present"),
        ("horse", "crane", "pride", "repeated_position"),
        ("horse", "crane", "crane", "reused_absent repeated_position repeated_guess"),
        # SPEED on ABIDE: one E is yellow and one grey, so there is exactly one.
        ("abide", "speed", "abide", ""),
        ("abide", "speed", "hedge", "reused_absent"),
        ("abide", "speed", "under", "repeated_position"),
        # GEESE on ELDER: two Es are yellow. One is not enough.
        ("elder", "geese", "enter", ""),
        ("elder", "geese", "under", "dropped_present"),
        # EERIE on THEME: one E is green and one yellow.
        ("theme", "eerie", "thole", "dropped_present"),
        ("theme", "eerie", "theft", "dropped_correct"),
        ("theme", "eerie", "thumb", "dropped_correct dropped_present"),
        # A yellow that later turned green is one clue, not two.
        ("horse", "debug crane", "sorts", "dropped_correct"),
    ],
)
def test_each_fault_is_named_and_no_other(secret, played, guess, faults):
    assert clue_faults(board_of(secret, *played.split()), guess) == tuple(faults.split())


def test_with_one_word_left_any_other_misses_a_sure_win():
    board = board_of("abbey", "crane", "kebab")
    assert clue_faults(board, "abbey") == ()
    assert "missed_sure_win" in clue_faults(board, "abbot")


def test_a_last_guess_is_hopeless_only_if_the_clues_rule_it_out():
    last = board_of("light", "night", rules=Rules(max_guesses=2))
    assert clue_faults(last, "bight") == ()  # not on the answer list, which no player is shown
    assert "hopeless_last_guess" in clue_faults(last, "films")
    assert "hopeless_last_guess" not in clue_faults(board_of("light", "night"), "films")


def test_a_guess_breaks_no_clue_exactly_when_it_could_be_the_secret():
    rng = random.Random(0)
    words = [word for word in NYT.lexicon.guesses if set(word) <= set("aelst")]
    fitting = 0
    for _ in range(1000):
        board, guess = board_of(*rng.sample(words, 2)), rng.choice(words)
        fits = all(score(row.word, guess) == row.feedback for row in board.rows)
        assert fits == BROKEN_CLUE.isdisjoint(clue_faults(board, guess))
        fitting += fits
    assert fitting > 10
