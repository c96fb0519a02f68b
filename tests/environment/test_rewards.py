"""No reward can be gamed. Expectations are exact: means over every secret that still fits."""

from functools import cache
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sixtries import Episode, GameOverError, InputError, Lexicon, task, variant
from sixtries.engine import Engine
from sixtries.environment.rewards import REWARDS
from sixtries.game.tasks import tasks_for
from sixtries.review.grades import grade_game

NYT = variant().rules.lexicon
# Families such as -IGHT make traps, in which even perfect play can lose.
TRAPS = [word for word in NYT.answers if word[1:] == "ight"]
SMALL = Lexicon.of([*NYT.answers[::300], *TRAPS], NYT.guesses[::2500])
VARIANTS = [
    variant(lexicon=SMALL, mode=mode, max_guesses=limit)
    for mode in ("normal", "hard", "strict")
    for limit in (2, 4, 6)
]
JUNK = ["zzzzz", "", "cat"]


@st.composite
def positions(draw, variants=VARIANTS):
    """A variant, words that do not end its game, and the board that they lead to."""
    of = draw(st.sampled_from(variants))
    lexicon = of.rules.lexicon
    game, words = tasks_for([draw(st.sampled_from(lexicon.answers))], of)[0].start(), []
    board = game.board
    for word in draw(st.lists(st.sampled_from([*lexicon.guesses, *JUNK]), max_size=6)):
        game.guess(word)
        if game.board.over:
            break
        board, words = game.board, [*words, word]
    return of, words, board


def worth(of, reward, words, board, policy, by_steps=False):
    """The mean total if the policy takes over here. `by_steps` adds up what each step paid."""
    totals = []
    for each in tasks_for(board.candidates().words, of):
        episode = Episode(each, reward)
        paid = sum(episode.guess(word).reward for word in words)
        for word in policy(episode):
            if episode.finished:
                break
            paid += episode.guess(word).reward
        totals.append(paid if by_steps else episode.total)
    return fmean(totals)


@cache
def best_guess(board):
    return Engine(board.rules).best_guess(board)


def then_best(*first):
    def policy(episode):
        yield from first
        while not episode.finished:
            yield best_guess(episode.board)

    return policy


SHIRKERS = {
    "quits": lambda episode: [],
    "sends junk, then quits": lambda episode: JUNK,
    "sends junk until it forfeits": lambda episode: JUNK * 4,
}


@pytest.mark.parametrize("reward", REWARDS)
@settings(max_examples=25)
@given(position=positions())
def test_quitting_or_junk_never_beats_any_legal_guess_and_best_play(reward, position):
    of, _, board = position
    best_shirk = max(worth(of, reward, *position[1:], policy) for policy in SHIRKERS.values())
    for word in SMALL.guesses:
        if board.refusal(word) is None:
            assert best_shirk <= worth(of, reward, *position[1:], then_best(word)) + 1e-9


@pytest.mark.parametrize("reward", REWARDS)
@settings(max_examples=25)
@given(position=positions(), data=st.data())
def test_stalling_gains_nothing_and_no_way_of_playing_on_pays_less_than_quitting(
    reward, position, data
):
    of, words, board = position
    best = worth(of, reward, words, board, then_best())
    assert worth(of, reward, words, board, then_best(*JUNK)) == pytest.approx(best)
    flailing = data.draw(st.lists(st.sampled_from([*SMALL.guesses, *JUNK]), max_size=12))
    badly = worth(of, reward, words, board, lambda episode: flailing)
    assert worth(of, reward, words, board, SHIRKERS["quits"]) <= badly + 1e-9
    if reward != "win":  # best play is the quickest on average, which can cost a rare win
        assert badly <= best + 1e-9


@settings(max_examples=25)
@given(position=positions(VARIANTS[2::3]))
def test_with_six_guesses_skill_is_safe_even_for_a_trainer_that_only_adds_up_steps(position):
    of, words, board = position
    quitting = worth(of, "skill", words, board, SHIRKERS["quits"], by_steps=True)
    for word in SMALL.guesses:
        if board.refusal(word) is None:
            assert quitting < worth(of, "skill", words, board, then_best(word), by_steps=True)


@pytest.mark.parametrize("of", VARIANTS[2::3])
def test_under_skill_a_player_that_never_wins_earns_nothing_on_average(of):
    wrong = [word for word in SMALL.guesses if word not in SMALL.answers]
    start = tasks_for(SMALL.answers[:1], of)[0].start().board
    for words in ([], wrong[:1], wrong[:6], wrong[:1] * 12, JUNK * 4):
        assert worth(of, "skill", [], start, lambda _, w=words: w) == pytest.approx(0, abs=1e-9)


def test_skill_pays_minus_each_moves_loss_and_perfect_play_the_same_on_every_secret():
    episode, words = Episode(task(seed=1), "skill"), ["crane", "crane", "moist"]
    paid = [episode.guess(word).reward for word in words]
    graded = grade_game(Engine(episode.board.rules), episode.board.rows, forfeited=True)
    assert paid == [-move.loss for move in graded.moves]
    assert paid[1] == pytest.approx(-1, abs=0.02)
    for seed in range(5):
        episode = Episode(task(seed=seed), "skill")
        for word in then_best()(episode):
            episode.guess(word)
        assert episode.total == pytest.approx(7 - 7883 / 2309)


def test_stopping_settles_the_total_and_gives_out_the_secret():
    episode = Episode(task(seed=1), "skill")
    episode.guess("crane")
    total = episode.total
    assert (episode.secret, episode.facts()["outcome"]) == (None, None)
    for _ in range(2):
        episode.stop()
        assert (episode.total, episode.outcome) == (total, "forfeited")
    assert episode.secret == task(seed=1).secret
    with pytest.raises(GameOverError):
        episode.guess(episode.secret)


def test_an_unknown_reward_and_a_guess_that_is_no_text_are_refused():
    with pytest.raises(InputError, match="not NoneType"):
        Episode(task()).guess(None)
    with pytest.raises(InputError, match="choose from win, efficiency, skill"):
        Episode(task(), "partial")
