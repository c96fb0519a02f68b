from functools import cache

import pytest

from tests.adapters.drivers import with_decoys

ta = pytest.importorskip("textarena", reason="needs the textarena extra: make test-all")

import sixtries.adapters.textarena  # noqa: E402, F401


def from_the_game(env):
    return "\n".join(text for sender, text, _ in env.get_observation()[1] if sender == ta.GAME_ID)


def play(scripts, reward):
    make = cache(lambda variant: ta.make(f"sixtries/{variant}-raw", reward=reward))
    for script in scripts:
        env = make(script["task"]["variant"])
        env.reset(num_players=1, seed=script["task"]["seed"])
        result = {"prompt": from_the_game(env), "told": [], "visible": []}
        for word in script["words"]:
            _, info = env.step(with_decoys(word, "[{}]"))
            result["told"].append(from_the_game(env))
            result["visible"].append([info, repr(vars(env.state)), env.get_board_str()])
            assert from_the_game(env) == ""
        rewards, info = env.close()
        yield result | {"won": info[0]["won"], "reward": (rewards[0] + 1) / 2}
