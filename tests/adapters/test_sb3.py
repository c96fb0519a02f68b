"""The vector under the real Stable-Baselines3."""

import numpy as np
import pytest

from sixtries import InputError, Lexicon, task, tasks, variant
from tests.adapters.drivers.gymnasium import gym

pytest.importorskip("sb3_contrib", reason="needs the rl extra: make test-all")

from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

from sixtries.adapters.gymnasium import VectorLetterFeatures, VectorMoveReward, WordleEnv
from sixtries.adapters.gymnasium.sb3 import SB3VecEnv

ANSWERS = variant().rules.lexicon.answers
SMALL = Lexicon.of(ANSWERS[::60])


def make_vec(count, of, **options):
    return gym.make_vec("sixtries/Wordle-v0", count, variant=of, **options)


@pytest.mark.parametrize("changes", [{}, {"mode": "hard"}, {"lies": 1}], ids=str)
def test_each_first_game_goes_as_in_sb3s_own_vector_of_single_games(changes):
    of, count, dice = variant(lexicon=SMALL, **changes), 12, np.random.default_rng(0)
    ours = SB3VecEnv(make_vec(count, of, reward="efficiency"))
    theirs = DummyVecEnv([lambda: WordleEnv(of, "efficiency")] * count)
    assert ours.seed(2**32 - 5) == theirs.seed(2**32 - 5)
    assert (ours.observation_space, ours.action_space) == (
        theirs.observation_space,
        theirs.action_space,
    )
    first = ours.reset()
    np.testing.assert_equal(first, dict(theirs.reset()))
    playing, outcomes = set(range(count)), set()
    while playing:
        masks = ours.env_method("action_masks", indices=sorted(playing))
        np.testing.assert_equal(masks, theirs.env_method("action_masks", indices=sorted(playing)))
        actions = dice.integers(len(SMALL.guesses), size=count)
        seen, rewards, ended, infos = ours.step(actions)
        their_seen, their_rewards, their_ended, their_infos = theirs.step(actions)
        assert rewards.dtype == their_rewards.dtype
        for game in sorted(playing):
            info, their_info = infos[game], their_infos[game]
            assert (rewards[game], ended[game]) == (their_rewards[game], their_ended[game])
            for key in ("won", "guesses_used", "TimeLimit.truncated", "terminal_observation"):
                np.testing.assert_equal(info.get(key), their_info.get(key))
            if ended[game]:
                assert seen["marks"][game].any(1).sum() == first["marks"][game].any(1).sum()
                outcomes.add(info["is_success"])
                playing.remove(game)
            else:
                assert (seen["marks"][game] == their_seen["marks"][game]).all()
    assert outcomes == {True, False}


def test_no_action_is_ignored_after_a_game_ends():
    of = variant(lexicon=SMALL)
    envs = SB3VecEnv(make_vec(1, of))
    envs.seed(0)
    envs.reset()
    assert envs.step(np.array([SMALL.guesses.index(task(of, 0).secret)]))[2].all()
    assert envs.step(np.array([0]))[3][0]["guesses_used"] == 1


def test_a_seed_is_used_once_and_fixes_the_games_that_follow():
    def boards(envs):
        envs.reset()
        return np.stack([envs.step(np.full(4, turn))[0]["marks"] for turn in range(20)])

    one, other = (SB3VecEnv(make_vec(4, variant(lexicon=SMALL))) for _ in range(2))
    other.seed(one.seed()[0])
    first = boards(one)
    assert (first == boards(other)).all()
    assert (first[0] != boards(one)[0]).any()


def test_no_seed_of_sb3s_deals_a_test_word_for_training():
    of = variant(lexicon=SMALL, max_guesses=len(SMALL.guesses))
    test_words = {each.secret for each in tasks("test-full", of)}
    envs, secrets = SB3VecEnv(make_vec(64, of)), set()
    for seed in (0, tasks("test-full", of)[0].seed, 2**32 - 2):
        envs.seed(seed)
        envs.reset()
        for action, word in enumerate(SMALL.guesses):
            if envs.step(np.full(64, action))[1].any():
                secrets.add(word)
    assert test_words and secrets == set(SMALL.answers) - test_words


def test_attributes_and_methods_are_found_through_the_wrappers():
    vector = make_vec(3, variant(lexicon=SMALL), render_mode="ansi")
    envs = SB3VecEnv(VectorLetterFeatures(vector))
    envs.reset()
    envs.step(np.arange(3))
    assert envs.get_attr("words", [0, 2]) == [SMALL.guesses] * 2
    assert envs.get_attr("observation_space", 0) == [envs.observation_space]
    assert envs.env_method("render", indices=1) == [vector.render()[1]]
    assert (envs.has_attr("action_masks"), envs.has_attr("stage")) == (True, False)
    envs.set_attr("stage", 2)
    assert envs.get_attr("stage") == [2, 2, 2]
    with pytest.raises(InputError, match="drop the indices"):
        envs.set_attr("stage", 3, indices=0)
    envs.set_options({"mode": "hard"})
    with pytest.raises(InputError, match="takes no options"):
        envs.reset()
    with pytest.raises(InputError, match=r"try gymnasium\.make_vec"):
        SB3VecEnv(WordleEnv())


def test_ppo_learns_a_small_game_from_the_credit_for_each_move():
    of = variant(lexicon=Lexicon.of(ANSWERS[::300]))
    credited = VectorMoveReward(make_vec(32, of, reward="skill"))
    envs = VecMonitor(SB3VecEnv(VectorLetterFeatures(credited)))
    model = PPO("MlpPolicy", envs, 3e-3, n_steps=8, batch_size=256, gamma=0, seed=0, device="cpu")
    judge = VecMonitor(SB3VecEnv(VectorLetterFeatures(make_vec(100, of, reward="efficiency"))))
    judge.seed(0)
    before, _ = evaluate_policy(model, judge, 100, deterministic=False)
    model.learn(4096)
    after, _ = evaluate_policy(model, judge, 100, deterministic=False)
    assert after > before + 0.25
    assert all(episode["r"] <= 0 for episode in model.ep_info_buffer)
    assert np.mean(model.ep_success_buffer) > 0.9


@pytest.mark.parametrize(("trainer", "is_rejected"), [(PPO, True), (MaskablePPO, False)])
def test_only_maskable_ppo_keeps_to_hard_mode(trainer, is_rejected):
    envs, rejected = SB3VecEnv(make_vec(8, variant(lexicon=SMALL, mode="hard"))), []

    def watch(variables, _):
        rejected.extend(info["rejected"] for info in variables["infos"])
        return True

    trainer("MultiInputPolicy", envs, n_steps=16, seed=0, device="cpu").learn(256, watch)
    assert (len(rejected), any(rejected)) == (256, is_rejected)
