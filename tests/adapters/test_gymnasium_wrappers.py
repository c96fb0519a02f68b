import warnings

import numpy as np
import pytest

from sixtries import InputError, Lexicon, score, task, variant
from tests.adapters.drivers.gymnasium import gym

# isort: split
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from sixtries.adapters.gymnasium import (
    LetterFeatures,
    MoveReward,
    VectorLetterFeatures,
    VectorMoveReward,
    WordleEnv,
)

NYT = variant().rules.lexicon
SMALL = Lexicon.of(NYT.answers[::60], NYT.guesses[::900])
GREEK = Lexicon.of(["".join("αβγ"[n // 3**i % 3] for i in range(4)) for n in range(3**4)])


def make(of, **options):
    return gym.make("sixtries/Wordle-v0", variant=of, **options)


def make_vec(count, of, **options):
    return gym.make_vec("sixtries/Wordle-v0", count, variant=of, **options)


def features_by_the_manual(env, guesses, secret):
    length = env.rules.length
    features = np.zeros((len(env.alphabet), 4 * length + env.rules.max_guesses))
    for guess in guesses:
        for place, (letter, mark) in enumerate(zip(guess, score(guess, secret), strict=True)):
            features[env.alphabet.index(letter), 3 * place + "apc".index(mark)] = 1
            if mark == "c":
                features[:, 3 * length + place] = 1
    if len(guesses) < env.rules.max_guesses:
        features[:, 4 * length + len(guesses)] = 1
    return features


@pytest.mark.parametrize(
    "of", [variant(), variant("Wordle-v0-long"), variant(lexicon=GREEK, max_guesses=3)]
)
def test_features_are_each_letters_marks_with_the_greens_and_the_turn(of):
    single, vector = LetterFeatures(make(of)), VectorLetterFeatures(make_vec(3, of))
    secret, guesses = task(of, 8).secret, []
    seen, all_seen = single.reset(seed=8)[0], vector.reset(seed=7)[0]
    others = [word for word in single.words if word != secret]
    for word in np.random.default_rng(0).choice(others, of.rules.max_guesses).tolist():
        assert (seen == features_by_the_manual(single, guesses, secret)).all()
        guesses.append(word)
        seen = single.step(single.words.index(word))[0]
        all_seen = vector.step(np.full(3, vector.words.index(word)))[0]
        assert seen in single.observation_space and all_seen in vector.observation_space
        assert (all_seen[1] == seen).all()
    assert (seen == features_by_the_manual(single, guesses, secret)).all()


@pytest.mark.parametrize("lies", [0, 1])
def test_the_wrappers_pass_check_env_and_are_made_again_from_their_spec(lies):
    env = LetterFeatures(MoveReward(make(variant(lexicon=SMALL, lies=lies), reward="skill")))
    with warnings.catch_warnings(action="error"):
        warnings.filterwarnings("ignore", ".*is different from the unwrapped version")
        check_env(env)
    assert (gym.make(env.spec).reset(seed=3)[0] == env.reset(seed=3)[0]).all()


def test_the_game_is_in_reach_through_any_wrappers():
    of = variant(lexicon=SMALL, mode="hard")
    single = LetterFeatures(MoveReward(make(of, reward="skill")))
    vector = VectorLetterFeatures(RecordEpisodeStatistics(make_vec(2, of)))
    single.reset(seed=0)
    vector.reset(seed=0)
    single.step(3)
    vector.step(np.array([3, 3]))
    for env in (single, vector):
        assert (env.rules, env.words) == (of.rules, SMALL.guesses)
        assert env.alphabet == env.unwrapped.alphabet
        assert (env.action_masks() == env.unwrapped.action_masks()).all()
        assert not env.action_masks().all()


@pytest.mark.parametrize("changes", [{}, {"mode": "hard"}, {"lies": 1}], ids=str)
def test_a_move_is_paid_its_credit_with_no_constant_and_a_restart_nothing(changes):
    of, dice = variant(lexicon=SMALL, **changes), np.random.default_rng(0)
    vector = VectorMoveReward(make_vec(2, of, reward="skill", max_rejections=3))
    single, bare = (WordleEnv(of, "skill", max_rejections=3) for _ in range(2))
    single, paid, ended = MoveReward(single), [], False
    for env in (vector, single, bare):
        env.reset(seed=1)
    while not ended:
        action = dice.integers(len(vector.words))
        _, reward, ended, _, _ = single.step(action)
        assert reward == bare.step(action)[4]["move_reward"]
        assert vector.step(np.full(2, action))[1][0] == pytest.approx(reward)
        paid.append(reward)
    assert min(paid) < 0 and max(paid) <= 0
    assert vector.step(np.zeros(2, int))[1][0] == 0


@pytest.mark.parametrize("lies", [0, 1])
def test_a_game_that_is_reset_by_its_mask_is_paid_for_its_next_move(lies):
    of = variant(lexicon=SMALL, lies=lies)
    vector = VectorMoveReward(make_vec(2, of, reward="skill"))
    vector.reset(seed=0)
    poor = vector.words.index(next(word for word in vector.words if word not in SMALL.answers))
    ended = vector.step(np.array([vector.words.index(task(of, 0).secret), poor]))[2]
    assert ended.tolist() == [True, False]
    vector.reset(options={"reset_mask": ended})
    _, rewards, _, _, info = vector.step(np.array([poor, poor]))
    assert rewards[0] == info["move_reward"][0] < 0


@pytest.mark.parametrize("lies", [0, 1])
def test_move_reward_needs_skill(lies):
    of = variant(lexicon=SMALL, lies=lies)
    for env, action in ((MoveReward(make(of)), 0), (VectorMoveReward(make_vec(1, of)), [0])):
        env.reset(seed=0)
        with pytest.raises(InputError, match='reward="skill"'):
            env.step(action)


def test_what_a_wrapper_cannot_wrap_is_refused():
    of = variant(lexicon=SMALL)
    for wrapper, env, message in (
        (LetterFeatures, make_vec(2, of), "try VectorLetterFeatures"),
        (VectorMoveReward, make(of), "try MoveReward"),
        (MoveReward, gym.make("CartPole-v1"), "needs a sixtries game"),
        (LetterFeatures, LetterFeatures(make(of)), "put this wrapper first"),
        (VectorMoveReward, make_vec(2, of, autoreset_mode="SameStep"), "drop autoreset_mode"),
    ):
        with pytest.raises(InputError, match=message):
            wrapper(env)
