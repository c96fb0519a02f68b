"""What is particular to TRL."""

import threading

import pytest

from sixtries import InputError, task, tasks
from sixtries.environment import rewards
from sixtries.environment.course import spec_of
from sixtries.environment.wording import TOOL
from tests.adapters.drivers.trl import WordleEnv, dataset, play


def test_with_no_dataset_a_group_still_shares_its_secret_and_gets_the_prompt():
    dealt = tasks("train")[:2]
    scripts = [{"task": spec_of(each), "words": [each.secret]} for each in dealt]
    games = play(scripts, "win", "train", with_rows=False)
    assert [game["prompt"] for game in games] == [TOOL.prompt(t.variant.rules) for t in dealt]
    assert [game["won"] for game in games] == [1, 1]


def test_the_searches_of_a_batch_go_on_together_and_no_tool_call_waits_for_one(monkeypatch):
    """Each search waits here until all have begun, which calls made one by one would never see."""
    together, real = threading.Barrier(4, timeout=30), rewards.loss_of

    def loss(board, word, engine=None):
        if engine:
            together.wait()
        return real(board, word, engine)

    monkeypatch.setattr(rewards, "loss_of", loss)
    rewards._found.cache_clear()
    batch = [WordleEnv("skill") for _ in range(3)]
    for env, word in zip(batch, ["crane", "slate", "trace"], strict=True):
        env.reset(**spec_of(task()))
        assert env.guess_word(word).endswith("Guesses left: 5")
    together.wait()
    assert all(env.get_reward() == env.episode.total != 0 for env in batch)


def test_prompts_that_state_another_limit_than_the_environments_are_refused():
    with pytest.raises(InputError, match="give dataset and WordleEnv the same options"):
        WordleEnv(max_rejections=3).reset(**dataset("train")[0])
