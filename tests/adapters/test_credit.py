"""What is particular to each framework in how a move's credit and the critique arrive."""

import asyncio
import json
from itertools import pairwise

import numpy as np
import pytest

from sixtries import Episode, task, tasks
from sixtries.environment.wording import read_answer
from tests.adapters.drivers.gymnasium import gym
from tests.adapters.drivers.mcp import connect
from tests.adapters.drivers.verifiers import vf_eval
from tests.support.stand_in import Say


@pytest.mark.parametrize("limit", [3, 9])
def test_verifiers_has_a_score_for_each_turn_whose_changes_are_the_credits(
    stand_in, tmp_path, limit
):
    first = tasks("train-full")[0]
    words = ["crane", None, "fuzzy", first.secret]  # the second reply is cut off
    model = stand_in([Say(f"ANSWER: {word}", truncated=word is None) for word in words])
    options = ["-n", "1", "--env.taskset.reward", "skill", "--env.agent.max-turns", str(limit)]
    (trace,) = vf_eval(model.url, str(tmp_path), "sixtries-wordle", *options)
    alone = Episode(first, "skill")
    for word in words[:limit]:
        alone.guess(word or read_answer("", cut_off=True))
    alone.stop()
    credits, scores = alone.move_rewards, trace["info"]["turn_rewards"]
    assert trace["info"]["move_rewards"] == credits
    assert len(scores) == sum(node["sampled"] for node in trace["nodes"]) == min(limit, 4)
    if limit == 3:
        credits[2:] = [credits[2] + credits[3]]  # the forfeit goes with the last turn
    assert [now - before for before, now in pairwise([0, *scores])] == pytest.approx(credits)


def test_over_mcp_only_a_move_and_giving_up_have_a_credit(tmp_path, sixtries_cli):
    options = ["--out", tmp_path / "run", "--reward", "skill", "--tool", "list_candidates"]
    calls = ["new_game", "guess_word", "list_candidates", "read_board", "give_up", "read_board"]

    async def play():
        async with connect(*options) as client:
            word = {"guess_word": {"word": "fuzzy"}}
            return [(await client.call_tool(name, word.get(name))).meta for name in calls]

    credits = [meta["sixtries/facts"]["move_reward"] for meta in asyncio.run(play())]
    alone = Episode(tasks("test")[0], "skill")
    alone.guess("fuzzy")
    alone.stop()
    guessed, stopped = alone.move_rewards
    assert credits == [None, guessed, None, None, stopped, None]


def test_the_entry_for_an_assistant_keeps_critique(sixtries_cli):
    printed = sixtries_cli("mcp", "--critique", "--out", "run", "--json")[1]
    assert "--critique=True" in json.loads(printed)["mcpServers"]["sixtries"]["args"]


@pytest.mark.parametrize("reward", ["skill", "win"])
def test_gymnasiums_own_vector_batches_credits_and_critiques_at_every_step(reward):
    options = {"vectorization_mode": "sync", "reward": reward, "critique": True}
    vector = gym.make_vec("sixtries/Wordle-v0", 2, **options)
    words, nothing = vector.envs[0].unwrapped.words, 0.0 if reward == "skill" else None
    infos = [vector.reset(seed=0)[1]]
    for played in ([task().secret, "crane"], ["crane", "fuzzy"]):
        infos.append(vector.step(np.array(list(map(words.index, played))))[4])
    won, plays_on = (Episode(task(seed=seed), reward) for seed in (0, 1))
    won.guess(task().secret), plays_on.guess("crane"), plays_on.guess("fuzzy")
    first, second = won.move_rewards or [None], plays_on.move_rewards or [None] * 2
    assert all(info["move_reward"].dtype == np.array(nothing).dtype for info in infos)
    np.testing.assert_array_equal(
        [info["move_reward"] for info in infos],
        [[nothing, nothing], [first[0], second[0]], [nothing, second[1]]],
    )
    assert [list(info["critique"]) for info in infos[1:]] == [[won.critique, None], [None, None]]
