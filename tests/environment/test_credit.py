"""Each move is paid its own loss, and no way of not moving pays better than a poor move."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sixtries import Episode, InputError, review_game, task, tasks, variant
from sixtries.environment import credit
from sixtries.environment.config import EnvConfig
from sixtries.game.tasks import tasks_for
from tests.environment.test_rewards import SMALL, VARIANTS, positions

LYING = [variant(lexicon=SMALL, lies=1, max_guesses=limit) for limit in (3, 8)]


def played(words, secret="abbey", reward="skill", **options):
    episode = Episode(tasks_for([secret])[0], reward, **options)
    return episode, [episode.facts(episode.guess(word).result) for word in words]


def test_a_move_is_paid_minus_its_loss_and_the_last_has_no_constant():
    episode, facts = played(["crane", "kebab", "abbey"])
    losses = [move.loss for move in review_game("crane kebab abbey", "abbey").moves]
    assert [each["move_reward"] for each in facts] == [-loss for loss in losses]
    assert episode.move_rewards == pytest.approx([-19 / 2309, -17 / 46, 0])
    assert episode.total == pytest.approx(7 - 7883 / 2309 - sum(losses))


@pytest.mark.parametrize("reward", ["win", "efficiency"])
def test_other_rewards_credit_no_move_and_review_no_game(reward):
    episode, facts = played(["crane", "zzzzz", "abbey"], reward=reward)
    assert {(each["move_reward"], each["critique"]) for each in facts} == {(None, None)}
    assert episode.move_rewards is None


def test_there_is_no_credit_before_the_first_move():
    assert played([])[0].facts()["move_reward"] is None


def test_a_rejection_costs_a_guess_and_its_penalty_and_the_last_costs_the_game():
    episode, _ = played(["zzzzz", "cat", "zzzzz"], max_rejections=3, rejection_penalty=0.25)
    assert episode.move_rewards == pytest.approx([-1.25, -1.25, 7883 / 2309 - 7 - 0.25])


def test_stopping_is_a_move_that_pays_for_the_rejections_that_it_avoids():
    episode, _ = played(["zzzzz"], rejection_penalty=0.5)
    episode.stop()
    assert episode.move_rewards == pytest.approx([-1.5, 7883 / 2309 - 7 - 9 * 0.5])
    won, _ = played(["abbey"])
    won.stop()
    assert len(won.move_rewards) == 1


@settings(max_examples=40, derandomize=True, deadline=None)
@given(positions([*VARIANTS, *LYING]))
def test_no_rejection_beats_a_wasted_guess_and_no_forfeit_beats_any_move(position):
    of, _, board = position
    legal = [word for word in of.rules.lexicon.guesses if not board.refusal(word)]
    paid = dict(zip(legal, credit.for_guesses([(board, word) for word in legal]), strict=True))
    # Where clues bind, a guess can do harm as well, and only a repeat is sure to be mere waste.
    wasted = legal if of.rules.mode == "normal" else [row.word for row in board.rows]
    rejection, forfeit = credit.for_rejection(board, 0), credit.for_forfeit(board, 0, 1)
    assert all(rejection <= paid[word] + 1e-9 for word in wasted if word in paid)
    assert forfeit <= min(rejection, *paid.values()) + 1e-9
    assert max(paid.values()) == 0


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.sampled_from(VARIANTS), st.lists(st.sampled_from(SMALL.guesses), max_size=5))
def test_a_batch_of_moves_is_paid_as_each_is_alone(of, words):
    episode, moves = Episode(tasks_for(["light"], of)[0], "skill"), []
    for word in words:
        if not episode.finished and not episode.board.refusal(word):
            moves.append((episode.board, word))
            episode.guess(word)
    credit.prepare(moves)
    assert credit.for_guesses(moves) == episode.move_rewards


def test_under_lies_a_rejection_is_no_better_than_the_worst_estimate():
    board = task("Wordle-v0-lying", 3).board
    worst = min(credit.for_guesses([(board, word) for word in ("qajaq", "xylyl", "immix")]))
    assert credit.for_rejection(board, 0) <= worst
    assert credit.for_rejection(board, 0) < -1


def test_the_critique_comes_with_the_end_and_says_what_each_move_cost():
    _, facts = played(["crane", "zzzzz", "crane", "fuzzy", "abbey"])
    assert [each["critique"] for each in facts[:-1]] == [None] * 4
    summary, opener, repeat, slip, last, rejections = facts[-1]["critique"].splitlines()
    assert summary.startswith("The game was won in 4 guesses. The word was ABBEY.")
    assert opener.endswith("2,309 answers were possible, and TARSE was best.")
    assert repeat.startswith("Guess 2, CRANE, was a blunder, and cost 1.00 guesses. It had been")
    assert "It could not be the secret: guess must contain A; guess must contain E." in slip
    assert last.startswith("Guess 4, ABBEY, was")
    assert rejections == "1 reply was rejected. ZZZZZ was rejected: Not in word list."


def test_the_critique_of_a_forfeit_and_of_a_puzzle():
    episode, _ = played([])
    episode.stop()
    assert "forfeited after 0 guesses. The word was ABBEY. Stopping cost 3.59" in episode.critique
    puzzle = tasks("puzzles-train")[0]
    episode = Episode(puzzle, "skill")
    episode.guess(puzzle.given[0].word)
    assert episode.critique.splitlines()[1].startswith(f"Guess {len(puzzle.given) + 1}, ")
    assert len(episode.critique.splitlines()) == 2


def test_a_critique_needs_no_engine_unless_it_is_wanted():
    unwanted, _ = played(["crane", "abbey"], reward="win")
    assert unwanted.searches() == []
    wanted = EnvConfig(critique=True).episode(unwanted.task)
    for word in ("crane", "abbey"):
        assert wanted.searches() == []
        wanted.guess(word)
    assert len(wanted.searches()) == 1
    assert wanted.facts()["critique"] == unwanted.critique
    assert wanted.searches() == []
    with pytest.raises(InputError, match="critique must be true or false, not 'no'"):
        EnvConfig(critique="no")
