"""GRPO on `positions-train`, as a user runs it."""

import json
from collections import Counter

from sixtries import load_run
from sixtries.game.tasks import is_held_out
from tests.training.support import COMPACT


def test_each_group_has_a_position_of_its_own_also_after_a_resume(tiny, sixtries_cli):
    command = ("train", "grpo", "--prompt", COMPACT, "--model", f"hf:{tiny}", "--out", "model")
    command += ("--split", "positions-train", "--reward", "skill", "--max-rejections", 1)
    command += ("--groups", 2, "--group-size", 3, "--max-tokens", 4, "--json")
    for steps in (1, 3):
        code, printed, said = sixtries_cli(*command, "--steps", steps)
        assert code == 0, said
    assert (json.loads(printed)["resumed_from"], json.loads(printed)["steps"]) == (1, 3)
    played = [game.task for game in load_run("model/rollouts").games()]
    assert list(Counter((task.secret, task.given) for task in played).values()) == [3] * 6
    assert {task.kind.name for task in played} == {"position"}
    assert not any(is_held_out(task.secret) for task in played)
    assert sixtries_cli("grade", "model/rollouts")[0] == 0
