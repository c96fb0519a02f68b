"""No reward can be gamed. Expectations are exact: means over every secret that still fits."""

from functools import cache
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sixtries import Episode, GameOverError, InputError, Lexicon, task, tasks, variant
from sixtries.engine import engine_for
from sixtries.environment import rewards
from sixtries.environment.episode import total_of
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


def worth(of, reward, words, board, policy, by_steps=False, penalty=0.0):
    """The mean total if the policy takes over here. `by_steps` adds up what each step paid."""
    totals = []
    for each in tasks_for(board.candidates().words, of):
        episode = Episode(each, reward, rejection_penalty=penalty)
        paid = sum(episode.guess(word).reward for word in words)
        for word in policy(episode):
            if episode.finished:
                break
            paid += episode.guess(word).reward
        totals.append(paid if by_steps else episode.total)
    return fmean(totals)


@cache
def best_guess(board):
    return engine_for(board.rules).best_guess(board)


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


@pytest.mark.parametrize("reward", REWARDS)
@settings(max_examples=25)
@given(position=positions(), data=st.data(), penalty=st.sampled_from([0.01, 0.5, 30]))
def test_under_a_rejection_penalty_quitting_still_never_pays_more(reward, position, data, penalty):
    of, words, board = position
    flailing = data.draw(st.lists(st.sampled_from([*SMALL.guesses, *JUNK * 9]), max_size=16))
    quitting = worth(of, reward, words, board, SHIRKERS["quits"], penalty=penalty)
    for policy in (lambda episode: flailing, then_best(*flailing)):
        assert quitting <= worth(of, reward, words, board, policy, penalty=penalty) + 1e-9


def test_each_rejection_costs_the_penalty_and_a_forfeit_costs_all_that_were_allowed():
    episode = Episode(task(), max_rejections=4, rejection_penalty=0.125)
    assert [episode.guess(word).reward for word in ("zzzzz", "notes", "cat")] == [-0.125, 0, -0.125]
    assert episode.total == -0.5
    assert (episode.guess(task().secret).reward, episode.total) == (1, 0.75)
    episode = Episode(task(), max_rejections=4, rejection_penalty=0.125)
    assert sum(episode.guess("zzzzz").reward for _ in range(4)) == episode.total == -0.5
    for bad in (-1, float("nan"), float("inf")):
        with pytest.raises(InputError, match="rejection-penalty must be 0 or more"):
            Episode(task(), rejection_penalty=bad)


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
    graded = grade_game(engine_for(episode.board.rules), episode.board.rows, forfeited=True)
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


def test_under_lies_skill_is_a_lost_games_score_less_the_adjusted_score_at_every_step():
    lying = task("Wordle-v0-lying", 4)
    episode, engine, corrections = Episode(lying, "skill"), engine_for(lying.variant.rules), set()
    for word in ("crane", "moist", "pudgy", lying.secret):
        episode.guess(word)
        graded = grade_game(engine, episode.board.rows, forfeited=True, given=1)
        assert episode.total == pytest.approx(9 - graded.adjusted_score)
        corrections.add(graded.correction)
    assert corrections != {0}
    assert Episode(lying, "efficiency").guess(lying.secret).reward == 1


@pytest.mark.parametrize("reward", REWARDS)
@pytest.mark.parametrize("start", ["Wordle-v0", "Wordle-v0-lying", "puzzle"])
def test_a_game_played_elsewhere_earns_what_its_episode_would(reward, start):
    dealt = tasks("puzzles-train")[0] if start == "puzzle" else task(start, 9)
    episode = Episode(dealt, reward, max_rejections=4, rejection_penalty=0.1)
    for word in ("zzzzz", "crane", "moist", dealt.secret):
        if not episode.finished:
            episode.guess(word)
            assert total_of(dealt, episode.board, 1, reward, 4, 0.1) == pytest.approx(episode.total)


@pytest.mark.parametrize("reward", REWARDS)
@pytest.mark.parametrize("start", ["Wordle-v0", "Wordle-v0-lying", "puzzle"])
def test_once_its_searches_are_made_an_episode_needs_no_engine(reward, start, monkeypatch):
    """Or a server would search in its event loop."""
    dealt = tasks("puzzles-train")[0] if start == "puzzle" else task(start, 9)
    episode, engine = Episode(dealt, reward), engine_for(dealt.variant.rules)
    rewards._found.cache_clear()
    monkeypatch.setattr(rewards, "engine_for", None)
    for word in ("zzzzz", "crane", "moist", dealt.secret):
        if not episode.finished:
            episode.play(word)
            for search in episode.searches():
                search(engine)
            episode.pay()
            facts = episode.facts()
    assert facts["outcome"] == ("answered" if dealt.kind.theme else "won")


@pytest.mark.parametrize("reward", REWARDS)
def test_no_answer_to_a_puzzle_pays_less_than_quitting(reward):
    for puzzle in tasks("puzzles-train", "Wordle-v0")[:4]:
        quitting = Episode(puzzle, reward, rejection_penalty=0.1).total
        for word in (puzzle.given[0].word, puzzle.secret, best_guess(puzzle.board)):
            episode = Episode(puzzle, reward, rejection_penalty=0.1)
            for each in [*JUNK * 3, word]:
                episode.guess(each)
            assert quitting < episode.total
        assert episode.won
