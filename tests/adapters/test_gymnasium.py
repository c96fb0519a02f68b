import json
import warnings
from collections import Counter

import numpy as np
import pytest

from sixtries import InputError, Lexicon, score, task, tasks, variant
from sixtries.environment.rewards import REWARDS, Reward
from sixtries.game.tasks import is_held_out
from sixtries.game.variants import NAMED
from tests.adapters.drivers.gymnasium import gym

# isort: split
from gymnasium.utils.env_checker import check_env

from sixtries.adapters.gymnasium import WordleEnv, WordleVectorEnv
from sixtries.adapters.gymnasium.arrays import marks_for, spelling_of

NYT = variant().rules.lexicon
SMALL = Lexicon.of(NYT.answers[::60], NYT.guesses[::900])
WEIGHTED = SMALL.with_weights({word: 4 ** (n % 5) for n, word in enumerate(SMALL.answers)})
DOUBLES = Lexicon.of(["".join("αβγ"[n // 3**i % 3] for i in range(5)) for n in range(3**5)])


@pytest.mark.parametrize("name", NAMED)
def test_each_registered_id_passes_check_env_with_no_warning(name):
    with warnings.catch_warnings(action="error"):
        check_env(gym.make(f"sixtries/{name}").unwrapped)
    vector = gym.make_vec(f"sixtries/{name}", num_envs=2)
    assert isinstance(vector, WordleVectorEnv) == ("lying" not in name)
    assert vector.reset(seed=0)[0]["letters"].any() == ("lying" in name)
    assert vector.action_masks().shape == (2, len(vector.words))


def test_marks_on_arrays_are_the_games_for_every_pattern_of_repeated_letters():
    spelling = spelling_of(DOUBLES)
    guesses, secrets = np.divmod(np.arange(243 * 243), 243)
    marks = marks_for(spelling.letters[:, guesses], spelling.letters[:, secrets]).T.tolist()
    words = spelling.words
    assert ["".join(".apc"[mark] for mark in row) for row in marks] == [
        score(guess, secret) for guess in words for secret in words
    ]


@pytest.mark.parametrize("mode", ["normal", "hard", "strict"])
@pytest.mark.parametrize(
    ("lexicon", "reward"),
    [(DOUBLES, "win"), (SMALL, "efficiency"), (SMALL, "skill"), (WEIGHTED, "skill")],
)
def test_the_vector_is_as_many_single_games(mode, lexicon, reward):
    of, count, dice = variant(lexicon=lexicon, mode=mode), 24, np.random.default_rng(0)
    own = {"rejection_penalty": 0.25, "max_rejections": 7} if mode == "hard" else {}
    vector = WordleVectorEnv(count, of, reward, **own)
    singles = [WordleEnv(of, reward, **own) for _ in range(count)]
    vector.reset(seed=5)
    for number, single in enumerate(singles):
        single.reset(seed=5 + number)
    playing, outcomes = set(range(count)), set()
    while playing:
        masks = vector.action_masks()
        careful = [dice.choice(np.flatnonzero(mask)) for mask in masks]
        actions = np.where(np.arange(count) % 3, dice.integers(masks.shape[1], size=count), careful)
        seen, rewards, ended, truncated, info = vector.step(actions)
        assert seen in vector.observation_space
        assert not truncated.any()
        for game in sorted(playing):
            board = singles[game]._episode.board
            legal = [board.refusal(word) is None for word in vector.words]
            assert masks[game].tolist() == singles[game].action_masks().tolist() == legal
            alone, paid, finished, _, facts = singles[game].step(actions[game])
            assert all((seen[name][game] == alone[name]).all() for name in alone)
            assert (rewards[game], ended[game]) == (paid, finished)
            assert (info["won"][game], info["rejected"][game]) == (facts["won"], not facts["row"])
            credit = info["move_reward"][game]
            assert facts["move_reward"] == (None if np.isnan(credit) else credit)
            if finished:
                playing.remove(game)
                outcomes.add(facts["outcome"])
    assert outcomes >= ({"lost"} if mode == "normal" else {"won", "forfeited"})


def test_the_vector_wins_on_the_last_guess_and_then_starts_clean_on_a_train_word():
    vector = gym.make_vec("sixtries/Wordle-v0", num_envs=50)
    secrets = [vector.words.index(each.secret) for each in tasks("train", "Wordle-v0")]
    before, _ = vector.reset(seed=0)
    for _ in range(5):
        vector.step(np.full(50, vector.words.index("boxes")))
    _, rewards, ended, _, info = vector.step(secrets)
    assert (rewards.tolist(), ended.all(), info["won"].all()) == ([1.0] * 50, True, True)
    seen, rewards, ended, _, info = vector.step(secrets)
    assert not any(each.any() for each in (*seen.values(), *before.values(), rewards, ended))
    assert not info["_won"].any()
    train = {each.secret for each in tasks("train-full", "Wordle-v0")}
    assert {vector.words[each] for each in vector._secrets} <= train


def test_gymnasiums_own_wrappers_work_on_it():
    wrap = gym.wrappers.vector
    vector = gym.make_vec("sixtries/Wordle-v0", num_envs=2)
    wrapped = wrap.DictInfoToList(wrap.RecordEpisodeStatistics(wrap.FlattenObservation(vector)))
    wrapped.reset(seed=0)
    seen, *_, info = wrapped.step([vector.words.index(task(seed=0).secret)] * 2)
    assert seen.shape == (2, 60)
    assert (info[0]["episode"]["r"], "episode" in info[1]) == (1.0, False)


@pytest.mark.parametrize("action", [-1, 14_855, 1.0, "crane", None])
def test_an_action_that_is_no_word_is_refused_and_changes_nothing(action):
    single, vector = WordleEnv(), WordleVectorEnv(2)
    for env, bad, good in ((single, action, 0), (vector, [0, action], [0, 0])):
        with pytest.raises(gym.error.ResetNeeded):
            env.step(good)
        env.reset(seed=0)
        with pytest.raises(InputError, match="from 0 to 14854"):
            env.step(bad)
        assert np.all(env.step(good)[4]["guesses_used"] == 1)


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_gymnasiums_own_vectors_batch_rejected_and_accepted_steps(mode):
    vector = gym.make_vec("sixtries/Wordle-v0-hardcore", 3, vectorization_mode=mode)
    vector.reset(seed=0)
    vector.action_space.seed(0)
    infos = [vector.step(vector.action_space.sample())[4] for _ in range(3)]
    infos += [vector.step([0, vector.get_attr("words")[0].index(task(seed=1).secret), 0])[4]]
    infos += [vector.step(vector.action_space.sample())[4] for _ in range(30)]
    vector.close()
    mixed = [each for each in infos if 0 < each["rejection"].get("_kind", np.zeros(1)).sum() < 3]
    assert mixed
    for each in mixed:
        assert each["rejection"]["_kind"].tolist() == [
            row is None and used > 0
            for row, used in zip(each["row"], each["guesses_used"], strict=True)
        ]


def test_a_single_games_info_is_plain_facts():
    env = WordleEnv("Wordle-v0-hardcore")
    env.reset(seed=0)
    accepted, rejected = (env.step(env.words.index("crane"))[4] for _ in range(2))
    assert (accepted["rejection"], rejected["rejection"]["kind"]) == (None, "breaks_hard_mode")
    assert json.loads(json.dumps(rejected)) == rejected


@pytest.mark.parametrize(
    "how", [{}, {"vectorization_mode": "sync"}, {"autoreset_mode": "Disabled"}]
)
def test_seed_lists_reset_masks_and_rendering_are_as_in_gymnasiums_own_vector(how):
    vector = gym.make_vec("sixtries/Wordle-v0", 3, render_mode="ansi", **how)
    crane = [WordleEnv().words.index("crane")] * 3

    def rows(*seeds):
        return tuple(str(task(seed=seed).start().guess("crane")) for seed in seeds)

    vector.reset(seed=[5, 20_000, 9])
    vector.step(crane)
    assert vector.render() == rows(5, 20_000, 9)
    mask = np.array([False, True, True])
    seen, _ = vector.reset(seed=[1, 2, None], options={"reset_mask": mask})
    assert seen["letters"].any(axis=(1, 2)).tolist() == [True, False, False]
    vector.step(crane)
    assert vector.render()[:2] == ("\n".join(rows(5, 5)), *rows(2))


def test_the_vector_names_what_it_cannot_take():
    vector = WordleVectorEnv(2)
    vector.reset()
    for arguments, message in (
        ({"seed": [1]}, "give one seed, or 2"),
        ({"seed": [1, "2"]}, "must be an integer"),
        ({"options": {"reset_mask": np.ones(2)}}, "2 booleans"),
        ({"options": {"mask": 1}}, "no option mask"),
    ):
        with pytest.raises(InputError, match=message):
            vector.reset(**arguments)
    with pytest.raises(InputError, match="reads no text"):
        WordleVectorEnv(2, prompt="Guess the word.")


def test_a_vector_of_single_games_leaves_the_reset_mask_for_its_wrappers():
    vector, options = gym.make_vec("sixtries/Wordle-v0-lying", 2), {"reset_mask": np.eye(2)[0] > 0}
    vector.reset(seed=0)
    vector.reset(options=options)
    assert "reset_mask" in options


def test_a_vector_that_is_asked_for_critiques_gives_them():
    vector = gym.make_vec("sixtries/Wordle-v0", 1, critique=True)
    vector.reset(seed=0)
    info = vector.step(np.array([vector.words.index(task().secret)]))[4]
    assert info["critique"][0].startswith("The game was won in 1 guess.")
    with pytest.raises(InputError, match="no room for a critique"):
        WordleVectorEnv(1, critique=True)


def test_the_vector_pays_an_added_reward_its_own_amount_for_a_move(monkeypatch):
    class Letters(Reward):
        pays_moves = True

        def for_move(self, board, word):
            return float(len(set(word)))

    monkeypatch.setitem(REWARDS, "letters", Letters())
    vector = WordleVectorEnv(2, reward="letters")
    vector.reset(seed=0)
    actions = np.array([vector.words.index(word) for word in ("crane", "mamma")])
    assert vector.step(actions)[1].tolist() == [5, 2]


def test_the_vector_draws_train_words_by_their_weights():
    vector = WordleVectorEnv(100_000, variant(lexicon=WEIGHTED))
    vector.np_random = np.random.default_rng(0)
    vector.reset()
    drawn = Counter(vector.words[secret] for secret in vector._secrets.tolist())
    train = [word for word in WEIGHTED.answers if not is_held_out(word)]
    assert drawn.keys() == set(train)
    for word in train:
        due = 100_000 * WEIGHTED.weight_of([word]) / WEIGHTED.weight_of(train)
        assert abs(drawn[word] - due) < 4 * due**0.5
