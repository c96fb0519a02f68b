"""Each move is paid its own loss, and no way of not moving pays better than a poor move."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sixtries import Episode, InputError, review_game, task, tasks, variant
from sixtries.environment import credit
from sixtries.environment.config import EnvConfig
from sixtries.game.tasks import is_held_out, tasks_for
from sixtries.game.typed_rows import read_board
from tests.environment.test_rewards import SMALL, VARIANTS, positions

LYING = [variant(lexicon=SMALL, lies=1, max_guesses=limit) for limit in (3, 8)]


def played(words, secret="abbey", reward="skill", **options):
    episode = Episode(tasks_for([secret])[0], reward, **options)
    return episode, [episode.facts(episode.guess(word).result) for word in words]


def test_a_move_is_paid_minus_its_loss_and_the_last_has_no_constant():
    episode, facts = played(["crane", "kebab", "abbey"])
    review = review_game("crane kebab abbey", "abbey", variant="Wordle-v0")
    losses = [move.loss for move in review.moves]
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
    episode, facts = played(["zzzzz"], rejection_penalty=0.5)
    episode.stop()
    assert (facts[0]["stop_reward"], episode.stop_reward) == (episode.move_rewards[-1], None)
    assert episode.move_rewards == pytest.approx([-1.5, 7883 / 2309 - 7 - 9 * 0.5])
    won, _ = played(["abbey"])
    won.stop()
    assert len(won.move_rewards) == 1


@settings(max_examples=40, derandomize=True, deadline=None)
@given(positions([*VARIANTS, *LYING]))
def test_no_rejection_beats_any_guess_and_no_forfeit_beats_a_rejection(position):
    of, _, board = position
    legal = [word for word in of.rules.lexicon.guesses if not board.refusal(word)]
    paid = credit.for_guesses([(board, word) for word in legal])
    assert credit.for_forfeit(board, 0, 1) <= credit.for_rejection(board, 0) <= min(paid) + 1e-9
    assert max(paid) == 0


@pytest.mark.parametrize(
    ("mode", "rows", "trap"), [("strict", "woozy:pcaaa", "jowar"), ("hard", "lithe:aacpa", "fetch")]
)
def test_a_rejection_does_not_beat_a_guess_that_leads_into_a_trap(mode, rows, trap):
    board = read_board(rows, variant(mode=mode).rules)
    assert credit.for_rejection(board, 0) <= credit.for_guess(board, trap) < -1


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
    assert slip.startswith("Guess 3, FUZZY, was a mistake")
    assert last.startswith("Guess 4, ABBEY, was")
    assert rejections == "1 reply was rejected. ZZZZZ was rejected: Not in word list."


def test_the_critique_of_a_forfeit_and_of_a_puzzle():
    episode, _ = played([])
    episode.stop()
    assert "forfeited after 0 guesses. That cost 3.59 guesses" in episode.critique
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


@pytest.mark.parametrize(
    ("secret", "words", "said"),
    [
        ("catch", "tarse batch dumpy", "A word that cannot win was right here, but one that tests"),
        (
            "catch",
            "tarse batch match",
            "A word that cannot win, but tests more of the open letters",
        ),
        ("abbey", "crane kebab fuzzy", "It could not be the secret: 3rd letter must be B"),
        ("abbey", "xylyl", "Other openers test commoner letters."),
        ("abbey", "salet", "cost under 0.01 guesses"),
    ],
)
def test_the_critique_blames_a_broken_clue_only_where_the_best_move_keeps_it(secret, words, said):
    episode, _ = played(words.split(), secret)
    episode.stop()
    assert said in episode.critique.splitlines()[-1]


def test_the_critique_of_a_train_task_names_no_test_word():
    test_words = {word.upper() for word in variant().rules.lexicon.answers if is_held_out(word)}
    named = set()
    for position in tasks("positions-train", "Wordle-v0")[:100]:
        episode = Episode(position, "skill")
        episode.guess("xylyl")
        named.update(re.findall("[A-Z]{5}", episode.critique))
    assert len(named) > 50
    assert not named & test_words


def test_an_episode_keeps_its_credits(monkeypatch):
    """Or a server whose cache had moved on would search for them in its event loop."""
    episode, facts = played(["crane", "zzzzz", "kebab", "abbey"])
    monkeypatch.setattr(credit, "loss_of", None)
    assert episode.move_rewards == [each["move_reward"] for each in facts]
