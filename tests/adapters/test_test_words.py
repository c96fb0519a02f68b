"""No test word reaches a trainer that named no test split, whatever seeds it makes up."""

import random

import pytest

from sixtries import InputError, task, tasks, variant
from sixtries.environment.config import EnvConfig
from sixtries.environment.course import spec_of
from sixtries.game.tasks import is_held_out
from tests.adapters.drivers import openenv, verifiers
from tests.adapters.drivers.gymnasium import gym
from tests.adapters.drivers.ors_sdk import official_client
from tests.adapters.drivers.textarena import ta
from tests.adapters.drivers.trl import WordleEnv, dataset
from tests.support.servers import serving

COUNTER = range(9_990, 10_480)
CLOCK = range(1_798_600_000, 1_798_600_020)
RANDOM = random.Random(0).sample(range(2**32), 20)
MADE_UP = [*COUNTER, *CLOCK, *RANDOM]
FEW = MADE_UP[::20]  # for a server
FIRST = task(seed=10_000, split="test")
RULES = [{}, {"salt": "pepper"}, {"length": 6}, {"lies": 1}, {"lexicon": "original"}]


def assert_train_words(secrets, seeds=MADE_UP):
    assert len(secrets) == len(seeds)
    assert all(secret.isalpha() and not is_held_out(secret) for secret in secrets)
    assert len(set(secrets)) > 0.9 * len(seeds)


def secret_in_gymnasium(env, seed):
    env.reset(seed=seed)
    while True:
        *_, finished, _, info = env.step(0)
        if finished:
            return info["secret"]


def secret_in_textarena(env, seed):
    env.reset(num_players=1, seed=seed)
    return env.close()[1][0]["secret"]


@pytest.mark.parametrize("rules", RULES)
def test_gymnasium(rules):
    env = gym.make("sixtries/Wordle-v0", **rules)
    assert_train_words([secret_in_gymnasium(env, seed) for seed in MADE_UP])


@pytest.mark.parametrize("seed", [9_990, 10_000, CLOCK[0], MADE_UP])
def test_gymnasiums_vector(seed):
    vector = gym.make_vec("sixtries/Wordle-v0", len(MADE_UP))
    vector.reset(seed=seed)
    assert_train_words([vector.words[each] for each in vector._secrets])


@pytest.mark.parametrize("name", ["Wordle-v0", "Wordle-v0-long-hardcore", "Wordle-v0-lying"])
def test_textarena(name):
    env = ta.make(f"sixtries/{name}")
    assert_train_words([secret_in_textarena(env, seed) for seed in MADE_UP])


def test_a_test_split_gives_each_test_seed_its_own_task():
    single = gym.make("sixtries/Wordle-v0", split="test-full")
    arena = ta.make("sixtries/Wordle-v0", split="test-full")
    for each in tasks("test-full", "Wordle-v0")[::20]:
        assert secret_in_gymnasium(single, each.seed) == each.secret
        assert secret_in_textarena(arena, each.seed) == each.secret


def test_openenv():
    scripts = [{"task": {"seed": seed}, "words": ["?"]} for seed in FEW]
    scripts += [{"task": {"id": FIRST.id, "split": "test"}, "words": ["?"]}]
    *made_up, named = (each["secret"] for each in openenv.play(scripts, "win", max_rejections=1))
    assert_train_words(made_up, FEW)
    assert named == FIRST.secret


@pytest.mark.parametrize("client", ["ors-sdk", "openreward"])
def test_ors(client):
    with serving() as url, official_client(client, url) as ask:
        listed = ask("list_tasks", "test")[0]
        seeds = [{"env_id": "Wordle-v0", "seed": seed} for seed in FEW]
        assert_train_words(ask("secrets", seeds), FEW)
        large = [*CLOCK[:5], *RANDOM[:5]]
        assert_train_words(ask("secrets", [{"id": f"Wordle-v0_seed{n}"} for n in large]), large)
        assert ask("secrets", [{"id": FIRST.id, "split": "test"}]) == [FIRST.secret]

        counted = [{"id": f"Wordle-v0_seed{n}", "seed": n} for n in (9_999, 10_000)]
        last, *refused = ask("secrets", [*counted, {"id": FIRST.id}])
        assert last == task(seed=9_999).secret
        assert ["is a test task" in each for each in refused] == [True, True]
        assert ask("secrets", [listed]) == [FIRST.secret]


def test_trl():
    def secret_of(env, **row):
        env.reset(**row)
        return env.episode.task.secret

    env = WordleEnv()
    assert_train_words([secret_of(env, variant="Wordle-v0", seed=seed) for seed in MADE_UP])
    with pytest.raises(InputError, match="seed10000 is a test task"):
        [secret_of(env, id=f"Wordle-v0_seed{seed}") for seed in COUNTER]
    assert secret_of(env, **dataset("test")[0]) == FIRST.secret


def test_verifiers_deals_train_words_by_default():
    assert verifiers.task_ids() == [each.id for each in tasks("train-full")]


def test_a_loop_of_your_own():
    assert_train_words([task(seed=seed).secret for seed in MADE_UP])
    catalogue = EnvConfig().catalogue
    found = [catalogue.find({"variant": "Wordle-v0", "seed": seed}) for seed in MADE_UP]
    assert_train_words([each.secret for each in found])
    assert [catalogue.find(spec_of(each)) for each in found] == found


def test_a_list_with_more_train_words_than_there_are_seeds_below_the_test_seeds():
    own = variant(answers=variant().rules.lexicon.guesses)
    env = ta.make("sixtries/Wordle-v0", variant=own)
    seeds = range(9_995, 10_015)
    assert_train_words([secret_in_textarena(env, seed) for seed in seeds], seeds)


def test_puzzles_that_were_mined_for_a_test_are_served_only_as_one(sixtries_cli, tmp_path):
    file = str(tmp_path / "private.txt")
    assert sixtries_cli("puzzles", "--count", 1, "--out", file)[0] == 0
    with pytest.raises(InputError, match="sixtries puzzles --train"):
        dataset("puzzles-train", puzzles=file)
    assert len(dataset("puzzles", puzzles=file)) == 5
    with serving("--puzzles", file) as url:
        options = ["--puzzles", file, "--host", url, "--player", "random", "--no-grade"]
        assert sixtries_cli("eval", *options)[0] == 0
