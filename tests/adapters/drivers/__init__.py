"""Each driver plays scripts through one real framework, and tells what came back.

`play(scripts, reward)` takes a list of {"task": spec, "words": [...]}, in the order of the test
split, and plays them all on as few instances as it can, so that leftovers show. For each it gives:

    prompt    what the model read first, if the framework has text
    told      what it read after each word that it got to play
    visible   all else that the framework let out, after each of those words
    won, reward

`task_ids(split)`, where the framework lists tasks, gives that list.
"""


def with_decoys(word, final):
    """A reply whose reasoning names other words first, in the form of a final answer."""
    house, mouse = final.format("house"), final.format("mouse")
    return f"{house}\nNo, wait.\n{final.format(word)}\n<think>Or {mouse}"
