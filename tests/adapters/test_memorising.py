"""Under lies an opener is nearly unique. Remembering its secret must earn a policy nothing."""

import json
from collections import Counter

import pytest

from sixtries import InputError, evaluate, task, tasks, variant
from sixtries.environment.config import EnvConfig
from sixtries.environment.course import spec_of
from sixtries.environment.serving import Service
from sixtries.environment.wording import TOOL
from sixtries.game.deals import redeal
from sixtries.game.lies import lying_tiles
from sixtries.game.tasks import is_held_out
from tests.adapters.drivers import openenv, ors_sdk, trl
from tests.adapters.drivers.gymnasium import gym
from tests.adapters.drivers.textarena import ta
from tests.adapters.drivers.verifiers import vf_eval
from tests.support.servers import serving
from tests.support.stand_in import Say

LYING = "Wordle-v0-lying"
TRAIN = tasks("train", LYING)
EPOCHS, GROUP = 3, 2


def share_remembered(games):
    """Of some (prompt, secret) pairs, the share that a policy wins by recalling an earlier one."""
    memory, wins = {}, 0
    for prompt, secret in games:
        wins += memory.get(prompt) == secret
        memory[prompt] = secret
    return wins / len(games)


def assert_groups_share_a_game_that_never_returns(prompts, dealt):
    """The prompts are those of EPOCHS passes over the tasks, with GROUP rollouts on each."""
    groups = [set(prompts[start : start + GROUP]) for start in range(0, len(prompts), GROUP)]
    assert [len(group) for group in groups] == [1] * EPOCHS * len(dealt)
    games = [(min(group), each.secret) for group, each in zip(groups, dealt * EPOCHS, strict=True)]
    assert share_remembered(games) < 0.1


def test_a_deal_has_its_own_opener_and_lies_and_a_test_task_has_one_deal():
    dealt = [redeal(TRAIN[0], number) for number in range(30)]
    assert dealt[0] == redeal(dealt[5], 0) == TRAIN[0]
    assert len({each.given for each in dealt}) == 30
    for each in dealt:
        assert (each.id, each.secret) == (TRAIN[0].id, TRAIN[0].secret)
        assert len(lying_tiles(each.given[0], each.secret)) == 1
        assert not is_held_out(each.given[0].word)
    no_opener = task(variant(lies=1))
    assert len({redeal(no_opener, n).start().guess("crane") for n in range(100)}) == 10
    for fixed in (task(LYING, 10_000, split="test"), task(), tasks("puzzles-train")[0]):
        assert redeal(fixed, 7) == fixed


@pytest.mark.parametrize("driver", [ors_sdk, openenv], ids=lambda d: d.__name__)
def test_a_server(driver):
    once = [{"task": spec_of(each), "words": ["?"]} for each in TRAIN[:6] for _ in range(GROUP)]
    games = driver.play(once * EPOCHS, "win", "train", variant=LYING)
    assert_groups_share_a_game_that_never_returns([each["prompt"] for each in games], TRAIN[:6])


def test_a_batch_that_is_opened_in_any_order_shares_its_deals_and_a_new_server_has_new_ones():
    games = []
    for service in (Service(EnvConfig()), Service(EnvConfig())):
        for _ in range(EPOCHS):
            batch = [service.start({"id": each.id}) for each in TRAIN * GROUP]
            groups = {(game.prompt(), game.episode.task.secret) for game in batch}
            assert len(groups) == len(TRAIN)
            games += groups
            for game in batch[: len(TRAIN)]:  # the others are abandoned
                game.close()
    assert share_remembered(games) < 0.02


def test_a_client_can_name_the_deal():
    service = Service(EnvConfig())
    for number in (0, 7, 0):
        dealt = service.start({"id": TRAIN[0].id, "deal": number}).episode.task
        assert dealt == redeal(TRAIN[0], number)


def test_an_evaluation_on_a_server_plays_the_listed_deal(tmp_path):
    def rows(host):
        options = {"variant": LYING, "split": "train", "limit": 3, "grade": False, "host": host}
        run = evaluate("random", out=tmp_path / host[:4], **options)
        return {game.key: game.rows for game in run.games()}

    with serving() as url:
        assert rows(url) == rows("local")


def test_trls_trainer():
    scripts = [{"task": spec_of(each), "words": [each.secret]} for each in TRAIN[:2]]
    games = trl.play(scripts * EPOCHS, "win", "train", variant=LYING)  # it checks each group
    assert [game["prompt"].count("The game has begun") for game in games] == [1] * 2 * EPOCHS
    assert len({game["prompt"] for game in games}) == sum(game["won"] for game in games) == 6


def test_trls_instances_agree_in_processes_that_have_met_other_tasks():
    rows, shown = trl.dataset("train", LYING), []
    for earlier in (1, 2):
        env = trl.WordleEnv()
        shown.append([env.reset(**rows[number]) for number in (earlier, 0, 1)][1:])
    assert shown[0] == shown[1]


def test_verifiers(stand_in, tmp_path):
    model = stand_in([Say("I give up.")])
    options = ["--env.taskset.variant", LYING, "--env.taskset.split", "train"]
    options += ["--env.taskset.max-rejections", "1", "-r", str(GROUP)]
    options += ["--select.include.idx", json.dumps(["0:1", "50:51", "100:101"])]
    openers = Counter()
    for trace in vf_eval(model.url, str(tmp_path), "sixtries-wordle", *options):
        word, marks = trace["info"]["rows"][0]
        assert trace["info"]["secret"] == TRAIN[0].secret
        assert f"{word.upper()} -> {marks}" in str(trace["nodes"])
        openers[word, marks] += 1
    assert list(openers.values()) == [GROUP] * EPOCHS


@pytest.mark.parametrize("seeds", [[0] + [None] * 299, range(9_900, 10_200)])
@pytest.mark.parametrize("split", [None, "train"])
def test_gymnasium_and_textarena(seeds, split):
    own = {"split": split, "answers": [each.secret for each in TRAIN] + ["stoop"]}
    single, arena = gym.make(f"sixtries/{LYING}", **own), ta.make(f"sixtries/{LYING}", **own)
    boards, prompts = [], []
    for seed in seeds:
        board, _ = single.reset(seed=seed)
        opener = board["letters"].tobytes() + board["marks"].tobytes()
        boards.append((opener, single.unwrapped._episode.task.secret))
        arena.reset(num_players=1, seed=seed)
        prompts.append((arena.get_observation()[1], arena.close()[1][0]["secret"]))
    assert max(share_remembered(boards), share_remembered(prompts)) < 0.03


def test_textarena_with_a_dataset_of_seeds():
    prompts = []
    for seed in [seed for seed in range(len(TRAIN)) for _ in range(GROUP)] * EPOCHS:
        arena = ta.make(f"sixtries/{LYING}")
        arena.reset(num_players=1, seed=seed)
        prompts.append(arena.get_observation()[1])
        arena.close()
    assert_groups_share_a_game_that_never_returns(prompts, TRAIN)


def test_trl_refuses_a_prompt_that_holds_the_listed_opener():
    prompt = EnvConfig().prompt(TOOL, TRAIN[0])
    with pytest.raises(InputError, match="holds an opener"):
        trl.WordleEnv().reset(prompt=prompt, **spec_of(TRAIN[0]))
