from functools import cache, partial

import pytest

from tests.adapters.drivers import credits_in, seed_in

gym = pytest.importorskip("gymnasium", reason="needs the gymnasium extra: make test-all")

import sixtries.adapters.gymnasium  # noqa: E402, F401

WORDS_ONLY = True  # an action is a word of the lexicon


def last_row(env, observation):
    tiles = zip(observation["letters"], observation["marks"], strict=True)
    letters, marks = [row for row in tiles if row[0].any()][-1]
    word = "".join(env.alphabet[number - 1] for number in letters)
    return f"{word.upper()} -> {''.join('.apc'[mark] for mark in marks)}"


def play(scripts, reward, split="test", prompt=None, **options):
    make = cache(partial(gym.make, reward=reward, render_mode="ansi"))
    for script in scripts:
        name, seed, own = seed_in(script, split, options)
        env = make(f"sixtries/{name}", **own)
        observation, info = env.reset(seed=seed)
        assert observation["letters"].any(axis=1).sum() == info["guesses_used"]
        told, visible, steps, inner, facts = [], [], [], env.unwrapped, [info]
        for word in script["words"]:
            allowed = inner.action_masks()[action := inner.words.index(word)]
            try:
                observation, paid, finished, _, info = env.step(action)
            except gym.error.ResetNeeded:
                paid = None
                told.append("Error: The game is over.")
            else:
                facts.append(info)
                assert allowed == (info["rejection"] is None)
                told.append(last_row(inner, observation) if allowed else f"Error: {info}")
            visible.append([info, env.render()])
            steps.append([paid, finished])
        yield {"told": told, "visible": visible, "steps": steps} | {
            "won": info["won"],
            "reward": info["total_reward"],
            "credits": credits_in(facts),
            "critique": info["critique"],
        }
