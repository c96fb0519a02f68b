from functools import cache, partial

import pytest

from tests.adapters.drivers import credits_in, seed_in, with_decoys

ta = pytest.importorskip("textarena", reason="needs the textarena extra: make test-all")

import sixtries.adapters.textarena  # noqa: E402, F401


def from_the_game(env):
    return "\n".join(text for sender, text, _ in env.get_observation()[1] if sender == ta.GAME_ID)


def play(scripts, reward, split="test", **options):
    make = cache(partial(ta.make, reward=reward))
    for script in scripts:
        name, seed, own = seed_in(script, split, options)
        env = make(f"sixtries/{name}-raw", **own)
        env.reset(num_players=1, seed=seed)
        result = {"prompt": from_the_game(env), "told": [], "visible": []}
        for word in script["words"]:
            _, info = env.step(with_decoys(word, "[{}]"))
            result["told"].append(from_the_game(env))
            result["visible"].append([info, repr(vars(env.state)), env.get_board_str()])
            assert from_the_game(env) == ""
        rewards, info = env.close()
        facts = [*(each for each, *_ in result["visible"]), info[0]]
        result |= {"credits": credits_in(facts), "critique": info[0]["critique"]}
        yield result | {"won": info[0]["won"], "reward": (rewards[0] + 1) / 2}
