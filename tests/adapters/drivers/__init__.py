"""Each driver plays scripts through one real framework, and tells what came back.

`play(scripts, reward, split="test", **options)` takes a list of {"task": spec, "words": [...]}, in
the order of the split, and plays them all on as few instances as it can, so that leftovers show.
`options` are those of `EnvConfig`. For each script it gives:

    prompt    what the model read first, if the framework has text
    told      what it read after each word that it got to play
    visible   all else that the framework let out, after each of those words
    won, reward
    credits   every `move_reward` that any call gave, or else the `move_rewards` of the end
    critique  that of the last facts

`task_ids(split)`, where the framework lists tasks, gives that list.
"""

from sixtries import tasks
from sixtries.game.variants import STANDARD


def credits_in(facts):
    """What a client gets that collects the credit of every call."""
    return [each["move_reward"] for each in facts if each["move_reward"] is not None]


def flags(options):
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


def seed_in(script, split, options):
    """For frameworks that make an environment of a named variant, and reset it with a seed."""
    name, seed = script["task"]["variant"], script["task"]["seed"]
    if "puzzle" in script["task"]["id"]:
        seed = [each.id for each in tasks(split, name)].index(script["task"]["id"])
    return name if name in STANDARD else "Wordle-v0", seed, options | {"split": split}


def with_decoys(word, final):
    """A reply whose reasoning names other words first, in the form of a final answer."""
    house, mouse = final.format("house"), final.format("mouse")
    return f"{house}\nNo, wait.\n{final.format(word)}\n<think>Or {mouse}"
