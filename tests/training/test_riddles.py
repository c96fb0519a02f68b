"""Both recipes on `riddles-train`, as a user runs them."""

from collections import Counter

import pytest

from sixtries import load_run
from sixtries.game.tasks import is_held_out
from tests.training.support import COMPACT


@pytest.mark.parametrize("reward", ["win", "skill"])
def test_each_group_has_a_riddle_of_its_own_and_one_reply_to_it(tiny, sixtries_cli, reward):
    command = ("train", "grpo", "--prompt", COMPACT, "--model", f"hf:{tiny}", "--out", "model")
    command += ("--split", "riddles-train", "--reward", reward, "--length", 11, "--steps", 2)
    code, _, said = sixtries_cli(*command, "--groups", 2, "--group-size", 3, "--max-tokens", 4)
    assert code == 0, said
    games = list(load_run("model/rollouts").games())
    assert list(Counter((game.secret, game.task.given) for game in games).values()) == [3] * 4
    assert {(game.task.kind.theme, len(game.replies)) for game in games} == {("11x5", 1)}
    assert not any(is_held_out(game.secret) for game in games)


def test_exported_riddles_are_fine_tuned_on(tiny, sixtries_cli):
    export = ("export", "conversations", "--split", "riddles-train", "--games", 4)
    assert sixtries_cli(*export, "--prompt", COMPACT, "--no-reasoning", "--out", "c.jsonl")[0] == 0
    options = ("--model", f"hf:{tiny}", "--out", "model", "--steps", 1, "--batch", 2)
    code, printed, said = sixtries_cli("train", "sft", "c.jsonl", *options)
    assert (code, "1 step" in printed) == (0, True), said
